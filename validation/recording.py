"""The part of the record that is known before any model: what was read, and what the gates said."""

from dataclasses import asdict

import numpy as np

from ..core.config import ThresholdPlan
from ..core.files import sha256
from ..core.text import percent
from ..evidence.record import ModelCard, Record
from ..evidence.record.inputs import DataFacts, Feature, Fold, Run, Window
from ..evidence.record.judgements import Check
from .gates.inputs import GateInputs


def rows_digest(*columns: np.ndarray) -> str:
    """The same for the same rows in any order."""
    order = np.lexsort(columns[::-1])
    return sha256(b"".join(column[order].tobytes() for column in columns))


def holdout_digest(time: np.ndarray, positive: np.ndarray, weight: np.ndarray) -> str:
    return rows_digest(time.astype("<f8"), positive.astype("u1"), weight.astype("<f4"))


def threshold_rule(plan: ThresholdPlan) -> str:
    return (
        f"an alert budget of {percent(plan.alert_rate)}"
        if plan.alert_rate
        else f"a recall target of {percent(plan.recall_target)}"
    )


def opening_record(inputs: GateInputs, checks: list[Check], run: Run) -> Record:
    config, data, split, holdout = inputs.config, inputs.dataset, inputs.split, inputs.split.holdout

    def window(rows: slice) -> Window:
        time, weight, positive = data.time[rows][np.isfinite(data.time[rows])], data.weight[rows], data.positive[rows]
        weighable = len(weight) and np.isfinite(weight).all() and (weight > 0).all()
        return Window(
            rows=len(positive),
            positives=int(positive.sum()),
            prevalence=float(np.average(positive, weights=weight)) if weighable else None,
            start=time[0] if len(time) else None,
            end=time[-1] if len(time) else None,
        )

    prose = config.prose
    return Record(
        format=1,
        run=run,
        model=ModelCard(
            **config.model.model_dump(exclude={"event"}),
            event=config.event,
            purpose=prose.purpose,
            assumptions=list(prose.assumptions),
            limits=list(prose.limits),
            monitoring=prose.monitoring,
        ),
        config=config.recorded(),
        policy=inputs.policy.facts,
        environment=inputs.environment,
        weights=inputs.weights,
        data=DataFacts(
            source=data.source,
            sha256=data.sha256,
            rows=len(data),
            reading=list(data.reading),
            clock=data.clock,
            weighted="weight" in data.roles,
            simulated=config.data.simulated,
            features=[Feature(**asdict(each)) for each in data.treatments],
            gap_rows=holdout.start - split.calibration.stop,
            holdout_digest=holdout_digest(data.time[holdout], data.positive[holdout], data.weight[holdout]),
            holdout_ids_digest=None if data.id is None else rows_digest(data.id[holdout].astype("<u8")),
        ),
        windows={name: window(rows) for name, rows in split.windows.items()},
        folds=[Fold(**asdict(each)) for each in split.describe_folds(data.positive)] if config.train else [],
        checks=checks,
        threshold_rule=threshold_rule(config.threshold),
    )
