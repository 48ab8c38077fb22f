"""Running the user's own model on rows, in its own order, types and codes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ...tables.frames import FrameReader
from ...tables.model_inputs import ModelInput, Values, as_text
from .opening import blamed_on
from .runnable import Runnable

CHUNK_ROWS = 262_144


@dataclass(frozen=True)
class BoundModel:
    """A model whose inputs have been found in a table."""

    name: str
    runnable: Runnable
    inputs: list[ModelInput]
    event_class: int
    read: ReadConfig

    def output(self, frame: pd.DataFrame) -> np.ndarray:
        """As its library gives it."""
        return self._in_chunks(frame, self._one_a_row, "it cannot score these rows")

    def contributions(self, frame: pd.DataFrame) -> np.ndarray:
        assert self.runnable.contributions
        values = self._in_chunks(frame, self.runnable.contributions, "its library gives no SHAP values")
        return values if self.event_class else -values

    def _in_chunks(self, frame: pd.DataFrame, work: Callable[[pd.DataFrame], np.ndarray], doing: str) -> np.ndarray:
        parts = []
        for start in range(0, len(frame), CHUNK_ROWS):
            reader = FrameReader(
                frame.iloc[start : start + CHUNK_ROWS] if len(frame) > CHUNK_ROWS else frame, self.read
            )
            given = pd.DataFrame({each.name: _as_taken(each, reader.model_input(each)) for each in self.inputs})
            with blamed_on(f"The model '{self.name}'", doing):
                parts.append(work(given))
        return np.concatenate(parts)

    def _one_a_row(self, given: pd.DataFrame) -> np.ndarray:
        output = np.asarray(self.runnable.predict(given), np.float64)
        if output.shape not in ((len(given),), (len(given), 1), (len(given), 2)):
            raise InputError(f"it gave the shape {output.shape} for {len(given):,} rows, not one score a row.")
        return output[:, self.event_class] if output.shape[1:] == (2,) else output.reshape(-1)


def _as_taken(wanted: ModelInput, values: Values) -> np.ndarray | pd.Series:
    """A category that has no code is a blank, as pandas makes it for XGBoost and LightGBM."""
    if not isinstance(values, pd.Categorical):
        return values
    if wanted.categories is None:
        return pd.Series(as_text(values), dtype=object)
    positions = wanted.positions(values)
    if wanted.kind == "code":
        return np.where(positions < 0, np.nan, positions)
    own = np.array([*wanted.categories, np.nan, np.nan], object)[positions]
    return pd.Series(np.where(positions == -2, np.asarray(values, object), own), dtype=object)
