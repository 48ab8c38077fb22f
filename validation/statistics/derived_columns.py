"""Differences, ratios and residuals of related columns, in which a leak may show that neither column shows alone."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np

MAX_PAIRS = 5
"""Of each kind."""
CORRELATED, CORRELATION_SHIFT = 0.7, 0.25
CORRELATION_ROWS = 2000
IDENTITY_VARIANCE = 0.01
MAX_IDENTITIES = 4
LEAST_LOADING = 1e-3


@dataclass(frozen=True)
class Term:
    """A column, or a function of several."""

    columns: tuple[int, ...]
    function: Callable[[np.ndarray], np.ndarray] = itemgetter(0)
    """From shape (columns, rows) to (rows,)."""

    def of(self, columns: Sequence[np.ndarray], rows: np.ndarray) -> np.ndarray:
        """Its values in `rows`. What is blank or undefined is below all else."""
        with np.errstate(all="ignore"):
            return np.fmax(self.function(np.array([columns[at][rows] for at in self.columns], np.float64)), -np.inf)


def _spread(rows: np.ndarray) -> np.ndarray:
    return rows[:: -(-len(rows) // CORRELATION_ROWS)]


def _standardised(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row of `values` with mean 0 and length 1, and the length that it had."""
    centred = values - values.mean(1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1)
    lengths[lengths == 0] = 1
    return centred / lengths[:, None], lengths


def related_pairs(columns: Sequence[np.ndarray], positives: np.ndarray, negatives: np.ndarray) -> list[tuple[int, int]]:
    """The pairs whose ranks are most correlated among the negatives, and those where the positives differ most.

    Among correlated pairs, those come first that the positives loosen most.
    """
    positives, negatives = _spread(positives), _spread(negatives)
    rows = np.r_[positives, negatives]
    ranks = np.empty((len(columns), len(rows)), np.float32)
    for at in range(len(columns)):
        _, level, counts = np.unique(Term((at,)).of(columns, rows), return_inverse=True, return_counts=True)
        ranks[at] = (np.cumsum(counts) - counts / 2)[level]
    first, second = np.triu_indices(len(columns), 1)
    standardised = (_standardised(each)[0] for each in np.split(ranks, [len(positives)], axis=1))
    among_positives, among_negatives = ((each @ each.T)[first, second] for each in standardised)
    shift = np.abs(among_positives - among_negatives)
    loosened = (1.000001 - np.abs(among_positives).clip(max=1)) / (1.000001 - np.abs(among_negatives).clip(max=1))
    chosen = []
    for eligible, merit in ((np.abs(among_negatives) >= CORRELATED, loosened), (shift >= CORRELATION_SHIFT, shift)):
        places = np.flatnonzero(eligible)
        chosen += places[np.argsort(-merit[places], kind="stable")[:MAX_PAIRS]].tolist()
    return [(int(first[at]), int(second[at])) for at in dict.fromkeys(chosen)]


def derived_terms(
    columns: Sequence[np.ndarray], categorical: Collection[int], pairs: list[tuple[int, int]], negatives: np.ndarray
) -> list[Term]:
    """Three terms for each numeric pair, and the residuals of linear identities, as in a balance less an amount."""
    negatives = _spread(negatives)
    terms = []
    for pair in (pair for pair in pairs if not set(pair) & set(categorical)):
        terms += [Term(pair, lambda values: values[0] - values[1]), Term(pair, lambda values: values[0] / values[1])]
        terms += _residuals(columns, pair, negatives, np.inf)[:1]
    numbers = {at: each[negatives] for at, each in enumerate(columns) if at not in categorical}
    complete = [at for at, values in numbers.items() if values.min() < values.max()]  # a blank makes both NaN
    if 2 < len(complete) <= len(negatives) // 10:
        terms += _residuals(columns, complete, negatives, IDENTITY_VARIANCE)[:MAX_IDENTITIES]
    return terms


def _residuals(columns: Sequence[np.ndarray], among: Sequence[int], rows: np.ndarray, variance: float) -> list[Term]:
    """The principal components with less than `variance`, least first: total least squares on `rows`."""
    values = np.array([columns[at][rows] for at in among], np.float64)
    values = values[:, np.isfinite(values).all(0)]
    if values.shape[1] <= len(among):
        return []
    standardised, lengths = _standardised(values)
    variances, components = np.linalg.eigh(standardised @ standardised.T)
    terms = []
    for component in components.T[variances < variance]:
        used = np.flatnonzero(np.abs(component) >= LEAST_LOADING)
        slopes = (component / lengths)[used, None]
        terms.append(Term(tuple(among[at] for at in used.tolist()), lambda each, slopes=slopes: (slopes * each).sum(0)))
    return terms
