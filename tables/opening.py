"""One source of rows, wherever it lives: a file, a folder, a URL, a query or a table in memory."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from ..core.data_config import GivenTable, SourceConfig
from ..core.errors import InputError
from .cells import Cells
from .formats import read_sheet
from .given import arrow_table, content_digest
from .manifests import is_delta, read_delta
from .sheet import Sheet, tidy, with_clear_names
from .source import fetch
from .sql import read_query


@dataclass(frozen=True)
class Opened:
    cells: Cells
    sha256: str
    """Of a file's bytes, and otherwise of the content."""
    ordered: bool = True
    """Its rows come in an order that someone chose."""


def open_source(
    settings: SourceConfig, folder: Path, known_column: str | None, *, keep_empty_rows: bool = False
) -> Opened:
    def by_content(name: str, sheet: Sheet, *, ordered: bool) -> Opened:
        sheet = with_clear_names(name, sheet) if keep_empty_rows else tidy(name, sheet)
        return Opened(Cells(name, sheet, settings.read), content_digest(sheet.table), ordered)

    if settings.sql:
        ordered = "order by" in " ".join(settings.sql.query.lower().split())
        return by_content(f"The query on {settings.sql.connection}", read_query(settings.sql), ordered=ordered)
    if isinstance(settings.path, GivenTable):
        try:
            table = arrow_table(settings.path.table)
        except (pa.ArrowException, TypeError, ValueError) as error:
            kind = type(settings.path.table).__name__
            raise InputError(f"The {kind} that was given as `path` is not a table of named columns.") from error
        return by_content("The table from Python", Sheet(table, ["a frame in memory"]), ordered=True)
    assert settings.path is not None
    if "://" not in settings.path and is_delta(path := folder / Path(settings.path).expanduser()):
        return by_content(path.name, read_delta(path), ordered=False)
    source = fetch(settings.path, folder)
    return Opened(Cells(source.name, read_sheet(source, settings.read, known_column), settings.read), source.sha256)
