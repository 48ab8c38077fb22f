"""Random search with successive halving: after each fold, only the best settings go on to the next."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core import machine
from ...evidence.record.inputs import TuningResult
from ...validation.statistics.ranking import average_precision_and_auc
from ..models.design import DesignMatrix
from ..models.learners import Parameters, TrainingRows, learner
from ..runtime.blocks import arrays
from ..runtime.cache import Arrays, digest
from ..runtime.compute import Job
from .data import TrainingData

SURVIVING_SHARE = 0.25
FINALISTS = 3
NEGATIVE_SHARE = 0.05
NEGATIVES_A_POSITIVE = 4
NEGATIVES = (1000, 30_000)


@dataclass(frozen=True)
class FoldData:
    """All that a trial needs, with no reference to the machine that it came from."""

    learner: str
    rows_to_fit: TrainingRows
    features: Any
    positive: np.ndarray
    weight: np.ndarray


def halving_schedule(settings: int, folds: int) -> list[int]:
    """How many of the settings are tried on each fold."""
    return [min(settings, max(FINALISTS, math.ceil(settings * SURVIVING_SHARE**at))) for at in range(folds)]


def trial_negatives(rows: int, positives: int) -> int:
    return int(np.clip(max(NEGATIVE_SHARE * rows, NEGATIVES_A_POSITIVE * positives), *NEGATIVES))


def history(first_row: int) -> str:
    """The rows that a model trains on, in the words of the report's table of samples."""
    return "all history" if first_row == 0 else "after the context"


def search(training: TrainingData, kind: str, design: DesignMatrix, first_row: int) -> TuningResult:
    """Every arm gets the same random settings, the same validation slices, whole, and the same number of fits."""
    random = training.random("candidates")
    settings = [learner(kind).draw(random) for _ in range(training.config.tuning.candidates)]
    folds = training.split.describe_folds(training.positive)
    # The first fold drops the most settings, so the folds with the most positives to judge by go first.
    valid = sorted((at for at, fold in enumerate(folds) if fold.valid), key=lambda at: -folds[at].validation_positives)
    sizes = halving_schedule(len(settings), len(valid))
    training.runner.plan(sum(sizes))
    scores = np.zeros((len(settings), len(folds)))
    survivors = np.arange(len(settings))
    for fold, size in zip(valid, sizes, strict=True):
        survivors = survivors[np.argsort(-scores[survivors].sum(1), kind="stable")[:size]]
        # The costliest start first, so that no core waits for the last one.
        running = sorted(survivors, key=lambda at: -settings[at].get("trees", 0) * settings[at].get("max_depth", 0))
        job = _job(training, kind, design, first_row, fold)
        for at, result in training.runner.map(job, [settings[each] for each in running]):
            scores[running[at], fold] = result["score"]
    winner = survivors[scores[survivors].sum(1).argmax()]
    return TuningResult(
        learner=kind,
        features=design.width,
        train_rows=training.split.validation.stop - first_row,
        candidates=len(settings),
        fits=sum(sizes),
        fold_scores=scores[winner, sorted(valid)].tolist(),
        parameters=settings[winner],
    )


def _job(training: TrainingData, kind: str, design: DesignMatrix, first_row: int, fold: int) -> Job:
    judged, seed = training.split.folds[fold], training.config.seed
    span = slice(first_row, judged.start)
    negatives = trial_negatives(span.stop - span.start, int(training.positive[span].sum()))
    purpose = f"Tuning fold {fold + 1}, {history(first_row)}"
    rows, weight = training.importance_sample(purpose, span, negatives, seed)
    device = training.runner.compute.device if learner(kind).USES_GPU else "cpu"
    held = "cpu" if training.runner.compute.workers else device

    def shared() -> FoldData:
        rows_to_fit = TrainingRows(
            design.take(rows, held), training.positive[rows], weight, training.categorical, device, 1, seed
        )
        return FoldData(
            kind, rows_to_fit, design.take(np.r_[judged], held), training.positive[judged], training.weight[judged]
        )

    version = machine.packages().get(kind)
    key = digest("trial", training.key, design.identity, kind, version, rows, weight, judged, seed)
    return Job(key, shared, _prepare, _trial, one_core=True)


def _prepare(fold: FoldData) -> tuple[FoldData, Any, Any]:
    module = arrays(fold.rows_to_fit.device)
    rows_to_fit = replace(fold.rows_to_fit, features=module.asarray(fold.rows_to_fit.features))
    return fold, learner(fold.learner).prepare(rows_to_fit), module.asarray(fold.features)


def _trial(prepared: tuple[FoldData, Any, Any], parameters: Parameters) -> Arrays:
    fold, fit, features = prepared
    model, device = fit(parameters)
    margins = learner(fold.learner).load(model, fold.rows_to_fit.device, 1)(features)
    return {"score": average_precision_and_auc(fold.positive, margins, fold.weight)[0], "device": device}
