"""Does the candidate reach the bank's own floors? Only a bank can say how much is enough, so there is no default."""

from collections.abc import Iterator

from ...core.text import interval
from ...evidence.record.judgements import Check
from ..analysis import Analysis, AnalysisInputs, nothing
from ..rule import Rule
from . import queue, ranking

AVERAGE_PRECISION = Rule(
    "performance.average-precision",
    "Average precision reaches the policy's floor",
    "Average precision is below the policy's floor",
    "Improve the model, or seek a waiver.",
)
GINI = Rule(
    "performance.gini",
    "Gini reaches the policy's floor",
    "Gini is below the policy's floor",
    "Improve the model, or seek a waiver.",
)
PRECISION = Rule(
    "threshold.precision",
    "Precision at the frozen threshold reaches the policy's floor",
    "Too few alerts are true",
    "Lower the recall target or the alert budget, or improve the model.",
    "medium",
)


def judge(_: None, inputs: AnalysisInputs) -> Iterator[Check]:
    ranked = inputs.result(ranking.ANALYSIS)[inputs.candidate]
    delivered = inputs.result(queue.ANALYSIS)[inputs.candidate].threshold
    limits, has_threshold = inputs.limits, inputs.plan.config.has_threshold
    for rule, floor, figure in (
        (AVERAGE_PRECISION, None if inputs.is_credit else limits.min_average_precision, ranked.average_precision),
        (GINI, limits.min_gini, ranked.roc_auc.gini),
        (PRECISION, limits.min_precision if has_threshold else None, delivered.precision),
    ):
        if floor is not None:
            yield rule.judge(bool(figure and figure.value >= floor), interval(figure), f"at least {floor:g}")


ANALYSIS = Analysis(
    id="floors",
    version=1,
    needs="scores",
    compute=nothing,
    rules=(AVERAGE_PRECISION, GINI, PRECISION),
    judge=judge,
    read=nothing,
)
