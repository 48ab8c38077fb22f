"""The features of a model: their names, kinds and category codes, fitted once and saved."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ..core.data_config import ReadConfig
from ..core.errors import InputError
from .frames import FrameReader
from .sheet import name_key

MAX_CATEGORIES = 250
MAX_SPELLINGS = 10_000
BLANK_SHARE = 0.01
Categories = list[str | None]
"""In the order of their codes. None is a blank, where blanks are common. Otherwise a blank has no code, and is NaN."""


class NotFinite(InputError):
    def __init__(self, row: int, column: str) -> None:
        super().__init__(f"'{column}' is infinite, or beyond 3e38, in row {row + 1:,}. Make it blank.")
        self.row, self.column = row, column


@dataclass(frozen=True)
class FeatureSchema:
    """A row gets the same features in any table, of any size and in any order of columns."""

    columns: dict[str, Categories | None]
    """None for a number."""
    read: ReadConfig
    _codes_seen: dict[tuple[str, str], float] = field(default_factory=dict, init=False, repr=False, compare=False)
    """By feature and spelling. Reading a spelling takes longer than scoring a row."""

    @classmethod
    def fit(cls, features: pd.DataFrame, read: ReadConfig, ranked_on: int | None = None) -> FeatureSchema:
        """Categories go by frequency in the first `ranked_on` rows, and later ones follow as they appear.

        So no code depends on rows after those. The rare and the new share the next code.
        """
        columns: dict[str, Categories | None] = {}
        for name, column in features.items():
            columns[str(name)] = None
            if isinstance(column.array, pd.Categorical):
                keys = [None, *map(name_key, column.array.categories)]
                codes = column.array.codes.astype(np.int64) + 1
                seen, counts = pd.unique(codes), np.bincount(codes[:ranked_on], minlength=len(keys))
                if counts[0] < BLANK_SHARE * counts.sum() or not counts[0]:
                    seen = seen[seen != 0]
                columns[str(name)] = [
                    keys[at] for at in seen[np.argsort(-counts[seen], kind="stable")][:MAX_CATEGORIES]
                ]
        return cls(columns, read)

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @property
    def categorical(self) -> np.ndarray:
        return np.array([categories is not None for categories in self.columns.values()])

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        """The features as a float32 matrix `(rows, features)`. Columns are found by name, and others are ignored."""
        reader, matrix = FrameReader(frame, self.read), np.empty((len(frame), len(self.columns)), np.float32)
        with np.errstate(over="ignore"):
            for at, (name, categories) in enumerate(self.columns.items()):
                matrix[:, at] = reader.numbers(name) if categories is None else self.codes(reader, name)
        if (infinite := np.isinf(matrix)).any():
            row, at = np.argwhere(infinite)[0]
            raise NotFinite(int(row), self.names[at])
        return matrix

    def codes(self, reader: FrameReader, name: str) -> np.ndarray:
        known, found, seen = self.columns[name] or [], reader.words(name), self._codes_seen
        if found and all((name, word) in seen for word in found[0]):
            blank = known.index(None) if None in known else np.nan
            return np.array([*(seen[name, word] for word in found[0]), blank])[found[1]]
        codes = _codes(reader.categories(name), known)
        if found and len(seen) < MAX_SPELLINGS:
            used, first_rows = np.unique(found[1], return_index=True)
            seen.update({(name, found[0][at]): codes[row] for at, row in zip(used, first_rows, strict=True) if at >= 0})
        return codes


def _codes(values: pd.Categorical, known: Categories) -> np.ndarray:
    exact = {key: code for code, key in enumerate(known)}
    # A column of whole-number codes is written 7 by one program and 7.0 by another, or when it has a blank.
    whole = {_whole_number(key): code for key, code in reversed(exact.items())}
    codes = [exact.get(key, whole.get(_whole_number(key), len(known))) for key in map(name_key, values.categories)]
    return np.array([*codes, exact.get(None, np.nan)])[values.codes]


def _whole_number(key: str | None) -> str | None:
    return key and re.sub(r"^(-?\d+)\.0$", r"\1", key)
