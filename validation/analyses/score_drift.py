"""Did the candidate's scores hold their distribution from the calibration window to the holdout?"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.text import fixed, percent
from ...evidence.record import Assessment
from ...evidence.record.judgements import Check
from ..analysis import Analysis, AnalysisInputs
from ..rule import OFF, Rule
from ..statistics.drift import stability
from ..statistics.intervals import ALPHA

SCORE = Rule(
    "drift.score",
    "The score held its distribution",
    "The score drifted between calibration and the holdout",
    "Expect alert volumes to move, and plan to reset the threshold.",
    "medium",
)


@dataclass(frozen=True)
class ScoreDrift:
    psi: float
    beyond_noise: bool


def compute(inputs: AnalysisInputs) -> ScoreDrift:
    reference, score = inputs.operating_points[inputs.candidate].reference, inputs.scores.holdout(inputs.candidate)
    return ScoreDrift(*stability(reference, reference.fill(score, inputs.scores.holdout("weight")), len(score), ALPHA))


def read(record: Assessment) -> ScoreDrift:
    assert record.diagnostics
    return ScoreDrift(record.diagnostics.score_psi, record.diagnostics.score_drift_beyond_noise)


def _largest_move(inputs: AnalysisInputs) -> str:
    reference, scores = inputs.operating_points[inputs.candidate].reference, inputs.scores
    filled = np.array(reference.weights), reference.fill(scores.holdout(inputs.candidate), scores.holdout("weight"))
    before, after = (each / each.sum() for each in filled)
    at = int(np.abs(after - before).argmax())
    riskier, safer = before[at + 1 :].sum(), before[:at].sum()
    band = f"scores just below the riskiest {percent(round(riskier, 2))}"
    band = (
        "the riskiest band of scores"
        if not riskier
        else "the safest band of scores"
        if not safer
        else f"the band of {band}"
    )
    return f"{band} holds {percent(after[at])} of the holdout, against {percent(before[at])} of the calibration window"


def judge(drift: ScoreDrift, inputs: AnalysisInputs) -> Iterator[Check]:
    if (most := inputs.limits.score_psi) is None:
        yield SCORE.skip(OFF)
    else:
        moved = drift.psi > most and drift.beyond_noise
        yield SCORE.judge(not moved, f"PSI {fixed(drift.psi)}: {_largest_move(inputs)}", f"PSI {most:g}, beyond noise")


ANALYSIS = Analysis(
    id="score-drift", version=1, needs="scores", compute=compute, rules=(SCORE,), judge=judge, read=read
)
