"""A table in batches, so that its size does not matter. Parquet and plain delimited text are never held whole."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..core.data_config import GivenTable, ReadConfig, SourceConfig
from ..core.files import file_digest, listing_digest
from ..core.settings import validated
from .cells import Cells
from .formats import parquet
from .formats.delimited import read_in_blocks
from .manifests import is_delta
from .opening import open_source
from .sheet import Sheet, name_key, no_rows, with_clear_names, without_empty_rows
from .source import is_parquet, parquet_parts

BATCH_CELLS = 1 << 21
BLOCK_CHARACTERS = 1 << 24
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".psv", ".dat")


@dataclass(frozen=True)
class Batch:
    cells: Cells
    first_row: int
    done: float
    """The share of the source that has been read with it."""


@dataclass(frozen=True)
class Batches:
    name: str
    digest: Callable[[], str]
    """As `run` would record it."""
    read: ReadConfig
    sheets: Iterator[tuple[Sheet, float]]

    def __iter__(self) -> Iterator[Batch]:
        first, rows = None, 0
        for sheet, done in self.sheets:
            if len(sheet.table):
                first = first or Cells(self.name, sheet, self.read)
                yield Batch(first.continued(sheet, rows) if rows else first, rows, done)
                rows += len(sheet.table)
        if not rows:
            raise no_rows(self.name)


def open_batches(place: Any, read: ReadConfig, wanted: Sequence[str]) -> Batches:
    """`place` is a path, a URL or a table. `wanted` has the columns that may be read, the surest first."""
    settings = validated(SourceConfig, {"path": place, "read": read}, "data")
    local = isinstance(settings.path, str) and "://" not in settings.path
    path = Path(str(settings.path)).expanduser()
    if local and path.is_dir() and not is_delta(path):
        parts = {name: path / name for name in parquet_parts(path)}
        return Batches(
            path.name,
            lambda: listing_digest({name: file_digest(part, "data file") for name, part in parts.items()}),
            read,
            _parquet_sheets(parts, wanted),
        )
    if local and path.is_file():
        large_text = path.suffix.lower() in TEXT_SUFFIXES and path.stat().st_size > BLOCK_CHARACTERS
        if (typed := is_parquet(path)) or large_text:
            sheets = _parquet_sheets({path.name: path}, wanted) if typed else _text_sheets(path, read, wanted[0])
            return Batches(path.name, lambda: file_digest(path, "data file"), read, sheets)
    whole = open_source(settings, Path(), wanted[0], keep_empty_rows=isinstance(settings.path, GivenTable))
    return Batches(whole.cells.name, lambda: whole.sha256, read, _slices(whole.cells.sheet, len(wanted)))


def _parquet_sheets(parts: dict[str, Path], wanted: Sequence[str]) -> Iterator[tuple[Sheet, float]]:
    """A row of blanks is a row like any other here."""
    keys = set(map(name_key, wanted))
    for at, (name, path) in enumerate(parts.items()):
        with parquet.opened(name, path, pre_buffer=False, buffer_size=1 << 20) as file:
            stored, rows = file.schema_arrow.names, 0
            used = [each for each in stored if name_key(each) in keys]
            columns = used if name_key(wanted[0]) in map(name_key, used) else stored  # an error then lists them all
            for batch in file.iter_batches(BATCH_CELLS // len(wanted), columns=columns):
                rows += len(batch)
                table = parquet.with_partitions(name, pa.Table.from_batches([batch]))
                yield with_clear_names(name, Sheet(table, [])), (at + rows / file.metadata.num_rows) / len(parts)


def _text_sheets(path: Path, read: ReadConfig, known_column: str) -> Iterator[tuple[Sheet, float]]:
    size = path.stat().st_size
    with path.open("rb") as file:
        for sheet in read_in_blocks(path.name, file, read, known_column, BLOCK_CHARACTERS):
            yield without_empty_rows(with_clear_names(path.name, sheet)), file.tell() / size


def _slices(sheet: Sheet, columns: int) -> Iterator[tuple[Sheet, float]]:
    size, rows = BATCH_CELLS // columns, len(sheet.table)
    for start in range(0, rows, size):
        yield replace(sheet, table=sheet.table.slice(start, size), as_given=None), min((start + size) / rows, 1)
