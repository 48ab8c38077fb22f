"""Writing rows in batches to a Parquet or CSV file, which appears whole or not at all."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from ..core.errors import InputError
from ..core.files import whole_file
from .untyped import pc

SUFFIXES = (".parquet", ".csv")
_FORMULA = r"^[\s]*[=@]|^[\s]*[+-].*[^\d.]|^[\t\r]"


def require_writable(out: Path) -> None:
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out {out}: the name should end in {' or '.join(SUFFIXES)}.")
    if out.exists() or out.is_symlink():
        raise InputError(f"{out} already exists, and is never overwritten. Choose another name.")


@contextmanager
def table_writer(out: Path) -> Iterator[Callable[[pa.Table], None]]:
    as_text = out.suffix.lower() == ".csv"
    with whole_file(out) as file, ExitStack() as stack:
        writer, schema = None, None

        def write(table: pa.Table) -> None:
            nonlocal writer, schema
            table = _inert(table) if as_text else table
            if writer is None:
                schema = table.schema
                kind = pyarrow.csv.CSVWriter if as_text else pyarrow.parquet.ParquetWriter
                writer = stack.enter_context(kind(file, schema))
            writer.write_table(table.cast(schema))

        yield write


def _inert(table: pa.Table) -> pa.Table:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""

    def inert(text: pa.ChunkedArray) -> pa.ChunkedArray:
        text = text.cast(pa.string())
        return pc.if_else(pc.match_substring_regex(text, _FORMULA), pc.binary_join_element_wise("'", text, ""), text)

    columns = [inert(each) if "string" in str(each.type) else each for each in table.columns]
    return pa.table(columns, inert(pa.chunked_array([table.column_names])).to_pylist())
