"""The table's time column, and the config's times on the same clock."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core.errors import InputError
from ..core.periods import DAY, EPOCH, Clock
from .cells import HEAD, NUMBER_BLANKS, Cells
from .dates import AmbiguousTime, Origin, field_order, parse_dates, parse_digits, seconds_of
from .digit_dates import is_layout, unit_of
from .untyped import pc

FEW_DATES = 12
PLAIN_NUMBERS = "number"
"""The `time_format` of a clock that only looks like dates."""
_UNITS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600, "d": DAY, "day": DAY}
_UNITS |= {"w": 7 * DAY, "week": 7 * DAY, "month": 2_629_800, "quarter": 7_889_400, "year": 31_557_600}


@dataclass(frozen=True)
class Times:
    values: np.ndarray
    """Seconds since 1970 in UTC, where the clock is dates."""
    clock: Clock
    unit: str | None = None
    """Of dates that were written as digits: a delay that is a plain number counts these."""


def read_times(cells: Cells, names: Sequence[str]) -> Times:
    if not names:
        return Times(np.arange(len(cells.table), dtype=np.float64), "file order")
    first, written = cells.table[names[0]], cells.settings.time_format
    origin = _origin(cells, ", ".join(names))
    if len(names) == 1 and (pa.types.is_timestamp(first.type) or pa.types.is_date(first.type)):
        return Times(seconds_of(first), "dates")
    if len(names) == 1 and written in (None, PLAIN_NUMBERS) and (written or _starts_as_numbers(cells, names[0])):
        numbers = cells.numbers(names[0], required="times")
        assert numbers is not None
        if written or not (found := _digit_dates(cells, names[0], numbers)):
            return Times(numbers, "numbers")
        cells.notes.append(f"times read as {field_order(found[1])}")
        return Times(found[0], "dates", unit_of(found[1]))
    seconds, how = parse_dates(_as_one_text(cells, names), origin, written)
    cells.notes.append(f"times read as {how}")
    return Times(seconds, "dates", unit_of(written) if written and is_layout(written) else None)


def _origin(cells: Cells, name: str) -> Origin:
    return Origin(partial(cells.place, name), cells.settings.named("time_format"))


def _starts_as_numbers(cells: Cells, name: str) -> bool:
    head = cells.text(name, *NUMBER_BLANKS, rows=HEAD).drop_null()
    if pc.all(pc.match_substring_regex(head, r"\d[-/:]\d")).as_py():  # spares a pass over every row
        return False
    return cells.numbers(name) is not None


def _digit_dates(cells: Cells, name: str, numbers: np.ndarray) -> tuple[np.ndarray, str] | None:
    """Also 2024.01 and 01.2024, which are months."""
    known = numbers[~np.isnan(numbers)]
    if not len(known) or not np.abs(known).max() < 1e18:
        return None
    for scale, layout in ((1, None), (100, "%Y%m"), (10_000, "%m%Y")):
        if np.abs(known * scale - np.round(known * scale)).max() < 1e-6:
            whole = pa.chunked_array([pa.array(np.round(numbers * scale), from_pandas=True)])
            whole = cells.keys(name) if known.max() > 2**53 and not layout else whole
            try:
                found = parse_digits(whole.cast(pa.int64(), safe=False), _origin(cells, name))
            except AmbiguousTime:
                if layout:
                    return None
                raise
            return found if found and layout in (None, found[1]) else None
    return None


def _as_one_text(cells: Cells, names: Sequence[str]) -> pa.ChunkedArray:
    def text(name: str) -> pa.ChunkedArray:
        column = cells.table[name]
        if pa.types.is_floating(column.type) and (np.nan_to_num(column.to_numpy()) % 1 == 0).all():
            return cells.keys(name).cast(pa.string())  # Arrow would write a large one with an exponent
        if len(names) > 1 and pa.types.is_timestamp(column.type):
            return pc.strftime(column, "%Y-%m-%d")
        found = cells.text(name, *NUMBER_BLANKS)
        return pc.replace_substring_regex(found, r"^(\d+)\.0$", r"\1") if len(names) > 1 else found

    parts = [text(name) for name in names]
    if len(parts) == 2 and re.search("(?i)quarter|qtr", names[1]):
        parts[1] = pc.replace_substring_regex(parts[1], r"^(\d)$", r"Q\1")
    if len(parts) == 2 and pc.max(pc.utf8_length(parts[1])).as_py() == 6 and pc.all(pc.utf8_is_digit(parts[1])).as_py():
        # HHMMSS, as a number, loses its leading zeros.
        parts[1] = pc.replace_substring_regex(pc.utf8_lpad(parts[1], 6, "0"), r"^(\d\d)(\d\d)(\d\d)$", r"\1:\2:\3")
    if len(parts) > 3:  # year, month, day, then a time of day or its parts
        clock = pc.replace_substring_regex(pc.binary_join_element_wise(*parts[3:], ":"), r"^(\d+)$", r"\1:00")
        parts = [*parts[:3], clock]
    return pc.binary_join_element_wise(*parts, " ") if len(parts) > 1 else parts[0]


def looks_like_dates(cells: Cells, name: str) -> bool:
    if cells.is_temporal(name):
        return True
    head = cells.text(name, *NUMBER_BLANKS, rows=HEAD).drop_null()
    head = head if len(head) else cells.text(name, *NUMBER_BLANKS).drop_null()[:HEAD]
    if not len(head) or not pc.all(pc.match_substring_regex(head, r"\d")).as_py():
        return False
    # Without a century, only many values in three parts count: a few may be versions, such as 10.1.12.
    century, three_parts = (
        pc.all(pc.match_substring_regex(head, each)).as_py()
        for each in (r"(19|20)\d\d", r"\w\W+\w+\W+\w|^\d\d[A-Za-z]{3}\d\d")
    )
    if not century and not (three_parts and len(cells.words(name)[0]) > FEW_DATES):
        return False
    try:
        parse_dates(head, Origin(str))
    except InputError as error:
        return isinstance(error, AmbiguousTime)
    return True


def parse_cuts(cuts: Sequence[str], clock: Clock) -> np.ndarray:
    times = np.array([parse_moment(cut, clock, "windows.cuts") for cut in cuts])
    if not (np.diff(times) > 0).all():
        kind = "dates" if clock == "dates" else "numbers"
        raise InputError(
            f"windows.cuts: expected four {kind}, each later than the one before. Found {', '.join(cuts)}."
        )
    return times


def parse_moment(text: str, clock: Clock, key: str, *, end: bool = False) -> float:
    """One time from the config, on the table's clock. With `end`, a day, month or quarter includes all of itself."""
    if clock != "dates":
        if not np.isfinite(number := float(np.asarray(pd.to_numeric([text], errors="coerce"), float)[0])):
            raise InputError(f"{key}: times are {clock}, so expected a plain number. Found '{text}'.")
        return number
    seconds, how = parse_dates(pa.chunked_array([[text]]), Origin(lambda _: key))
    if not end or ":" in text or seconds[0] % DAY:
        return float(seconds[0])
    months = 3 if "quarter" in how else 1 if how in ("year-month", "month-year") else 0
    length = pd.DateOffset(months=months) if months else pd.DateOffset(days=7 if "week" in how else 1)
    return (EPOCH + timedelta(seconds=seconds[0]) + length - EPOCH).total_seconds() - 1e-3


def parse_delay(delay: str | None, clock: Clock, plain_unit: str | None = None) -> float:
    if delay is None:
        return 0.0
    found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([a-z]*?)(?:(?<=[a-z]{3})s)?", delay.lower())
    if found and (unit := _UNITS.get(found[2] or plain_unit or "") if clock == "dates" else not found[2]):
        return float(found[1]) * unit
    wanted = (
        "a length such as 7d, 36h, 2w or 6 months" if clock == "dates" else "a plain number, in the unit of the times"
    )
    raise InputError(f"data.label_delay: times are {clock}, so expected {wanted}. Found '{delay}'.")
