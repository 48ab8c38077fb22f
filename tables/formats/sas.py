"""A SAS data set."""

import io
import re
from typing import Any

import numpy as np
import pyarrow as pa

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ...core.periods import DAY
from ..given import arrow_table
from ..sheet import Sheet

SIGNATURE = bytes(12) + bytes.fromhex("c2ea8160b31411cfbd92080009c7318c181f1011")
TO_1970, FURTHEST = 3653 * DAY, 1e12
# pyreadstat converts only the commonest formats, and takes DTDATE for days.
_OF_TIME = re.compile(r"(TIME|TIMEAMPM|TOD|HHMM|(E|B|IS)8601TM)[\d.]*")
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
        frame, described = library.read_sas7bdat(
            io.BytesIO(content), encoding=encoding, disable_datetime_conversion=True
        )
    except (library.ReadstatError, library.PyreadstatError, UnicodeError, OverflowError) as error:
        fix = f"Copy it again or, if its text is the cause, set {settings.named('encoding')}."
        raise InputError(f"{name} cannot be read as a SAS data set ({error}). {fix}") from error
    table, formats = arrow_table(frame), described.original_variable_types
    columns = [_as_shown(table[column], formats.get(column) or "") for column in table.column_names]
    return Sheet(pa.table(columns, table.column_names), ["a SAS data set"])


def _as_shown(column: pa.ChunkedArray, shown_as: str) -> pa.ChunkedArray | pa.Array:
    """SAS counts days or seconds from 1960, and only a column's format says which."""
    of_days, of_time = _OF_DAYS.fullmatch(shown_as), _OF_TIME.fullmatch(shown_as)
    if not pa.types.is_floating(column.type) or not (of_days or of_time or _OF_MOMENTS.fullmatch(shown_as)):
        return column
    seconds = column.to_numpy() * (DAY if of_days else 1)
    if of_time and ((seconds < 0) | (seconds >= DAY)).any():  # a duration
        return column
    moments = np.round((seconds - TO_1970).clip(-FURTHEST, FURTHEST) * 1e6).astype("datetime64[us]")
    found = pa.array(moments, from_pandas=True)
    return found.cast(pa.date32() if of_days else pa.time64("us") if of_time else found.type, safe=False)
