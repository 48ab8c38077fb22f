"""The table as plain arrays: the columns that describe a record, and each row's window."""

import numpy as np
import pandas as pd

from ...tables.dataset import Dataset
from ..statistics.collisions import Column, is_row_number, row_keys
from .inputs import GateInputs

CHANCE_ROWS = 50_000
DISTINCT_SHARE = 0.99


def feature_columns(data: Dataset) -> dict[str, Column]:
    return {
        str(name): each.array if isinstance(each.array, pd.Categorical) else each.to_numpy()
        for name, each in data.features.items()
    }


def describing_features(data: Dataset) -> dict[str, Column]:
    """The features without row numbers, which would make every copy look new."""
    return {
        name: each
        for name, each in feature_columns(data).items()
        if name == data.roles.get("amount") or not is_row_number(each, data.row)
    }


def negatives_are_distinct(columns: list[Column], data: Dataset) -> bool:
    """Then these columns are fine enough that rows seldom agree in them by chance."""
    negatives = np.flatnonzero(~data.positive)[-CHANCE_ROWS:]
    return len(np.unique(row_keys(columns, negatives))) >= DISTINCT_SHARE * len(negatives)


def window_of_rows(inputs: GateInputs) -> np.ndarray:
    """Each row's position among the split's windows, or -1 if it is in none."""
    window = np.full(len(inputs.dataset), -1, np.int8)
    for at, rows in enumerate(inputs.split.windows.values()):
        window[rows] = at
    return window
