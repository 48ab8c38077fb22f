"""A randomised search, raced fold by fold: the candidates that fall behind get no more fits."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...evidence.record.inputs import Search
from ...validation.statistics.ranking import ranking_figures
from ..models.design import Design, arrays
from ..models.learners import Parameters, Training, learner
from ..runtime.cache import Arrays, digest
from ..runtime.compute import Job
from .data import Bench

SURVIVING_SHARE = 0.25
FINALISTS = 3
NEGATIVE_SHARE = 0.05
NEGATIVES_A_POSITIVE = 4
NEGATIVES = (1000, 30_000)


@dataclass(frozen=True)
class FoldData:
    """All that a trial needs, with no reference to the machine that it came from."""

    learner: str
    training: Training
    features: Any
    positive: np.ndarray
    weight: np.ndarray


def field_sizes(candidates: int, folds: int) -> list[int]:
    """How many candidates run on each fold."""
    return [min(candidates, max(FINALISTS, math.ceil(candidates * SURVIVING_SHARE**at))) for at in range(folds)]


def trial_negatives(rows: int, positives: int) -> int:
    return int(np.clip(max(NEGATIVE_SHARE * rows, NEGATIVES_A_POSITIVE * positives), *NEGATIVES))


def search(bench: Bench, stage: str, kind: str, design: Design, first_row: int) -> Search:
    """Every arm gets the same candidates, the same validation slices, whole, and the same number of fits."""
    random = bench.random("candidates")
    candidates = [learner(kind).draw(random) for _ in range(bench.config.tuning.candidates)]
    described = bench.split.describe_folds(bench.positive)
    # The first fold drops the most candidates, so the folds with the most positives to judge by go first.
    valid = sorted(
        (at for at, fold in enumerate(described) if fold.valid), key=lambda at: -described[at].validation_positives
    )
    sizes = field_sizes(len(candidates), len(valid))
    bench.workshop.plan(stage, sum(sizes))
    scores = np.zeros((len(candidates), len(described)))
    field = np.arange(len(candidates))
    for fold, size in zip(valid, sizes, strict=True):
        field = field[np.argsort(-scores[field].sum(1), kind="stable")[:size]]
        # The costliest start first, so that no core waits for the last one.
        running = sorted(field, key=lambda at: -candidates[at].get("trees", 0) * candidates[at].get("max_depth", 0))
        job = _job(bench, kind, design, first_row, fold)
        for at, result in bench.workshop.map(stage, job, [candidates[each] for each in running]):
            scores[running[at], fold] = result["score"]
    winner = field[scores[field].sum(1).argmax()]
    return Search(
        learner=kind,
        features=design.width,
        train_rows=bench.split.validation.stop - first_row,
        candidates=len(candidates),
        fits=sum(sizes),
        fold_scores=scores[winner, sorted(valid)].tolist(),
        parameters=candidates[winner],
    )


def _job(bench: Bench, kind: str, design: Design, first_row: int, fold: int) -> Job:
    judged, seed = bench.split.folds[fold], bench.config.seed
    span = slice(first_row, judged.start)
    negatives = trial_negatives(span.stop - span.start, int(bench.positive[span].sum()))
    purpose = f"Tuning fold {fold + 1}, {'all history' if first_row == 0 else 'after the context'}"
    rows, weight = bench.informative(purpose, span, negatives, seed)
    device = bench.workshop.compute.device if learner(kind).USES_GPU else "cpu"
    held = "cpu" if bench.workshop.compute.workers else device

    def shared() -> FoldData:
        training = Training(design.take(rows, held), bench.positive[rows], weight, bench.categorical, device, 1, seed)
        return FoldData(kind, training, design.take(np.r_[judged], held), bench.positive[judged], bench.weight[judged])

    key = digest("trial", bench.key, design.identity, kind, bench.versions.get(kind), rows, weight, judged, seed)
    return Job(key, shared, _prepare, _trial, one_core=True)


def _prepare(fold: FoldData) -> tuple[FoldData, Any, Any]:
    module = arrays(fold.training.device)
    training = replace(fold.training, features=module.asarray(fold.training.features))
    return fold, learner(fold.learner).prepare(training), module.asarray(fold.features)


def _trial(prepared: tuple[FoldData, Any, Any], parameters: Parameters) -> Arrays:
    fold, fit, features = prepared
    model, device = fit(parameters)
    margins = learner(fold.learner).load(model, fold.training.device, 1)(features)
    return {"score": ranking_figures(fold.positive, margins, fold.weight)[0], "device": device}
