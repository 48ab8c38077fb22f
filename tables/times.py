"""Parsing dates and times into seconds since 1970, in UTC. An ambiguous date is an error, never a guess."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core.errors import InputError
from ..core.periods import EPOCH, Clock
from .cells import HEAD, Cells
from .untyped import pc

_PARTS = (
    r"(?i)^(?P<date>.*?)(?:(?:[ "
    r",]+|T)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]?\d)(?::(?P<second>[0-6]?\d(?:[.,]\d+)?))?"
    r"\s*(?P<half>[AP]M)?\s*(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?$"
)
_DATE_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d", "%Y %m", "%m %Y"),
    *("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%b %Y", "%Y %b", "%b %y", "%b %d"),
)
FEW_DATES = 12
_UNITS = {"s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600}
_UNITS |= {"d": 86_400, "day": 86_400, "w": 604_800, "week": 604_800, "month": 2_629_800, "year": 31_557_600}
_FORMAT_FIX = 'Set `data.read.time_format`, such as "%d/%m/%Y %H:%M".'


class AmbiguousTime(InputError):
    """The values are dates, but the order of day, month and year is ambiguous."""


def read_times(cells: Cells, names: Sequence[str]) -> tuple[np.ndarray, Clock]:
    if not names:
        return np.arange(len(cells.table), dtype=np.float64), "file order"
    first, written = cells.table[names[0]], cells.settings.time_format
    if len(names) == 1 and (pa.types.is_timestamp(first.type) or pa.types.is_date(first.type)):
        return _seconds(first), "dates"
    if len(names) == 1 and not written and (numbers := cells.numbers(names[0])) is not None:
        return numbers, "numbers"
    parts = [cells.text(name) for name in names]
    if len(parts) > 1:
        parts = [pc.replace_substring_regex(part, r"\.0$", "") for part in parts]
    if len(parts) > 3:  # year, month, day, then a time of day or its parts
        clock = pc.replace_substring_regex(pc.binary_join_element_wise(*parts[3:], ":"), r"^(\d+)$", r"\1:00")
        parts = [*parts[:3], clock]
    place = f"{cells.name}, column '{', '.join(names)}'"
    seconds, how = parse_dates(pc.binary_join_element_wise(*parts, " "), place, written)
    cells.notes.append(f"times read as {how}")
    return seconds, "dates"


def _seconds(column: pa.ChunkedArray) -> np.ndarray:
    return column.cast(pa.timestamp("us"), safe=False).cast(pa.int64()).cast(pa.float64(), safe=False).to_numpy() / 1e6


def parse_dates(text: pa.ChunkedArray, place: str, written: str | None = None) -> tuple[np.ndarray, str]:
    """The times, and the format that they were read by."""
    if written:
        try:
            parsed = pd.to_datetime(text.to_pandas(), format=written, utc=True, errors="coerce")
        except (ValueError, re.error) as error:
            raise InputError(f"data.read.time_format: {error}. {_FORMAT_FIX}") from error
        seconds = _seconds(pa.chunked_array([pa.array(parsed)]))
        _require_read(text, np.isnan(seconds), place, f"does not match `data.read.time_format` {written}. Mend either.")
        return seconds, written
    for zone in (None, "UTC"):
        try:
            return _seconds(text.cast(pa.timestamp("us", zone))), "ISO 8601, in UTC" if zone else "ISO 8601"
        except pa.ArrowInvalid:
            continue
    fields = pc.extract_regex(text, _PARTS).combine_chunks()

    def field(name: str) -> pa.Array:
        return pc.fill_null(pc.struct_field(fields, name), "")

    def number(name: str) -> np.ndarray:
        return pc.utf8_lpad(pc.replace_substring(field(name), ",", "."), 1, "0").cast(pa.float64()).to_numpy()

    def has(name: str, pattern: str = ".") -> np.ndarray:
        return np.asarray(pc.match_substring_regex(field(name), pattern))

    days, how = _days(field("date"), text, place)
    zoned = has("utc") | has("sign")
    if zoned.any():
        _require_read(text, ~zoned, place, "has no UTC offset, and other times have one. Give all or none an offset.")
    hour = np.where(has("half"), number("hour") % 12 + 12 * has("half", "(?i)P"), number("hour"))
    offset = np.where(has("sign", "-"), -1, 1) * (number("hours") * 3600 + number("minutes") * 60)
    return days + hour * 3600 + number("minute") * 60 + number("second") - offset, how


def _days(dates: pa.Array, text: pa.ChunkedArray, place: str) -> tuple[np.ndarray, str]:
    encoded = dates.dictionary_encode()
    words, codes = pd.Series(encoded.dictionary.to_pylist(), dtype=object).str.lower(), encoded.indices.to_numpy()
    words = words.str.replace(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b", "", regex=True)
    words = (
        words.str.replace(r"([a-z]{3})[a-z]*", r" \1 ", regex=True)
        .str.replace(r"[-/., ]+", " ", regex=True)
        .str.strip()
    )
    readings = {}
    for date_format in _DATE_FORMATS:
        if "%y" in date_format.lower():
            parsed = pd.to_datetime(words, format=date_format, errors="coerce")
        else:
            parsed = pd.to_datetime(words + " 2000", format=date_format + " %Y", errors="coerce")
        readings[date_format] = (parsed - EPOCH).dt.total_seconds().to_numpy()
    unparsed = {date_format: int((np.isnan(days) & (words != "")).sum()) for date_format, days in readings.items()}
    best = [date_format for date_format in readings if unparsed[date_format] == min(unparsed.values())]
    _require_read(
        text, np.isnan(readings[best[0]])[codes], place, f"is not a time like the others. Mend it. Or: {_FORMAT_FIX}"
    )
    # A two-digit year that would put labelled events in the future is a day.
    now = (datetime.now() - EPOCH).total_seconds()
    best = [each for each in best if "%y" not in each or not (readings[each] > now).any()] or best
    for other in best[1:]:
        if (differ := np.nan_to_num(readings[other] - readings[best[0]])[codes] != 0).any():
            example = text[int(differ.argmax())].as_py()
            raise AmbiguousTime(
                f"{place}: '{example}' could be {_field_order(best[0])} or {_field_order(other)}. {_FORMAT_FIX}"
            )
    if "%y" not in best[0].lower():
        raise InputError(
            f"{place}: '{text.drop_null()[0]}' has no year, so the order across a new year is unknown. Add it."
        )
    return readings[best[0]][codes], _field_order(best[0])


def _field_order(written: str) -> str:
    return "-".join({"y": "year", "m": "month", "b": "month", "d": "day"}[part[1].lower()] for part in written.split())


def _require_read(text: pa.ChunkedArray, unread: np.ndarray, place: str, complaint: str) -> None:
    if (bad := unread & text.is_valid().to_numpy()).any():
        at = int(bad.argmax())
        raise InputError(f"{place}, data row {at + 1:,}: '{text[at].as_py()[:40]}' {complaint}")


def looks_like_dates(cells: Cells, name: str) -> bool:
    if cells.is_temporal(name):
        return True
    head = cells.text(name, rows=HEAD).drop_null()
    head = head if len(head) else cells.text(name).drop_null()[:HEAD]
    if not len(head) or not pc.all(pc.match_substring_regex(head, r"\d")).as_py():
        return False
    # Without a century, only many values in three parts count: a few may be versions, such as 10.1.12.
    century, three_parts = (
        pc.all(pc.match_substring_regex(head, each)).as_py() for each in (r"(19|20)\d\d", r"\w\W+\w+\W+\w")
    )
    if not century and not (three_parts and len(cells.words(name)[0]) > FEW_DATES):
        return False
    try:
        parse_dates(head, name)
    except InputError as error:
        return isinstance(error, AmbiguousTime)
    return True


def parse_cuts(cuts: Sequence[str], clock: Clock) -> np.ndarray:
    if clock == "dates":
        times = np.array([parse_dates(pa.chunked_array([[cut]]), "windows.cuts")[0][0] for cut in cuts])
    else:
        times = np.asarray(pd.to_numeric(list(cuts), errors="coerce"), float)
    if not (np.diff(times) > 0).all():
        kind = "dates" if clock == "dates" else "numbers"
        raise InputError(
            f"windows.cuts: expected four {kind}, each later than the one before. Found {', '.join(cuts)}."
        )
    return times


def parse_moment(text: str, clock: Clock, key: str) -> float:
    """One time from the config, on the table's clock."""
    if clock == "dates":
        moment = float(parse_dates(pa.chunked_array([[text]]), key)[0][0])
    else:
        moment = float(np.asarray(pd.to_numeric([text], errors="coerce"), float)[0])
    if not np.isfinite(moment):
        raise InputError(f"{key}: times are {clock}, so expected a plain number. Found '{text}'.")
    return moment


def parse_delay(delay: str | None, clock: Clock) -> float:
    if delay is None:
        return 0.0
    found = re.fullmatch(r"(\d+(?:\.\d+)?)\s*([a-z]*?)(?:(?<=[a-z]{3})s)?", delay.lower())
    if found and (unit := _UNITS.get(found[2]) if clock == "dates" else not found[2]):
        return float(found[1]) * unit
    wanted = (
        "a length such as 7d, 36h, 2w or 6 months" if clock == "dates" else "a plain number, in the unit of the times"
    )
    raise InputError(f"data.label_delay: times are {clock}, so expected {wanted}. Found '{delay}'.")
