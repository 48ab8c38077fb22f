"""Pockets that take several columns. Each is chosen on one half of the rows and counted on the other.

Searches run on a sample, and what they find is counted on all rows.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .derived_columns import Term, derived_terms, related_pairs
from .leakage import Halves, count_equal
from .pockets import cross_validated_union

SAMPLE_POSITIVES, SAMPLE_NEGATIVES = 1000, 6000
"""From each half."""
MAX_COLUMNS = 24
DEPTH, LEAVES = 4, 3
LEAF_PURITY = 0.95
LEAST_LEAF_SHARE = 0.05
GRID_VALUES, GRID_BANDS = 24, 6
GRID_PAIRS = 3


@dataclass(frozen=True)
class Combination:
    columns: tuple[int, ...]
    positives: int
    negatives: int


@dataclass(frozen=True)
class _Condition:
    term: Term
    low: float
    high: float


def find_combinations(
    columns: Sequence[np.ndarray], categorical: Collection[int], halves: Halves, negative_weight: float
) -> list[Combination]:
    """`columns` hold numbers, or for those in `categorical` the categories' codes. A blank is NaN or a code of -1."""
    random = np.random.default_rng(0)

    def some(rows: np.ndarray, most: int) -> np.ndarray:
        return rows if len(rows) <= most else rows[np.sort(random.choice(len(rows), most, replace=False))]

    sample = tuple((some(one, SAMPLE_POSITIVES), some(other, SAMPLE_NEGATIVES)) for one, other in halves)
    positives, negatives = (np.concatenate(rows) for rows in zip(*sample, strict=True))
    sampled_share = len(negatives) / sum(len(rows) for _, rows in halves)
    weight = negative_weight * len(positives) / sum(len(rows) for rows, _ in halves) / sampled_share
    pairs = related_pairs(columns, positives, negatives)
    derived = derived_terms(columns, categorical, pairs, negatives)
    plain = [Term((at,)) for at in range(len(columns))]
    gains = [_best_split(term.of(columns, positives), term.of(columns, negatives), 1)[0] for term in plain]
    by_strength = np.argsort(gains, kind="stable")[::-1]
    kept = sorted({*by_strength[:MAX_COLUMNS].tolist(), *(at for pair in pairs for at in pair)})

    terms = [*(plain[at] for at in kept), *derived]
    trees = []
    for sampled, rows in zip(sample, halves, strict=True):
        encoded = [_encoded(term, columns, sampled) if term.columns[0] in categorical else term for term in terms]
        counted = [(leaf, _count([leaf], columns, rows)) for leaf in _leaves(encoded, columns, sampled, weight)]
        counted.sort(key=lambda each: -each[1][0])
        trees.append([leaf for leaf, counts in counted if _is_pure(*counts, negative_weight)])
    all_pairs = dict.fromkeys([*combinations(sorted(by_strength[:MAX_COLUMNS].tolist()), 2), *pairs])
    grids = _grids(columns, categorical, list(all_pairs), halves, sample)
    # A small leaf that was pure by luck must not spoil a large one, so the largest are also counted without it.
    sizes = range(1, max(map(len, trees)) + 1)
    return [*grids, *(_on_other_halves([tree[:size] for tree in trees], columns, halves) for size in sizes)]


def _on_other_halves(trees: list[list[list[_Condition]]], columns: Sequence[np.ndarray], halves: Halves) -> Combination:
    counts = np.sum([_count(tree, columns, rows) for tree, rows in zip(trees, halves[::-1], strict=True)], axis=0)
    used = {at for tree in trees for leaf in tree for condition in leaf for at in condition.term.columns}
    return Combination(tuple(sorted(used)), *counts.tolist())


def _is_pure(positives: float, negatives: float, weight: float) -> bool:
    return positives >= LEAF_PURITY * (positives + weight * negatives)


def _encoded(term: Term, columns: Sequence[np.ndarray], rows: tuple[np.ndarray, np.ndarray]) -> Term:
    """Target encoding, so that a threshold chooses a set of categories."""
    codes = columns[term.columns[0]]
    size = int(codes.max()) + 2
    positives, negatives = (np.bincount(codes[each].astype(np.int64) + 1, minlength=size) for each in rows)
    rates = positives / (positives + negatives + 1) + np.arange(size) * 1e-12  # no two tie
    return Term(term.columns, lambda values: rates[values[0].astype(np.int64) + 1])


def _best_split(positives: np.ndarray, negatives: np.ndarray, weight: float) -> tuple[float, float, float]:
    """The gain and the ends of the best condition: at least, at most or equal to one of the positives' values.

    The gain is FOIL's (Quinlan 1990): the positives kept, times the rise in the logarithm of their share of rows.
    """
    values, tied = np.unique(positives, return_counts=True)
    ordered = np.sort(negatives)
    below, tied_negatives, through = np.searchsorted(ordered, values), count_equal(ordered, values), np.cumsum(tied)
    kept = np.array([len(positives) - through + tied, through, tied])
    kept_negatives = np.array([len(ordered) - below, below + tied_negatives, tied_negatives])
    before = len(positives) / (len(positives) + weight * (len(ordered) + 0.5))
    gains = kept * np.log(kept / (kept + weight * (kept_negatives + 0.5)) / before)
    side, at = np.unravel_index(np.argmax(gains), gains.shape)
    return float(gains[side, at]), -np.inf if side == 1 else values[at], np.inf if side == 0 else values[at]


