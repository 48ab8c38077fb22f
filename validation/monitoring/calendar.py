"""The monitored periods, and the kinds of day that have their own usual level."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from ...core.periods import DAY
from ...evidence.record.monitoring import PeriodUnit
from ..calendar_periods import as_date, days_of, first_days, period_numbers

A_YEAR: dict[PeriodUnit, int] = {"day": 365, "week": 52, "month": 12, "quarter": 4}
DAY_KINDS = 3
MONTHS_END_DAYS = 2
CLOSED_DAYS: dict[PeriodUnit, int] = {"day": 0, "week": 2, "month": 3, "quarter": 3}
"""A period whose rows stop this short of its ends is still whole, since a business may close for a weekend."""


def _months(days: np.ndarray) -> np.ndarray:
    return period_numbers(days, "month")


def day_kinds(days: np.ndarray) -> np.ndarray:
    """0 for a working day, 1 for a weekend, and 2 for a working day at a month's end."""
    first = days.min() if len(days) else 0
    span = np.arange(first, days.max(initial=first) + 1)
    kinds = np.where((span + 3) % 7 >= 5, 1, 2 * (_months(span + MONTHS_END_DAYS) != _months(span)))
    return kinds[days - first]


@dataclass(frozen=True)
class Calendar:
    """The periods from the first row's to the last row's."""

    unit: PeriodUnit
    first_time: float
    last_time: float
    """The end of the last row's day or month, where times are no finer than that."""

    @classmethod
    def of(cls, time: np.ndarray, unit: PeriodUnit) -> Calendar:
        last = float(time.max())
        if by_month(time):
            last = DAY * float(first_days(_months(days_of(np.array([last]))) + 1, "month")[0]) - 1
        elif by_day(time):
            last += DAY - 1
        return cls(unit, float(time.min()), last)

    @cached_property
    def numbers(self) -> np.ndarray:
        first, last = period_numbers(days_of(np.array([self.first_time, self.last_time])), self.unit)
        return np.arange(first, last + 1)

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def edges(self) -> np.ndarray:
        """Each period's first day, and the day after the last."""
        return first_days(np.r_[self.numbers, self.numbers[-1] + 1], self.unit)

    @cached_property
    def days_covered(self) -> np.ndarray:
        return np.diff(self.edges.clip(self.first_time / DAY, self.last_time / DAY))

    @cached_property
    def complete(self) -> np.ndarray:
        return self.days_covered > np.diff(self.edges) - CLOSED_DAYS[self.unit] - (0.1 if self.unit == "day" else 0.5)

    def places(self, time: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.edges * DAY, time, "right") - 1

    def start(self, at: int) -> date:
        return as_date(self.edges[at])

    def reaching_back(self, at: int, days: float) -> int | None:
        """The latest period from which the rows up to period `at` cover so many days."""
        covered = np.cumsum(self.days_covered[at::-1])
        return at - int((covered >= days).argmax()) if covered[-1] >= days else None


def by_day(time: np.ndarray) -> bool:
    """No time has an hour. Most tables show one in their first rows."""
    return not ((time[:1000] % DAY).any() or (time % DAY).any())


def by_month(time: np.ndarray) -> bool:
    """Every time is the start of a month, as in a table of monthly cohorts."""
    if not by_day(time):
        return False
    days = np.unique(days_of(time))
    return bool((first_days(_months(days), "month") == days).all())
