"""Whether a column knows outcomes that lie later than its row. Rows are in time order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtr

from .leakage import count_equal, rank_auc

MAX_ENTITIES = 2000
"""Of each kind."""
LEAST_GROUPS = 10
LEAST_CONTROL_SHARE = 0.3
CHANCE = 1e-9


@dataclass(frozen=True)
class EarlyRows:
    """One row for each entity, from before it had any positive."""

    rows: np.ndarray
    later: np.ndarray
    """The entity has a positive at a later time."""
    stratum: np.ndarray
    """Entities of about the same number of rows, since a busy one is more likely to have a positive."""
    mixed: np.ndarray
    """Its stratum has enough entities without a positive that size alone makes no pocket."""


class EntityHistory:
    def __init__(self, entity: np.ndarray, time: np.ndarray, positive: np.ndarray) -> None:
        """`entity` holds hashes, with zero for a blank."""
        self.codes, hashes = pd.factorize(entity, size_hint=1 << 16)
        first_positive = np.full(len(hashes), np.inf)
        np.minimum.at(first_positive, self.codes[positive], time[positive])
        self.later = np.isfinite(first_positive)
        self.early = (time < first_positive[self.codes]) & (entity != 0)

    def early_rows(self, start: int) -> list[EarlyRows]:
        """From `start` on, twice: each entity's first row, and its last before a positive (at random if it has none).

        The first shows what was computed over the whole table, and the last what looks a few days ahead.
        """
        random = np.random.default_rng(0)
        codes, early = self.codes[start:], self.early[start:]
        sizes = np.bincount(codes, minlength=len(self.later))
        strata = (2 * np.log2(np.maximum(sizes, 1))).astype(np.int64)
        present = np.zeros(len(sizes), bool)
        present[codes[early]] = True
        cases, controls = (
            np.bincount(strata[present & kind], minlength=strata.max() + 1) for kind in (self.later, ~self.later)
        )
        comparable = present & ((cases > 0) & (controls > 0))[strata]
        chosen = np.zeros(len(sizes), bool)
        for kind in (self.later, ~self.later):
            chosen[random.permutation(np.flatnonzero(comparable & kind))[:MAX_ENTITIES]] = True
        rows = np.flatnonzero(chosen[codes] & early)
        rows = rows[np.argsort(codes[rows], kind="stable")]
        entities, first, counts = np.unique(codes[rows], return_index=True, return_counts=True)
        later, stratum = self.later[entities], strata[entities]
        last = first + np.where(later, counts - 1, random.integers(np.maximum(counts, 1)))
        mixed = (controls >= LEAST_CONTROL_SHARE * (cases + controls))[stratum]
        return [EarlyRows(start + rows[at], later, stratum, mixed) for at in (first, last)]


def stratified_auc(values: np.ndarray, later: np.ndarray, stratum: np.ndarray) -> float:
    """The ROC AUC over the pairs within a stratum, in the better direction. A blank is below all else."""
    values = np.fmax(values, -np.inf)
    ranks = np.searchsorted(np.sort(values), values) + stratum * len(values)
    cases, controls = ranks[later], np.sort(ranks[~later])
    sizes = np.bincount(stratum[~later], minlength=stratum.max() + 1)
    in_lower_strata = (np.cumsum(sizes) - sizes)[stratum[later]].sum()
    wins = rank_auc((cases, controls)) * len(cases) * len(controls) - in_lower_strata
    return 0.5 + abs(float(wins / sizes[stratum[later]].sum()) - 0.5)


def equals_own_rate(values: np.ndarray, positive: np.ndarray) -> bool:
    """Whether each value is the positive rate of the rows that share it, as a fraction or a percentage.

    Even a true probability misses that rate by binomial noise. A chi-squared statistic far too small shows that the
    value was computed from these very labels.
    """
    among_positives = values[positive]
    among_positives = among_positives[~np.isnan(among_positives)]
    if not len(among_positives) or (among_positives < 0).any() or (among_positives > 100).any():
        return False
    levels, positives = np.unique(among_positives, return_counts=True)
    mean = np.nansum(values, dtype=np.float64) / len(among_positives)  # such values add up to the positives
    for scale in (scale for scale in (1, 100) if 0.8 < mean / scale < 1.25):
        rows, rates = count_equal(np.sort(values), levels), levels.astype(np.float64) / scale
        mixed = (rows > positives) & (rates > 0) & (rates < 1)
        if mixed.sum() >= LEAST_GROUPS:
            expected = (rows * rates)[mixed]
            statistic = ((positives[mixed] - expected) ** 2 / (expected * (1 - rates[mixed]))).sum()
            if statistic < mixed.sum() / 20 and chdtr(mixed.sum(), statistic) < CHANCE:
                return True
    return False
