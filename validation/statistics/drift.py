"""The population stability index, over bins that are frozen on earlier rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ...tables.sheet import name_key

FEATURE_QUANTILES = np.linspace(0.1, 0.9, 9)
SCORE_QUANTILES = np.r_[FEATURE_QUANTILES, 0.95, 0.99]
MAX_CATEGORIES = 20
BINS = 32
BLANK, NEW_CATEGORY = 0, 1
Column = np.ndarray | pd.Categorical


@dataclass(frozen=True)
class DriftReference:
    """A column's bins, and how the reference rows filled them."""

    above: list[float]
    """A number moves up one bin for each of these that it exceeds,"""
    from_: list[float]
    """and one more for each of these that it reaches. So a value that fills a quantile has a bin of its own."""
    categories: dict[str, int] | None
    """Each category's bin. The rarer ones share one."""
    weights: list[float]
    rows: int

    @classmethod
    def fit(cls, values: Column, weight: np.ndarray, quantiles: np.ndarray = FEATURE_QUANTILES) -> DriftReference:
        if isinstance(values, pd.Categorical):
            bins = cls([], [], _category_bins(values), [], 0)
        else:
            bins = cls(*_edges(values, quantiles), None, [], 0)
        return cls(bins.above, bins.from_, bins.categories, bins.fill(values, weight).tolist(), len(values))

    def fill(self, values: Column, weight: np.ndarray) -> np.ndarray:
        """The weight of these rows in each bin."""
        return np.bincount(self.bins(values), weight, BINS)

    def bins(self, values: Column) -> np.ndarray:
        if isinstance(values, pd.Categorical):
            known = self.categories or {}
            bins = np.array([*(known.get(name_key(each), NEW_CATEGORY) for each in values.categories), BLANK])
            return bins.astype(np.uint8)[values.codes]
        bins = np.ones(len(values), np.uint8)
        for edge in self.above:
            bins += values > edge
        for edge in self.from_:
            bins += values >= edge
        bins[np.isnan(values)] = BLANK
        return bins


def _edges(values: np.ndarray, quantiles: np.ndarray) -> tuple[list[float], list[float]]:
    known = np.sort(values)[: np.count_nonzero(~np.isnan(values))]
    if not len(known):
        return [], []
    edges, repeats = np.unique(known[(quantiles * len(known)).astype(int)], return_counts=True)
    return edges.tolist(), edges[(repeats > 1) | (edges == known[-1])].tolist()


def _category_bins(values: pd.Categorical) -> dict[str, int]:
    counts = np.bincount(values.codes.astype(np.int64) + 1, minlength=len(values.categories) + 1)
    ranks = np.argsort(np.argsort(-counts, kind="stable"), kind="stable")
    return {
        name_key(name): NEW_CATEGORY + 1 + int(min(rank, MAX_CATEGORIES))
        for name, rank, count in zip(values.categories, ranks[1:], counts[1:], strict=True)
        if count
    }


def stability(
    reference: DriftReference, weights: np.ndarray, rows: int, alpha: float, design_effect: float = 1
) -> tuple[float, bool]:
    """PSI = Σ (a − e) ln(a / e), and whether it exceeds the chi-squared bound of sampling alone.

    `weights` is what `reference.fill` gave for `rows` later rows.
    """
    earlier = np.array(reference.weights)
    used = (earlier > 0) | (weights > 0)
    # Half a row in every bin keeps an empty one finite.
    expected, actual = (side[used] * n / side.sum() + 0.5 for side, n in ((earlier, reference.rows), (weights, rows)))
    expected, actual = expected / expected.sum(), actual / actual.sum()
    psi = float(((actual - expected) * np.log(actual / expected)).sum())
    noise = special.chdtri(max(used.sum() - 1, 1), alpha) * (1 / reference.rows + 1 / rows) * design_effect
    return psi, bool(psi > noise)
