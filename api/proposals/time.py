"""The column, or the parts, that say when each row was scored."""

from collections import defaultdict

import numpy as np

from ...core.errors import InputError
from ...core.settings import FILL_IN
from ...tables.dates import AmbiguousTime
from ...tables.times import looks_like_dates, read_times
from .columns import AFTERWARDS, Columns, Entry, choice, has_word, words

TIME = frozenset(
    {"datetime", "timestamp", "time", "date", "ts", "dt", "step", "period", "vintage", "yyyymm", "yyyymmdd"}
)
PARTS = ("year", "quarter", "month", "day")
NOT_THE_ROWS = frozenset({"birth", "birthday", "dob", "born", "expiry", "expires", "expiration", "maturity", "due"})
MOST_BLANKS = 0.01
QUESTION = "when each row was scored, or null if the file's order is time order"


def propose_time(columns: Columns, names: list[str]) -> tuple[Entry, np.ndarray | None]:
    """Also each row's time, if that is settled."""
    dates = [name for name in names if _holds_dates(columns, name)]
    clocks = [name for name in names if name not in dates and _holds_clock(columns, name)]
    named = [name for name in names if name not in (*dates, *clocks) and words(name)[-1] in TIME | {"year"}]
    options = [[name] for name in dates if not has_word(name, NOT_THE_ROWS)] + _dates_in_parts(columns, names)
    whole = [each for each in options if all(columns.blank_share(name) <= MOST_BLANKS for name in each)]
    whole = whole or [[name] for name in named if _is_counter(columns, name)]
    if len(whole) != 1 or any(has_word(name, AFTERWARDS) for name in whole[0]):
        shown = [each[0] if len(each) == 1 else f"[{', '.join(each)}]" for each in whole or options] or named
        if not shown:
            return Entry(
                "time", None, "no time column was found. This says that the file's order is time order: check that"
            ), None
        return choice("time", QUESTION, shown), None
    (found,) = whole
    why = "the only date, in parts" if len(found) > 1 else "the only column of times"
    try:
        times = read_times(columns.cells, found)
        if len(clocks) == 1 and times.clock == "dates" and len(found) != 2 and not (times.values % 86_400 > 0).any():
            found = found + clocks
            times = read_times(columns.cells, found)
    except InputError as error:
        lead = "the dates read two ways" if isinstance(error, AmbiguousTime) else "this could not be read as time"
        return Entry("time", FILL_IN, f"{lead}. {error}"), None
    return Entry("time", found if len(found) > 1 else found[0], why), times.values


def _holds_dates(columns: Columns, name: str) -> bool:
    if not len(numbers := columns.numbers(name)):
        return "time" not in str(columns.cells.kind(name)).removeprefix("timestamp") and looks_like_dates(
            columns.cells, name
        )
    if numbers.min() < 10_000 or columns.distinct[name] < 5:
        return False
    try:
        return read_times(columns.cells, [name]).clock == "dates"
    except InputError:  # ambiguous, or with a stray value
        return has_word(name, TIME | set(PARTS))


def _holds_clock(columns: Columns, name: str) -> bool:
    head = columns.cells.text(name, rows=1)[0].as_py() or ""
    return words(name)[-1] == "time" and ":" in head[:3]


def _is_counter(columns: Columns, name: str) -> bool:
    """`lead_time` is a duration. A clock has a bare name, or the file runs in its order."""
    values = columns.numbers(name)
    if len(values) < columns.rows or columns.distinct[name] < 5:
        return False
    return set(words(name)) <= TIME or bool((np.diff(values) >= 0).all())


def _dates_in_parts(columns: Columns, names: list[str]) -> list[list[str]]:
    """Columns whose names differ only in the part, and whose values suit it."""
    stems: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
    for name in names:
        part = next((word for word in words(name) if word in PARTS), None)
        if part and not has_word(name, {"week", *NOT_THE_ROWS}) and _suits(columns, name, part):
            stems[tuple(word for word in words(name) if word not in (*PARTS, "date", "of", "the"))][part] = name
    found = []
    for parts in stems.values():
        finer = [part for part in ("month", "day") if part in parts] if "month" in parts else ["quarter"]
        if all(part in parts for part in ("year", *finer)):
            found.append([parts[part] for part in ("year", *finer)])
    return found


def _suits(columns: Columns, name: str, part: str) -> bool:
    if not len(values := columns.numbers(name)):  # the names of months, or Q1 to Q4
        return part in ("month", "quarter") and columns.kinds(name) <= 12
    least, most = {"year": (1950, 2100), "quarter": (1, 4), "month": (1, 12), "day": (1, 31)}[part]
    whole_range = values.max() > {"month": 5, "day": 7}.get(part, 0) or columns.distinct[name] < 4
    return bool((values % 1 == 0).all() and least <= values.min() and values.max() <= most and whole_range)
