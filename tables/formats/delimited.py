"""CSV and its kin, also as a database's console prints them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO, TextIO

import pyarrow as pa
import pyarrow.csv

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ...core.text import counted
from ..sheet import Sheet, require_width
from .header import HEAD_LINES, header_row

SNIFF_CHARACTERS = 1 << 19
MOST_LINES_IN_A_CELL = 1000
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_UNDERLINE = re.compile(r"(?=.*--)[-+|,;\s]+")
# Of sqlcmd and Management Studio, psql, and SQL*Plus.
_FOOTER = re.compile(
    rb"[\r\n]\s*(?:\((\d+) rows?(?:\(s\))?(?: affected)?\)|(\d+) rows? selected\.)\s*(?:Completion time: \S+\s*)?\Z"
)


def _sniff_separator(name: str, head: list[str], settings: ReadConfig) -> str:
    import clevercsv

    sample = "\n".join(line.rstrip("\r\n") for line in head)[:SNIFF_CHARACTERS]
    sample = sample.replace("\0", "")  # CleverCSV refuses NUL, which a cell may hold
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(_SEPARATORS))
    if dialect is None:
        raise InputError(f"Cannot tell what separates the columns of {name}. Set {settings.named('separator')}.")
    return dialect.delimiter or ","  # a table of one column has no delimiter


def read_delimited(name: str, content: bytes, settings: ReadConfig, known_column: str | None) -> Sheet:
    (sheet,) = read_in_blocks(name, io.BytesIO(content), settings, known_column, -1)
    return sheet


def read_in_blocks(
    name: str, file: BinaryIO, settings: ReadConfig, known_column: str | None, characters: int
) -> Iterator[Sheet]:
    """One sheet for about so many characters, or one for all with -1."""
    layout, rows = None, 0
    for block, last in _blocks(name, file, settings, characters):
        footer = _FOOTER.search(block, max(len(block) - 200, 0)) if last else None
        body = pa.py_buffer(block)[: footer.start() if footer else None]
        if layout is None:
            layout = _layout(name, body, settings, known_column)
            if not (body := body[layout.offset :]).size:
                raise InputError(f"{name} has a header and no rows. Export the table again.")
        table = _parse_rows(name, body, len(layout.names), layout.separator, layout.lines + rows, settings)
        rows += len(table)
        if footer and (stated := int(footer[1] or footer[2])) > rows:
            raise InputError(f"{name} has {counted(rows, 'row')}, and its last line says {stated:,}. Export it again.")
        yield Sheet(table.rename_columns(layout.names), [layout.note], layout.separator, typed=False)


def _blocks(name: str, file: BinaryIO, settings: ReadConfig, characters: int) -> Iterator[tuple[bytes, bool]]:
    """UTF-8 that ends with a line, outside quotes, and whether it is the last. That one has any footer whole."""
    try:
        with io.TextIOWrapper(file, settings.encoding, newline="") as text:
            block = _whole_rows(text, characters)
            while len(following := _whole_rows(text, characters)) >= characters > 0:
                yield block.encode(), False
                block = following
            yield (block + following).encode(), True
    except (UnicodeError, LookupError) as error:
        fix = f"Set {settings.named('encoding')}, such as cp1252 or utf-16, or save it as UTF-8."
        raise InputError(f"{name} is not {settings.encoding.removesuffix('-sig')} text ({error}). {fix}") from error


def _whole_rows(text: TextIO, characters: int) -> str:
    """A quote that stays open for long is taken for one within a cell, such as an inch sign."""
    parts = [text.read(characters), text.readline()]
    quotes = sum(part.count('"') for part in parts) if parts[-1] else 0
    while quotes % 2 and parts[-1] and len(parts) < MOST_LINES_IN_A_CELL:
        parts.append(text.readline())
        quotes += parts[-1].count('"')
    return "".join(parts)


@dataclass(frozen=True)
class _Layout:
    names: list[str]
    separator: str
    lines: int
    """Above the first row."""
    offset: int
    """The same in bytes."""
    note: str


def _layout(name: str, content: pa.Buffer, settings: ReadConfig, known_column: str | None) -> _Layout:
    skipped = settings.skip_rows or 0
    lines = list(islice(io.TextIOWrapper(pa.BufferReader(content), "utf-8", newline=""), skipped + HEAD_LINES))
    head = lines[skipped:]
    if not head:
        raise InputError(f"{name} has no lines after the {skipped} that {settings.named('skip_rows')} skips.")
    require_width(name, min(max(map(line.count, _SEPARATORS)) for line in head[:2]) + 1)
    separator = {"tab": "\t", "\\t": "\t"}.get(settings.separator or "", settings.separator) or _sniff_separator(
        name, head, settings
    )
    if len(separator.encode()) != 1:
        raise InputError(f"{settings.PLACE}.separator: '{separator}' is not one plain character, or `tab`.")
    reader = csv.reader(head, delimiter=separator)
    try:
        rows, ends = zip(*((row, reader.line_num) for row in reader), strict=True)
    except csv.Error as error:
        raise InputError(f"{name}, line {skipped + reader.line_num}: {error}. Is a quote left open?") from error
    at = header_row(rows, settings, known_column)
    names, above = rows[at], skipped + ends[at]
    require_width(name, len(names))
    start = above + bool(lines[above:] and _UNDERLINE.fullmatch(lines[above]))
    note = f"text separated by {_SEPARATORS.get(separator, repr(separator))}, with its header on line {above}"
    return _Layout(names, separator, start, sum(len(line.encode()) for line in lines[:start]), note)


def _parse_rows(name: str, body: pa.Buffer, width: int, separator: str, above: int, settings: ReadConfig) -> pa.Table:
    """Parse every cell as text. A row with the wrong number of cells is an error, unless it is empty."""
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
        fix = "If the file is cut short, copy it again; otherwise mend or remove that line"
        raise InputError(f"{name}, {found}. {fix}, or set {settings.named('separator')}.") from error
    if (
        len(table)
        and "\n" in table[-1][-1].as_py()
        and not body[max(body.size - 64, 0) :].to_pybytes().rstrip().endswith(b'"')
    ):
        raise InputError(f"{name}, line {above + len(table)}: a quote opens and never closes. Mend that line.")
    return table