def _leaves(
    terms: list[Term], columns: Sequence[np.ndarray], rows: tuple[np.ndarray, np.ndarray], weight: float
) -> Iterator[list[_Condition]]:
    """A shallow tree, grown one branch at a time, each for the positives that the earlier branches left."""
    all_positives, all_negatives = (np.array([term.of(columns, each) for term in terms]) for each in rows)
    least = max(LEAST_LEAF_SHARE * len(rows[0]), 3)
    left = np.arange(len(rows[0]))
    for _ in range(LEAVES):
        if len(left) < least:
            return
        taken, negatives, leaf = left, all_negatives, []
        while len(leaf) < DEPTH and negatives.shape[1]:
            splits = [_best_split(*pair, weight) for pair in zip(all_positives[:, taken], negatives, strict=True)]
            at = int(np.argmax([gain for gain, _, _ in splits]))
            gain, low, high = splits[at]
            if gain <= 0:
                break
            leaf.append(_Condition(terms[at], low, high))
            taken = taken[(all_positives[at, taken] >= low) & (all_positives[at, taken] <= high)]
            negatives = negatives[:, (negatives[at] >= low) & (negatives[at] <= high)]
            if _is_pure(len(taken), negatives.shape[1], 4 * weight):
                break
        if leaf and len(taken) >= least and _is_pure(len(taken), negatives.shape[1], 1):
            yield leaf
        left = np.setdiff1d(left, taken)


def _count(
    leaves: list[list[_Condition]], columns: Sequence[np.ndarray], classes: tuple[np.ndarray, np.ndarray]
) -> tuple[int, int]:
    """The positives and the negatives that are in any of the leaves."""

    def inside(leaf: list[_Condition], rows: np.ndarray) -> np.ndarray:
        for condition in leaf:
            values = condition.term.of(columns, rows)
            rows = rows[(values >= condition.low) & (values <= condition.high)]
        return rows

    positives, negatives = (
        len(np.unique(np.concatenate([rows[:0], *(inside(leaf, rows) for leaf in leaves)]))) for rows in classes
    )
    return positives, negatives


def _grids(
    columns: Sequence[np.ndarray],
    categorical: Collection[int],
    pairs: list[tuple[int, int]],
    halves: Halves,
    sample: Halves,
) -> Iterator[Combination]:
    """The pure cells of a pair's cross table. This finds an exclusive-or, where no first split gains anything."""
    sampled = np.concatenate([rows for half in sample for rows in half])
    used = {at for pair in pairs for at in pair}
    edges = {at: _edges(Term((at,)).of(columns, sampled), at in categorical) for at in used}

    def binned(at: int, rows: Halves) -> list[np.ndarray]:
        classes = [each for by_class in zip(*rows, strict=True) for each in by_class]
        return [np.searchsorted(edges[at], Term((at,)).of(columns, each), "right").astype(np.int32) for each in classes]

    def pure_cells(pair: tuple[int, int], first: list[np.ndarray], second: list[np.ndarray]) -> Combination:
        height, width = (len(edges[at]) + 1 for at in pair)
        cells = [np.bincount(a * width + b, minlength=height * width) for a, b in zip(first, second, strict=True)]
        return Combination(pair, *cross_validated_union(np.array(cells[:2]), np.array(cells[2:]), purity=LEAF_PURITY))

    bins = {at: binned(at, sample) for at in used}
    screened = [pure_cells(pair, bins[pair[0]], bins[pair[1]]) for pair in pairs]
    least = 2 * LEAST_LEAF_SHARE * sum(len(rows) for rows, _ in sample)
    promising = [each for each in screened if each.positives >= max(least, 4 * each.negatives)]
    for each in sorted(promising, key=lambda each: each.negatives - each.positives)[:GRID_PAIRS]:
        first, second = each.columns
        yield pure_cells((first, second), binned(first, halves), binned(second, halves))


def _edges(values: np.ndarray, categorical: bool) -> np.ndarray:
    """Each value has its own bin if there are few, as do the commonest categories. Other numbers are cut in bands."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= GRID_VALUES:
        return distinct[1:]
    if categorical:
        common = distinct[np.argsort(-counts, kind="stable")[:GRID_VALUES]]
        return np.union1d(common, common + 1)
    bands = np.quantile(values, np.arange(1, GRID_BANDS) / GRID_BANDS, method="lower")
    return np.union1d(bands, [np.finfo(np.float64).min, 0, np.finfo(np.float64).tiny])  # blanks and zeros are apart
