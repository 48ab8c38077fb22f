"""Cutting time-ordered rows into days, weeks, months, quarters or years. Days are counted from 1970, in UTC."""

from datetime import date, timedelta
from itertools import pairwise
from typing import Literal

import numpy as np

from ..core.periods import DAY, Clock, period

Unit = Literal["day", "week", "month", "quarter", "year"]
UNITS: tuple[Unit, ...] = ("day", "week", "month", "quarter", "year")
MONTHS = {"month": 1, "quarter": 3, "year": 12}
THIN = 4
"""A period with under this fraction of an even share of the rows joins its neighbour."""


def days_of(time: np.ndarray) -> np.ndarray:
    return (time // DAY).astype(np.int64)


def as_date(day: int) -> date:
    return date(1970, 1, 1) + timedelta(days=int(day))


def period_numbers(days: np.ndarray, unit: Unit) -> np.ndarray:
    """Weeks start on Monday."""
    if unit in ("day", "week"):
        return days if unit == "day" else (days + 3) // 7
    return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) // MONTHS[unit]


def first_days(numbers: np.ndarray, unit: Unit) -> np.ndarray:
    if unit in ("day", "week"):
        return numbers if unit == "day" else 7 * numbers - 3
    return (numbers * MONTHS[unit]).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def cut_periods(time: np.ndarray, clock: Clock, most: int, *, min_rows: int) -> dict[str, slice]:
    """Up to about `most` named periods, in the finest unit of the calendar that gives so few.

    Plain numbers, and dates within one day, are cut into runs of about equal size. Rows of one time are never parted.
    """
    starts: dict[Unit, np.ndarray] = {unit: _starts(time, unit) for unit in UNITS if clock == "dates"}
    starts = {unit: each for unit, each in starts.items() if len(each)}
    if not starts or most < 2:
        even = np.searchsorted(time, time[np.arange(1, most) * len(time) // most])
        runs = list(_spaced(even, len(time), min_rows))
        names = [period(time[a], time[b - 1], clock) for a, b in runs]
        alike = len(set(names)) < len(names)  # within one minute
        return {f"{names[at]} ({at + 1})" if alike else names[at]: slice(*run) for at, run in enumerate(runs)}
    few: list[Unit] = [unit for unit, each in starts.items() if len(each) < most]
    unit = few[0] if few else list(starts)[-1]
    periods = len(starts[unit]) + 1
    least = len(time) // (THIN * periods if periods <= most else most + 1)
    return {
        _name(time[a], time[b - 1], unit): slice(a, b)
        for a, b in _spaced(starts[unit], len(time), max(least, min_rows))
    }


def _starts(time: np.ndarray, unit: Unit) -> np.ndarray:
    """The first row of each period that has rows, but for the first period."""
    first, last = period_numbers(days_of(time[[0, -1]]), unit)
    return np.unique(np.searchsorted(time, DAY * first_days(np.arange(first + 1, last + 1), unit)))


def _spaced(starts: np.ndarray, rows: int, least: int) -> pairwise[tuple[int, int]]:
    edges = [0]
    for start in starts:
        if start - edges[-1] >= least and rows - start >= least:
            edges.append(int(start))
    return pairwise([*edges, rows])


def _name(start: float, end: float, unit: Unit) -> str:
    def of(time: float) -> str:
        day = as_date(int(time // DAY))
        quarter = f"{day.year} Q{(day.month + 2) // 3}"
        return {"month": f"{day:%Y-%m}", "quarter": quarter, "year": str(day.year)}.get(unit, str(day))

    return " to ".join(dict.fromkeys([of(start), of(end)]))
