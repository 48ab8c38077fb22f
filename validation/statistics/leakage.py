"""Screening for target leakage: how well one column alone separates the classes. Inputs have shape (rows,)."""

import numpy as np
import pandas as pd

from .ranking import average_precision_and_auc

_BLANK = np.finfo(np.float32).max
Classes = tuple[np.ndarray, np.ndarray]
"""The sorted values of the positives, and of the negatives."""


def single_feature_auc(column: pd.Series, positive: np.ndarray) -> float:
    """The best ROC AUC of four one-feature scores: missingness, target encoding, the value, and nearest positive.

    The rows are split in time at the middle positive. Target encoding and nearest positive are fitted on each half
    and scored on the other (two-fold cross-validation). If a half has no negatives, all rows serve for both.
    """
    blank = column.isna().to_numpy()
    by_blankness = 0.5 + abs(blank[positive].mean() - blank[~positive].mean()) / 2
    middle = np.flatnonzero(positive)[positive.sum() // 2]
    halves = (slice(0, middle), slice(middle, None))
    if any(positive[half].all() for half in halves):
        halves = (slice(0, None), slice(0, None))
    if isinstance(column.array, pd.Categorical):
        codes = column.array.codes.astype(np.int64) + 1
        aucs = [_by_category(codes, positive, fit, test) for fit, test in (halves, halves[::-1])]
        return max(by_blankness, float(np.mean(aucs)))
    best = by_blankness
    for filler in (_BLANK, -_BLANK) if blank.any() else (_BLANK,):
        values = np.where(blank, filler, column.to_numpy())
        one, other = ((np.sort(values[h][positive[h]]), np.sort(values[h][~positive[h]])) for h in halves)
        monotone = 0.5 + abs(_monotone(one) + _monotone(other) - 1) / 2
        best = max(best, monotone, (_by_nearness(one, other) + _by_nearness(other, one)) / 2)
    return float(best)


def _monotone(classes: Classes) -> float:
    """The ROC AUC of the value itself: Mann–Whitney U / (positives × negatives), with ties counted as half."""
    positives, negatives = classes
    below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(below.mean() / 2 / len(negatives))


def _by_category(codes: np.ndarray, positive: np.ndarray, fit: slice, test: slice) -> float:
    """The ROC AUC on `test` of target encoding, (positives + prevalence) / (rows + 1), fitted on `fit`."""
    size = codes.max() + 1
    rates = (np.bincount(codes[fit], positive[fit], size) + positive[fit].mean()) / (
        np.bincount(codes[fit], minlength=size) + 1
    )
    return average_precision_and_auc(positive[test], rates[codes[test]])[1]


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


def pure_pocket(column: pd.Series, positive: np.ndarray) -> int:
    """The size of the largest all-positive group: one category, the blanks, or one end of the range."""
    if isinstance(column.array, pd.Categorical):
        codes = column.array.codes.astype(np.int64) + 1
        rows, positive_rows = np.bincount(codes), np.bincount(codes, positive)
        return int(rows[rows == positive_rows].max(initial=0))
    values = column.to_numpy()
    blank = np.isnan(values)
    negatives, positives = values[~positive & ~blank], values[positive]
    above, below = positives > negatives.max(initial=-np.inf), positives < negatives.min(initial=np.inf)
    return int(max(above.sum(), below.sum(), blank.sum() if positive[blank].all() else 0))
