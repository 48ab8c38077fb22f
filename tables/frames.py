"""Columns of a pandas frame, read by the rules that a file's columns are read by."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from ..core.data_config import ReadConfig
from ..core.errors import InputError
from ..core.text import suggestion
from .cells import Cells
from .given import arrow_column
from .model_inputs import ModelInput, Values, as_categories, read_input
from .sheet import Sheet, name_key
from .times import read_times

NAME = "The table"


class FrameReader:
    """Each column is read alone, so what else the frame holds never matters."""

    def __init__(self, frame: pd.DataFrame, settings: ReadConfig) -> None:
        self.frame, self.settings = frame, settings
        self._positions: dict[str, list[int]] = {}
        self._labels = frame.columns.tolist()
        for at, name in enumerate(self._labels):
            self._positions.setdefault(name_key(name), []).append(at)

    def has(self, name: str) -> bool:
        return name_key(name) in self._positions

    def numbers(self, name: str) -> np.ndarray:
        column = self._column(name)
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiub" and not self.settings.blanks:
            return column.to_numpy(None if column.dtype.kind == "f" else np.float64)
        values = self.cells([name]).numbers(name, required="numbers")
        assert values is not None
        return values

    def categories(self, name: str) -> pd.Categorical:
        return self.cells([name]).categories(name)

    def words(self, name: str) -> tuple[list[str], np.ndarray] | None:
        """Its distinct strings, and each row's position among them (-1: blank). None if it holds anything else."""
        values = self._column(name).array
        codes, distinct = values.factorize()
        words = distinct.tolist()
        return (words, codes) if all(isinstance(word, str) for word in words) else None

    def model_input(self, wanted: ModelInput) -> Values:
        if wanted.kind == "number":
            return self.numbers(wanted.column).astype(np.float64, copy=False)
        if wanted.kind != "time" and (found := self.words(wanted.column)):
            return as_categories(*found, self.settings.blanks)
        return read_input(self.cells([wanted.column]), wanted.column, wanted.kind)

    def times(self, names: Sequence[str]) -> np.ndarray:
        return read_times(self.cells(names), names).values

    def _column(self, name: str) -> pd.Series:
        positions = self._positions.get(name_key(name), [])
        if not positions:
            raise InputError(f"{NAME} has no column '{name}'. {suggestion(name, map(str, self.frame.columns))}")
        if len(positions) > 1:
            raise InputError(f"{NAME} has more than one column named '{name}'. Keep one.")
        return self.frame[self._labels[positions[0]]]  # pyright: ignore[reportReturnType]

    def cells(self, names: Sequence[str]) -> Cells:
        columns = {name: arrow_column(self._column(name)) for name in names}
        return Cells(NAME, Sheet(pa.table(columns), []), self.settings)
