"""How well does each model put the positives first?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...core.model_key import ModelKey
from ...core.text import interval, listed, significant
from ...evidence.record import Assessment
from ...evidence.record.base import Estimate
from ...evidence.record.judgements import Check
from ...evidence.record.results import below_chance
from ..analysis import Analysis, AnalysisInputs
from ..descriptions import against_chance
from ..rule import Rule

DIRECTION = Rule(
    "performance.direction",
    "Supplied scores are higher for positives",
    "A supplied score ranks backwards",
    "If a higher score means safer, list the model under `higher_is_safer` and run again.",
)
SKILL = Rule(
    "performance.skill",
    "The model's ranking clears the policy's floor",
    "The model is below the policy's floor",
    "Do not use it. Find features that hold over time, or train on a period more like the holdout.",
)


@dataclass(frozen=True)
class Ranking:
    average_precision: Estimate
    roc_auc: Estimate
    ks: Estimate | None
    skilled: bool


def compute(inputs: AnalysisInputs) -> dict[ModelKey, Ranking]:
    limits, scores = inputs.limits, inputs.scores

    def rank(key: ModelKey) -> Ranking:
        *shares, ks = scores.ranking(key)
        average_precision, auc = (each.spread.share() for each in shares)
        lifts = not inputs.is_credit and average_precision.low > limits.min_lift * scores.prevalence
        return Ranking(average_precision, auc, ks.share_of_a_maximum, auc.low > limits.min_roc_auc or lifts)

    return inputs.for_each_model(rank)


def read(record: Assessment) -> dict[ModelKey, Ranking]:
    return {
        key: Ranking(model.holdout.average_precision, model.holdout.roc_auc, model.holdout.ks, model.skilled)
        for key, model in record.models_by_key.items()
    }


def ranks_backwards(key: ModelKey, inputs: AnalysisInputs) -> bool:
    return key.name in inputs.plan.config.supplied and below_chance(inputs.result(ANALYSIS)[key].roc_auc)


def separation(auc: Estimate, inputs: AnalysisInputs) -> str:
    return f"Gini {interval(auc.gini)}" if inputs.is_credit else f"AUC {interval(auc)}"


def judge(rankings: dict[ModelKey, Ranking], inputs: AnalysisInputs) -> Iterator[Check]:
    if supplied := [ModelKey(name) for name in inputs.plan.config.supplied]:
        backwards = [key for key in supplied if ranks_backwards(key, inputs)]
        observed = listed([f"{key} has {separation(rankings[key].roc_auc, inputs)}" for key in backwards or supplied])
        limit = "Gini not clearly below 0" if inputs.is_credit else "AUC not clearly below 0.5"
        yield DIRECTION.judge(not backwards, observed, limit)

    found, limits, prevalence = rankings[inputs.candidate], inputs.limits, inputs.scores.prevalence
    observed = (
        f"ROC AUC {interval(found.roc_auc)}, where chance gives 0.5; average precision "
        f"{interval(found.average_precision)}, where chance gives {significant(prevalence)}"
    )
    limit = (
        f"a lower bound above {limits.min_roc_auc:g} in AUC, or {limits.min_lift:g} times chance in average precision"
    )
    if inputs.is_credit:
        observed = f"{separation(found.roc_auc, inputs)}, where chance gives 0"
        limit = f"a lower bound above {2 * limits.min_roc_auc - 1:.3g}"
    standing = against_chance(found.roc_auc, limits.min_roc_auc)
    yield replace(SKILL, breach=f"The model is {standing}").judge(found.skilled, observed, limit)


ANALYSIS = Analysis(
    id="ranking", version=1, needs="scores", compute=compute, rules=(DIRECTION, SKILL), judge=judge, read=read
)
