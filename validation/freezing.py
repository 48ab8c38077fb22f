"""What is frozen before the holdout is read: the calibration map, the threshold and the drift bins."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from ..core.config import ThresholdPlan
from ..tables.dataset import Dataset, Split
from .statistics.drift import SCORE_QUANTILES, Column, DriftReference
from .statistics.logistic import Sigmoid, fit_sigmoid, log_odds
from .statistics.queue import RankedScores

Scale = Literal["log-odds", "probability", "other"]
"""Of a scorer's output. `other` is any scale that only ranks, such as 0 to 999."""


@dataclass(frozen=True)
class ScoreMap:
    """From a scorer's output to the score that is judged."""

    scale: Scale
    calibration: Sigmoid | None = None

    def __call__(self, output: np.ndarray) -> np.ndarray:
        if self.calibration:
            return self.calibration(self.linear(output))
        return expit(output.astype(np.float64)) if self.scale == "log-odds" else output

    def linear(self, output: np.ndarray) -> np.ndarray:
        """The output as the calibration takes it."""
        return log_odds(output) if self.scale == "probability" else output

    def calibrated(self, output: np.ndarray, positive: np.ndarray, weight: np.ndarray) -> "ScoreMap":
        return ScoreMap(self.scale, fit_sigmoid(self.linear(output), positive, weight))


@dataclass(frozen=True)
class OperatingPoint:
    threshold: float
    reference: DriftReference
    """The distribution of the scores that it was set on."""


def operating_point(score: np.ndarray, positive: np.ndarray, weight: np.ndarray, plan: ThresholdPlan) -> OperatingPoint:
    """From the rows of the calibration window."""
    threshold = RankedScores.of(positive, score, weight).threshold(plan)
    return OperatingPoint(threshold, DriftReference.fit(score, weight, SCORE_QUANTILES))


def feature_references(dataset: Dataset, split: Split) -> dict[str, DriftReference]:
    rows = split.drift_reference
    return {
        str(name): DriftReference.fit(values_of(column)[rows], dataset.weight[rows])
        for name, column in dataset.features.items()
    }


def values_of(column: pd.Series) -> Column:
    return column.array if isinstance(column.array, pd.Categorical) else column.to_numpy()
