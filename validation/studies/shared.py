"""What several studies say or measure alike."""

import numpy as np

from ...evidence.record.base import Estimate
from ..score_table import ScoreTable


def average_precision(scores: ScoreTable, log_odds: np.ndarray) -> Estimate:
    return scores.bootstrap.rank(log_odds)[0].spread.share()


def gain(scores: ScoreTable, log_odds: np.ndarray, over: np.ndarray) -> Estimate:
    """The paired difference in average precision."""
    return (scores.bootstrap.rank(log_odds)[0] - scores.bootstrap.rank(over)[0]).spread.symmetric()


def beyond_noise(change: Estimate) -> str:
    return f"which is {'within' if change.low <= 0 <= change.high else 'beyond'} noise"


def correlation(one: np.ndarray, other: np.ndarray) -> float | None:
    return float(np.corrcoef(one, other)[0, 1]) if np.ptp(one) > 0 and np.ptp(other) > 0 else None
