"""A table on one sheet of a workbook."""

import io
import zipfile
from typing import Any

import pyarrow as pa

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ...core.text import listed, suggestion
from ..sheet import Sheet, name_key, require_width
from ..source import expansion_limit, too_expanded
from .binary import READABLE
from .header import HEAD_LINES, header_row

FULL_SHEETS = (1 << 16, 1 << 20)
"""The rows that an xls and an xlsx sheet can hold."""


def read_workbook(name: str, content: bytes, settings: ReadConfig, known_column: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError

    try:
        packed = zipfile.ZipFile(io.BytesIO(content)).infolist() if content.startswith(b"PK") else []
        if sum(member.file_size for member in packed) > expansion_limit(content):
            raise too_expanded(name)
        if packed and not any(each.filename.lower().startswith(("xl/", "content.xml")) for each in packed):
            inside = listed([each.filename for each in packed], 3)
            raise InputError(f"{name} is a zip archive of {inside}, not a workbook. {READABLE}")
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = [
            title for title in book.sheet_names if not settings.sheet or name_key(title) == name_key(settings.sheet)
        ]
        if not titles:
            raise InputError(
                f"{name} has no sheet '{settings.sheet}'. {suggestion(settings.sheet or '', book.sheet_names)}"
            )
        sheets = {}
        for title in titles:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
            sheets[title] = [
                [cell.value if type(cell) is CellError else cell for cell in row]
                for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)[settings.skip_rows :]
            ]
    except PasswordError as error:
        raise InputError(f"{name} is protected by a password. Save a copy without one.") from error
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is a truncated or damaged workbook. Save it again.") from error
    headers = {title: header_row(rows[:HEAD_LINES], settings, known_column) for title, rows in sheets.items() if rows}
    fitting = [
        t for t, at in headers.items() if known_column and name_key(known_column) in map(name_key, sheets[t][at])
    ] or list(headers)
    if len(fitting) != 1:
        raise InputError(
            f"{name} has tables on {listed(fitting) or 'no sheet'}. Name one in {settings.named('sheet')}."
        )
    title, at = fitting[0], headers[fitting[0]]
    if len(sheets[title]) + (settings.skip_rows or 0) in FULL_SHEETS:
        raise InputError(
            f"{name} fills its sheet to the last row, so later rows were lost. Export it as CSV or Parquet."
        )
    names, *rows = sheets[title][at:]
    require_width(name, len(names))
    columns = [_column([row[column] for row in rows]) for column in range(len(names))]
    note = f"a workbook, sheet {title}, with its header on row {(settings.skip_rows or 0) + at + 1}"
    return Sheet(pa.table(columns, names=[str(each).removesuffix(".0") for each in names]), [note], typed=False)


def _column(cells: list[Any]) -> pa.Array:
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    return pa.array(
        [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in cells], pa.string()
    )
