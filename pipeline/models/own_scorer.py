"""The user's own model, as a scorer like ours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...validation.supplied import SuppliedScale
from ..own.opening import ModelBytes, own_copy
from ..own.running import BoundModel
from .files import ModelWriter
from .manifest import OwnEntry, ScorerEntry


@dataclass(frozen=True)
class OwnScorer:
    model: BoundModel
    scale: SuppliedScale
    file: ModelBytes | None = None
    """To be copied into the dossier."""

    def score(self, frame: pd.DataFrame) -> np.ndarray:
        return self.scale.judged(self.model.output(frame))

    def score_shuffled(
        self, frame: pd.DataFrame, shuffles: Sequence[tuple[np.ndarray, np.ndarray]]
    ) -> dict[str, np.ndarray]:
        order = np.arange(len(frame))
        for rows, permutation in shuffles:
            order[rows] = rows[permutation]
        found = {}
        for name in (each.column for each in self.model.inputs):
            shuffled = frame.copy(deep=False)
            shuffled[name] = frame.loc[:, name].array[order]
            found[name] = self.score(shuffled)
        return found

    @property
    def explains(self) -> bool:
        return self.model.runnable.contributions is not None

    def contributions(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        values = self.model.contributions(frame) * (-1 if self.scale.higher_is_safer else 1)
        return {each.column: column for each, column in zip(self.model.inputs, values.T, strict=True)}

    def save(self, writer: ModelWriter) -> ScorerEntry:
        name = self.file and own_copy(self.file.sha256) + self.file.suffix
        if self.file and name:
            writer.binary[name] = self.file.content
        return OwnEntry(
            name=self.model.name,
            format=self.file and self.file.format,
            file=name,
            inputs=self.model.inputs,
            event_class=self.model.event_class,
            scale=self.scale,
        )
