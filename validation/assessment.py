"""From a scoresheet to results. Our arms and the user's own scores share all of this code."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..core.config import ThresholdPlan
from ..core.periods import Clock, period
from ..evidence.record.base import Estimate
from ..evidence.record.results import Comparison, Diagnostics, Metrics, ModelResult, Pair, Threshold, Verdict, View
from .policy import Policy
from .score_table import ScoreTable
from .statistics.calibration import calibration, losses
from .statistics.drift import SCORE_QUANTILES, numeric_bins, stability
from .statistics.intervals import ALPHA, share, subset, weighted_mean
from .statistics.logistic import are_probabilities
from .statistics.queue import RankedScores
from .statistics.ranking import Resampled
from .statistics.slices import Slicer, groups_of, period_edges

MAX_PERIODS = 6
POSITIVES_A_PERIOD = 15
POWER = 0.8
DAY = 86_400


@dataclass(frozen=True)
class EvaluationPlan:
    """What was settled before any holdout label was read."""

    candidate: str
    incumbent: str | None
    chosen: str
    supplied: Collection[str]
    threshold: ThresholdPlan
    clock: Clock
    policy: Policy


@dataclass(frozen=True)
class Assessment:
    models: dict[str, ModelResult]
    comparison: Comparison | None
    exploratory: list[Pair]
    diagnostics: Diagnostics


def assess(score_table: ScoreTable, plan: EvaluationPlan) -> Assessment:
    _ = score_table.bootstrap.draws  # made once, before the threads share them
    with ThreadPoolExecutor(2) as pool:
        judged = dict(
            zip(
                score_table.models,
                pool.map(lambda name: _judge(score_table, plan, name), score_table.models),
                strict=True,
            )
        )
    models = {name: result for name, (result, _) in judged.items()}
    minimum = plan.policy.criteria.min_gain

    def pair(name: str, incumbent: str, alpha: float) -> Pair:
        difference = (judged[name][1] - judged[incumbent][1]).spread.symmetric(alpha)
        decided = verdict(difference, minimum)
        if not models[name if decided == "better" else incumbent].skilled:
            decided = "inconclusive"  # one useless model is never named the winner over another
        if decided == "better" and models[incumbent].backwards:
            decided = "inconclusive"  # nor is any model over a score that is read upside down
        return Pair(candidate=name, incumbent=incumbent, difference=difference, verdict=decided)

    comparison, exploratory = None, []
    if incumbent := plan.incumbent:
        spread = (judged[plan.candidate][1] - judged[incumbent][1]).spread
        detectable = float(((spread.quantile(1 - ALPHA / 2) + spread.quantile(POWER)) * spread.errors).max())
        comparison = Comparison(
            **dict(pair(plan.candidate, incumbent, ALPHA)),
            chosen=plan.chosen,
            minimum_gain=minimum,
            detectable_gain=max(detectable, minimum),
        )
        others = [n for n, each in models.items() if each.view == "headline" and n not in (plan.candidate, incumbent)]
        exploratory = [pair(name, incumbent, ALPHA / len(others)) for name in others]
    return Assessment(models, comparison, exploratory, _diagnose(score_table, plan, models[plan.candidate]))


def verdict(difference: Estimate, minimum: float) -> Verdict:
    if difference.low > 0 and difference.value > minimum:
        return "better"
    return "worse" if difference.high < 0 and difference.value < -minimum else "inconclusive"


def _view(name: str) -> View:
    views: dict[str, View] = {":base": "base", ":refit": "refit", ":calibrated": "calibrated"}
    return views.get(name[name.rfind(":") :], "headline")


def _judge(score_table: ScoreTable, plan: EvaluationPlan, name: str) -> tuple[ModelResult, Resampled]:
    holdout, score, criteria, view = score_table.bootstrap, score_table.holdout(name), plan.policy.criteria, _view(name)
    positive, weight, clusterings = holdout.positive, holdout.weight, holdout.clusterings
    resampled, auc = holdout.rank(score)
    ranked = RankedScores.of(positive, score, weight)
    brier = log_loss = calibrated = None
    if are_probabilities(score_table.frame[name].to_numpy()):
        brier, log_loss = (weighted_mean(loss, weight, clusterings) for loss in losses(positive, score))
        calibrated = calibration(positive, score, weight, clusterings, ranked, tolerance=criteria.calibration_tolerance)
    metrics = Metrics(
        average_precision=resampled.spread.share(),
        roc_auc=auc.spread.share(),
        brier=brier.positive() if brier else None,
        log_loss=log_loss.positive() if log_loss else None,
    )
    prevalence = ranked.caught[-1] / ranked.alerts[-1]
    result = ModelResult(
        view=view,
        supplied=name.removesuffix(":calibrated") in plan.supplied,
        skilled=metrics.roc_auc.low > criteria.min_roc_auc
        or metrics.average_precision.low > criteria.min_lift * prevalence,
        holdout=metrics,
        threshold=_threshold(score_table, plan, name),
        calibration=calibrated,
        hindsight=ranked.hindsight(),
        curve=ranked.curve(name) if view == "headline" else None,
    )
    return result, resampled


def _threshold(score_table: ScoreTable, plan: EvaluationPlan, name: str) -> Threshold:
    before = RankedScores.of(
        score_table.calibration("label") == 1, score_table.calibration(name), score_table.calibration("weight")
    )
    cut = before.threshold(plan.threshold)
    positive, weight, clusterings = (
        score_table.bootstrap.positive,
        score_table.bootstrap.weight,
        score_table.bootstrap.clusterings,
    )
    alert = score_table.holdout(name) >= cut

    def among(rows: np.ndarray, hit: np.ndarray, size: np.ndarray) -> Estimate | None:
        return share(hit[rows], size[rows], subset(clusterings, rows))

    value_caught = None
    if "amount" in score_table.frame:
        value_caught = among(positive, alert, weight * np.nan_to_num(np.abs(score_table.holdout("amount"))))
    alerts, recall, rate = float(weight[alert].sum()), among(positive, alert, weight), share(alert, weight, clusterings)
    assert recall and rate
    days = _days(score_table.holdout("time")) if plan.clock == "dates" else None
    return Threshold(
        value=cut,
        in_sample=_view(name) == "refit",
        alerts=alerts,
        alerts_per_day=alerts / days if days else None,
        caught=int((alert & positive).sum()),
        alert_rate=rate,
        precision=among(alert, positive, weight),
        recall=recall,
        value_caught=value_caught,
    )


def _days(time: np.ndarray) -> float | None:
    """From the first time to the last, and one more step: three dates are three days."""
    steps = np.diff(time)
    return float(time[-1] - time[0] + np.median(steps[steps > 0])) / DAY if steps.any() else None


def _diagnose(score_table: ScoreTable, plan: EvaluationPlan, result: ModelResult) -> Diagnostics:
    name, holdout, least = plan.candidate, score_table.bootstrap, plan.policy.min_group_rows
    probabilities = name if result.calibration else f"{name}:calibrated"
    score, time = score_table.holdout(name), score_table.holdout("time")
    slicer = Slicer(
        holdout, score, score_table.holdout(probabilities), score >= result.threshold.value, plan.policy.criteria
    )
    wanted = int(np.clip(holdout.positive.sum() // POSITIVES_A_PERIOD, 1, MAX_PERIODS))
    edges = list(pairwise(period_edges(time, wanted, min_rows=least)))
    periods = {period(time[start], time[stop - 1], plan.clock): np.arange(start, stop) for start, stop in edges}
    segments = {column: groups_of(values, least) for column, values in score_table.holdout_groups("segment/").items()}
    histories = {column: groups_of(values, least) for column, values in score_table.holdout_groups("history/").items()}

    bins = numeric_bins(score_table.frame[name].to_numpy(), score_table.calibration(name), SCORE_QUANTILES)
    first = score_table.first_holdout
    before, after = (
        np.bincount(bins[:first], score_table.calibration("weight"), 32),
        np.bincount(bins[first:], holdout.weight, 32),
    )
    psi, beyond_noise = stability(before, after, (first, len(score)), ALPHA)
    return Diagnostics(
        model=name,
        probabilities=probabilities,
        resampled_by=score_table.entities,
        score_psi=psi,
        score_drift_beyond_noise=beyond_noise,
        periods=slicer(periods, comparisons=len(periods)),
        segments={c: slicer(groups, comparisons=sum(map(len, segments.values()))) for c, groups in segments.items()},
        entities={c: slicer(groups, comparisons=sum(map(len, histories.values()))) for c, groups in histories.items()},
    )
