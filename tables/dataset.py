"""The table as the gates and the models see it: typed, in time order, and cut into windows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from ..core.periods import Clock
from .model_inputs import ModelRows
from .sheet import name_key

WINDOWS = ("context", "train", "validation", "calibration", "holdout")
FILE_ORDER = "(file order)"
THIRD_LABEL = 2.0
WEIGHT_RANGE = (1e-12, 1e12)  # beyond it, sums of squares overflow or vanish
FOLD_TRAIN_POSITIVES = 10
FOLD_VALIDATION_POSITIVES = 5


@dataclass(frozen=True)
class Treatment:
    """What became of a column that has no other role."""

    name: str
    kind: Literal["number", "text", "left out"]
    treatment: str
    blank_share: float


@dataclass(frozen=True)
class JoinedSource:
    source: str
    sha256: str
    reading: list[str]
    key: list[str]
    columns: list[str]
    absent: str
    rows: int
    unmatched_rows: int
    """Its own rows whose key the table lacks."""
    unlisted_rows: int
    """The table's rows whose key it lacks."""
    flags: list[str]
    """In a list of positives, columns of yes and no, which may say that some of its rows are none."""


@dataclass(frozen=True)
class FoldCounts:
    train_rows: int
    train_positives: int
    validation_rows: int
    validation_positives: int
    valid: bool


@dataclass(frozen=True)
class Dataset:
    """Every array has one entry a row, in time order, unless it says otherwise."""

    source: str
    sha256: str
    reading: tuple[str, ...]
    joins: tuple[JoinedSource, ...]
    clock: Clock
    time_unit: str | None
    """Of dates that were written as digits."""
    roles: dict[str, str]
    """The file's own name for the `time`, `target`, `id`, `weight` and `amount` columns that exist."""
    label_delay: float
    labels_as_of: float | None
    immature_rows: int
    """Rows whose outcome could not be known by then. They are not among the rows below."""
    indeterminate_times: np.ndarray
    """Of the other rows that are left out: those whose outcome counts as neither positive nor negative."""
    unlisted_labels: dict[str, int]
    """The rows of each value that the config does not provide for."""
    row: np.ndarray
    """Position among the file's data rows."""
    time: np.ndarray
    label: np.ndarray
    """1, 0, NaN for a blank, or THIRD_LABEL."""
    weight: np.ndarray
    amount: np.ndarray | None
    id: np.ndarray | None
    """Hashes, as in `entities`. Zero is a blank."""
    entities: dict[str, np.ndarray]
    segments: dict[str, pd.Categorical]
    scores: dict[str, np.ndarray]
    features: pd.DataFrame
    """float32 or categorical."""
    treatments: tuple[Treatment, ...]
    fingerprint: np.ndarray
    """A hash of each row's features."""
    for_suite: tuple[pd.DataFrame, ...]
    """The views that the bank's own expectations need. They have every row, in the file's order."""

    protected: dict[str, pd.Categorical] = field(default_factory=dict)
    """Under the config's spelling of each column."""
    grade: pd.Categorical | None = None
    model_rows: dict[str, ModelRows] = field(default_factory=dict)
    """What each of the user's own models reads."""

    @cached_property
    def positive(self) -> np.ndarray:
        return self.label == 1

    def __len__(self) -> int:
        return len(self.row)

    def given_to(self, model: str, rows: slice, raw_rows: pd.DataFrame) -> pd.DataFrame:
        """The user's own model reads its own columns of these rows, and any other reads `raw_rows`."""
        own = self.model_rows.get(model)
        return own.frame.iloc[rows].reset_index(drop=True) if own else raw_rows

    def raw_rows(self, rows: slice, score_columns: Mapping[str, str]) -> pd.DataFrame:
        """Rows as a model is given them: features, time and supplied scores under their columns' names. No label."""
        time = self.time[rows]
        columns: dict[str, Any] = {str(name): column.array[rows] for name, column in self.features.items()}
        if self.clock == "dates":
            time = np.round(time * 1e6).astype("datetime64[us]")
        columns[self.roles.get("time", FILE_ORDER)] = time
        # Two models may name one column, each in its own spelling.
        supplied = {name_key(column): self.scores[model][rows] for model, column in score_columns.items()}
        taken = set(map(name_key, columns))
        return pd.DataFrame(columns | {key: each for key, each in supplied.items() if key not in taken}, copy=False)


@dataclass(frozen=True)
class Split:
    """Windows and folds, as slices of a dataset."""

    context: slice
    train: slice
    validation: slice
    calibration: slice
    holdout: slice
    folds: tuple[slice, ...]
    """Validation slices. A fold trains on an arm's rows before its slice."""
    for_training: bool = True
    """Otherwise the rows before calibration, if there are any, are one window."""

    @property
    def windows(self) -> dict[str, slice]:
        if self.for_training:
            return {name: getattr(self, name) for name in WINDOWS}
        earlier = {"development": slice(0, self.calibration.start)} if self.calibration.start else {}
        return earlier | {"calibration": self.calibration, "holdout": self.holdout}

    @property
    def drift_reference(self) -> slice:
        """The rows that the holdout is compared with: those before calibration, if there are any."""
        return slice(0, self.calibration.start) if self.calibration.start else self.calibration

    @property
    def judged(self) -> np.ndarray:
        """The rows that are scored: calibration, then holdout."""
        return np.r_[self.calibration, self.holdout]

    def describe_folds(self, positive: np.ndarray) -> list[FoldCounts]:
        described = []
        for fold in self.folds:
            before, within = positive[self.train.start : fold.start], positive[fold]
            enough = before.sum() >= FOLD_TRAIN_POSITIVES and within.sum() >= FOLD_VALIDATION_POSITIVES
            described.append(
                FoldCounts(
                    train_rows=len(before),
                    train_positives=int(before.sum()),
                    validation_rows=len(within),
                    validation_positives=int(within.sum()),
                    valid=bool(enough and not before.all() and not within.all()),
                )
            )
        return described


def usable_weights(weight: np.ndarray) -> np.ndarray:
    return (weight >= WEIGHT_RANGE[0]) & (weight <= WEIGHT_RANGE[1])
