"""Gate: records are not repeated within a window, as a join repeats them. Repeats narrow every interval.

An *occasion* is a time and a set of entities. Copies share one, and so do honest bursts, which differ in the rest.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...core.text import counted, listed, percent
from ...evidence.record.judgements import Check
from ..rule import Rule
from ..statistics.collisions import (
    CHANCE,
    TIMES_CHANCE,
    Column,
    beyond_chance,
    collision_rate,
    column_hash,
    equal_pairs,
    independent_collision_rate,
    is_shared,
    row_keys,
    without_one_column,
)
from .inputs import GateInputs
from .record_columns import CHANCE_ROWS, describing_features, negatives_are_distinct, window_of_rows

NEARBY_ROWS = 16
NEARBY_TIMES = 2
FILE_ORDER_ALLOWANCE = 5
LEAST_PAIRS = 10
CONSTANT_SHARE = 0.9
REPEATS = Rule(
    "duplicates.repeats",
    "Records are not repeated within a window",
    "Records are repeated within a window",
    "Look for a join that multiplies rows, or for retries, and keep one row a record. Repeats make every figure look "
    "surer than it is.",
    on_breach="warning",
)
RULES = (REPEATS,)


@dataclass(frozen=True)
class _Comparison:
    """The rows that share their occasion with another, and the columns in which a copy would agree."""

    columns: list[Column]
    occasion: list[np.ndarray]
    """The time, the window, then the entities."""
    rows: np.ndarray
    keys: np.ndarray
    occasions: np.ndarray

    @classmethod
    def of(cls, columns: list[Column], occasion: list[np.ndarray], rows: np.ndarray) -> _Comparison:
        occasions = row_keys(occasion, rows)
        shared = is_shared(occasions)
        return cls(columns, occasion, rows[shared], row_keys(columns, rows[shared]), occasions[shared])

    def repeats_by_window(self, window: np.ndarray) -> list[int]:
        return _repeats_by_window(self.keys + self.occasions, window[self.rows])


def check(inputs: GateInputs) -> list[Check]:
    data, max_share = inputs.dataset, inputs.policy.rules.gates.twin_share
    features, window = describing_features(data), window_of_rows(inputs)
    amount = [] if data.amount is None or data.roles["amount"] in features else [data.amount]
    columns = [*features.values(), *data.scores.values(), *amount]
    if not columns:
        return [REPEATS.skip("no features, amounts or scores")]
    time = data.time // NEARBY_ROWS if data.clock == "file order" else data.time
    # Without times, neighbours may be alike only because of how the file was sorted.
    most = max_share * FILE_ORDER_ALLOWANCE if data.clock == "file order" else max_share
    same = time[1:] == time[:-1]
    tied = (np.r_[same, False] | np.r_[False, same]) & (window >= 0)
    entities, over, repeated = list(data.entities.values()), [], 0
    for kind, of_class in (("positives", data.positive), ("negatives", ~data.positive)):
        sizes = [int(of_class[each].sum()) for each in inputs.split.windows.values()]
        exact = _Comparison.of(columns, [time, window, *entities], np.flatnonzero(of_class & tied))
        repeated += sum(exact.repeats_by_window(window))
        found: dict[int, int] = {}
        for comparison in [exact, *(_looser(exact, of_class & tied) if kind == "positives" else ())]:
            counts = comparison.repeats_by_window(window)
            many = [at for at, count in enumerate(counts) if count > max(most * sizes[at], found.get(at, 0))]
            found |= {at: counts[at] for at in _beyond_chance(many, comparison, of_class, window)}
        if kind == "positives":
            found = _at_any_time(inputs, columns, window) | found
        over += [
            f"{count:,} of {sizes[at]:,} {kind} in {list(inputs.split.windows)[at]}"
            for at, count in sorted(found.items())
        ]
    limit = (
        f"at most {percent(most)} of a window's positives or negatives repeat another's time, entities, features "
        f"and scores, or else under {TIMES_CHANCE} times what chance gives (or p ≥ {CHANCE:g}). Row numbers are "
        "ignored. Positives also count if they differ in one column; and, where negatives are distinct, "
        f"{percent(max_share)} is the limit for positives that differ only in time"
    )
    observed = f"{counted(repeated, 'repeat')}, within the limit" if repeated else "no repeats"
    return [REPEATS.judge(not over, f"repeats are {listed(over, 5)}" if over else observed, limit)]


def _looser(exact: _Comparison, among: np.ndarray) -> Iterator[_Comparison]:
    """A join may bring a column that tells the copies apart, or one of several entities."""
    for columns, keys in without_one_column(exact.columns, exact.rows, exact.keys):
        yield replace(exact, columns=columns, keys=keys)
    time, window, *entities = exact.occasion
    for at in range(len(entities) if len(entities) > 1 else 0):
        yield _Comparison.of(exact.columns, [time, window, *entities[:at], *entities[at + 1 :]], np.flatnonzero(among))


def _repeats_by_window(keys: np.ndarray, window: np.ndarray) -> list[int]:
    return [int((window == at).sum()) - len(np.unique(keys[window == at])) for at in range(window.max(initial=-1) + 1)]


def _beyond_chance(windows: list[int], comparison: _Comparison, of_class: np.ndarray, window: np.ndarray) -> list[int]:
    """Those of `windows` where rows of one occasion agree more often than that class's rows of different occasions.

    Chance is the greater of the window's rate and that between neighbouring times, which drift makes more alike.
    Columns that an occasion fixes, such as the weekday or a customer's age, are left out of the comparison.
    """
    if not windows:
        return []
    columns, occasion, rows = comparison.columns, comparison.occasion, comparison.rows
    keys, occasions = comparison.keys, comparison.occasions
    order = np.argsort(occasions, kind="stable")
    unlike = np.flatnonzero((np.diff(occasions[order]) == 0) & (np.diff(keys[order]) != 0))[:CHANCE_ROWS]
    if len(unlike) >= LEAST_PAIRS:
        one, other = rows[order[unlike]], rows[order[unlike + 1]]
        columns = [each for each in columns if not _is_fixed(each, one, other)]
    beyond = []
    for at in windows:
        sample = np.flatnonzero(of_class & (window == at))[:CHANCE_ROWS]
        sample_keys, sample_occasions = row_keys(columns, sample), row_keys(occasion, sample)
        period = np.unique(occasion[0][sample], return_inverse=True)[1] // NEARBY_TIMES
        if len(np.unique(sample_occasions)) == 1:  # the window is one occasion, so the others stand in
            sample = np.flatnonzero(of_class)[-CHANCE_ROWS:]
            sample_keys, sample_occasions, period = row_keys(columns, sample), row_keys(occasion, sample), None
        rate = max(collision_rate(sample_keys, sample_occasions, within) for within in (None, period))
        inside = window[rows] == at
        if beyond_chance(equal_pairs((keys + occasions)[inside]), rate * equal_pairs(occasions[inside])):
            beyond.append(at)
    return beyond


def _is_fixed(column: Column, one: np.ndarray, other: np.ndarray) -> bool:
    return bool((column_hash(column[one], 0) == column_hash(column[other], 0)).mean() >= CONSTANT_SHARE)


def _at_any_time(inputs: GateInputs, columns: list[Column], window: np.ndarray) -> dict[int, int]:
    """Repeats of positives by window, whatever their times, in a table whose negatives are nearly all distinct."""
    data, max_share = inputs.dataset, inputs.policy.rules.gates.twin_share
    rows = np.flatnonzero(data.positive & (window >= 0))
    keys = row_keys([*columns, *data.entities.values()], rows)
    counts, sizes = _repeats_by_window(keys, window[rows]), np.bincount(window[rows])
    many = [at for at, count in enumerate(counts) if count > max_share * sizes[at]]
    if not many or not negatives_are_distinct(columns, data):
        return {}
    rate = independent_collision_rate(columns, rows[np.unique(keys, return_index=True)[1]])
    return {at: counts[at] for at in many if beyond_chance(counts[at], rate * sizes[at] * (sizes[at] - 1) / 2)}
