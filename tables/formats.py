"""From bytes to named columns: Parquet, delimited text and spreadsheets."""

import csv
import io
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from ..core import machine
from ..core.config import ReadConfig
from ..core.errors import InputError
from ..core.text import counted, listed, suggestion
from .arrow import arrow_reader
from .source import Source, expand, expansion_limit, too_expanded
from .untyped import pc

MAX_COLUMNS = 5000
HEAD_LINES = 200
SNIFF_CHARACTERS = 1 << 19
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


@dataclass(frozen=True)
class Sheet:
    table: pa.Table
    notes: list[str]
    """How the file was read, for the report."""
    separator: str | None = None


def name_key(name: object) -> str:
    """The form in which names are compared: case, spacing and Unicode normalisation are ignored."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).replace("\u200b", "").casefold().split())


def read_sheet(source: Source, settings: ReadConfig, target: str | None) -> Sheet:
    name, content = expand(*next(iter(source.files.items())))
    if not content or content.isspace():
        raise InputError(f"{source.name} is empty. Export the table again.")
    if content.startswith(b"PAR1"):
        sheet = _parquet(source.files if len(source.files) > 1 else {name: content})
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheet = _spreadsheet(name, content, settings, target)
    else:
        sheet = _delimited(name, content, settings, target)
    return _tidy(source.name, sheet)


def _require_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Export fewer.")


def _parquet(files: dict[str, bytes]) -> Sheet:
    tables = []
    for name, content in files.items():
        try:
            file = pyarrow.parquet.ParquetFile(arrow_reader(content))
            _require_width(name, file.metadata.num_columns)
            if 4 * file.metadata.num_rows * file.metadata.num_columns > machine.memory():
                raise InputError(f"{name} has {file.metadata.num_rows:,} rows, more than this machine's memory holds.")
            table = file.read()
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{name} is a truncated or damaged Parquet file. Copy it again.") from error
        for key, value in _partition_values(name).items():
            if key not in table.column_names:
                table = table.append_column(key, pa.repeat(pa.scalar(value, pa.string()), len(table)))
        tables.append(table)
    try:
        whole = pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]
    except pa.ArrowException as error:
        raise InputError(f"The Parquet files of the folder disagree on a column's type ({error}).") from error
    return Sheet(whole, ["Parquet" + (f", in {len(files)} files" if len(files) > 1 else "")])


def _partition_values(path: str) -> dict[str, str | None]:
    """The Hive partition keys of a relative path, outermost first, with their values as text. No file is opened."""
    if "/" not in path:
        return {}
    import pyarrow.dataset as ds
    from pyarrow.fs import LocalFileSystem

    # Discovery supplies only the keys: it would read 007 as a number, and refuses a key whose values are all null.
    discovery = ds.HivePartitioning.discover(null_fallback="/", segment_encoding="none")
    options = ds.FileSystemFactoryOptions(partitioning=discovery, exclude_invalid_files=False)
    keys = ds.FileSystemDatasetFactory(LocalFileSystem(), [path], ds.ParquetFileFormat(), options).inspect(fragments=0)
    # Arrow's own decoding refuses escapes that are not UTF-8.
    as_text = ds.HivePartitioning(pa.schema(dict.fromkeys(keys.names, pa.string())), segment_encoding="none")
    values = ds.get_partition_keys(as_text.parse(path))
    return {key: values[key] and unquote(values[key]) for key in keys.names}


def _header_row(rows: Sequence[Sequence[Any]], settings: ReadConfig, target: str | None) -> int:
    """The header's index: the first well-filled row that names the target, or else the first well-filled row."""
    filled = [sum(bool(str(cell).strip()) for cell in row) for row in rows]
    full = [at for at, cells in enumerate(filled) if cells > max(filled) / 2] or [0]
    named = [at for at in full if target and name_key(target) in map(name_key, rows[at])]
    return 0 if settings.skip_rows is not None else (named or full)[0]


def _sniff_separator(name: str, head: list[str]) -> str:
    import clevercsv

    sample = "\n".join(line.rstrip("\r\n") for line in head)[:SNIFF_CHARACTERS]
    sample = sample.replace("\0", "")  # CleverCSV refuses NUL, which a cell may hold
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(_SEPARATORS))
    if dialect is None:
        raise InputError(f"Cannot tell what separates the columns of {name}. Set `data.read.separator`.")
    return dialect.delimiter or ","  # a table of one column has no delimiter


