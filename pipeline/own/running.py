"""Running the user's own model on rows, in its own order, types and codes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.data_config import ReadConfig
from ...core.errors import InputError
from ...tables.frames import FrameReader
from ...tables.model_inputs import BLANK_AS_TEXT, ModelInput, Values, as_text
from .opening import blamed_on
from .runnable import Runnable

CHUNK_ROWS = 262_144
TYPES_GIVEN = ", which it gets as plain numbers and strings. If it needs other types, convert them within the model"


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
            with blamed_on(f"The model '{self.name}'", doing + (TYPES_GIVEN if self.runnable.takes_frames else "")):
                parts.append(self._in_own_types(given, work))
        return np.concatenate(parts)

    def _in_own_types(self, given: pd.DataFrame, work: Callable[[pd.DataFrame], np.ndarray]) -> np.ndarray:
        """Rows that an integer cannot hold go apart, as floats, so that they change no other row's score."""
        if not (types := {each.name: each.form for each in self.inputs if each.kind == "number" and each.form}):
            return work(given)
        values = given.loc[:, list(types)].to_numpy()
        with np.errstate(invalid="ignore"):
            fits = np.where([kind == "bool" for kind in types.values()], np.isin(values, (0, 1)), values % 1 == 0)
        patterns, groups = np.unique(fits, axis=0, return_inverse=True)
        parts = []
        for at, pattern in enumerate(patterns):
            fitting = {name: kind for (name, kind), fit in zip(types.items(), pattern, strict=True) if fit}
            parts.append(work(given.loc[groups == at].astype(fitting).reset_index(drop=True)))
        return np.concatenate(parts)[np.argsort(np.argsort(groups, kind="stable"))]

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
        return pd.Series(as_text(values, wanted), dtype=object)
    positions = wanted.positions(values)
    if wanted.kind == "code":
        return np.where(positions < 0, np.nan, positions)
    blank = next((each for each in BLANK_AS_TEXT if each in wanted.categories), np.nan)
    own = np.array([*wanted.categories, np.nan, blank], object)[positions]
    return pd.Series(np.where(positions == -2, np.asarray(values, object), own), dtype=object)
