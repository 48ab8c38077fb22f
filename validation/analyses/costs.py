"""What is the model worth, at the author's costs?"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.model_key import ModelKey
from ...core.text import count, interval
from ...evidence.record.base import Estimate
from ...evidence.record.judgements import Check
from ...evidence.record.performance import Costs, NetBenefit
from ..analysis import Analysis, AnalysisInputs
from ..rule import Rule
from ..statistics.intervals import subset
from ..statistics.rounding import round_together, rounded
from ..statistics.totals import total
from . import queue

POINTS = 30
FEWEST_ALERTS = 20
BENEFIT = Rule(
    "threshold.net-benefit",
    "At its threshold the model saves more than it costs",
    "At its threshold the model costs more than it saves",
    "Move the threshold, or check the stated costs.",
    "medium",
)
UNPROVEN = replace(
    BENEFIT,
    breach="At its threshold the model is not shown to save more than it costs",
    severity="low",
    on_breach="warning",
)


def compute(inputs: AnalysisInputs) -> Costs | None:
    if not (costs := inputs.plan.config.costs):
        return None
    scores, holdout = inputs.scores, inputs.scores.bootstrap
    each_loss = scores.amounts if isinstance(costs.missed, str) else costs.missed
    assert each_loss is not None
    loss = holdout.weight * holdout.positive * each_loss * costs.loss_share
    benefit = loss - costs.review * holdout.weight
    units = [len(loss) if codes is None else int(np.count_nonzero(np.bincount(codes))) for codes in holdout.clusterings]
    clusterings = [None if codes is None else np.unique(codes, return_inverse=True)[1] for codes in holdout.clusterings]

    def summed(signs: np.ndarray) -> Estimate:
        rows = np.flatnonzero(signs)
        found = total(benefit[rows] * signs[rows], subset(clusterings, rows), units)
        return Estimate(value=rounded(found.value), low=rounded(found.low), high=rounded(found.high))

    def at(key: ModelKey, threshold: float) -> NetBenefit:
        alert = scores.holdout(key) >= threshold
        alerts = holdout.weight[alert].sum()
        return NetBenefit(
            threshold=threshold,
            alert_rate=alerts / holdout.weight.sum(),
            avoided=rounded(loss[alert].sum()),
            cost=rounded(costs.review * alerts),
            net=summed(alert),
        )

    keys = [key for key in (inputs.candidate, inputs.plan.roles.incumbent) if key and inputs.plan.config.has_threshold]
    thresholds = {key: inputs.result(queue.ANALYSIS)[key].threshold.value for key in keys}
    alerts = [(scores.holdout(key) >= each).astype(np.int8) for key, each in thresholds.items()]
    return Costs(
        frozen={str(key): at(key, each) for key, each in thresholds.items()},
        over_incumbent=summed(alerts[0] - alerts[1]) if len(alerts) == 2 else None,
        curve=[at(inputs.candidate, each) for each in _cuts(scores.holdout(inputs.candidate))],
    )


def _cuts(score: np.ndarray) -> list[float]:
    """Round numbers, from the highest down. They are spaced by ratios, since most thresholds alert on few rows."""
    rates = np.geomspace(min(FEWEST_ALERTS / len(score), 0.5), 0.8, POINTS)
    return np.unique(round_together(np.quantile(score, 1 - rates), 3))[::-1].tolist()


def judge(costs: Costs | None, inputs: AnalysisInputs) -> Iterator[Check]:
    if costs and (found := costs.frozen.get(str(inputs.candidate))):
        observed = (
            f"it avoids losses of {count(found.avoided)} against costs of {count(found.cost)}, a net benefit of "
            f"{interval(found.net, form=count)}"
        )
        rule = BENEFIT if found.net.value < 0 else UNPROVEN
        yield rule.judge(found.net.low > 0, observed, "a net benefit whose interval is above zero")


ANALYSIS = Analysis(
    id="costs", version=1, needs="scores", compute=compute, rules=(BENEFIT,), judge=judge, result_type=Costs
)
