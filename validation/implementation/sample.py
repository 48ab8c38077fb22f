"""A bounded random sample of the rows that differ, and another of those that agree."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...core.seeds import random_stream

MOST_ROWS, MOST_CELLS = 50_000, 2_000_000


@dataclass
class Reservoir:
    """Each row draws a random number, and those with the lowest stay."""

    name: str
    seen: int = 0
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Indexed by position in the table, in random order."""
    _draws: np.ndarray = field(default_factory=lambda: np.empty(0))

    def add(self, frame: pd.DataFrame, among: np.ndarray) -> None:
        size = min(MOST_ROWS, MOST_CELLS // frame.shape[1])
        draws = random_stream(self.seen, self.name).random(len(among))
        self.seen += len(among)
        if len(self._draws) == size:
            among, draws = among[draws < self._draws[-1]], draws[draws < self._draws[-1]]
        if not len(among):
            return
        added = frame.take(among)
        added = added.astype({name: object for name, kind in added.dtypes.items() if kind == "category"})
        draws = np.r_[self._draws, draws]
        kept = np.argsort(draws)[:size]
        self.rows, self._draws = (pd.concat([self.rows, added]) if len(self.rows) else added).take(kept), draws[kept]

    @property
    def weight(self) -> float:
        return self.seen / max(len(self.rows), 1)
