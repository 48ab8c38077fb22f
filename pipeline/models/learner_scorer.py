"""A fitted learner, such as XGBoost, on the raw features and any columns derived from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from ...core import machine
from ...core.files import sha256
from ...tables.schema import FeatureSchema
from ..runtime.blocks import arrays, chunks
from ..runtime.cache import Arrays, digest
from ..runtime.runner import TaskRunner
from .blanks import Fills
from .derived import DerivedColumns
from .design import DesignMatrix
from .files import ModelWriter
from .learners import Predict, learner
from .manifest import LearnerEntry, LearnerName, ScorerEntry


def device_for(name: LearnerName, runner: TaskRunner) -> str:
    return runner.device if learner(name).USES_GPU else "cpu"


@dataclass(frozen=True)
class LearnerScorer:
    schema: FeatureSchema
    fills: Fills
    derived: tuple[DerivedColumns, ...]
    learner: LearnerName
    model: bytes
    """In the learner's own file format."""
    file: str
    runner: TaskRunner

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        return self.score_design(self.design(frame))

    def score_design(self, design: DesignMatrix) -> np.ndarray:
        key = digest("predict", self._key, design.identity)
        return self.runner.once(key, lambda: {"values": self.predict(design, np.arange(len(design.raw)))})["values"]

    def predict(self, design: DesignMatrix, rows: np.ndarray) -> np.ndarray:
        """Log-odds for sorted rows whose derived columns are at hand."""
        design = replace(design, fills=self.fills)
        return np.concatenate([self._predict(design.take(part, self._device)) for part in chunks(rows)])

    def score_shuffled(
        self, frame: pd.DataFrame, shuffles: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> dict[str, np.ndarray]:
        """Log-odds with one input shuffled at a time: each raw feature, then each embedding as one group.

        A shuffle is some sorted rows of the frame, and a permutation of them. Together they cover the frame.
        """
        design = self.design(frame)
        names, groups = zip(*self._groups(design).items(), strict=True)

        def shuffled(rows: np.ndarray, permutation: np.ndarray) -> Arrays:
            matrix, found = design.take(rows, self._device), []
            for columns in groups:
                original = matrix[:, columns].copy()
                matrix[:, columns] = original[arrays(self._device).asarray(permutation)]
                found.append(self._predict(matrix))
                matrix[:, columns] = original
            return {"values": np.array(found)}

        log_odds = np.empty((len(groups), len(frame)), np.float32)
        self.runner.plan(len(shuffles))
        for rows, permutation in shuffles:
            key = digest("shuffled", self._key, design.identity, rows, permutation)
            log_odds[:, rows] = self.runner.once(key, partial(shuffled, rows, permutation))["values"]
        return dict(zip(names, log_odds, strict=True))

    @property
    def explains(self) -> bool:
        return self.learner != "logistic"

    def contributions(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        """The library's SHAP values, in log-odds: for each raw feature, then each embedding as one group."""
        design = self.design(frame)
        groups = self._groups(design)

        def work() -> Arrays:
            parts = (self._explain(design.take(part)) for part in chunks(np.arange(len(frame))))
            return {"values": np.hstack([[part[:, each].sum(1) for each in groups.values()] for part in parts])}

        values = self.runner.once(digest("shap", self._key, design.identity), work)["values"]
        return dict(zip(groups, values, strict=True))

    def _groups(self, design: DesignMatrix) -> dict[str, slice]:
        names = [*self.schema.names, *(f"{block.name} embedding ({block.width} columns)" for block in design.blocks)]
        columns = [*(slice(at, at + 1) for at in range(len(self.schema.names))), *design.block_columns]
        return dict(zip(names, columns, strict=True))

    def save(self, writer: ModelWriter) -> ScorerEntry:
        writer.binary[self.file] = self.model
        return LearnerEntry(
            learner=self.learner,
            file=self.file,
            derived=[each.save(writer) for each in self.derived],
            fills={self.schema.names[at]: value for at, value in self.fills.items()},
        )

    def design(self, frame: pd.DataFrame) -> DesignMatrix:
        raw = self.schema.encode(frame)
        blocks = tuple(each.block(frame, raw, self.runner) for each in self.derived)
        return DesignMatrix(raw, digest(raw), blocks, self.fills)

    @cached_property
    def _device(self) -> str:
        return device_for(self.learner, self.runner)

    @cached_property
    def _key(self) -> str:
        return digest(self.learner, machine.version_of(self.learner), sha256(self.model), self._device)

    @cached_property
    def _explain(self) -> Predict:
        return learner(self.learner).explainer(self.model, machine.cores())

    @cached_property
    def _predict(self) -> Predict:
        return learner(self.learner).load(self.model, self._device, machine.cores())
