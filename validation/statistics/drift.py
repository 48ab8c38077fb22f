"""How far the holdout has moved from the rows before it."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special

from ...evidence.record.inputs import Drift, FeatureDrift, RatePoint
from ...tables.dataset import Dataset, Split
from .intervals import ALPHA, weighted_mean
from .slices import period_edges

FEATURE_QUANTILES = np.linspace(0.1, 0.9, 9)
SCORE_QUANTILES = np.r_[FEATURE_QUANTILES, 0.95, 0.99]
MAX_CATEGORIES = 20
RATE_PERIODS = 20


def stability(before: np.ndarray, after: np.ndarray, rows: tuple[int, int], alpha: float) -> tuple[float, bool]:
    """PSI = Σ (a − b) ln(a / b) over binned weights, and whether it exceeds what sampling alone would give."""
    used = (before > 0) | (after > 0)
    # Half a row in every bin keeps an empty one finite.
    b, a = ((side[used] * n / side.sum() + 0.5) for side, n in zip((before, after), rows, strict=True))
    b, a = b / b.sum(), a / a.sum()
    psi = float(((a - b) * np.log(a / b)).sum())
    noise = special.chdtri(max(used.sum() - 1, 1), alpha) * (1 / rows[0] + 1 / rows[1])
    return psi, bool(psi > noise)


def numeric_bins(values: np.ndarray, reference: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Bin 0 holds blanks. A value that fills a quantile by itself gets a bin of its own."""
    known = np.sort(reference)[: np.count_nonzero(~np.isnan(reference))]
    edges = known[(quantiles * len(known)).astype(int)] if len(known) else known
    bins = np.ones(len(values), np.uint8)
    for edge, repeats in zip(*np.unique(edges, return_counts=True), strict=True):
        bins += values > edge
        if repeats > 1 or edge == known[-1]:
            bins += values >= edge
    bins[np.isnan(values)] = 0
    return bins


def _category_bins(values: pd.Categorical, reference: slice) -> np.ndarray:
    """Blanks, each of the commonest earlier categories, the rarer ones, and the new ones."""
    codes = values.codes.astype(np.int64) + 1
    counts = np.bincount(codes[reference], minlength=len(values.categories) + 1)
    rank = np.argsort(np.argsort(-counts, kind="stable"), kind="stable")
    bins = np.where(counts > 0, np.minimum(rank, MAX_CATEGORIES) + 2, 1)
    bins[0] = 0
    return bins[codes]


def data_drift(dataset: Dataset, split: Split) -> Drift:
    before, after, weight = slice(0, split.calibration.start), split.holdout, dataset.weight
    if not before.stop:
        before = split.calibration
    features = []
    for name, column in dataset.features.items():
        if isinstance(column.array, pd.Categorical):
            bins = _category_bins(column.array, before)
        else:
            bins = numeric_bins(column.to_numpy(), column.to_numpy()[before], FEATURE_QUANTILES)
        b, a = (np.bincount(bins[side], weight[side], 32) for side in (before, after))
        rows = (before.stop - before.start, after.stop - after.start)
        psi, beyond = stability(b, a, rows, ALPHA / dataset.features.shape[1])
        blanks = {"blank_before": b[0] / b.sum(), "blank_holdout": a[0] / a.sum()}
        features.append(FeatureDrift(name=str(name), psi=psi, beyond_noise=beyond, **blanks))

    def point(rows: slice) -> RatePoint:
        positive = dataset.positive[rows]
        rate = weighted_mean(positive, weight[rows], [None])
        assert rate
        return RatePoint(
            start=float(dataset.time[rows.start]), rows=len(positive), positives=positive.sum(), rate=rate.share()
        )

    return Drift(
        features=sorted(features, key=lambda each: -each.psi),
        rate_before=point(before).rate,
        rate_holdout=point(after).rate,
        rates=[point(slice(*edges)) for edges in pairwise(period_edges(dataset.time, RATE_PERIODS, min_rows=50))],
    )
