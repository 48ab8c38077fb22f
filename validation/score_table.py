"""restricted/scores.parquet: the rows and scores from which every score-based figure is derived."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..core.config import RESERVED_COLUMNS, RESERVED_PREFIXES
from ..core.files import sha256
from ..core.model_key import ModelKey
from ..core.model_kind import ModelKind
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
    kind: ModelKind = "fraud"
    """It decides the figure that models are compared by: average precision, or Gini."""
    _rankings: dict[ModelKey, list[Resampled]] = field(default_factory=dict, init=False)
    _luck: dict[ModelKey, TrainingLuck] = field(default_factory=dict, init=False)

    @classmethod
    def blank(cls, dataset: Dataset, split: Split, seed: int, kind: ModelKind = "fraud") -> ScoreTable:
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
        grades = {} if dataset.grade is None else {"grade": dataset.grade}
        for prefix, groups in (("segment", dataset.segments), ("protected", dataset.protected), ("rating", grades)):
            columns |= {f"{prefix}/{name}": values[rows].remove_unused_categories() for name, values in groups.items()}
        earlier = slice(0, split.calibration.stop)
        for name, hashes in dataset.entities.items():
            codes = entity_codes(hashes)
            history = np.zeros(codes.max() + 1, np.int8)
            history[codes[earlier]] = 1
            history[codes[earlier][dataset.positive[earlier]]] = 2
            columns[f"entity/{name}"] = pd.factorize(codes[rows])[0].astype(np.int32)
            columns[f"history/{name}"] = pd.Categorical.from_codes(history[codes[rows]], pd.Index(HISTORIES))
        return cls(pd.DataFrame(columns), seed, kind)

    @classmethod
    def from_bytes(cls, content: bytes, seed: int, kind: ModelKind = "fraud") -> ScoreTable:
        return cls(pd.read_parquet(arrow_reader(content)), seed, kind)

    def to_bytes(self) -> bytes:
        return self.frame.to_parquet(index=False)

    def with_scores(self, scores: Mapping[ModelKey, np.ndarray], aside: Mapping[str, np.ndarray]) -> ScoreTable:
        """`aside` marks, for each supplied score, the rows with a special or a stray value."""
        columns = pd.DataFrame(
            {str(key): values.astype(np.float64, copy=False) for key, values in scores.items()}
            | {f"aside/{name}": rows for name, rows in aside.items() if rows.any()}
        )
        return replace(self, frame=pd.concat([self.frame, columns], axis=1))

    def with_members(self, by_model: Mapping[str, np.ndarray]) -> ScoreTable:
        """Each bag's log-odds on the holdout, `(members, rows)`."""
        columns = {
            f"member/{name}/{at}": np.r_[np.full(self.first_holdout, np.nan, np.float32), member]
            for name, by_member in by_model.items()
            for at, member in enumerate(by_member, 1)
        }
        return replace(self, frame=pd.concat([self.frame, pd.DataFrame(columns)], axis=1)) if columns else self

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
        return self.all_set_aside(key)[self.first_holdout :]

    def all_set_aside(self, key: ModelKey) -> np.ndarray:
        """The same, with the calibration window."""
        column = f"aside/{key.name}"
        return self.frame[column].to_numpy() if column in self.frame else np.zeros(len(self.frame), bool)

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
        clusterings = [None, *self.entity_columns]
        return Bootstrap(self.holdout("label") == 1, self.holdout("weight"), clusterings, self.seed)

    @cached_property
    def prevalence(self) -> float:
        """In the holdout, by weight."""
        return float(np.average(self.bootstrap.positive, weights=self.bootstrap.weight))

    def ranking(self, key: ModelKey) -> list[Resampled]:
        """A model's holdout average precision, ROC AUC and KS, in every draw of the bootstrap."""
        if key not in self._rankings:
            self._rankings[key] = self.bootstrap.rank_with_ks(self.holdout(key))
        return self._rankings[key]

    def compared(self, ranking: Sequence[Resampled]) -> Resampled:
        """The compared figure, of what `ranking` or the bootstrap's `rank` gave."""
        return ranking[1].gini if self.kind == "credit" else ranking[0]

    def luck(self, *keys: ModelKey) -> list[TrainingLuck]:
        """Of training, in the compared figure, for each of these that is a bag."""
        for key in keys:
            if key not in self._luck and len(by_member := self.members(key)):
                self._luck[key] = training_luck([self.figure(each) for each in leave_one_out(by_member)])
        return [self._luck[key] for key in keys if key in self._luck]

    def figure(self, score: np.ndarray, rows: np.ndarray | slice = slice(None)) -> float:
        """The compared figure of a score on the holdout, or on some of its rows, with no bootstrap."""
        holdout = self.bootstrap
        average_precision, auc = average_precision_and_auc(holdout.positive[rows], score[rows], holdout.weight[rows])
        return 2 * auc - 1 if self.kind == "credit" else average_precision

    @cached_property
    def amounts(self) -> np.ndarray | None:
        """In the holdout, without their signs. A blank counts as nothing."""
        return np.nan_to_num(np.abs(self.holdout("amount"))) if "amount" in self.frame else None

    @cached_property
    def entity_columns(self) -> list[np.ndarray]:
        return [self.holdout(f"entity/{name}") for name in self.entities]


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
