"""Average precision and ROC AUC, and their paired bootstrap.

Both depend on a row only through its *level*: how many of the positives' distinct scores lie above it.
Rows are summed by level and unit once, and a draw is then one sparse product. Ties follow scikit-learn.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from .intervals import Clusterings, Spread, effective_units, subset

DRAWS = 2000
MAX_GROUPS = 4096
_BLOCK = 250


def _slots(positive: np.ndarray, score: np.ndarray) -> tuple[np.ndarray, int]:
    """Each row's bin, and the number of bins. A level has three: negatives above it, tied negatives, positives."""
    levels = np.unique(score[positive])
    below = np.searchsorted(levels, score, side="right")
    tied = levels[np.maximum(below - 1, 0)] == score
    return 3 * (len(levels) - below) + tied + positive, 3 * len(levels) + 1


def _from_totals(totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Average precision and ROC AUC from the bins' total weights, of shape (bins,) or (bins, draws)."""
    above, tied, level_positives = totals[:-1:3], totals[1::3], totals[2::3]
    true_positives, false_positives = level_positives.cumsum(0), (above + tied).cumsum(0)
    positives, negatives = true_positives[-1], false_positives[-1] + totals[-1]
    with np.errstate(invalid="ignore", divide="ignore"):
        alerts = np.maximum(true_positives + false_positives, 1e-30)
        average_precision = (level_positives * true_positives / alerts).sum(0) / positives
        return average_precision, 1 - (level_positives * (false_positives - tied / 2)).sum(0) / (positives * negatives)


def average_precision_and_auc(
    positive: np.ndarray, score: np.ndarray, weight: np.ndarray | None = None
) -> tuple[float, float]:
    """Average precision and ROC AUC. The arrays have shape (rows,), and must include both classes.

    AP = Σ (increase in recall × precision) over the distinct scores, without interpolation.
    AUC = P(a positive scores above a negative) + P(they tie) / 2.
    """
    slots, size = _slots(positive, score)
    average_precision, auc = _from_totals(np.bincount(slots, weight, size))
    return float(average_precision), float(auc)


@dataclass(frozen=True)
class Resampled:
    """A metric and its bootstrap replicates, of shape (clusterings, draws). A difference of two is paired."""

    value: float
    draws: np.ndarray
    units: np.ndarray

    def __sub__(self, other: Resampled) -> Resampled:
        return Resampled(self.value - other.value, self.draws - other.draws, self.units)

    @property
    def spread(self) -> Spread:
        return Spread(self.value, np.nanstd(self.draws, axis=1, dtype=np.float64), self.units)


@dataclass(frozen=True)
class Bootstrap:
    """A paired cluster bootstrap: every score is evaluated on the same resamples of the same labelled rows."""

    positive: np.ndarray
    weight: np.ndarray
    clusterings: Clusterings = (None,)
    seed: int = 0
    size: int = DRAWS

    @cached_property
    def draws(self) -> list[tuple[np.ndarray, list[np.ndarray]]]:
        """For each clustering: each row's group, shape (rows,), and blocks of resample counts, shape (groups, draws).

        Clusters are assigned at random to at most MAX_GROUPS groups. Groups of independent clusters are independent,
        so this keeps every row and the variance, and bounds the cost of a draw.
        """
        random = np.random.RandomState(self.seed)  # its stream is frozen, so later releases recompute the same
        by_clustering = []
        for codes in self.clusterings:
            units = np.arange(len(self.positive)) if codes is None else np.unique(codes, return_inverse=True)[1]
            groups = min(units.max() + 1, MAX_GROUPS)
            blocks = []
            for start in range(0, self.size, _BLOCK):
                width = min(_BLOCK, self.size - start)
                taken = random.randint(groups, size=(groups, width), dtype=np.int32) * width + np.arange(width)
                blocks.append(np.bincount(taken.ravel(), minlength=taken.size).reshape(taken.shape).astype(np.uint8))
            by_clustering.append(((random.permutation(units.max() + 1) % groups)[units], blocks))
        return by_clustering

    def rank(self, score: np.ndarray, rows: np.ndarray | None = None) -> tuple[Resampled, Resampled]:
        """Average precision and ROC AUC of `score`, on all rows or on some that include both classes."""
        rows = np.arange(len(score)) if rows is None else rows
        positive, weight = self.positive[rows], self.weight[rows]
        slots, size = _slots(positive, score[rows])
        values = _from_totals(np.bincount(slots, weight, size))
        relative = (weight / weight.mean()).astype(np.float32)
        draws = []
        for groups, blocks in self.draws:
            totals = sparse.csr_array((relative, (slots, groups[rows])), shape=(size, len(blocks[0])))
            draws.append(np.hstack([_from_totals(totals @ block.astype(np.float32)) for block in blocks]))
        units = effective_units(weight * positive, subset(self.clusterings, rows))
        average_precision, auc = np.stack(draws, axis=1)
        return Resampled(float(values[0]), average_precision, units), Resampled(float(values[1]), auc, units)
