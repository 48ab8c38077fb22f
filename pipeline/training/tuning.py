"""A randomised search, raced fold by fold: the candidates that fall behind get no more fits."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...evidence.record.inputs import TuningResult
from ...validation.statistics.ranking import average_precision_and_auc
from ..models.design import DesignMatrix, arrays
from ..models.learners import Parameters, TrainingRows, learner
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


def halving_schedule(candidates: int, folds: int) -> list[int]:
    """How many candidates run on each fold."""
    return [min(candidates, max(FINALISTS, math.ceil(candidates * SURVIVING_SHARE**at))) for at in range(folds)]


def trial_negatives(rows: int, positives: int) -> int:
    return int(np.clip(max(NEGATIVE_SHARE * rows, NEGATIVES_A_POSITIVE * positives), *NEGATIVES))


def search(training: TrainingData, stage: str, kind: str, design: DesignMatrix, first_row: int) -> TuningResult:
    """Every arm gets the same candidates, the same validation slices, whole, and the same number of fits."""
    random = training.random("candidates")
    candidates = [learner(kind).draw(random) for _ in range(training.config.tuning.candidates)]
    described = training.split.describe_folds(training.positive)
    # The first fold drops the most candidates, so the folds with the most positives to judge by go first.
    valid = sorted(
        (at for at, fold in enumerate(described) if fold.valid), key=lambda at: -described[at].validation_positives
    )
    sizes = halving_schedule(len(candidates), len(valid))
    training.runner.plan(stage, sum(sizes))
    scores = np.zeros((len(candidates), len(described)))
    field = np.arange(len(candidates))
    for fold, size in zip(valid, sizes, strict=True):
        field = field[np.argsort(-scores[field].sum(1), kind="stable")[:size]]
        # The costliest start first, so that no core waits for the last one.
        running = sorted(field, key=lambda at: -candidates[at].get("trees", 0) * candidates[at].get("max_depth", 0))
        job = _job(training, kind, design, first_row, fold)
        for at, result in training.runner.map(stage, job, [candidates[each] for each in running]):
            scores[running[at], fold] = result["score"]
    winner = field[scores[field].sum(1).argmax()]
    return TuningResult(
        learner=kind,
        features=design.width,
        train_rows=training.split.validation.stop - first_row,
        candidates=len(candidates),
        fits=sum(sizes),
        fold_scores=scores[winner, sorted(valid)].tolist(),
        parameters=candidates[winner],
    )


def _job(training: TrainingData, kind: str, design: DesignMatrix, first_row: int, fold: int) -> Job:
    judged, seed = training.split.folds[fold], training.config.seed
    span = slice(first_row, judged.start)
    negatives = trial_negatives(span.stop - span.start, int(training.positive[span].sum()))
    purpose = f"Tuning fold {fold + 1}, {'all history' if first_row == 0 else 'after the context'}"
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

    key = digest("trial", training.key, design.identity, kind, training.versions.get(kind), rows, weight, judged, seed)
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
