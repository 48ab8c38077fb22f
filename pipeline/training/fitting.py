"""Tuning and fitting one learner on one design."""

from collections.abc import Callable

import numpy as np

from ...core import machine
from ...core.files import sha256
from ..models.design import DesignMatrix, chunks
from ..models.learners import Parameters, Predict, TrainingRows, learner
from ..runtime.cache import Arrays, digest
from .data import TrainedModel, TrainingData
from .tuning import search


def device_for(training: TrainingData, kind: str) -> str:
    return training.device if learner(kind).USES_GPU else "cpu"


def predictor(training: TrainingData, kind: str, model: bytes) -> Predict:
    return learner(kind).load(model, device_for(training, kind), machine.cores())


def predict(training: TrainingData, kind: str, model: bytes, design: DesignMatrix, rows: np.ndarray) -> np.ndarray:
    margins = predictor(training, kind, model)
    return np.concatenate([margins(design.take(part, device_for(training, kind))) for part in chunks(rows)])


def fit(
    training: TrainingData,
    stage: str,
    purpose: str,
    kind: str,
    design: DesignMatrix,
    span: slice,
    parameters: Parameters,
    seed: int,
) -> tuple[bytes, np.ndarray]:
    """A model of the rows in `span`, and its log-odds on the calibration window and the holdout."""
    rows, weight = training.importance_sample(purpose, span, training.config.tuning.fit_rows, seed)
    device = device_for(training, kind)

    def work() -> Arrays:
        known = (design.take(rows, device), training.positive[rows], weight, training.categorical)
        model, used = learner(kind).prepare(TrainingRows(*known, device, machine.cores(), seed))(parameters)
        del known
        margins = predict(training, kind, model, design, training.split.judged)
        return {"model": np.frombuffer(model, np.uint8), "margins": margins, "device": used}

    key = digest(
        "fit", training.key, design.identity, kind, training.versions.get(kind), rows, weight, parameters, seed, device
    )
    result = training.runner.once(stage, key, work)
    return result["model"].tobytes(), result["margins"]


def train(
    training: TrainingData,
    name: str,
    kind: str,
    design: DesignMatrix,
    first_row: int,
    redesign: Callable[[np.ndarray, str], DesignMatrix] | None = None,
) -> TrainedModel:
    """Tune, fit up to the end of validation, and fit again through calibration.

    `redesign` builds this design for other raw rows.
    """
    split, runner, tuning, fitting = training.split, training.runner, f"Tuning {name}", f"Fitting {name}"
    found = search(training, tuning, kind, design, first_row)
    runner.plan(fitting, 2)
    history = "all history" if first_row == 0 else "after the context"
    (model, margins), (refit_model, refit) = (
        fit(
            training,
            fitting,
            f"{purpose}, {history}",
            kind,
            design,
            slice(first_row, stop),
            found.parameters,
            training.config.seed,
        )
        for purpose, stop in (("Final fit", split.validation.stop), ("Refit", split.calibration.stop))
    )

    def rescore(raw: np.ndarray, stage: str) -> np.ndarray:
        other = redesign(raw, stage) if redesign else DesignMatrix(raw, digest(raw))
        key = digest("predict", sha256(model), other.identity, training.device)
        return runner.once(stage, key, lambda: {"margins": predict(training, kind, model, other, np.arange(len(raw)))})[
            "margins"
        ]

    suffix = learner(kind).SUFFIX
    return TrainedModel(
        name=name,
        margins=margins,
        seconds=runner.seconds(tuning, fitting, *(f"Embedding with {block.name}" for block in design.blocks)),
        rescore=rescore if redesign or not design.blocks else None,
        refit=refit,
        design=design,
        search=found,
        model=model,
        files={f"{name}.{suffix}": model, f"{name}.refit.{suffix}": refit_model},
    )
