"""restricted/scores.parquet: the rows and scores from which every score-based figure is derived."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..core.config import RESERVED_COLUMNS, RESERVED_PREFIXES
from ..tables.dataset import Dataset, Split
from .statistics.ranking import Bootstrap

HISTORIES = ("new", "seen before, never positive", "positive before")


@dataclass(frozen=True)
class ScoreTable:
    """Calibration rows, then holdout rows, each in time order."""

    frame: pd.DataFrame
    seed: int

    @classmethod
    def blank(cls, dataset: Dataset, split: Split, seed: int) -> "ScoreTable":
        rows = split.judged
        window = pd.Categorical.from_codes(
            (rows >= split.holdout.start).astype(np.int8), pd.Index(["calibration", "holdout"])
        )
        columns = {
            "row": dataset.row[rows],
            "window": window,
            "label": dataset.positive[rows].astype(np.int8),
            "weight": dataset.weight[rows],
            "time": dataset.time[rows],
            "key/features": dataset.fingerprint[rows],
        }
        optional = {"amount": dataset.amount, "key/id": dataset.id}
        columns |= {name: values[rows] for name, values in optional.items() if values is not None}
        for name, values in dataset.segments.items():
            columns[f"segment/{name}"] = values[rows].remove_unused_categories()
        earlier = slice(0, split.calibration.stop)
        for name, hashes in dataset.entities.items():
            # A row with a blank entity stands alone.
            codes = pd.factorize(np.where(hashes == 0, np.arange(len(hashes), dtype=np.uint64), hashes))[0]
            history = np.zeros(codes.max() + 1, np.int8)
            history[codes[earlier]] = 1
            history[codes[earlier][dataset.positive[earlier]]] = 2
            columns[f"entity/{name}"] = pd.factorize(codes[rows])[0].astype(np.int32)
            columns[f"history/{name}"] = pd.Categorical.from_codes(history[codes[rows]], pd.Index(HISTORIES))
        return cls(pd.DataFrame(columns), seed)

    @classmethod
    def from_bytes(cls, content: bytes, seed: int) -> "ScoreTable":
        return cls(pd.read_parquet(io.BytesIO(content)), seed)

    def to_bytes(self) -> bytes:
        return self.frame.to_parquet(index=False)

    def with_scores(self, scores: Mapping[str, np.ndarray]) -> "ScoreTable":
        score_table = ScoreTable(
            pd.concat([self.frame, pd.DataFrame(dict(scores), dtype=np.float64)], axis=1), self.seed
        )
        vars(score_table)["bootstrap"] = self.bootstrap  # the same rows keep the same draws
        return score_table

    @property
    def models(self) -> list[str]:
        return [
            name for name in self.frame if name not in RESERVED_COLUMNS and not str(name).startswith(RESERVED_PREFIXES)
        ]

    @cached_property
    def first_holdout(self) -> int:
        return int(np.count_nonzero(self.frame["window"] == "calibration"))

    def calibration(self, column: str) -> np.ndarray:
        return self.frame[column].to_numpy()[: self.first_holdout]

    def holdout(self, column: str) -> np.ndarray:
        return self.frame[column].to_numpy()[self.first_holdout :]

    def holdout_groups(self, prefix: str) -> dict[str, pd.Categorical]:
        return {
            name: pd.Categorical(self.frame[prefix + name].iloc[self.first_holdout :]) for name in self.under(prefix)
        }

    def under(self, prefix: str) -> list[str]:
        return [str(name).removeprefix(prefix) for name in self.frame if str(name).startswith(prefix)]

    @cached_property
    def entities(self) -> list[str]:
        """The columns to resample by. One value throughout the holdout is no grouping."""
        return [name for name in self.under("entity/") if np.ptp(self.holdout(f"entity/{name}"))]

    @cached_property
    def bootstrap(self) -> Bootstrap:
        clusterings = [None, *(self.holdout(f"entity/{name}") for name in self.entities)]
        return Bootstrap(self.holdout("label") == 1, self.holdout("weight"), clusterings, self.seed)
