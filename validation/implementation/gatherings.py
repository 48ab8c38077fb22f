"""Where the differing rows gather: in which values of a feature, which segment, or which period."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import xlogy

from ...core.periods import DAY, Clock, period
from ...evidence.record.implementation import Gathering
from ..statistics.rounding import round_quantiles

Kind = Literal["feature", "segment", "period"]
LEVELS = np.r_[0.01, np.linspace(0.05, 0.95, 19), 0.99]
NAMED_ROWS, NAMED_SHARE = 50, 0.01
"""A category with fewer of the sampled rows is not named: it could be one customer's."""
LEAST_G = 30
"""Chance alone passes it about once in twenty million groups."""
MOST_SHOWN = 5
HOUR = 3600


@dataclass(frozen=True)
class Rows:
    """Both samples."""

    differs: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True)
class Group:
    kind: Kind
    column: str
    name: str
    inside: np.ndarray


def groups_of(kind: Kind, column: str, values: pd.Series, *, private: bool) -> Iterator[Group]:
    """Of a `private` column, such as a customer's number, no value is named."""
    yield Group(kind, column, "blank", values.isna().to_numpy())
    if private:
        return
    if values.dtype.kind == "f":
        numbers = values.to_numpy()
        yield Group(kind, column, "zero", numbers == 0)
        for edge in round_quantiles(numbers, LEVELS):
            yield Group(kind, column, f"{edge:g} and over", numbers >= edge)
            yield Group(kind, column, f"under {edge:g}", numbers < edge)
    elif values.dtype.kind != "M":
        codes, names = pd.factorize(values)
        rows = np.bincount(codes + 1)[1:]
        for at in np.flatnonzero(rows >= max(NAMED_ROWS, NAMED_SHARE * len(values))):
            yield Group(kind, column, str(names[at]), codes == at)


def worst_period(column: str, time: np.ndarray, clock: Clock, rows: Rows) -> Iterator[Group]:
    """The run of days, hours or rows that has the most differences beyond its share."""
    known = np.isfinite(time)
    if not known.any():
        return
    unit = 1 if clock != "dates" else DAY if np.ptp(time[known]) > 3 * DAY else HOUR
    steps = np.floor(time / unit) * unit if clock == "dates" else time
    starts, places = np.unique(steps[known], return_inverse=True)
    excess = rows.weight * (rows.differs - np.average(rows.differs, weights=rows.weight))
    total = np.r_[0, np.cumsum(np.bincount(places, excess[known]))]
    stop = int((total - np.minimum.accumulate(total)).argmax())
    if stop:
        first, last = starts[total[:stop].argmin()], starts[stop - 1]
        yield Group("period", column, period(first, last, clock), (steps >= first) & (steps <= last))


def strongest(groups: Iterator[Group], rows: Rows) -> list[Gathering]:
    """The best group of each column, by the G-test on the sampled rows."""
    best: dict[str, tuple[float, Gathering]] = {}
    for group in groups:
        cells = 2 * group.inside + rows.differs
        counts, weights = (np.bincount(cells, each, 4).reshape(2, 2) for each in (None, rows.weight))
        if not (counts.sum(0).all() and counts.sum(1).all()):
            continue
        g = 2 * xlogy(counts, counts * counts.sum() / np.outer(counts.sum(1), counts.sum(0))).sum()
        elsewhere, rate = weights[:, 1] / weights.sum(1)
        marked = rate >= 2 * elsewhere or rate - elsewhere >= 0.3
        if marked and g > max(LEAST_G, best.get(group.column, (0,))[0]):
            best[group.column] = (
                g,
                Gathering(
                    kind=group.kind,
                    column=group.column,
                    group=group.name,
                    share_of_differences=weights[1, 1] / weights[:, 1].sum(),
                    rate=rate,
                    rate_elsewhere=elsewhere,
                ),
            )
    ranked = sorted(best.values(), key=lambda pair: -pair[0])
    return [gathering for g, gathering in ranked[:MOST_SHOWN] if g >= ranked[0][0] / 10]
