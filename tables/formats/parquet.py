"""A Parquet file, or the parts of a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet

from ...core import machine
from ...core.errors import InputError
from ..arrow import arrow_reader
from ..sheet import Sheet, require_width


def read_parquet(files: dict[str, bytes]) -> Sheet:
    tables = []
    for name, content in files.items():
        with opened(name, arrow_reader(content)) as file:
            if 4 * file.metadata.num_rows * file.metadata.num_columns > machine.memory():
                raise InputError(f"{name} has {file.metadata.num_rows:,} rows, more than this machine's memory holds.")
            tables.append(with_partitions(name, file.read()))
    try:
        whole = pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]
    except pa.ArrowException as error:
        raise InputError(f"The Parquet files of the folder disagree on a column's type ({error}).") from error
    return Sheet(whole, ["Parquet" + (f", in {len(files)} files" if len(files) > 1 else "")])


@contextmanager
def opened(name: str, source: pa.BufferReader | Path, **options: Any) -> Iterator[pyarrow.parquet.ParquetFile]:
    try:
        # In nanoseconds, Spark's timestamps would wrap around after the year 2262.
        with pyarrow.parquet.ParquetFile(source, coerce_int96_timestamp_unit="us", **options) as file:
            require_width(name, file.metadata.num_columns)
            yield file
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} is a truncated or damaged Parquet file. Copy it again.") from error


def with_partitions(name: str, table: pa.Table) -> pa.Table:
    for key, value in _partition_values(name).items():
        if key not in table.column_names:
            table = table.append_column(key, pa.repeat(pa.scalar(value, pa.string()), len(table)))
    return table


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
