"""The closer look at one model, gathered from the analyses that take it."""

from ...evidence.record.results import Diagnostics
from ..analysis import AnalysisInputs
from . import calibration, entities, periods, score_drift, segments


def diagnostics(inputs: AnalysisInputs) -> Diagnostics:
    drift = inputs.result(score_drift.ANALYSIS)
    return Diagnostics(
        model=str(inputs.candidate),
        probabilities=str(calibration.probability_view(inputs)),
        resampled_by=inputs.scores.entities,
        score_psi=drift.psi,
        score_drift_beyond_noise=drift.beyond_noise,
        periods=inputs.result(periods.ANALYSIS),
        segments=inputs.result(segments.ANALYSIS),
        entities=inputs.result(entities.ANALYSIS),
    )
