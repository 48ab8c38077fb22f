"""The table as a bank's own suite sees it: every row in the file's order, and each column as the file has it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core.errors import InputError
from .cells import Cells
from .joined import JoinedTable
from .sheet import name_key
from .times import looks_like_dates, read_times
from .untyped import pc

Wanted = Literal["text", "dates", "times", "zoned times"]


@dataclass(frozen=True)
class View:
    """What some expectations need."""

    columns: tuple[str, ...] | None
    """None for all of them."""
    wanted: Mapping[str, Wanted] = field(default_factory=dict)
    """What they compare each column with. It decides only where the file has no types."""
    any_spelling: tuple[str, ...] = ()
    """Columns that they may name in another letter case."""


def view_of(table: JoinedTable, view: View) -> pd.DataFrame:
    wanted: dict[str, Wanted] = {name_key(name): kind for name, kind in view.wanted.items()}
    needed = None if view.columns is None else set(map(name_key, view.columns))
    columns: dict[str, Any] = {}
    for cells in table.parts:
        given = cells.sheet.as_given
        assert given is not None
        tidy_names = {name_key(name): name for name in cells.names}
        for at, name in enumerate(given.column_names):
            key = name_key(name)
            is_index = name.startswith("__index_level_")
            if (
                is_index
                or (needed is not None and key not in needed)
                or (key not in tidy_names and cells != table.main)
            ):
                continue
            if cells.sheet.typed or key not in tidy_names:
                values = given.select([at]).to_pandas(ignore_metadata=True).iloc[:, 0]
            else:
                values = _typed(cells.unnoted(), tidy_names[key], wanted.get(key))
            columns[name or f"Unnamed: {at}"] = values
    spellings = {name_key(name): name for name in view.any_spelling}
    renamed = {spellings.get(name_key(name), name): values for name, values in columns.items()}
    return pd.DataFrame(renamed, pd.RangeIndex(len(table.main.table)))


def _typed(cells: Cells, name: str, wanted: Wanted | None) -> Any:
    """Numbers are numbers, unless they are compared with text. All else is text, unless it is compared with times."""
    column = cells.table[name]
    blank = cells.text(name).is_null()
    try:
        if wanted != "text" and (numbers := cells.numbers(name)) is not None:
            words = set(pc.utf8_lower(cells.words(name)[0][:3]).to_pylist())
            if words and words <= {"true", "false"}:
                return pd.Series(numbers).map({0.0: False, 1.0: True})
            if not words & {"yes", "no"}:
                return _whole_if_written_so(cells, name, numbers)
        if wanted not in (None, "text") and looks_like_dates(cells, name):
            seconds = read_times(cells, [name]).values
            times = pd.Series(pd.to_datetime(np.round(seconds * 1e6), unit="us", utc=wanted == "zoned times"))
            return times.dt.date if wanted == "dates" else times
    except InputError:
        pass  # what cannot be read stays text, for the suite to judge
    text = column if pa.types.is_string(column.type) else cells.keys(name).cast(pa.string())
    return pc.if_else(blank, None, text).to_pandas()


def _whole_if_written_so(cells: Cells, name: str, numbers: np.ndarray) -> np.ndarray:
    if pa.types.is_floating(cells.kind(name)):
        return numbers.astype(np.int64) if (numbers % 1 == 0).all() else numbers
    try:
        return cells.text(name).cast(pa.int64()).to_numpy()
    except pa.ArrowInvalid:
        return numbers
