"""Dates written as digits alone, such as 20240131, 31012024 or 202401. As numbers they sort or subtract wrongly."""

import re
from collections.abc import Sequence

import numpy as np

_WIDTHS = {"Y": 4, "G": 4, "y": 2, "m": 2, "d": 2, "H": 2, "M": 2, "S": 2, "f": 3, "q": 1, "V": 2, "j": 3, "C": 1}
_DAYS = ("%Y%m%d", "%d%m%Y", "%m%d%Y")
_CLOCKS = ("%H", "%H%M", "%H%M%S")
# The first group with a layout that fits is the only one considered: the first twelve weeks also fit as months.
WITH_CENTURY = (
    (*_DAYS, "%Y%m", "%m%Y", *(day + clock for day in _DAYS for clock in _CLOCKS), "%Y%m%d%H%M%S%f"),
    ("%Y%q", "%G%V", "%Y%j"),
)
WITHOUT_CENTURY = ("%y%m%d", "%d%m%y", "%m%d%y", "%C%y%m%d", "%y%m", "%m%y")
FIT = 0.8
"""The share of rows, or of distinct values, that a layout must read. The rest are then errors."""
SAMPLE = 4000
ONE_MONTH = 60
"""Numbers that span no more than this sort and subtract as they stand."""


def is_layout(written: str) -> bool:
    return bool(re.fullmatch(f"(%[{''.join(_WIDTHS)}])+", written))


def read_digits(values: np.ndarray, layout: str) -> np.ndarray:
    """Seconds since 1970 for whole numbers, and NaN where one is no date. A lost leading zero does no harm."""
    widths = _WIDTHS | ({"q": 2} if layout == "%Y%q" and np.median(values) > 99_999 else {})
    rest, fields = values, {}
    for letter in layout[:0:-2]:
        rest, fields[letter] = np.divmod(rest, 10 ** widths[letter])
    year = fields.get("Y", fields.get("G", np.zeros_like(values)))
    if "y" in fields:
        year = 1900 + fields["y"] + 100 * fields.get("C", fields["y"] < 69)
    month = 3 * fields["q"] - 2 if "q" in fields else fields.get("m", 1)
    first = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    day = first.astype("datetime64[D]") + (fields.get("d", fields.get("j", 1)) - 1) * np.timedelta64(1, "D")
    unit = "datetime64[Y]" if "j" in fields else "datetime64[M]"
    valid = (rest == 0) & (year >= 1900) & (year <= 2100) & (month >= 1) & (month <= 12)
    valid &= day.astype(unit) == first.astype(unit)
    days = day.astype(np.int64)
    if "V" in fields:  # ISO week 1 has 4 January in it, and day 0 was a Thursday
        days = days + 3 - (days + 6) % 7 + 7 * (fields["V"] - 1)
        valid &= (fields["V"] >= 1) & (fields["V"] <= 53)
    hour, minute, second, thousandths = (fields.get(letter, 0) for letter in "HMSf")
    valid &= (hour < 24) & (minute < 60) & (second <= 60)
    return np.where(valid, 86_400 * days + 3600 * hour + 60 * minute + second + thousandths / 1000, np.nan)


def fitting_layouts(values: np.ndarray) -> list[str]:
    """None for a counter or a clock of plain numbers. Several if the digits read in more than one way."""
    sample = values[:: max(len(values) // SAMPLE, 1)]
    for layouts in WITH_CENTURY:
        if fitting := _those_that_fit(sample, layouts):
            return _best(np.unique(values) if len(fitting) > 1 or "%Y%m" in fitting else sample, fitting)
    if np.ptp(sample) <= ONE_MONTH or np.median(sample) < 100:
        return []
    digits = len(str(int(np.median(sample))))
    wide_enough = [each for each in WITHOUT_CENTURY if digits >= len(each) - 1 - ("C" in each)]
    return _those_that_fit(sample, wide_enough)


def _those_that_fit(sample: np.ndarray, layouts: Sequence[str]) -> list[str]:
    distinct, rows = np.unique(sample, return_counts=True)
    read = {layout: np.isfinite(read_digits(distinct, layout)) for layout in layouts}
    return [layout for layout, each in read.items() if max(each.mean(), np.average(each, weights=rows)) >= FIT]


def _best(distinct: np.ndarray, layouts: list[str]) -> list[str]:
    readings = {layout: read_digits(distinct, layout) for layout in layouts}
    unread = {layout: np.isnan(seconds).sum() for layout, seconds in readings.items()}
    first, *others = (layout for layout in layouts if unread[layout] == min(unread.values()))
    best = [first, *(each for each in others if not np.array_equal(readings[each], readings[first], equal_nan=True))]
    if best == ["%Y%m"] and 1 < (distinct % 100).max() <= 4 and len(np.unique(distinct // 100)) > 1:
        return ["%Y%m", "%Y%q"]
    return best


def unit_of(layout: str) -> str | None:
    """What one step of such a time is."""
    units = {"H": None, "d": "day", "j": "day", "V": "week", "q": "quarter", "m": "month"}
    return next((unit for letter, unit in units.items() if letter in layout), None)
