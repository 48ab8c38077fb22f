"""Is the candidate weak in any period of the holdout?"""

from collections.abc import Iterator

import numpy as np

from ...evidence.record import Assessment
from ...evidence.record.judgements import Check
from ...evidence.record.results import Slice
from ..analysis import Analysis, AnalysisInputs
from ..calendar_periods import cut_periods
from ..rule import Rule
from ..statistics.slices import Group
from ._slices import judge_weak, slicer

MAX_PERIODS = 8
POSITIVES_A_PERIOD = 15
PERIODS = Rule(
    "stability.periods",
    "No period of the holdout is clearly weaker",
    "The model is weak in part of the holdout",
    "Find what changed then, and set the retraining interval by it.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> list[Slice]:
    time, clock = inputs.scores.holdout("time"), inputs.plan.clock
    wanted = int(np.clip(inputs.scores.bootstrap.positive.sum() // POSITIVES_A_PERIOD, 1, MAX_PERIODS))
    cut = cut_periods(time, clock, wanted, min_rows=inputs.plan.policy.min_group_rows)
    periods = {name: Group(np.arange(rows.start, rows.stop)) for name, rows in cut.items()}
    return slicer(inputs)(periods, comparisons=len(periods))


def read(record: Assessment) -> list[Slice]:
    assert record.diagnostics
    return record.diagnostics.periods


def judge(periods: list[Slice], inputs: AnalysisInputs) -> Iterator[Check]:
    yield judge_weak(PERIODS, {"": periods}, inputs, "too few positives or times to compare periods")


ANALYSIS = Analysis(
    id="periods",
    version=3,
    needs="scores",
    compute=compute,
    rules=(PERIODS,),
    judge=judge,
    read=read,
)
