"""A SAS data set."""

import io
import re
from typing import Any

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ..given import arrow_table
from ..sheet import Sheet

SIGNATURE = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
# pyreadstat knows only the commonest formats, and leaves a date in any other as a number.
_OF_DAYS = re.compile(
    r"(DATE|DAY|DOWNAME|JULIAN|MONNAME|MONTH|MONYY|NLDATE|QTRR?|WEEKDAT[EX]|WEEKDAY|WEEK[UVW]|WORDDAT[EX]|YEAR|YYMON"
    r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(E|B|IS)8601DA)[\d.]*"
)
_OF_MOMENTS = re.compile(r"(DATETIME|DATEAMPM|DT[A-Z]+|MDYAMPM|NLDATM[A-Z]*|(E|B|IS)8601D[NTXZ])[\d.]*")


def read_sas(name: str, content: bytes, settings: ReadConfig) -> Sheet:
    """A column with a date format comes as dates, and every kind of missing value as a blank."""
    import pyreadstat

    encoding = settings.encoding if "encoding" in settings.model_fields_set else None  # else the file's own
    library: Any = pyreadstat
    try:
        _, described = library.read_sas7bdat(io.BytesIO(content), encoding=encoding, metadataonly=True)
        formats = set(filter(None, described.original_variable_types.values()))
        frame, _ = library.read_sas7bdat(
            io.BytesIO(content),
            encoding=encoding,
            extra_date_formats=list(filter(_OF_DAYS.fullmatch, formats)),
            extra_datetime_formats=list(filter(_OF_MOMENTS.fullmatch, formats)),
        )
    except (library.ReadstatError, library.PyreadstatError, UnicodeError, OverflowError) as error:
        fix = f"Copy it again or, if its text is the cause, set {settings.named('encoding')}."
        raise InputError(f"{name} cannot be read as a SAS data set ({error}). {fix}") from error
    return Sheet(arrow_table(frame), ["a SAS data set"])
