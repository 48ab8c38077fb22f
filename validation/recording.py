"""Building the record, once, from typed results."""

from dataclasses import asdict, dataclass

import numpy as np

from ..core.config import Config, ThresholdPlan
from ..core.model_kind import worded
from ..core.text import percent
from ..evidence.dossier import Dossier
from ..evidence.record import FORMAT, Assessment, ModelCard, Record
from ..evidence.record.inputs import (
    CheckpointFacts,
    DataFacts,
    Environment,
    Feature,
    Fold,
    Join,
    Run,
    Sample,
    TuningResult,
    Window,
)
from ..evidence.record.judgements import Check, Previous
from ..evidence.record.register import Carried
from ..tables.dataset import Dataset, Split, usable_weights
from .changes import compare
from .claims import OTHER_METHODS
from .evaluation import Evaluation
from .findings import findings
from .gates.inputs import GateInputs
from .score_table import holdout_digest, rows_digest
from .shortcomings import shortcomings


@dataclass(frozen=True)
class TrainingFacts:
    checkpoints: dict[str, CheckpointFacts]
    samples: list[Sample]
    tuning: dict[str, TuningResult]


def build_record(
    inputs: GateInputs,
    *,
    run: Run,
    environment: Environment,
    gates: list[Check],
    training: TrainingFacts,
    evaluation: Evaluation,
    scores: bytes | None,
    previous: Dossier | None,
    carried: Carried,
) -> Record:
    """`scores` is the score table's file, which pairs this run's rows with those of `previous`."""
    config, dataset, split = inputs.config, inputs.dataset, inputs.split
    earlier = previous.record if previous else None
    under_review = evaluation.diagnostics.model if evaluation.diagnostics else None
    assessment = Assessment(
        format=FORMAT,
        run=run,
        model=_model_card(config),
        config=config.recorded(),
        policy=inputs.policy.facts,
        environment=environment,
        weights=training.checkpoints,
        model_files=inputs.model_files,
        data=_data_facts(config, dataset, split),
        windows={name: _window(dataset, rows) for name, rows in split.windows.items()},
        folds=[Fold(**asdict(each)) for each in split.describe_folds(dataset.positive)] if config.train else [],
        checks=gates,
        samples=training.samples,
        tuning=training.tuning,
        threshold_rule=worded(config.model.kind, threshold_rule(config.threshold)) if config.has_threshold else "none",
        models=evaluation.models,
        comparison=evaluation.comparison,
        exploratory=evaluation.exploratory,
        diagnostics=evaluation.diagnostics,
        drift=evaluation.drift,
        drivers=evaluation.drivers,
        stress=evaluation.stress,
        studies=evaluation.studies,
        results=evaluation.results,
        analyses=[*OTHER_METHODS, *evaluation.analyses],
        criteria=evaluation.criteria,
        findings=findings(gates, evaluation.criteria, inputs.policy.rules, run.started.date(), earlier, under_review),
    )
    link = None
    if previous:
        link = Previous(
            label=previous.record.model.label,
            report_id=previous.record.run.id,
            evidence_digest=previous.evidence_digest,
            dossier_digest=previous.statement.digest,
            changes=compare(previous.record, assessment, previous.scores, (lambda: scores) if scores else None),
        )
    raised = {each.id for each in assessment.findings}
    return Record(
        **dict(assessment),
        shortcomings=shortcomings(assessment, config, link),
        previous=link,
        carried=carried.replace(
            entries=[each for each in carried.entries if each.origin != "tool" or each.id in raised]
        ),
        guidance=list(dict.fromkeys(config.report.guidance)),
    )


def threshold_rule(plan: ThresholdPlan) -> str:
    if plan.value is not None:
        return f"a stated cut-off of {plan.value:.15g}"
    if plan.alert_rate:
        return f"an alert budget of {percent(plan.alert_rate)}"
    return f"a recall target of {percent(plan.recall_target)}"


def _model_card(config: Config) -> ModelCard:
    model, prose = config.model, config.prose
    return ModelCard(
        id=model.id,
        kind=model.kind,
        version=model.version,
        owner=model.owner,
        tier=model.tier,
        use=model.use,
        event=config.event,
        purpose=prose.purpose,
        assumptions=list(prose.assumptions),
        limits=list(prose.limits),
        monitoring=prose.monitoring,
        name=model.name,
        developer=model.developer,
        origin=model.origin,
        deployed=model.deployed,
        dependencies=list(model.dependencies),
        rationale=prose.rationale,
        alternatives=prose.alternatives,
        lineage=prose.lineage,
    )


def _data_facts(config: Config, data: Dataset, split: Split) -> DataFacts:
    holdout = split.holdout
    return DataFacts(
        source=data.source,
        sha256=data.sha256,
        rows=len(data) + data.immature_rows + len(data.indeterminate_times),
        indeterminate_rows=len(data.indeterminate_times),
        joins=[Join(**asdict(each)) for each in data.joins],
        time_unit=data.time_unit,
        labels_as_of=data.labels_as_of,
        immature_rows=data.immature_rows,
        reading=list(data.reading),
        clock=data.clock,
        weighted="weight" in data.roles,
        simulated=config.data.simulated,
        features=[Feature(**asdict(each)) for each in data.treatments],
        gap_rows=holdout.start - split.calibration.stop,
        holdout_digest=holdout_digest(data.time[holdout], data.positive[holdout], data.weight[holdout]),
        holdout_ids_digest=None if data.id is None else rows_digest(data.id[holdout].astype("<u8")),
    )


def _window(data: Dataset, rows: slice) -> Window:
    time, weight, positive = data.time[rows][np.isfinite(data.time[rows])], data.weight[rows], data.positive[rows]
    weighable = len(weight) and usable_weights(weight).all()
    return Window(
        rows=len(positive),
        positives=int(positive.sum()),
        prevalence=float(np.average(positive, weights=weight)) if weighable else None,
        start=time[0] if len(time) else None,
        end=time[-1] if len(time) else None,
    )
