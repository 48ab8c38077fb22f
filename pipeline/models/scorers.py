"""Scorers: a raw frame in, one number a row out, higher where the event is likelier."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from ...tables.frames import FrameReader
from ...tables.schema import FeatureSchema
from ...validation.statistics.logistic import with_intercept
from ...validation.supplied import SuppliedScale
from ..foundation.context import Context
from ..foundation.shards import member_log_odds
from ..runtime.runner import TaskRunner
from .files import ModelWriter
from .manifest import ScorerEntry, StackEntry, SuppliedEntry


class Scorer(Protocol):
    def score(self, frame: pd.DataFrame) -> np.ndarray:
        """Before any calibration. Our own models give log-odds."""
        ...

    def save(self, writer: ModelWriter) -> ScorerEntry: ...


@dataclass(frozen=True)
class FoundationScorer:
    """A foundation model's own prediction: the mean of its members' log-odds."""

    schema: FeatureSchema
    context: Context
    runner: TaskRunner

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        return self.by_member(frame).mean(1)

    def by_member(self, frame: pd.DataFrame) -> np.ndarray:
        return member_log_odds(self.runner, self.context, self.schema.encode(frame))

    def save(self, writer: ModelWriter) -> ScorerEntry:
        return writer.add_context(self.context, f"{self.context.family}.scorer-context")


@dataclass(frozen=True)
class StackScorer:
    """A logistic regression on other scorers' log-odds."""

    members: dict[str, Scorer]
    coefficients: np.ndarray
    """The intercept, then one for each member."""

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        return with_intercept(*(member.score(frame) for member in self.members.values())) @ self.coefficients

    def save(self, writer: ModelWriter) -> ScorerEntry:
        writer.json["stack.json"] = dict(zip(["intercept", *self.members], self.coefficients.tolist(), strict=True))
        return StackEntry(file="stack.json", members={name: each.save(writer) for name, each in self.members.items()})


@dataclass(frozen=True)
class SuppliedScorer:
    """A model that was run elsewhere. Its score is a column of the frame."""

    schema: FeatureSchema
    column: str
    scale: SuppliedScale

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        given = FrameReader(frame, self.schema.read).numbers(self.column)
        return self.scale.judged(given.astype(np.float64, copy=False))

    def save(self, writer: ModelWriter) -> ScorerEntry:
        return SuppliedEntry(column=self.column, scale=self.scale)
