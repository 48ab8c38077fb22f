"""A SAS data set."""

import io
from typing import Any

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ..given import arrow_table
from ..sheet import Sheet

SIGNATURE = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")


def read_sas(name: str, content: bytes, settings: ReadConfig) -> Sheet:
    """A column with a date format comes as dates, and every kind of missing value as a blank."""
    import pyreadstat

    encoding = settings.encoding if "encoding" in settings.model_fields_set else None  # else the file's own
    library: Any = pyreadstat
    try:
        frame, _ = library.read_sas7bdat(io.BytesIO(content), encoding=encoding)
    except (library.ReadstatError, library.PyreadstatError, UnicodeError, OverflowError) as error:
        fix = f"Copy it again or, if its text is the cause, set {settings.named('encoding')}."
        raise InputError(f"{name} cannot be read as a SAS data set ({error}). {fix}") from error
    return Sheet(arrow_table(frame), ["a SAS data set"])
