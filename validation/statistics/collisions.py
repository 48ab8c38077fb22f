"""How often rows are the same, and how often they would be by chance. Keys are 64-bit hashes, of shape (rows,)."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from scipy.special import pdtrc

TIMES_CHANCE = 3
CHANCE = 1e-3
FLOAT32_INTEGERS = 2**24
HEAD = 1000
COUNTING_SHARE = 0.75
Column = np.ndarray | pd.Categorical


def column_hash(column: Column, salt: int) -> np.ndarray:
    """Hashes that add up to a row's key, so that a column is left out by subtraction. SplitMix64's finaliser."""
    values = column.codes if isinstance(column, pd.Categorical) else column
    if values.dtype != np.uint64:
        values = (np.fmin(values, np.inf, dtype=np.float64) + 0).view(np.uint64)  # one blank, and one zero
    mixed = values + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def row_keys(columns: Iterable[Column], rows: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(rows), np.uint64)
    for salt, column in enumerate(columns):
        keys += column_hash(column[rows], salt)
    return keys


def is_shared(keys: np.ndarray) -> np.ndarray:
    """A mask of the rows whose key another row has."""
    ordered = np.sort(keys)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return pd.Series(keys, copy=False).isin(repeated).to_numpy() if len(repeated) else np.zeros(len(keys), bool)


def equal_pairs(keys: np.ndarray) -> int:
    counts = np.unique(keys, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())


def without_one_column(
    columns: list[Column], rows: np.ndarray, keys: np.ndarray
) -> Iterator[tuple[list[Column], np.ndarray]]:
    """The columns and keys without each column that alone tells some of `rows` apart, as a line number does."""
    pairs = equal_pairs(keys)
    for at, column in enumerate(columns if len(rows) and len(columns) > 1 else ()):
        if equal_pairs(without := keys - column_hash(column[rows], at)) > pairs:
            yield columns[:at] + columns[at + 1 :], without


def collision_rate(
    keys: np.ndarray, apart: np.ndarray, within: np.ndarray | None = None, *, unseen: float = 0.5
) -> float:
    """The share of pairs of rows with equal keys, of those that differ in `apart` and agree in `within`.

    If no pair differs in `apart`, all count. `unseen` equal pairs are added, since seeing none proves no rate of 0.
    """
    group = np.zeros(len(keys), np.uint64) if within is None else column_hash(within, -2)
    together = group + column_hash(apart, -3)
    pairs, equal = equal_pairs(group), equal_pairs(group + keys)
    if pairs > (close := equal_pairs(together)):
        pairs, equal = pairs - close, equal - equal_pairs(together + keys)
    return min((equal + unseen) / max(pairs, 1), 1.0)


def cross_collision_rate(keys: np.ndarray, positive: np.ndarray, within: np.ndarray) -> float:
    """The share of pairs of a positive and a negative with equal keys, of those that agree in `within`."""
    group = column_hash(within, -2)
    equal, pairs = (
        equal_pairs(each) - equal_pairs(each[positive]) - equal_pairs(each[~positive]) for each in (group + keys, group)
    )
    return equal / max(pairs, 1)


def independent_collision_rate(columns: Iterable[Column], rows: np.ndarray) -> float:
    """The chance that two of `rows` agree in every column, if the columns are independent."""
    pairs = max(len(rows) * (len(rows) - 1) // 2, 1)
    return float(np.prod([equal_pairs(column_hash(column[rows], 0)) / pairs for column in columns]))


def beyond_chance(observed: int, expected: float) -> bool:
    """At least two, several times what chance gives, and unlikely for a Poisson count."""
    return observed >= max(2, TIMES_CHANCE * expected) and bool(pdtrc(observed - 1, expected) < CHANCE)


def _is_whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())


def is_row_number(column: Column, file_row: np.ndarray) -> bool:
    """A counter, even one that restarts; or whole numbers that differ in every row, but for float32's rounding."""
    if isinstance(column, pd.Categorical):
        return False
    head = column[:HEAD][np.argsort(file_row[:HEAD])]
    if len(head) > 1 and (np.diff(head) == 1).mean() >= COUNTING_SHARE:
        return True
    if not _is_whole(head):
        return False
    if column.max() < FLOAT32_INTEGERS:
        return not equal_pairs(column[:HEAD]) and _is_whole(column) and not equal_pairs(column)
    distinct = len(np.unique(column))
    return distinct > 0.9 * len(column) or (distinct > 1 and bool((np.diff(column[np.argsort(file_row)]) >= 0).all()))
