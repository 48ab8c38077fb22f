"""What the validated holdout says that a proportion should be, and how surely."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.model_kind import ModelKind
from ...core.periods import DAY
from ...evidence.record.monitoring import PeriodUnit
from ..calendar_periods import days_of, period_numbers
from ..statistics.intervals import design_effect
from .calendar import A_YEAR, DAY_KINDS, Calendar, by_month, day_kinds
from .rows import Rows
from .sequential import Precision

FEWEST_HITS = 10
"""A kind of day with fewer in the reference counts as a working day."""


@dataclass(frozen=True)
class Proportion:
    hit: Callable[[Rows], np.ndarray]
    trial: Callable[[Rows], np.ndarray]
    """Each row's weight in it, or 0."""
    offset: Callable[[Rows], np.ndarray | float] = lambda _: 1.0
    """A row's chance of a hit is proportional to this."""
    by_day_kind: bool = False


@dataclass(frozen=True)
class Level:
    """A proportion in the reference."""

    kinds: np.ndarray
    """The kind that each kind of day counts as."""
    rates: np.ndarray
    precision: Precision


@dataclass(frozen=True)
class Reference:
    rows: Rows
    entities: Sequence[np.ndarray]
    unit: PeriodUnit
    kind: ModelKind = "fraud"

    @cached_property
    def days(self) -> np.ndarray:
        return days_of(self.rows.time)

    @cached_property
    def span(self) -> np.ndarray:
        """Its first day and its last, with their fractions."""
        calendar = Calendar.of(self.rows.time, "day")
        return np.array([calendar.first_time, calendar.last_time + 1]) / DAY

    @cached_property
    def has_days(self) -> bool:
        return not by_month(self.rows.time)

    @cached_property
    def _within_periods(self) -> list[np.ndarray]:
        periods = period_numbers(self.days, self.unit)
        periods = periods - periods.min()
        return [pd.factorize(each.astype(np.int64) * (periods.max() + 1) + periods)[0] for each in self.entities]

    def level(self, proportion: Proportion) -> Level | None:
        """None if the reference has no trial of it."""
        trial, kinds = proportion.trial(self.rows), np.zeros(DAY_KINDS, int)
        if not trial.any():
            return None
        hits, exposure = trial * proportion.hit(self.rows), trial * proportion.offset(self.rows)
        kind = day_kinds(self.days)
        if proportion.by_day_kind and self.has_days:
            enough = np.bincount(kind, hits > 0, DAY_KINDS) >= FEWEST_HITS
            kinds = np.where(enough, np.arange(DAY_KINDS), enough.argmax())
        kind = kinds[kind]
        total, exposed, trials, squares = (
            np.bincount(kind, each, DAY_KINDS) for each in (hits, exposure, trial, trial**2)
        )
        with np.errstate(invalid="ignore", divide="ignore"):
            typical = np.nan_to_num(squares / trials, nan=1)  # the weight of one effective row
            total = np.maximum(total, typical / 2)  # a reference with no hit does not make one impossible
            rates = np.where(exposed > 0, total / exposed, 0)
        residuals = hits - exposure * rates[kind]
        within, over_all = (design_effect(residuals, each) for each in (self._within_periods, self.entities))
        effects, periods = (within, max(within, over_all)), np.ptp(self.span) * A_YEAR[self.unit] / 365
        return Level(kinds, rates, Precision(total / typical / effects[1], effects, float(periods)))

    def usual_rows(self, calendar: Calendar) -> np.ndarray:
        """The weighted rows that each period would have at the reference's pace, for its kinds of day."""
        days = np.arange(self.days[0], np.ceil(self.span[1])).astype(np.int64)
        covered = np.diff(np.r_[days, days[-1] + 1].clip(*self.span))
        rows = np.bincount(day_kinds(self.days), self.rows.weight, DAY_KINDS)
        length = np.bincount(day_kinds(days), covered, DAY_KINDS)
        pace = np.where((length >= 1) & self.has_days, rows / np.maximum(length, 1), rows.sum() / length.sum())
        later = np.arange(calendar.edges[0], calendar.edges[-1])
        covered = np.diff(np.r_[later, later[-1] + 1].clip(calendar.first_time / DAY, (calendar.last_time + 1) / DAY))
        return np.add.reduceat(pace[day_kinds(later)] * covered, calendar.edges[:-1] - calendar.edges[0])
