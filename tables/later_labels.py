"""Outcomes that arrive after a validation, read as it read them. Any may be unknown, and all may be of one class."""

import numpy as np
import pyarrow as pa

from ..core.data_config import DataConfig
from .cells import Cells
from .labels import Outcomes, meaning, read_labels
from .sheet import Sheet
from .untyped import pc

OTHER_CLASS: dict[tuple[str, ...], tuple[str, ...]] = {("1",): ("0",), ("0",): ("1",)}
NOT_YET = ("pending", "open", "unknown", "unlabelled", "unlabeled", "tbd", "?", "-", "na", "none")
"""A validation that listed no negatives took the commonest other value. That must never be one of these."""


def read_later_labels(text: pa.ChunkedArray, data: DataConfig, source: str) -> np.ndarray:
    positive, listed = (
        data.positive or ("1",),
        {meaning(each) for each in (*data.positive, *data.negative, *data.indeterminate)},
    )
    negative = data.negative or OTHER_CLASS.get(tuple(map(meaning, positive)), ())
    if not negative:
        unknown = pa.array([each for each in NOT_YET if each not in listed], pa.string())
        text = pc.if_else(pc.is_in(pc.utf8_lower(text), unknown), None, text)
    with_a_positive = pa.chunked_array([*text.chunks, pa.array([positive[0]], pa.string())])
    cells = Cells(source, Sheet(pa.table({data.target: with_a_positive}), []), data.read)
    return read_labels(cells, data.target, Outcomes(positive, negative, data.indeterminate)).values[:-1]
