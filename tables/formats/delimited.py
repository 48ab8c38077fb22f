"""CSV and its kin, also as a database's console prints them."""

import csv
import io
import re
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.csv

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ...core.text import counted
from ..sheet import Sheet, require_width
from .header import HEAD_LINES, header_row

SNIFF_CHARACTERS = 1 << 19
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
    try:
        content = content.decode(settings.encoding).encode()
    except (UnicodeError, LookupError) as error:
        fix = f"Set {settings.named('encoding')}, such as cp1252 or utf-16, or save it as UTF-8."
        raise InputError(f"{name} is not {settings.encoding.removesuffix('-sig')} text ({error}). {fix}") from error
    footer = _FOOTER.search(content, max(len(content) - 200, 0))
    content = content[: footer.start()] if footer else content
    skipped = settings.skip_rows or 0
    lines = list(islice(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), skipped + HEAD_LINES))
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
    body = pa.py_buffer(content)[sum(len(line.encode()) for line in lines[:start]) :]
    table = _parse_rows(name, body, len(names), separator, start, settings).rename_columns(names)
    if footer and (stated := int(footer[1] or footer[2])) > len(table):
        raise InputError(
            f"{name} has {counted(len(table), 'row')}, and its last line says {stated:,}. Export it again."
        )
    notes = [f"text separated by {_SEPARATORS.get(separator, repr(separator))}, with its header on line {above}"]
    return Sheet(table, notes, separator, typed=False)


def _parse_rows(name: str, body: pa.Buffer, width: int, separator: str, above: int, settings: ReadConfig) -> pa.Table:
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
        fix = "If the file is cut short, copy it again; otherwise mend or remove that line"
        raise InputError(f"{name}, {found}. {fix}, or set {settings.named('separator')}.") from error
    if (
        len(table)
        and "\n" in table[-1][-1].as_py()
        and not body[max(body.size - 64, 0) :].to_pybytes().rstrip().endswith(b'"')
    ):
        raise InputError(f"{name}, line {above + len(table)}: a quote opens and never closes. Mend that line.")
    return table