def _delimited(name: str, content: bytes, settings: ReadConfig, target: str | None) -> Sheet:
    try:
        content = content.decode(settings.encoding).encode()
    except (UnicodeError, LookupError) as error:
        fix = "Set `data.read.encoding`, such as cp1252 or utf-16, or save it as UTF-8."
        raise InputError(f"{name} is not {settings.encoding.removesuffix('-sig')} text ({error}). {fix}") from error
    skipped = settings.skip_rows or 0
    lines = list(islice(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), skipped + HEAD_LINES))
    head = lines[skipped:]
    if not head:
        raise InputError(f"{name} has no lines after the {skipped} that `data.read.skip_rows` skips.")
    _require_width(name, min(max(map(line.count, _SEPARATORS)) for line in head[:2]) + 1)
    separator = {"tab": "\t", "\\t": "\t"}.get(settings.separator or "", settings.separator) or _sniff_separator(
        name, head
    )
    if len(separator.encode()) != 1:
        raise InputError(f"data.read.separator: '{separator}' is not one plain character, or `tab`.")
    reader = csv.reader(head, delimiter=separator)
    try:
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    except csv.Error as error:
        raise InputError(f"{name}, line {skipped + reader.line_num}: {error}. Is a quote left open?") from error
    at = _header_row(rows, settings, target)
    names, above = rows[at], skipped + ends[at]
    _require_width(name, len(names))
    body = pa.py_buffer(content)[sum(len(line.encode()) for line in lines[:above]) :]
    table = _parse_rows(name, body, len(names), separator, above).rename_columns(names)
    notes = [f"text separated by {_SEPARATORS.get(separator, repr(separator))}, with its header on line {above}"]
    return Sheet(table, notes, separator)


def _parse_rows(name: str, body: pa.Buffer, width: int, separator: str, above: int) -> pa.Table:
    """Parse every cell as text. A row with the wrong number of cells is an error, unless it is empty."""
    if not body.size:
        raise InputError(f"{name} has a header and no rows. Export the table again.")
    ragged, keys = [], [str(at) for at in range(width)]

    def on_ragged(row: Any) -> str:
        if not row.text.strip(separator + ' \t\x1a"'):
            return "skip"
        ragged.append(row)
        return "error"

    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=keys, use_threads=False, block_size=1 << 22),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=on_ragged
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"{name} cannot be parsed as a table. Is a quote left open?") from error
        found = (
            f"line {above + ragged[0].number}: {counted(ragged[0].actual_columns, 'cell')} where the header has {width}"
        )
        fix = (
            "If the file is cut short, copy it again; otherwise mend or remove that line, or set `data.read.separator`."
        )
        raise InputError(f"{name}, {found}. {fix}") from error
    if (
        len(table)
        and "\n" in table[-1][-1].as_py()
        and not body[max(body.size - 64, 0) :].to_pybytes().rstrip().endswith(b'"')
    ):
        raise InputError(f"{name}, line {above + len(table)}: a quote opens and never closes. Mend that line.")
    return table


def _spreadsheet(name: str, content: bytes, settings: ReadConfig, target: str | None) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        packed = zipfile.ZipFile(io.BytesIO(content)).infolist() if content.startswith(b"PK") else []
        if sum(member.file_size for member in packed) > expansion_limit(content):
            raise too_expanded(name)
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
            sheets[title] = sheet.to_python(skip_empty_area=False)[settings.skip_rows :]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is a truncated or damaged workbook. Save it again.") from error
    headers = {title: _header_row(rows[:HEAD_LINES], settings, target) for title, rows in sheets.items() if rows}
    fitting = [t for t, at in headers.items() if target and name_key(target) in map(name_key, sheets[t][at])] or list(
        headers
    )
    if len(fitting) != 1:
        raise InputError(f"{name} has tables on {listed(fitting) or 'no sheet'}. Name one in `data.read.sheet`.")
    title, at = fitting[0], headers[fitting[0]]
    names, *rows = sheets[title][at:]
    _require_width(name, len(names))
    columns = [_spreadsheet_column([row[column] for row in rows]) for column in range(len(names))]
    note = f"a workbook, sheet {title}, with its header on row {(settings.skip_rows or 0) + at + 1}"
    return Sheet(pa.table(columns, names=[str(each).removesuffix(".0") for each in names]), [note])


def _spreadsheet_column(cells: list[Any]) -> pa.Array:
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else float(cell) for cell in cells], pa.float64())
    return pa.array(
        [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in cells], pa.string()
    )


def _tidy(name: str, sheet: Sheet) -> Sheet:
    """Drop unnamed columns and empty rows, and refuse duplicate column names."""
    table, notes = sheet.table, list(sheet.notes)
    names = [" ".join(unicodedata.normalize("NFC", each).split()) for each in table.column_names]
    named = [at for at, each in enumerate(names) if each and not each.startswith(("Unnamed: ", "__index_level_"))]
    if len(named) < len(names):
        notes.append(f"{counted(len(names) - len(named), 'column')} without a name left out")
    table = table.select(named).rename_columns([names[at] for at in named])
    times = Counter(map(name_key, table.column_names))
    if twice := list(dict.fromkeys(each for each in table.column_names if times[name_key(each)] > 1)):
        raise InputError(
            f"{name} has more than one column named {listed(twice)}. Give each its own name in the header."
        )
    empty = pa.repeat(True, len(table))
    for column in table.columns:
        blank = pc.equal(pc.utf8_trim_whitespace(column), "") if pa.types.is_string(column.type) else column.is_null()
        empty = pc.and_(empty, pc.fill_null(blank, True))
        if not pc.any(empty).as_py():
            break
    else:
        notes.append(f"{counted(pc.sum(empty).as_py() or 0, 'empty row')} left out")
        table = table.filter(pc.invert(empty))
    if not len(table) or not table.num_columns:
        raise InputError(f"{name} has no rows of data. Export the table again.")
    return Sheet(table, notes, sheet.separator)
