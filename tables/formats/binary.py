"""Naming a binary file that we do not read, so that nobody tries one encoding after another on it."""

import codecs
import re
from pathlib import PurePosixPath

from ...core.data_config import ReadConfig
from ...core.errors import InputError

READABLE = "Export the table as Parquet, CSV, xlsx or sas7bdat."
HEAD_BYTES = 1 << 16
MOST_CONTROL_CHARACTERS = 3
"""Kinds of them. Text may have a stray one, or use one as its separator."""


def refuse_if_binary(name: str, content: bytes, settings: ReadConfig) -> None:
    head = content[:HEAD_BYTES]
    wide = re.search("16|32", settings.encoding) or head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    controls = set(head) & {*range(9), *range(14, 26), 27}
    if head.startswith((b"%PDF-", b"HEADER RECORD*")) or (len(controls) > MOST_CONTROL_CHARACTERS and not wide):
        raise InputError(
            f"{name} is a binary file that riskdossier does not read: {kind_of(name, content)}. {READABLE}"
        )


def kind_of(name: str, content: bytes) -> str:
    import puremagic

    try:
        return puremagic.magic_string(content, name)[0].name
    except puremagic.PureError, IndexError:
        suffix = PurePosixPath(name).suffix.lower()
        return _BY_SUFFIX.get(suffix, f"its content is not that of a {suffix or 'text'} table")


# Formats for tables that the library does not know.
_BY_SUFFIX = {
    **dict.fromkeys((".arrow", ".feather", ".ipc"), "Arrow IPC (Feather)"),
    **dict.fromkeys((".h5", ".hdf", ".hdf5"), "HDF5"),
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), "a Python pickle"),
    **dict.fromkeys((".rds", ".rda", ".rdata"), "R data"),
    ".avro": "Avro",
    ".dta": "Stata",
    ".duckdb": "a DuckDB database",
    ".npy": "a NumPy array",
    ".orc": "ORC",
}
