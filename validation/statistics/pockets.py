"""Pockets: parts of one column, such as a value, some categories or a range, whose rows are nearly all positive."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import bdtrc, betaincinv

from ...core.text import number
from .leakage import BLANK, SortedColumn, count_equal
from .rounding import round_together

CONFIDENCE = 0.95
CHANCE = 1e-8
"""Small, because every value and range of every column is tried."""
LEAST_LIFT = 50
"""A telling pocket's share of the positives, over its share of the negatives."""
DOMINANT_LIFT, DOMINANT_PURITY = 300, 0.5
CHOSEN_PURITY = 0.75
MAX_WEIGHT = 1e9
RARE_ROWS = 2
LEAST_NEIGHBOURS = 20
SHARP_EDGE = 0.4
"""A range ends sharply if its neighbours' rate is below this, by the upper bound."""
ISOLATED_EDGE = 0.75
ISOLATION = 3
"""A cluster is isolated if a gap this many times its width parts it from neighbours with a rate below ISOLATED_EDGE."""
Kind = Literal["one value", "blanks", "filled cells", "all but the usual value", "several values", "a range"]


def lower_bound(successes: float, trials: float) -> float:
    """The one-sided Clopper–Pearson bound of a proportion."""
    return float(betaincinv(successes, trials - successes + 1, 1 - CONFIDENCE)) if successes else 0.0


def negative_weight(positive: np.ndarray, weight: np.ndarray) -> float:
    """The mean weight of a negative over that of a positive, and at least 1. It exceeds 1 in a down-sampled table."""
    negatives, positives = (float(np.mean(weight / weight.max(), where=rows)) for rows in (~positive, positive))
    return max(negatives / max(positives, negatives / MAX_WEIGHT), 1.0)


def weighted_purity(purity: float, weight: float) -> float:
    return purity / (purity + weight * (1 - purity))


@dataclass(frozen=True)
class Pocket:
    kind: Kind
    positives: int
    negatives: int
    sharp: bool = True
    """It does not fade into its neighbours, as the tail of an honest feature does."""
    span: tuple[float, float] | None = None

    @property
    def place(self) -> str:
        """A range's ends are rounded, since each is one row's value."""
        if self.kind != "a range" or not self.span:
            return self.kind
        return "a range, about {} to {}".format(*map(number, round_together(np.array(self.span))))

    @property
    def rows(self) -> int:
        return self.positives + self.negatives


@dataclass(frozen=True)
class PocketTest:
    """What a pocket must reach among given rows."""

    positives: int
    negatives: int
    negative_weight: float
    least_rows: int
    purity: float
    share: float

    def nearly_pure(self, pocket: Pocket) -> bool:
        """A range was searched for, so its bound is weighted. Other pockets need only their estimate to be."""
        bound = lower_bound(pocket.positives, pocket.rows)
        weighed = bound if pocket.kind == "a range" else pocket.positives / pocket.rows
        return min(bound, weighted_purity(weighed, self.negative_weight)) >= self.purity

    def is_pocket(self, pocket: Pocket) -> bool:
        if pocket.rows < self.least_rows or pocket.positives < self.purity * pocket.rows:
            return False
        base_rate = self.positives / (self.positives + self.negatives)
        by_chance = bdtrc(pocket.positives - 1, pocket.rows, base_rate)
        return by_chance <= CHANCE and (not pocket.negatives or self.nearly_pure(pocket))

    def is_telling(self, pocket: Pocket) -> bool:
        """Large, sharp and nearly pure: the mark of a column that was filled in from the outcome."""
        share = pocket.positives / self.positives
        if share < self.share or share < LEAST_LIFT * pocket.negatives / self.negatives:
            return False
        return pocket.sharp and self.is_pocket(pocket)

    def is_dominant(self, pocket: Pocket) -> bool:
        """Twice as large, mostly positive, and with a tiny share of the negatives, even by the upper bound."""
        share = pocket.positives / self.positives
        if share < 2 * self.share or not replace(self, purity=DOMINANT_PURITY).is_pocket(pocket):
            return False
        return share >= DOMINANT_LIFT * (1 - lower_bound(self.negatives - pocket.negatives, self.negatives))


@dataclass(frozen=True)
class _Tally:
    """Counts at each of the positives' distinct values. Other values matter only by the negatives between these."""

    column: SortedColumn
    values: np.ndarray
    positives: np.ndarray
    """Shape (halves, values), as is `negatives`."""
    negatives: np.ndarray
    below: np.ndarray
    """The negatives below each value."""

    @classmethod
    def of(cls, column: SortedColumn) -> _Tally:
        values = np.unique(np.concatenate([positives for positives, _ in column.halves]))
        positives, negatives = (np.array([count_equal(half[at], values) for half in column.halves]) for at in (0, 1))
        below = np.sum([np.searchsorted(each, values) for _, each in column.halves], axis=0)
        return cls(column, values, positives, negatives, below)

    def between(self, low: float, high: float) -> tuple[int, int]:
        """The positives and the negatives from `low` to `high`, with both ends."""
        start, stop = np.array([low, high], self.values.dtype)
        positives, negatives = (
            sum(int(np.searchsorted(each, stop, "right") - np.searchsorted(each, start)) for each in classes)
            for classes in zip(*self.column.halves, strict=True)
        )
        return positives, negatives


