"""May each model's scores be read as probabilities?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...core.model_key import ModelKey
from ...core.text import count, counted
from ...evidence.record import Assessment
from ...evidence.record.base import Estimate
from ...evidence.record.judgements import Check
from ...evidence.record.results import Calibration
from ..analysis import Analysis, AnalysisInputs
from ..descriptions import described_bin
from ..rule import Rule
from ..statistics.calibration import calibration, losses
from ..statistics.intervals import weighted_mean
from ..statistics.logistic import are_probabilities
from ..statistics.queue import RankedScores
from ..supplied import reads_as_probability, rows_to_use

CALIBRATION = Rule(
    "calibration.probabilities",
    "Scores may be read as probabilities",
    "Scores are miscalibrated",
    "Use the scores only to rank, or calibrate on more recent rows and check again.",
)
IN_PART = replace(
    CALIBRATION,
    breach="Scores are miscalibrated in part of their range",
    remedy="Do not read scores in that range as probabilities, or calibrate with a more flexible map.",
    severity="medium",
)


@dataclass(frozen=True)
class Probabilities:
    """All are None for scores on another scale."""

    brier: Estimate | None = None
    log_loss: Estimate | None = None
    calibration: Calibration | None = None


def compute(inputs: AnalysisInputs) -> dict[ModelKey, Probabilities]:
    scores, holdout, tolerance = inputs.scores, inputs.scores.bootstrap, inputs.limits.calibration_tolerance

    def as_probabilities(key: ModelKey) -> Probabilities:
        if not reads_as_probability(inputs.plan.config, key, scores.calibration(key)):
            return Probabilities()
        rows = rows_to_use(scores.set_aside(key), holdout.positive)
        score, positive, weight = scores.holdout(key)[rows], holdout.positive[rows], holdout.weight[rows]
        clusterings = [None if codes is None else codes[rows] for codes in holdout.clusterings]
        if not are_probabilities(score):  # in a score table from before stray probabilities were clipped
            return Probabilities()
        brier, log_loss = (weighted_mean(loss, weight, clusterings) for loss in losses(positive, score))
        assert brier and log_loss
        ranked = RankedScores.of(positive, score, weight)
        found = calibration(positive, score, weight, clusterings, ranked, tolerance=tolerance)
        return Probabilities(brier.positive(), log_loss.positive(), found)

    return inputs.for_each_model(as_probabilities)


def read(record: Assessment) -> dict[ModelKey, Probabilities]:
    return {
        key: Probabilities(model.holdout.brier, model.holdout.log_loss, model.calibration)
        for key, model in record.models_by_key.items()
    }


def probability_view(inputs: AnalysisInputs) -> ModelKey:
    """The candidate if its scores are probabilities, and otherwise its calibrated view."""
    key = inputs.candidate
    return key if inputs.result(ANALYSIS)[key].calibration else ModelKey(key.name, "calibrated")


def judge(results: dict[ModelKey, Probabilities], inputs: AnalysisInputs) -> Iterator[Check]:
    found, tolerance = results[inputs.candidate].calibration, inputs.limits.calibration_tolerance
    limit = (
        f"observed over expected and the slope within a factor of {tolerance:g} of 1, their intervals within "
        f"{tolerance**2:.3g}, and no bin of 5 positives or more off by {tolerance**2:.3g}, beyond noise"
    )
    if not found:
        yield CALIBRATION.skip("the scores are not probabilities")
        return
    totals = f"there were {counted(found.observed, inputs.plan.config.event)}, against {count(found.expected)} expected"
    observed = f"{found.reason}; in all {totals}"
    off = [described_bin(each, inputs.plan.config.event) for each in found.bins if each.off]
    if off and found.reading != "no":
        yield IN_PART.result("warning", "; ".join(off), f"a factor of {tolerance:g} either way, beyond noise")
    elif found.reading == "unproven":
        remedy = "Use the scores to rank, and check calibration again when there are more positives."
        yield replace(CALIBRATION, breach="Calibration is unproven", remedy=remedy, severity="low").result(
            "warning", observed, limit
        )
    else:
        figures = (found.observed_over_expected, found.slope)
        marginal = all(each and each.low <= tolerance and each.high >= 1 / tolerance for each in figures)
        yield replace(CALIBRATION, severity="medium" if marginal else "high").judge(
            found.reading == "yes", observed, limit
        )


ANALYSIS = Analysis(
    id="calibration",
    version=2,
    same_figures_since=1,
    needs="scores",
    compute=compute,
    rules=(CALIBRATION,),
    judge=judge,
    read=read,
)
