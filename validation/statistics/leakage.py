"""Screening for target leakage: how well one column alone separates the classes. Inputs have shape (rows,)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from .ranking import average_precision_and_auc

BLANK = np.inf
"""What stands for a blank among sorted values. The schema gate lets no infinite value through."""
LEAST_NEGATIVES = 20
Classes = tuple[np.ndarray, np.ndarray]
"""The sorted values of the positives, and of the negatives."""
Halves = tuple[tuple[np.ndarray, np.ndarray], ...]
"""For each half of the rows, the positions of its positives and of its negatives."""


def split_in_halves(positive: np.ndarray) -> Halves:
    """Split in time at the middle positive, or take alternate rows of each class if a half would lack negatives."""
    positives, negatives = np.flatnonzero(positive), np.flatnonzero(~positive)
    middle = len(positives) // 2
    earlier = int(np.searchsorted(negatives, positives[middle]))
    if min(earlier, len(negatives) - earlier) < min(LEAST_NEGATIVES, len(negatives) / 4):
        return (positives[::2], negatives[::2]), (positives[1::2], negatives[1::2])
    return (positives[:middle], negatives[:earlier]), (positives[middle:], negatives[earlier:])


def as_numbers(column: pd.Series) -> np.ndarray:
    """The values, or the codes of the categories. A blank is NaN."""
    if isinstance(column.array, pd.Categorical):
        return np.where(column.array.codes < 0, np.float32(np.nan), column.array.codes.astype(np.float32))
    return column.to_numpy()


@dataclass(frozen=True)
class SortedColumn:
    """A column's values by half and by class. One sort serves every test of the column."""

    halves: tuple[Classes, ...]
    categorical: bool

    @classmethod
    def of(cls, column: pd.Series, halves: Halves) -> SortedColumn:
        values = as_numbers(column)

        def in_order(rows: np.ndarray) -> np.ndarray:
            taken = values[rows]
            np.fmin(taken, BLANK, out=taken)  # fmin passes over NaN
            taken.sort()
            return taken

        sorted_halves = tuple((in_order(positives), in_order(negatives)) for positives, negatives in halves)
        return cls(sorted_halves, isinstance(column.array, pd.Categorical))


def count_equal(ordered: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How often each of `values` stands in the sorted array."""
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")


def single_feature_auc(column: pd.Series, positive: np.ndarray) -> float:
    return best_auc(SortedColumn.of(column, split_in_halves(positive)))


def best_auc(column: SortedColumn) -> float:
    """The best ROC AUC of four one-feature scores: missingness, target encoding, the value, and nearest positive.

    Target encoding and nearest positive are fitted on each half and scored on the other (two-fold cross-validation).
    """
    one, other = column.halves
    blank_positives, blank_negatives = (
        sum(map(_blanks, classes)) / sum(map(len, classes)) for classes in zip(one, other, strict=True)
    )
    best = 0.5 + abs(blank_positives - blank_negatives) / 2
    if column.categorical:
        return max(best, (_by_category(one, other) + _by_category(other, one)) / 2)
    orders = [(one, other)]
    if blank_positives or blank_negatives:
        orders.append((_blanks_first(one), _blanks_first(other)))
    for one, other in orders:
        monotone = 0.5 + abs(rank_auc(one) + rank_auc(other) - 1) / 2
        best = max(best, monotone, (_by_nearness(one, other) + _by_nearness(other, one)) / 2)
    return float(best)


def _blanks(ordered: np.ndarray) -> int:
    return len(ordered) - int(np.searchsorted(ordered, ordered.dtype.type(BLANK)))


def _blanks_first(classes: Classes) -> Classes:
    positives, negatives = (np.roll(np.where(each == BLANK, -BLANK, each), _blanks(each)) for each in classes)
    return positives, negatives


def rank_auc(classes: Classes) -> float:
    """The ROC AUC of the value itself: Mann–Whitney U / (positives × negatives), with ties counted as half."""
    positives, negatives = classes
    below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / 2 / len(negatives))


def _by_category(fit: Classes, test: Classes) -> float:
    """The ROC AUC on `test` of target encoding, (positives + prevalence) / (rows + 1), fitted on `fit`."""
    codes = np.union1d(*(each[np.r_[True, each[1:] != each[:-1]]] for each in test))
    positives, negatives = (count_equal(each, codes) for each in fit)
    rates = (positives + len(fit[0]) / (len(fit[0]) + len(fit[1]))) / (positives + negatives + 1)
    rows = np.concatenate([count_equal(each, codes) for each in test])
    return average_precision_and_auc(np.arange(len(rows)) < len(codes), np.tile(rates, 2), rows)[1]


def _by_nearness(fit: Classes, test: Classes) -> float:
    """The ROC AUC on `test` of a nearest-neighbour score fitted on `fit`.

    A value scores the share of positives between it and the nearest positive, below or above, whichever is higher.
    """
    anchors, counts = np.unique(fit[0], return_counts=True)
    # Evenly spaced ranks of the negatives stand for all of them, to within 1 in 20,000 of AUC.
    values = np.r_[test[0], test[1][:: max(len(test[1]) // 20_000, 1)]]
    left = np.searchsorted(anchors, values, "right") - 1
    score = np.zeros(len(values))
    for side in (np.maximum(left, 0), np.minimum(left + 1, len(anchors) - 1)):
        low, high = np.minimum(values, anchors[side]), np.maximum(values, anchors[side])
        negatives = np.searchsorted(fit[1], high, "right") - np.searchsorted(fit[1], low, "left")
        score = np.maximum(score, counts[side] / (counts[side] + negatives))
    return average_precision_and_auc(np.arange(len(values)) < len(test[0]), score)[1]
