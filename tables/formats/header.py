"""Finding the header among the first rows."""

from collections.abc import Sequence
from typing import Any

from ...core.data_config import ReadConfig
from ..sheet import name_key

HEAD_LINES = 200


def header_row(rows: Sequence[Sequence[Any]], settings: ReadConfig, known_column: str | None) -> int:
    """The first well-filled row that names the known column, or else the first well-filled row."""
    filled = [sum(bool(str(cell).strip()) for cell in row) for row in rows]
    full = [at for at, cells in enumerate(filled) if cells > max(filled) / 2] or [0]
    named = [at for at in full if known_column and name_key(known_column) in map(name_key, rows[at])]
    return 0 if settings.skip_rows is not None else (named or full)[0]
