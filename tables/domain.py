"""The values that a model's features had before the holdout, and the count of those outside them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from .model_inputs import plain_spelling

MAX_CATEGORIES = 100_000


@dataclass(frozen=True)
class Domain:
    ranges: dict[str, list[float]]
    """Each number's lowest and highest value."""
    categories: dict[str, list[str]]
    """For a model that does not say which it knows."""

    @classmethod
    def fit(cls, frame: pd.DataFrame, text: list[str]) -> Domain:
        ranges = {}
        for name, column in frame.items():
            if column.dtype.kind == "f" and len(known := _narrow(column.to_numpy()[np.isfinite(column.to_numpy())])):
                ranges[str(name)] = [float(known.min()), float(known.max())]
        seen = {name: sorted(set(map(plain_spelling, frame[name].dropna().unique()))) for name in text}
        return cls(ranges, {name: each for name, each in seen.items() if len(each) <= MAX_CATEGORIES})

    def out_of_range(self, frame: pd.DataFrame) -> dict[str, int]:
        values = {name: _narrow(frame[name].to_numpy()) for name in self.ranges}
        outside = {name: (values[name] < low) | (values[name] > high) for name, (low, high) in self.ranges.items()}
        return {name: int(rows.sum()) for name, rows in outside.items()}

    def unseen(self, name: str, values: pd.Categorical) -> int:
        if name not in self.categories:
            return 0
        new = [plain_spelling(each) not in self._known[name] for each in values.categories]
        return int(np.array([*new, False])[values.codes].sum())

    @cached_property
    def _known(self) -> dict[str, set[str]]:
        return {name: set(each) for name, each in self.categories.items()}


def _narrow(values: np.ndarray) -> np.ndarray:
    """Our own models keep their features as float32, so ranges are compared in that."""
    return values.clip(np.finfo(np.float32).min, np.finfo(np.float32).max).astype(np.float32)
