"""From a file's bytes to named columns."""

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ..sheet import Sheet, tidy
from ..source import Source, expand
from .binary import refuse_if_binary
from .delimited import read_delimited
from .parquet import read_parquet
from .sas import SIGNATURE, read_sas
from .workbook import read_workbook


def read_sheet(source: Source, settings: ReadConfig, known_column: str | None) -> Sheet:
    """`known_column` helps to find the header below a title, and the table among a workbook's sheets."""
    name, content = expand(*next(iter(source.files.items())))
    if not content or content.isspace():
        raise InputError(f"{source.name} is empty. Export the table again.")
    if content.startswith(b"PAR1"):
        sheet = read_parquet(source.files if len(source.files) > 1 else {name: content})
    elif content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        sheet = read_workbook(name, content, settings, known_column)
    elif content.startswith(SIGNATURE):
        sheet = read_sas(name, content, settings)
    else:
        refuse_if_binary(name, content, settings)
        sheet = read_delimited(name, content, settings, known_column)
    return tidy(source.name, sheet)
