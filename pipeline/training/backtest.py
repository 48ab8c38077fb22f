"""A rolling origin: a tuned model as it would have been, had it been built at the start of each earlier period."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...tables.dataset import FOLD_TRAIN_POSITIVES, Split
from ..models.learners import learner
from .data import TrainingData
from .fitting import TrainedModel, fit_bag

MOST_FOLD_ORIGINS = 5


@dataclass(frozen=True)
class Origin:
    number: int
    period: slice
    known_rows: int
    """Those whose labels were known when the period began."""


def origins(split: Split, time: np.ndarray, label_delay: float) -> Iterator[Origin]:
    """At the starts of the tuning folds and of the calibration window."""
    folds = split.folds[:: math.ceil(len(split.folds) / MOST_FOLD_ORIGINS)]
    starts = [*(fold.start for fold in folds), split.calibration.start]
    for number, (start, stop) in enumerate(zip(starts, [*starts[1:], split.calibration.stop], strict=True), 1):
        yield Origin(number, slice(start, stop), int(np.searchsorted(time, time[start] - label_delay)))


def can_fit(training: TrainingData, model: TrainedModel, origin: Origin) -> bool:
    if not model.recipe:
        return False
    positive = training.positive[model.recipe.first_row : origin.known_rows]
    return FOLD_TRAIN_POSITIVES <= positive.sum() < len(positive)


def scores_from(training: TrainingData, model: TrainedModel, origin: Origin) -> np.ndarray:
    """Log-odds in the origin's period, `(members, rows)`. Settings and fits use only the rows known by then."""
    recipe, tuned, seed = model.recipe, model.search, training.config.seed
    assert recipe and tuned
    purpose, span = f"Backtest period {origin.number}, {recipe.history}", slice(recipe.first_row, origin.known_rows)
    with training.runner.stage(f"Backtesting {recipe.name}", cpu_only=not learner(recipe.learner).USES_GPU):
        results = fit_bag(training, recipe, purpose, span, tuned.bag(seed, origin.known_rows), seed, origin.period)
    return np.array([each["log_odds"] for each in results], np.float32)
