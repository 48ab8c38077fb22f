"""Tuning and fitting one learner on one design."""

from collections.abc import Callable

import numpy as np

from ...core import machine
from ...core.files import sha256
from ..models.design import Design, chunks
from ..models.learners import Parameters, Predict, Training, learner
from ..runtime.cache import Arrays, digest
from .data import Bench, Trained
from .tuning import search


def device_for(bench: Bench, kind: str) -> str:
    return bench.device if learner(kind).USES_GPU else "cpu"


def predictor(bench: Bench, kind: str, model: bytes) -> Predict:
    return learner(kind).load(model, device_for(bench, kind), machine.cores())


def predict(bench: Bench, kind: str, model: bytes, design: Design, rows: np.ndarray) -> np.ndarray:
    margins = predictor(bench, kind, model)
    return np.concatenate([margins(design.take(part, device_for(bench, kind))) for part in chunks(rows)])


def fit(
    bench: Bench, stage: str, purpose: str, kind: str, design: Design, span: slice, parameters: Parameters, seed: int
) -> tuple[bytes, np.ndarray]:
    """A model of the rows in `span`, and its log-odds on the calibration window and the holdout."""
    rows, weight = bench.informative(purpose, span, bench.config.tuning.fit_rows, seed)
    device = device_for(bench, kind)

    def work() -> Arrays:
        known = (design.take(rows, device), bench.positive[rows], weight, bench.categorical)
        model, used = learner(kind).prepare(Training(*known, device, machine.cores(), seed))(parameters)
        del known
        margins = predict(bench, kind, model, design, bench.split.judged)
        return {"model": np.frombuffer(model, np.uint8), "margins": margins, "device": used}

    key = digest(
        "fit", bench.key, design.identity, kind, bench.versions.get(kind), rows, weight, parameters, seed, device
    )
    result = bench.workshop.once(stage, key, work)
    return result["model"].tobytes(), result["margins"]


def train(
    bench: Bench,
    name: str,
    kind: str,
    design: Design,
    first_row: int,
    redesign: Callable[[np.ndarray, str], Design] | None = None,
) -> Trained:
    """Tune, fit up to the end of validation, and fit again through calibration.

    `redesign` builds this design for other raw rows.
    """
    split, workshop, tuning, fitting = bench.split, bench.workshop, f"Tuning {name}", f"Fitting {name}"
    found = search(bench, tuning, kind, design, first_row)
    workshop.plan(fitting, 2)
    history = "all history" if first_row == 0 else "after the context"
    (model, margins), (refit_model, refit) = (
        fit(
            bench,
            fitting,
            f"{purpose}, {history}",
            kind,
            design,
            slice(first_row, stop),
            found.parameters,
            bench.config.seed,
        )
        for purpose, stop in (("Final fit", split.validation.stop), ("Refit", split.calibration.stop))
    )

    def rescore(raw: np.ndarray, stage: str) -> np.ndarray:
        other = redesign(raw, stage) if redesign else Design(raw, digest(raw))
        key = digest("predict", sha256(model), other.identity, bench.device)
        return workshop.once(stage, key, lambda: {"margins": predict(bench, kind, model, other, np.arange(len(raw)))})[
            "margins"
        ]

    suffix = learner(kind).SUFFIX
    return Trained(
        name=name,
        margins=margins,
        seconds=workshop.seconds(tuning, fitting, *(f"Embedding with {block.name}" for block in design.blocks)),
        rescore=rescore if redesign or not design.blocks else None,
        refit=refit,
        design=design,
        search=found,
        model=model,
        files={f"{name}.{suffix}": model, f"{name}.refit.{suffix}": refit_model},
    )
