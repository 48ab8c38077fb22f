"""Every analysis's result, in the shape that the record keeps. Our arms and the user's own scores share all of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import JsonValue

from ..evidence.record.inputs import Drift
from ..evidence.record.judgements import AnalysisUsed, Check
from ..evidence.record.results import Comparison, Diagnostics, Metrics, ModelResult, Pair, Probe, Study
from .analyses import (
    ANALYSES,
    base_rate,
    calibration,
    comparison,
    drivers,
    feature_drift,
    queue,
    ranking,
    stress,
    studies,
)  # fmt: skip
from .analyses._diagnostics import diagnostics
from .analysis import Analysis, AnalysisInputs


@dataclass(frozen=True)
class Evaluation:
    """Empty for a run that a gate stopped."""

    models: dict[str, ModelResult] = field(default_factory=dict)
    comparison: Comparison | None = None
    exploratory: list[Pair] = field(default_factory=list)
    diagnostics: Diagnostics | None = None
    drift: Drift | None = None
    drivers: list[Probe] = field(default_factory=list)
    stress: list[Probe] = field(default_factory=list)
    studies: list[Study] = field(default_factory=list)
    results: dict[str, JsonValue] = field(default_factory=dict)
    criteria: list[Check] = field(default_factory=list)
    analyses: list[AnalysisUsed] = field(default_factory=list)


def evaluate(inputs: AnalysisInputs, analyses: Sequence[Analysis] = ANALYSES) -> Evaluation:
    """`analyses` are those whose criteria and `results` are wanted."""
    comparisons, rates = inputs.result(comparison.ANALYSIS), inputs.result(base_rate.ANALYSIS)
    return Evaluation(
        models=_model_results(inputs),
        comparison=comparisons.planned,
        exploratory=comparisons.exploratory,
        diagnostics=diagnostics(inputs),
        drift=Drift(
            features=inputs.result(feature_drift.ANALYSIS),
            rate_before=rates.before,
            rate_holdout=rates.holdout,
            rates=rates.by_period,
        ),
        drivers=inputs.result(drivers.ANALYSIS),
        stress=inputs.result(stress.ANALYSIS),
        studies=inputs.result(studies.ANALYSIS),
        results={
            each.id: result.model_dump(mode="json")
            for each in analyses
            if each.result_type and (result := inputs.result(each))
        },
        criteria=[check for each in analyses for check in each.criteria(inputs)],
        analyses=[
            AnalysisUsed(
                id=each.id, version=each.version, criteria=[rule.id for rule in each.rules], section=bool(each.section)
            )
            for each in analyses
        ],
    )


def _model_results(inputs: AnalysisInputs) -> dict[str, ModelResult]:
    rankings, probabilities = inputs.result(ranking.ANALYSIS), inputs.result(calibration.ANALYSIS)
    queues = inputs.result(queue.ANALYSIS)
    return {
        str(key): ModelResult(
            view=key.view,
            supplied=key.name in inputs.plan.config.supplied,
            skilled=rankings[key].skilled,
            holdout=Metrics(
                average_precision=rankings[key].average_precision,
                roc_auc=rankings[key].roc_auc,
                brier=probabilities[key].brier,
                log_loss=probabilities[key].log_loss,
                gini=rankings[key].roc_auc.gini,
                ks=rankings[key].ks,
            ),
            threshold=queues[key].threshold,
            calibration=probabilities[key].calibration,
            hindsight=queues[key].hindsight,
            curve=queues[key].curve,
        )
        for key in inputs.scores.models
    }
