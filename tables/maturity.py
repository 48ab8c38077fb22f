"""Which rows are old enough for their outcome to be known."""

from datetime import UTC, datetime

import numpy as np

from ..core.data_config import DataConfig
from ..core.errors import InputError
from ..core.periods import EPOCH, Clock, moment
from .times import parse_moment

STRAY_ROWS, STRAY_SHARE = 3, 0.001
STRAY_GAP = 3
"""Times the longest gap among the other rows."""


def labels_as_of(data: DataConfig, time: np.ndarray, clock: Clock) -> float | None:
    return extraction_time(data.labels_as_of, data.label_delay is not None, time, clock, "data.labels_as_of")


def extraction_time(given: str | None, delayed: bool, time: np.ndarray, clock: Clock, key: str) -> float | None:
    """When the outcomes were extracted: by default the table's last time. None where nothing depends on it."""
    known = time[np.isfinite(time)]
    if not len(known) or (given is None and not delayed):
        return None
    if given is None:
        return _last_time(known)
    stated = parse_moment(given, clock, key)
    if clock != "dates":
        return stated
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0, tzinfo=None)
    return min(stated, max((today - EPOCH).total_seconds(), float(known.max())))  # nothing is extracted in the future


def _last_time(time: np.ndarray) -> float:
    """Of all but a few rows far after the rest: one mistyped year would make every other row look mature."""
    time, few = np.sort(time), max(STRAY_ROWS, int(STRAY_SHARE * len(time)))
    gaps = np.diff(time)
    usual = gaps[few:-few].max(initial=0)
    breaks = np.flatnonzero(gaps[-few:] > STRAY_GAP * usual)
    return float(time[breaks[0] - few - 1] if usual and len(breaks) else time[-1])


def immature(time: np.ndarray, as_of: float | None, delay: float, clock: Clock) -> np.ndarray:
    """A negative among these rows may only be a positive that has not been reported yet."""
    if as_of is None:
        return np.zeros(len(time), bool)
    recent = time > as_of - delay
    if recent.all():
        raise InputError(
            f"No row's outcome could be known by {moment(as_of, clock)}. Check `data.label_delay`, and set "
            "`data.labels_as_of` to when the outcomes were extracted."
        )
    return recent
