"""Parsing written dates into seconds since 1970, in UTC. An ambiguous date is an error, never a guess."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core.errors import InputError
from ..core.periods import EPOCH
from .digit_dates import WITHOUT_CENTURY, fitting_layouts, is_layout, read_digits
from .untyped import pc

_PARTS = (
    r"(?i)^(?P<date>.*?)(?:(?:[ "
    r",]+|T)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]?\d)(?::(?P<second>[0-6]?\d(?:[.,]\d+)?))?"
    r"\s*(?P<half>[AP]M)?\s*(?P<utc>Z|UTC|GMT)?(?:(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?$"
)
_DATE_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%y %m %d", "%Y %m", "%m %Y"),
    *("%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%y %b %d", "%b %Y", "%Y %b", "%b %y", "%b %d"),
)
# Times of day as SAS, Oracle and Db2, SQL Server, and compact ISO 8601 write them.
_RESPELLINGS = (
    (r"^(\d{1,2}[A-Za-z]{3}\d{2,4}):", r"\1 "),
    (r"(\d)[ -](\d{1,2})\.(\d\d)\.(\d\d)($|[.,\s])", r"\1 \2:\3:\4\5"),
    (r"(:\d\d:\d\d):(\d{3})", r"\1.\2"),
    (r"^(\d{8})[T _](\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
)
_QUARTERS = (r"^(?P<year>\d\d|\d{4})\W*q(?P<part>[1-4])$", r"^q(?P<part>[1-4])\W*(?P<year>\d\d|\d{4})$")
_QUARTERS += (r"^(?P<part>[1-4])q\W*(?P<year>\d\d|\d{4})$",)
_FIELDS = {"y": "year", "g": "year", "q": "quarter", "m": "month", "b": "month", "v": "week", "d": "day", "j": "day"}
HEAD = 500


class AmbiguousTime(InputError):
    """The values are dates, but the order of day, month and year is ambiguous."""


@dataclass(frozen=True)
class Origin:
    """Where the text came from, for messages."""

    place: Callable[[int], str]
    """Of a row."""
    setting: str | None = None
    """That which gives the format, if there is one."""

    def fix(self, *formats: str) -> str:
        if not self.setting:
            return "Write it as year-month-day."
        choices = " or ".join(f'"{each}"' for each in formats)
        return f"Set {self.setting} to {choices}." if formats else f'Set {self.setting}, such as "%d/%m/%Y %H:%M".'

    def require_read(self, text: pa.ChunkedArray, unread: np.ndarray, complaint: str) -> None:
        if (bad := unread & text.is_valid().to_numpy()).any():
            at = int(bad.argmax())
            raise InputError(f"{self.place(at)}: '{str(text[at].as_py())[:40]}' {complaint}")


def seconds_of(column: pa.ChunkedArray) -> np.ndarray:
    return column.cast(pa.timestamp("us"), safe=False).cast(pa.int64()).cast(pa.float64(), safe=False).to_numpy() / 1e6


def parse_dates(text: pa.ChunkedArray, origin: Origin, written: str | None = None) -> tuple[np.ndarray, str]:
    """The times, and the format that they were read by."""
    if written:
        return _by_format(text, origin, written), written
    for zone in (None, "UTC"):
        try:
            return seconds_of(text.cast(pa.timestamp("us", zone))), "ISO 8601, in UTC" if zone else "ISO 8601"
        except pa.ArrowInvalid:
            continue
    respelled, head = text, text.drop_null()[:HEAD]
    for pattern, replacement in _RESPELLINGS:
        if pc.any(pc.match_substring_regex(head, pattern)).as_py():
            respelled = pc.replace_substring_regex(respelled, pattern, replacement)
    fields = pc.extract_regex(respelled, _PARTS).combine_chunks()

    def field(name: str) -> pa.Array:
        return pc.fill_null(pc.struct_field(fields, name), "")

    def number(name: str) -> np.ndarray:
        return pc.utf8_lpad(pc.replace_substring(field(name), ",", "."), 1, "0").cast(pa.float64()).to_numpy()

    def has(name: str, pattern: str = ".") -> np.ndarray:
        return np.asarray(pc.match_substring_regex(field(name), pattern))

    days, how = _days(field("date"), text, origin)
    zoned = has("utc") | has("sign")
    if zoned.any():
        origin.require_read(text, ~zoned, "has no UTC offset, and other times have one. Give all or none an offset.")
    hour = np.where(has("half"), number("hour") % 12 + 12 * has("half", "(?i)P"), number("hour"))
    offset = np.where(has("sign", "-"), -1, 1) * (number("hours") * 3600 + number("minutes") * 60)
    return days + hour * 3600 + number("minute") * 60 + number("second") - offset, how


def _by_format(text: pa.ChunkedArray, origin: Origin, written: str) -> np.ndarray:
    if is_layout(written):
        digits = pc.if_else(pc.match_substring_regex(text, r"^\d{1,18}$"), text, None)
        seconds = read_digits(pc.fill_null(digits.cast(pa.int64()), -1).to_numpy(), written)
    else:
        try:
            parsed = pd.to_datetime(text.to_pandas(), format=written, utc=True, errors="coerce")
        except (ValueError, re.error) as error:
            raise InputError(f"{origin.setting}: {error}. {origin.fix()}") from error
        seconds = seconds_of(pa.chunked_array([pa.array(parsed)]))
    origin.require_read(text, np.isnan(seconds), f"does not match {origin.setting} {written}. Mend either.")
    return seconds


def parse_digits(whole: pa.ChunkedArray, origin: Origin) -> tuple[np.ndarray, str] | None:
    """The times and their layout, or None if these integers are no dates."""
    known = whole.drop_null().to_numpy()
    if not len(known) or not (layouts := fitting_layouts(known)):
        return None
    plain = ' If they are plain numbers, set it to "number".' if origin.setting else ""
    if len(layouts) > 1 or layouts[0] in WITHOUT_CENTURY:
        at = int(whole.is_valid().to_numpy().argmax())
        readings = " or ".join(dict.fromkeys(map(field_order, layouts)))
        raise AmbiguousTime(f"{origin.place(at)}: '{known[0]}' could be {readings}. {origin.fix(*layouts)}{plain}")
    seconds = read_digits(pc.fill_null(whole, -1).to_numpy(), layouts[0])
    complaint = f"is not {field_order(layouts[0])} like the others. Mend it. Or: {origin.fix()}{plain}"
    origin.require_read(whole, np.isnan(seconds), complaint)
    return seconds, layouts[0]


def _days(dates: pa.Array, text: pa.ChunkedArray, origin: Origin) -> tuple[np.ndarray, str]:
    encoded = dates.dictionary_encode()
    words, codes = pd.Series(encoded.dictionary.to_pylist(), dtype=object).str.lower(), encoded.indices.to_numpy()
    unlike = f"is not a time like the others. Mend it. Or: {origin.fix()}"
    if not origin.setting:
        unlike = f"cannot be read as a time. {origin.fix()}"
    if words.str.fullmatch(r"\d{5,18}|").all():
        whole = pa.array([int(word) if word else None for word in words], pa.int64())
        if found := parse_digits(pa.chunked_array([whole.take(codes)]), origin):
            return found[0], field_order(found[1])
    for pattern in _QUARTERS:
        if (quarters := words.str.extract(pattern))["year"].notna().any():
            layout = "%y%q" if quarters["year"].str.len().max() == 2 else "%Y%q"
            days = read_digits((quarters["year"] + quarters["part"]).fillna(-1).astype(np.int64).to_numpy(), layout)
            origin.require_read(text, np.isnan(days)[codes], unlike)
            return days[codes], field_order(layout)
    words = words.str.replace(r"^(\d{4})m(\d\d?)$", r"\1 \2", regex=True)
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
    if np.isnan(readings[best[0]]).all():
        unlike = f"is in no spelling of a time that is known here. {origin.fix()}"
    origin.require_read(text, np.isnan(readings[best[0]])[codes], unlike)
    # A two-digit year that would put labelled events in the future is a day.
    now = (datetime.now() - EPOCH).total_seconds()
    best = [each for each in best if "%y" not in each or not (readings[each] > now).any()] or best
    if "%d %b %y" in best and "%y %b %d" in best and (not origin.setting or words.str.match(r"01 |$").all()):
        best.remove("%y %b %d")  # one typed day, or the first of each month, is day first as in Oracle and SAS
    for other in best[1:]:
        if (differ := np.nan_to_num(readings[other] - readings[best[0]])[codes] != 0).any():
            at = int(differ.argmax())
            orders = f"{field_order(best[0])} or {field_order(other)}"
            fix = origin.fix("%b%y") if "%b %y" in best else origin.fix()
            raise AmbiguousTime(f"{origin.place(at)}: '{text[at].as_py()}' could be {orders}. {fix}")
    if "%y" not in best[0].lower():
        month = f" If the number is a year: {origin.fix('%b%y')}"
        origin.require_read(text, codes >= 0, "has no year, so the order across a new year is unknown. Add it." + month)
    return readings[best[0]][codes], field_order(best[0])


def field_order(written: str) -> str:
    date = written.partition("%H")[0].replace("%C", "")
    return "-".join(_FIELDS[letter.lower()] for letter in re.findall("%(.)", date))
