"""What did each model's frozen threshold deliver on the holdout?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.config import ThresholdPlan
from ...core.model_key import ModelKey
from ...core.periods import DAY
from ...core.text import interval, percent
from ...evidence.record import Assessment
from ...evidence.record.base import Estimate, Series
from ...evidence.record.judgements import Check
from ...evidence.record.results import (
    HindsightCut,
    Threshold,
)
from ..analysis import Analysis, AnalysisInputs
from ..rule import OFF, Rule
from ..score_table import ScoreTable
from ..statistics.intervals import share, subset
from ..statistics.queue import RankedScores
from ..statistics.rounding import rounded

MIN_LIFT = 1.1
"""Alerts placed at random have a recall equal to their rate."""
LEAST_USE = 0.5
"""Of an alert budget."""
THRESHOLD = Rule(
    "threshold.target",
    "The frozen threshold delivered what it was set for",
    "The frozen threshold missed its target",
    "Set it on more positives, leave a margin, and monitor it in use.",
    "medium",
)
USELESS = replace(
    THRESHOLD,
    severity="high",
    remedy="Do not use this threshold. A score with few values can only be cut between them: give it finer values, "
    "or state a cut-off in `threshold.value`.",
)
WORKLOAD = Rule(
    "threshold.workload",
    "The alert rate held from the calibration window to the holdout",
    "The alert rate moved after the threshold was frozen",
    "Find out whether the scores or the customers changed. The queue would not have been the size that was planned.",
    "medium",
)


@dataclass(frozen=True)
class AlertQueue:
    threshold: Threshold
    hindsight: list[HindsightCut]
    curve: Series | None


def compute(inputs: AnalysisInputs) -> dict[ModelKey, AlertQueue]:
    scores = inputs.scores
    days = _days(scores.holdout("time")) if inputs.plan.clock == "dates" else None

    def queue_of(key: ModelKey) -> AlertQueue:
        ranked = RankedScores.of(scores.bootstrap.positive, scores.holdout(key), scores.bootstrap.weight)
        delivered = delivered_by(scores, key, inputs.operating_points[key].threshold, days)
        return AlertQueue(delivered, ranked.hindsight(), ranked.curve(str(key)) if key.view == "headline" else None)

    return inputs.for_each_model(queue_of)


def alerts(inputs: AnalysisInputs, key: ModelKey | None = None) -> np.ndarray | None:
    """The holdout rows on which the candidate, or the named model, alerts. None where there is no threshold."""
    key = key or inputs.candidate
    if not inputs.plan.config.has_threshold:
        return None
    return inputs.scores.holdout(key) >= inputs.result(ANALYSIS)[key].threshold.value


def delivered_by(scores: ScoreTable, key: ModelKey, threshold: float, days: float | None) -> Threshold:
    positive, weight, clusterings = scores.bootstrap.positive, scores.bootstrap.weight, scores.bootstrap.clusterings
    alert = scores.holdout(key) >= threshold

    def among(rows: np.ndarray, hit: np.ndarray, size: np.ndarray) -> Estimate | None:
        return share(hit[rows], size[rows], subset(clusterings, rows))

    value = None if scores.amounts is None else weight * scores.amounts
    raised, recall, rate = float(weight[alert].sum()), among(positive, alert, weight), share(alert, weight, clusterings)
    assert recall and rate
    return Threshold(
        value=threshold,
        in_sample=key.view == "refit",
        alerts=raised,
        alerts_per_day=raised / days if days else None,
        caught=int((alert & positive).sum()),
        alert_rate=rate,
        precision=among(alert, positive, weight),
        recall=recall,
        value_caught=None if value is None else among(positive, alert, value),
        value_at_stake=None if value is None else rounded(value[positive].sum()),
    )


def _days(time: np.ndarray) -> float | None:
    """From the first time to the last, and one more step: three dates are three days."""
    steps = np.diff(time)
    return float(time[-1] - time[0] + np.median(steps[steps > 0])) / DAY if steps.any() else None


def read(record: Assessment) -> dict[ModelKey, AlertQueue]:
    return {key: AlertQueue(each.threshold, each.hindsight, each.curve) for key, each in record.models_by_key.items()}


def judge(queues: dict[ModelKey, AlertQueue], inputs: AnalysisInputs) -> Iterator[Check]:
    found = queues[inputs.candidate].threshold
    if inputs.plan.config.has_threshold:
        for check in (
            _against_its_target(found, inputs.plan.config.threshold, inputs.limits.threshold_shortfall),
            _workload(found, inputs),
        ):
            yield check.replace(observed=inputs.words(check.observed))


def _against_its_target(found: Threshold, plan: ThresholdPlan, slack: float | None) -> Check:
    if slack is None:
        return THRESHOLD.skip(OFF)
    rate, recall = found.alert_rate, found.recall
    observed = f"recall {interval(recall, form=percent)} at an alert rate of {interval(rate, form=percent)}"
    selective = f"a recall over {MIN_LIFT:g} times the alert rate"
    if plan.value is not None:
        limit, missed, certain = selective, False, False
    elif budget := plan.alert_rate:
        least, most = budget * LEAST_USE, budget * (1 + slack)
        observed += f", for a budget of {percent(budget)}"
        limit = f"an alert rate from {percent(least)} to {percent(most)}, and {selective}"
        missed, certain = not least <= rate.value <= most, rate.low > budget or rate.high < least
    else:
        least = plan.recall_target * (1 - slack)
        observed += f", for a target of {percent(plan.recall_target)}"
        limit = f"a recall of at least {percent(least)}, and over {MIN_LIFT:g} times the alert rate"
        missed, certain = recall.value < least, recall.high < plan.recall_target
    if recall.value <= MIN_LIFT * rate.value:
        breach = "The threshold catches nothing" if not found.caught else "The threshold alerts no better than chance"
        return replace(USELESS, breach=breach).judge(False, observed, limit)
    if plan.value is not None:
        return THRESHOLD.skip("`threshold.value` states a cut-off, with no target")
    rule = THRESHOLD if certain else replace(THRESHOLD, severity="low", on_breach="warning")
    return rule.judge(not missed, observed, limit)


def _workload(found: Threshold, inputs: AnalysisInputs) -> Check:
    if (most := inputs.limits.alert_rate_ratio) is None:
        return WORKLOAD.skip(OFF)
    scores, after = inputs.scores, found.alert_rate
    before = share(scores.calibration(inputs.candidate) >= found.value, scores.calibration("weight"), [None])
    assert before
    if not before.value and not after.value:
        return WORKLOAD.skip("the threshold raised no alert in either window")
    rose = after.value > most * before.value and after.low > before.high
    fell = before.value > most * after.value and before.low > after.high
    observed = (
        f"the alert rate is {interval(after, form=percent)} in the holdout, against "
        f"{interval(before, form=percent)} in the calibration window"
    )
    return WORKLOAD.judge(not (rose or fell), observed, f"a factor of {most:g} either way, beyond noise")


ANALYSIS = Analysis(
    id="queue",
    version=2,
    same_figures_since=1,
    needs="scores",
    compute=compute,
    rules=(THRESHOLD, WORKLOAD),
    judge=judge,
    read=read,
)
