"""Average precision, ROC AUC and KS, and their paired bootstrap.

Each depends on a row only through its *level*: how many of the positives' distinct scores lie above it.
Rows are summed by level and unit once, and a draw is then one sparse product. Ties follow scikit-learn.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ...evidence.record.base import Estimate
from .intervals import Clusterings, Spread, by_unit, effective_units, subset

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


def _with_ks(totals: np.ndarray) -> tuple[np.ndarray, ...]:
    """KS is the largest gap between the classes' distribution functions, which lies at a level or just above one."""
    tied, level_positives = totals[1::3], totals[2::3]
    true_positives, false_positives = level_positives.cumsum(0), (totals[:-1:3] + tied).cumsum(0)
    positives, negatives = true_positives[-1], false_positives[-1] + totals[-1]
    with np.errstate(invalid="ignore", divide="ignore"):
        at_level = true_positives / positives - false_positives / negatives
        just_above = at_level - level_positives / positives + tied / negatives
    return *_from_totals(totals), np.maximum(at_level.max(0), -just_above.min(0))


def placements(positive: np.ndarray, score: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """For each row, the share of the other class that it is rightly ranked against. Either class's mean is the AUC."""
    slots, size = _slots(positive, score)
    totals, is_positive = np.bincount(slots, weight, size), np.arange(size) % 3 == 2
    positives, negatives = totals * is_positive, totals * ~is_positive
    tied = np.arange(size) % 3 == 1
    of_a_negative = (positives.cumsum() + tied * np.roll(positives, -1) / 2) / positives.sum()
    of_a_positive = 1 - (negatives.cumsum() - np.roll(negatives, 1) / 2) / negatives.sum()
    return np.where(is_positive, of_a_positive, of_a_negative)[slots]


def auc_spread(positive: np.ndarray, score: np.ndarray, weight: np.ndarray, clusterings: Clusterings) -> Spread:
    """ROC AUC with DeLong's standard error, made cluster-robust. It needs no bootstrap."""
    placed = placements(positive, score, weight)
    share = weight / np.where(positive, weight[positive].sum(), weight[~positive].sum())
    auc = float(share[positive] @ placed[positive])
    errors = np.array([np.linalg.norm(by_unit(share * (placed - auc), codes)) for codes in clusterings])
    return Spread(auc, errors, effective_units(weight[positive], subset(clusterings, np.flatnonzero(positive))))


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
    def gini(self) -> Resampled:
        """Of an AUC."""
        return Resampled(2 * self.value - 1, 2 * self.draws - 1, self.units)

    @property
    def share_of_a_maximum(self) -> Estimate:
        """For KS, which chance raises: the lower bound moves down by that bias.

        The bias of a maximum grows as the noise's variance to the power 2/3. A draw has twice the sample's variance, so
        its excess over the sample is 2^(2/3) − 1 times the bias.
        """
        plain, excess = self.spread.share(), max(float(np.nanmean(self.draws[0])) - self.value, 0)
        return plain.replace(low=max(plain.low - excess / (2 ** (2 / 3) - 1), 0))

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
        average_precision, auc = self._resample(_from_totals, score, rows)
        return average_precision, auc

    def rank_with_ks(self, score: np.ndarray) -> list[Resampled]:
        return self._resample(_with_ks, score, None)

    def _resample(
        self, figures: Callable[[np.ndarray], Sequence[np.ndarray]], score: np.ndarray, rows: np.ndarray | None
    ) -> list[Resampled]:
        rows = np.arange(len(score)) if rows is None else rows
        positive, weight = self.positive[rows], self.weight[rows]
        slots, size = _slots(positive, score[rows])
        values = figures(np.bincount(slots, weight, size))
        relative = (weight / weight.mean()).astype(np.float32)
        draws = []
        for groups, blocks in self.draws:
            totals = sparse.csr_array((relative, (slots, groups[rows])), shape=(size, len(blocks[0])))
            draws.append(np.hstack([figures(totals @ block.astype(np.float32)) for block in blocks]))
        units = effective_units(weight * positive, subset(self.clusterings, rows))
        return [Resampled(float(value), each, units) for value, each in zip(values, np.stack(draws, 1), strict=True)]
