"""restricted/scores.parquet: the rows and scores from which every score-based figure is derived."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from ..core.config import RESERVED_COLUMNS, RESERVED_PREFIXES
from ..core.files import sha256
from ..core.model_key import ModelKey
from ..tables.arrow import arrow_reader
from ..tables.dataset import Dataset, Split
from .statistics.ranking import Bootstrap, Resampled, average_precision_and_auc
from .statistics.training_luck import TrainingLuck, leave_one_out, training_luck

HISTORIES = ("new", "seen before, never positive", "positive before")


@dataclass(frozen=True)
class ScoreTable:
    """Calibration rows, then holdout rows, each in time order."""

    frame: pd.DataFrame
    seed: int
    _rankings: dict[ModelKey, tuple[Resampled, Resampled]] = field(default_factory=dict, init=False)
    _luck: dict[ModelKey, TrainingLuck] = field(default_factory=dict, init=False)

    @classmethod
    def blank(cls, dataset: Dataset, split: Split, seed: int) -> ScoreTable:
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
            codes = entity_codes(hashes)
            history = np.zeros(codes.max() + 1, np.int8)
            history[codes[earlier]] = 1
            history[codes[earlier][dataset.positive[earlier]]] = 2
            columns[f"entity/{name}"] = pd.factorize(codes[rows])[0].astype(np.int32)
            columns[f"history/{name}"] = pd.Categorical.from_codes(history[codes[rows]], pd.Index(HISTORIES))
        return cls(pd.DataFrame(columns), seed)

    @classmethod
    def from_bytes(cls, content: bytes, seed: int) -> ScoreTable:
        return cls(pd.read_parquet(arrow_reader(content)), seed)

    def to_bytes(self) -> bytes:
        return self.frame.to_parquet(index=False)

    def with_scores(self, scores: Mapping[ModelKey, np.ndarray], aside: Mapping[str, np.ndarray]) -> ScoreTable:
        """`aside` marks, for each supplied score, the rows with a special or a stray value."""
        columns = pd.DataFrame(
            {str(key): values.astype(np.float64, copy=False) for key, values in scores.items()}
            | {f"aside/{name}": rows for name, rows in aside.items() if rows.any()}
        )
        return ScoreTable(pd.concat([self.frame, columns], axis=1), self.seed)

    def with_members(self, by_model: Mapping[str, np.ndarray]) -> ScoreTable:
        """Each bag's log-odds on the holdout, `(members, rows)`."""
        columns = {
            f"member/{name}/{at}": np.r_[np.full(self.first_holdout, np.nan, np.float32), member]
            for name, by_member in by_model.items()
            for at, member in enumerate(by_member, 1)
        }
        return ScoreTable(pd.concat([self.frame, pd.DataFrame(columns)], axis=1), self.seed) if columns else self

    def members(self, key: ModelKey) -> np.ndarray:
        """Log-odds on the holdout, `(members, rows)`. Empty for a model that is no bag."""
        prefix = f"member/{key}/"
        return np.array([self.holdout(prefix + number) for number in self.under(prefix)])

    @property
    def models(self) -> list[ModelKey]:
        names = (str(name) for name in self.frame if name not in RESERVED_COLUMNS)
        return [ModelKey.parse(name) for name in names if not name.startswith(RESERVED_PREFIXES)]

    @cached_property
    def first_holdout(self) -> int:
        return int(np.count_nonzero(self.frame["window"] == "calibration"))

    def calibration(self, column: str | ModelKey) -> np.ndarray:
        return self.frame[str(column)].to_numpy()[: self.first_holdout]

    def holdout(self, column: str | ModelKey) -> np.ndarray:
        return self.frame[str(column)].to_numpy()[self.first_holdout :]

    def set_aside(self, key: ModelKey) -> np.ndarray:
        """Holdout rows whose supplied score is special or stray."""
        column = f"aside/{key.name}"
        return self.holdout(column) if column in self.frame else np.zeros(len(self.bootstrap.positive), bool)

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

    @cached_property
    def prevalence(self) -> float:
        """In the holdout, by weight."""
        return float(np.average(self.bootstrap.positive, weights=self.bootstrap.weight))

    def ranking(self, key: ModelKey) -> tuple[Resampled, Resampled]:
        """A model's holdout average precision and ROC AUC, in every draw of the bootstrap."""
        if key not in self._rankings:
            self._rankings[key] = self.bootstrap.rank(self.holdout(key))
        return self._rankings[key]

    def luck(self, *keys: ModelKey) -> list[TrainingLuck]:
        """Of training, in holdout average precision, for each of these that is a bag."""
        for key in keys:
            if key not in self._luck and len(by_member := self.members(key)):
                self._luck[key] = training_luck([self.average_precision(each) for each in leave_one_out(by_member)])
        return [self._luck[key] for key in keys if key in self._luck]

    def average_precision(self, score: np.ndarray, rows: np.ndarray | slice = slice(None)) -> float:
        """Of a score on the holdout, or on some of its rows, with no bootstrap."""
        return average_precision_and_auc(self.bootstrap.positive[rows], score[rows], self.bootstrap.weight[rows])[0]


def entity_codes(hashes: np.ndarray) -> np.ndarray:
    """A row with a blank entity stands alone."""
    return pd.factorize(np.where(hashes == 0, np.arange(len(hashes), dtype=np.uint64), hashes))[0]


def rows_digest(*columns: np.ndarray) -> str:
    """The same for the same rows in any order."""
    order = np.lexsort(columns[::-1])
    return sha256(b"".join(column[order].tobytes() for column in columns))


def holdout_digest(time: np.ndarray, positive: np.ndarray, weight: np.ndarray) -> str:
    with np.errstate(over="ignore"):  # in a run that the schema gate stopped for its weights
        return rows_digest(time.astype("<f8"), positive.astype("u1"), weight.astype("<f4"))
