"""What drives the candidate's score? Permutation importance on the whole holdout."""

from collections.abc import Iterator

import numpy as np

from ...core.seeds import random_stream
from ...evidence.record.judgements import Check
from ...evidence.record.results import Probe
from ..analysis import Analysis, AnalysisInputs
from ..rule import Rule
from ._probes import changes, is_feature, judge_fall

MAX_FEATURES = 15
SHUFFLE_ROWS = 16_384
DRIVER = Rule(
    "robustness.one-driver",
    "The model does not rest on one feature",
    "The model rests on one feature",
    "Confirm that this feature is known at scoring time, and plan for its outage.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> list[Probe]:
    """The features that matter most and every embedding, from the most important down."""
    if not (score_shuffled := inputs.run.score_shuffled[inputs.candidate]):
        return []
    holdout, random = inputs.scores.bootstrap, random_stream(inputs.plan.config.seed, "drivers")
    # Parts are drawn at random, so a shuffle within each is a shuffle across the holdout.
    order = random.permutation(len(holdout.positive))
    parts = [np.sort(order[start : start + SHUFFLE_ROWS]) for start in range(0, len(order), SHUFFLE_ROWS)]
    shuffled = score_shuffled([(rows, random.permutation(len(rows))) for rows in parts], "Finding drivers")
    names = sorted(shuffled, key=lambda name: inputs.scores.figure(shuffled[name]))
    shown = [name for rank, name in enumerate(names) if rank < MAX_FEATURES or not is_feature(name, inputs)]
    return changes(inputs, {name: shuffled[name] for name in shown})


def judge(drivers: list[Probe], inputs: AnalysisInputs) -> Iterator[Check]:
    raw = [probe for probe in drivers if is_feature(probe.name, inputs)]
    yield judge_fall(DRIVER, inputs.limits.driver_share, raw, inputs, " shuffled")


ANALYSIS = Analysis(
    id="drivers",
    version=1,
    needs="run",
    compute=compute,
    rules=(DRIVER,),
    judge=judge,
    read=lambda record: record.drivers,
)
