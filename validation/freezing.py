"""What is frozen before the holdout is read: the calibration map, the threshold and the drift bins."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit

from ..core.config import Config, ThresholdPlan
from ..core.model_key import ModelKey
from ..tables.dataset import Dataset, Split
from .statistics.drift import SCORE_QUANTILES, Column, DriftReference
from .statistics.logistic import Sigmoid, fit_sigmoid, log_odds
from .statistics.queue import RankedScores
from .supplied import mirrored, reads_as_probability

ROUND_DIGITS = 3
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

    def calibrated(self, output: np.ndarray, positive: np.ndarray, weight: np.ndarray) -> ScoreMap:
        return ScoreMap(self.scale, fit_sigmoid(self.linear(output), positive, weight))


@dataclass(frozen=True)
class OperatingPoint:
    threshold: float
    reference: DriftReference
    """The distribution of the scores that it was set on."""


def operating_points(
    scores: Mapping[ModelKey, np.ndarray], positive: np.ndarray, weight: np.ndarray, config: Config, candidate: ModelKey
) -> dict[ModelKey, OperatingPoint]:
    """From the calibration window. A stated cut-off is the candidate's, and the other models get its alert rate."""
    plan, stated = config.threshold, config.threshold.value
    if stated is not None:
        if candidate.name in config.higher_is_safer:
            stated = mirrored(stated, probability=reads_as_probability(config, candidate, scores[candidate]))
        rate = float(np.average(scores[candidate] >= stated, weights=weight))
        plan = ThresholdPlan(alert_rate=min(max(rate, 1e-300), 1))

    def threshold(key: ModelKey) -> float:
        if key == candidate and stated is not None:
            return stated
        cut = RankedScores.of(positive, scores[key], weight).threshold(plan)
        return cut if reads_as_probability(config, key, scores[key]) else _no_rows_value(cut, scores[key])

    return {
        key: OperatingPoint(threshold(key), DriftReference.fit(score, weight, SCORE_QUANTILES))
        for key, score in scores.items()
    }


def _no_rows_value(cut: float, score: np.ndarray) -> float:
    """The roundest number that alerts on the same rows. A raw column's cut would be one row's exact amount."""
    if float(f"{cut:.{ROUND_DIGITS}g}") == cut:
        return cut
    reach = abs(cut) / 10
    below, above = score[score < cut].max(initial=cut - reach), score[score >= cut].min(initial=cut + reach)
    roundings = (float(f"{below / 2 + above / 2:.{digits}g}") for digits in range(1, 18))
    return next((each for each in roundings if below < each < above), cut)


def feature_references(dataset: Dataset, split: Split) -> dict[str, DriftReference]:
    rows = split.drift_reference
    return {
        str(name): DriftReference.fit(values_of(column)[rows], dataset.weight[rows])
        for name, column in dataset.features.items()
    }


def values_of(column: pd.Series) -> Column:
    return column.array if isinstance(column.array, pd.Categorical) else column.to_numpy()
