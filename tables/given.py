"""Tables that are already in memory: pandas, Polars or Arrow, and the digest of their content."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from .untyped import pc


def arrow_table(table: Any) -> pa.Table:
    """Each named level of a pandas index becomes a column."""
    if not isinstance(table, pd.DataFrame):
        return pa.table(table)
    levels = [(name, table.index.get_level_values(at)) for at, name in enumerate(table.index.names)]
    named = [*((name, each) for name, each in levels if name is not None and name not in table), *table.items()]
    return pa.table([arrow_column(each) for _, each in named], names=[str(name) for name, _ in named])


def arrow_column(values: pd.Series | pd.Index | Sequence[Any]) -> pa.Array:
    """Values of mixed types become text, as they would in a file."""
    if isinstance(values, pd.Series | pd.Index):
        if isinstance(values.dtype, pd.PeriodDtype):
            values = pd.Series(pd.PeriodIndex(values).to_timestamp())
        elif isinstance(values.dtype, pd.CategoricalDtype) and isinstance(values.dtype.categories, pd.IntervalIndex):
            values = values.astype(str)
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException, OverflowError, TypeError:
        return pa.array([None if each is None else str(each) for each in values], pa.string())


def content_digest(table: pa.Table) -> str:
    """SHA-256 of names and values, in order. The library that held them, and the widths of its types, play no part."""
    digest = hashlib.sha256(f"{table.shape}".encode())
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        blank = column.is_null(nan_is_null=True)
        kind, parts = _canonical(column.filter(pc.invert(blank)))
        digest.update(ascii((name, kind)).encode())
        for part in (np.packbits(blank.to_numpy()).data, *parts):
            digest.update(part)
    return digest.hexdigest()


def _canonical(values: pa.ChunkedArray) -> tuple[str, list[Any]]:
    kind = values.type
    if pa.types.is_floating(kind):
        return "real", [values.cast(pa.float64()).to_numpy() + 0.0]
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return "whole", [np.ascontiguousarray(values.cast(pa.int64(), safe=False).to_numpy())]
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        microseconds = values.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
        return "time", [np.ascontiguousarray(microseconds.to_numpy())]
    if pa.types.is_nested(kind) or "binary" in str(kind):
        return "other", [ascii(values.to_pylist()).encode()]
    text = values.cast(pa.large_string()).combine_chunks()
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(text)], text), pa.scalar("", pa.large_string()))
    return "text", [np.ascontiguousarray(pc.binary_length(text).to_numpy()), whole[0].as_buffer()]