def find_pockets(column: SortedColumn, test: PocketTest, *, ordered: bool = False) -> list[Pocket]:
    """The pockets that pass `test`, largest first.

    With `ordered`, as for a score, high values are expected to be pure, so even one value is judged by its neighbours.
    """
    tally = _Tally.of(column)
    discrete = [] if ordered else [*_single_values(tally, test), *_complements(tally), _union(tally)]
    found = [pocket for pocket in discrete if test.is_pocket(pocket) or test.is_dominant(pocket)]
    if not column.categorical:
        found += _ranges(tally, test)
    return sorted(found, key=lambda pocket: -pocket.positives)


def _single_values(tally: _Tally, test: PocketTest) -> Iterator[Pocket]:
    positives, negatives = tally.positives.sum(0), tally.negatives.sum(0)
    for purity in (1, test.purity, DOMINANT_PURITY):
        at = np.argmax(np.where(positives >= purity * (positives + test.negative_weight * negatives), positives, 0))
        yield Pocket("blanks" if tally.values[at] == BLANK else "one value", int(positives[at]), int(negatives[at]))


def _complements(tally: _Tally) -> Iterator[Pocket]:
    """All that is not blank, and all that is neither blank nor the negatives' median, such as zero or "none"."""
    (positives, negatives), blanks = tally.between(-BLANK, BLANK), tally.between(BLANK, BLANK)
    positives, negatives = positives - blanks[0], negatives - blanks[1]
    yield Pocket("filled cells", positives, negatives)
    ordered = tally.column.halves[0][1]
    if filled := int(np.searchsorted(ordered, ordered.dtype.type(BLANK))):
        usual = tally.between(ordered[filled // 2], ordered[filled // 2])
        yield Pocket("all but the usual value", positives - usual[0], negatives - usual[1])


def _union(tally: _Tally) -> Pocket:
    """Values are chosen on each half and counted on the other. Rare categories count as one."""
    positives, negatives = tally.positives, tally.negatives
    if tally.column.categorical:
        classes = [each for halves in zip(*tally.column.halves, strict=True) for each in halves]
        codes = np.unique(np.concatenate([each[np.r_[True, each[1:] != each[:-1]]] for each in classes]))
        counts = np.array([count_equal(each, codes) for each in classes])
        rare = counts.sum(0) <= RARE_ROWS
        positives, negatives = np.split(np.c_[counts[:, ~rare], counts[:, rare].sum(1)], 2)
    return Pocket("several values", *cross_validated_union(positives, negatives))


def cross_validated_union(
    positives: np.ndarray, negatives: np.ndarray, *, purity: float = CHOSEN_PURITY, least: float = 1
) -> tuple[int, int]:
    """The positives and negatives, in each half, of the groups that were pure in the other. Shapes: (2, groups)."""
    chosen = (positives >= least) & (positives >= purity * (positives + negatives))
    return int(positives[chosen[::-1]].sum()), round(negatives[chosen[::-1]].sum())


def _ranges(tally: _Tally, test: PocketTest) -> Iterator[Pocket]:
    """The best nearly pure range, the best wholly pure one, and the isolated clusters within the first."""
    filled = tally.values != BLANK
    values, below = tally.values[filled], tally.below[filled]
    positives, negatives = tally.positives.sum(0)[filled], tally.negatives.sum(0)[filled]
    if not len(values):
        return
    through = np.cumsum(positives)

    def best(cost: float) -> tuple[int, int]:
        """The maximum-sum subarray, where a positive gains 1 and a negative loses `cost`."""
        before = through - positives - cost * below
        last = int(np.argmax(through - cost * (below + negatives) - np.minimum.accumulate(before)))
        return int(np.argmin(before[: last + 1])), last

    nearly = best(test.negative_weight * test.purity / (1 - test.purity))
    spike = int(np.argmax(positives))
    gap = nearly[0] + int(np.argmax(np.diff(values[nearly[0] : nearly[1] + 1]))) if nearly[1] > nearly[0] else None
    parts = [] if gap is None else [(nearly[0], gap), (gap + 1, nearly[1])]
    for first, last in dict.fromkeys([nearly, best(float(through[-1] + 1)), (spike, spike), *parts]):
        inside = int(positives[first : last + 1].sum()), int(below[last] + negatives[last] - below[first])
        kind = "one value" if first == last else "a range"
        if test.is_pocket(Pocket(kind, *inside)):
            neighbours = min(inside[0], test.positives - inside[0]) // 2
            sharp = _is_sharp(tally, values[first], values[last], neighbours)
            yield Pocket(kind, *inside, sharp, (float(values[first]), float(values[last])))


def _is_sharp(tally: _Tally, low: float, high: float, neighbours: int) -> bool:
    """Whether the rate drops at each end of a range.

    `neighbours` rows are read on each side. They must be few enough that the positives outside could fill them.
    """
    wanted = max(neighbours, LEAST_NEIGHBOURS)
    arrays = [each for half in tally.column.halves for each in half]
    lower = np.sort(np.concatenate([each[: np.searchsorted(each, low)][-wanted:] for each in arrays]))[::-1]
    upper = np.sort(np.concatenate([each[np.searchsorted(each, high, "right") :][:wanted] for each in arrays]))
    for edge, beyond in ((low, lower[:wanted]), (high, upper[upper != BLANK][:wanted])):
        if len(beyond) < LEAST_NEIGHBOURS // 2:
            continue
        positives, negatives = tally.between(beyond.min(), beyond.max())
        if 1 - lower_bound(negatives, positives + negatives) < SHARP_EDGE:
            continue
        nearest = beyond[: wanted // 2]
        positives, negatives = tally.between(nearest.min(), nearest.max())
        isolated = abs(float(beyond[0]) - float(edge)) >= ISOLATION * (float(high) - float(low))
        if not isolated or positives >= ISOLATED_EDGE * (positives + negatives):
            return False
    return True
