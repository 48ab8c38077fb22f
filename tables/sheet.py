"""Named columns as a source gave them, before any has a meaning."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, replace

import pyarrow as pa

from ..core.errors import InputError
from ..core.text import counted, listed
from .untyped import pc

MAX_COLUMNS = 5000


@dataclass(frozen=True)
class Sheet:
    table: pa.Table
    notes: list[str]
    """How the file was read, for the report."""
    separator: str | None = None
    typed: bool = True
    """The source says which columns are text. Delimited text and spreadsheets do not."""
    as_given: pa.Table | None = None
    """The same rows with every column, under the source's own names."""


def name_key(name: object) -> str:
    """The form in which names are compared: case, spacing and Unicode normalisation are ignored."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).replace("\u200b", "").casefold().split())


def require_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Export fewer.")


def tidy(name: str, sheet: Sheet) -> Sheet:
    """Drop unnamed columns and empty rows, and refuse duplicate column names."""
    sheet = without_empty_rows(with_clear_names(name, sheet))
    if not len(sheet.table) or not sheet.table.num_columns:
        raise no_rows(name)
    return sheet


def no_rows(name: str) -> InputError:
    return InputError(f"{name} has no rows of data. Export the table again.")


def with_clear_names(name: str, sheet: Sheet) -> Sheet:
    given, notes = sheet.table, list(sheet.notes)
    require_width(name, given.num_columns)
    given = pa.table([_plain(each) for each in given.columns], given.column_names, metadata=given.schema.metadata)
    names = [" ".join(unicodedata.normalize("NFC", each).split()) for each in given.column_names]
    named = [at for at, each in enumerate(names) if each and not each.startswith(("Unnamed: ", "__index_level_"))]
    if len(named) < len(names):
        notes.append(f"{counted(len(names) - len(named), 'column')} without a name left out")
    times = Counter(name_key(names[at]) for at in named)
    if twice := list(dict.fromkeys(names[at] for at in named if times[name_key(names[at])] > 1)):
        raise InputError(
            f"{name} has more than one column named {listed(twice)}. Give each its own name in the header."
        )
    table = given.select(named).rename_columns([names[at] for at in named])
    return replace(sheet, table=table, notes=notes, as_given=given)


def without_empty_rows(sheet: Sheet) -> Sheet:
    empty = pa.repeat(True, len(sheet.table))
    for column in sheet.table.columns:
        blank = pc.equal(pc.utf8_trim_whitespace(column), "") if pa.types.is_string(column.type) else column.is_null()
        empty = pc.and_(empty, pc.fill_null(blank, True))
        if not pc.any(empty).as_py():
            return sheet
    notes, kept = [*sheet.notes, f"{counted(pc.sum(empty).as_py() or 0, 'empty row')} left out"], pc.invert(empty)
    as_given = None if sheet.as_given is None else sheet.as_given.filter(kept)
    return replace(sheet, table=sheet.table.filter(kept), notes=notes, as_given=as_given)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """In a type that Arrow's kernels take. Polars and Delta give views of strings."""
    if isinstance(column.type, pa.BaseExtensionType):
        return _plain(pa.chunked_array([each.storage for each in column.chunks], column.type.storage_type))
    if pa.types.is_dictionary(column.type) and pa.types.is_string_view(column.type.value_type):
        return column.cast(pa.dictionary(pa.int32(), pa.large_string()))
    views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return column.cast(views[column.type]) if column.type in views else column
