"""Which row of a joined source belongs to which row of the table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core.errors import InputError
from ..core.text import counted
from .cells import Cells
from .times import looks_like_dates, read_times
from .untyped import pc

Column = tuple[Cells, str]


def match_rows(ours: Sequence[Column], theirs: Sequence[Column]) -> np.ndarray:
    """For each of our rows, the position of theirs with the same key, or -1. A blank key matches nothing."""
    pairs = [comparable(one, other) for one, other in zip(ours, theirs, strict=True)]
    our_keys, their_keys = (_combined(side) for side in zip(*pairs, strict=True))
    for columns, keys in ((ours, our_keys), (theirs, their_keys)):
        _require_unique(columns, keys)
    rows = pc.fill_null(pc.index_in(our_keys, their_keys, skip_nulls=True), -1).to_numpy()
    unused = np.ones(len(their_keys), bool)
    unused[rows[rows >= 0]] = False
    if unused.any():
        _require_one_spelling(theirs, our_keys.filter(rows < 0), their_keys, unused)
    if unused.all():
        raise InputError(
            f"data.join: no {_named(theirs)} of {theirs[0][0].name} is in {ours[0][0].name}. The table's keys look "
            f"like '{our_keys[0]}', and these like '{their_keys[0]}'. Is it the right key, and the right file?"
        )
    return rows


def comparable(*columns: Column) -> list[pa.ChunkedArray]:
    """Each column in one type, whatever its file made of it."""
    if any(cells.is_temporal(name) or _holds_written_dates(cells, name) for cells, name in columns):
        times = [read_times(cells.unnoted(), [name]).values for cells, name in columns]
        return [pa.chunked_array([pa.array(each, from_pandas=True)]) for each in times]
    keys = [cells.keys(name) for cells, name in columns]
    return keys if len({each.type for each in keys}) == 1 else [each.cast(pa.string()) for each in keys]


def _holds_written_dates(cells: Cells, name: str) -> bool:
    digits = pc.all(pc.match_substring_regex(cells.text(name, rows=100), r"^[\d.]+$")).as_py()
    return not digits and looks_like_dates(cells, name)


def _combined(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    if len(parts) == 1:
        return parts[0]
    return pc.binary_join_element_wise(*(each.cast(pa.string()) for each in parts), "\x1f")


def _named(columns: Sequence[Column]) -> str:
    return ", ".join(name for _, name in columns)


def _require_unique(columns: Sequence[Column], keys: pa.ChunkedArray) -> None:
    if pc.count_distinct(keys).as_py() == len(keys) - keys.null_count:
        return
    repeated = pd.Series(keys.to_pandas()).duplicated().to_numpy() & keys.is_valid().to_numpy()
    at = int(repeated.argmax())
    raise InputError(
        f"data.join: {columns[0][0].place(_named(columns), at)}: the key repeats that of data row "
        f"{pc.index(keys, keys[at]).as_py() + 1:,}, and {counted(int(repeated.sum()), 'row')} in all do so. "
        "Keep one row for each key, or give `key` more columns."
    )


def _require_one_spelling(
    theirs: Sequence[Column], our_spare: pa.ChunkedArray, their_keys: pa.ChunkedArray, unused: np.ndarray
) -> None:
    """A positive that misses its row by a lost zero would turn into a negative."""

    def loosely(keys: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.replace_substring_regex(pc.utf8_lower(keys.cast(pa.string())), r"(^|\x1f)0+", r"\1")

    their_spare = their_keys.filter(unused)
    near = pc.index_in(loosely(their_spare), loosely(our_spare), skip_nulls=True)
    if 2 * (len(near) - near.null_count) >= len(near):
        at = pc.index(near.is_valid(), True).as_py()
        place = theirs[0][0].place(_named(theirs), int(np.flatnonzero(unused)[at]))
        raise InputError(
            f"data.join: {place}: '{their_spare[at]}' is written '{our_spare[near[at].as_py()]}' in the table. "
            "Export the keys with the same letter case and leading zeros in both."
        )
