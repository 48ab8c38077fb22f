"""What did each model's frozen threshold deliver on the holdout?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.model_key import ModelKey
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

DAY = 86_400
THRESHOLD = Rule(
    "threshold.target",
    "The frozen threshold delivered what it was set for",
    "The frozen threshold missed its target",
    "Set it on more positives, leave a margin, and monitor it in use.",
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
        delivered = _delivered(scores, key, inputs.operating_points[key].threshold, days)
        return AlertQueue(delivered, ranked.hindsight(), ranked.curve(str(key)) if key.view == "headline" else None)

    return inputs.for_each_model(queue_of)


def _delivered(scores: ScoreTable, key: ModelKey, threshold: float, days: float | None) -> Threshold:
    positive, weight, clusterings = scores.bootstrap.positive, scores.bootstrap.weight, scores.bootstrap.clusterings
    alert = scores.holdout(key) >= threshold

    def among(rows: np.ndarray, hit: np.ndarray, size: np.ndarray) -> Estimate | None:
        return share(hit[rows], size[rows], subset(clusterings, rows))

    value_caught = None
    if "amount" in scores.frame:
        value_caught = among(positive, alert, weight * np.nan_to_num(np.abs(scores.holdout("amount"))))
    alerts, recall, rate = float(weight[alert].sum()), among(positive, alert, weight), share(alert, weight, clusterings)
    assert recall and rate
    return Threshold(
        value=threshold,
        in_sample=key.view == "refit",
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


def read(record: Assessment) -> dict[ModelKey, AlertQueue]:
    return {key: AlertQueue(each.threshold, each.hindsight, each.curve) for key, each in record.models_by_key.items()}


def judge(queues: dict[ModelKey, AlertQueue], inputs: AnalysisInputs) -> Iterator[Check]:
    plan, slack = inputs.plan.config.threshold, inputs.limits.threshold_shortfall
    found = queues[inputs.candidate].threshold
    if slack is None:
        yield THRESHOLD.skip(OFF)
        return
    if plan.alert_rate:
        name, target, figure, most = "alert rate", plan.alert_rate, found.alert_rate, plan.alert_rate * (1 + slack)
        off, certain, limit = figure.value > most, figure.low > target, f"at most {percent(most)}"
    else:
        name, target, figure, least = "recall", plan.recall_target, found.recall, plan.recall_target * (1 - slack)
        off, certain, limit = figure.value < least, figure.high < target, f"at least {percent(least)}"
    observed = f"{name} {interval(figure, form=percent)} for a target of {percent(target)}"
    rule = THRESHOLD if certain else replace(THRESHOLD, severity="low", on_breach="warning")
    yield rule.judge(not off, observed, limit)


ANALYSIS = Analysis(id="queue", version=1, needs="scores", compute=compute, rules=(THRESHOLD,), judge=judge, read=read)
