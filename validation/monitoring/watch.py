"""All that the signals are computed from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..policy import Monitoring
from .calendar import Calendar
from .reference import Reference
from .rows import Rows


@dataclass(frozen=True)
class Watch:
    reference: Reference
    rows: Rows
    """All since the validation, from this run and those before it."""
    limits: Monitoring

    @cached_property
    def calendar(self) -> Calendar:
        return Calendar.of(self.rows.time, self.reference.unit)

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's period."""
        return self.calendar.places(self.rows.time)

    def rows_of(self, periods: slice) -> slice:
        return slice(*np.searchsorted(self.places, [periods.start, periods.stop]).tolist())

    @cached_property
    def periods(self) -> list[Rows]:
        return [self.rows.take(self.rows_of(slice(at, at + 1))) for at in range(len(self.calendar))]

    @cached_property
    def alerts_known(self) -> np.ndarray:
        return np.array([each.alerts_known for each in self.periods])

    @cached_property
    def all_known(self) -> np.ndarray:
        return np.array([each.all_known for each in self.periods])
