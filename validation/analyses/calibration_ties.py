"""Did calibration give one probability to scores that differed?"""

from collections.abc import Iterator

import numpy as np

from ...core.text import counted, listed
from ...evidence.record.base import RecordPart
from ...evidence.record.judgements import Check
from ..analysis import Analysis, AnalysisInputs
from ..rule import Rule

KEPT_RANKING = Rule(
    "calibration.ranking",
    "Calibration kept each model's ranking",
    "Calibration merged scores that differed",
    "Look for extreme scores, which a calibrated probability cannot tell apart.",
    "low",
    "warning",
)


class Ties(RecordPart):
    calibrated_models: int
    with_new_ties: list[str]


def compute(inputs: AnalysisInputs) -> Ties:
    calibrated, merged = 0, []
    for key, score_map in inputs.run.score_maps.items():
        if score_map.calibration:
            calibrated += 1
            distinct = np.unique(score_map.linear(inputs.run.outputs[key]))
            if (np.diff(score_map.calibration(distinct)) <= 0)[np.diff(distinct) > 1e-9].any():
                merged.append(str(key))
    return Ties(calibrated_models=calibrated, with_new_ties=merged)


def judge(ties: Ties, _: AnalysisInputs) -> Iterator[Check]:
    merged = ties.with_new_ties
    observed = f"new ties in {listed(merged)}" if merged else f"{counted(ties.calibrated_models, 'model')} checked"
    yield KEPT_RANKING.judge(not merged, observed, "no new ties")


ANALYSIS = Analysis(
    id="calibration-ties", version=1, needs="run", compute=compute, rules=(KEPT_RANKING,), judge=judge, result_type=Ties
)
