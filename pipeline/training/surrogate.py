"""How well settings would do, foreseen from the trials of like settings. It is a Gaussian process."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from ..models.learners import Parameters

LENGTH_SCALE = 1.0
TRIAL_NOISE = 0.5
FOLD_LEVEL = 100.0
FOLD_TASTE = 1.0
"""Variances, beside 1 for the effect of the settings. Folds differ freely, so only contrasts within one count.

A fold's few positives also favour some settings by chance: its taste, which more trials on it do not average out.
"""


@dataclass(frozen=True)
class Trial:
    number: int
    """Of its settings."""
    fold: int
    average_precision: float


def best_first(settings: Sequence[Parameters], trials: Sequence[Trial]) -> list[int]:
    """The numbers of all the settings, tried or not. Each parameter counts by its rank among those drawn."""
    places = rankdata([list(each.values()) for each in settings], axis=0) / len(settings)
    tried, folds = [each.number for each in trials], np.array([each.fold for each in trials])
    figures = np.array([each.average_precision for each in trials])
    likeness = np.exp(-cdist(places, places[tried], "sqeuclidean") / (2 * LENGTH_SCALE**2))
    own = (FOLD_LEVEL + FOLD_TASTE * likeness[tried]) * np.equal.outer(folds, folds)
    covariance = likeness[tried] + own + TRIAL_NOISE * np.eye(len(trials))
    foreseen = likeness @ np.linalg.solve(covariance, figures - figures.mean())
    return np.argsort(-foreseen.round(12), kind="stable").tolist()
