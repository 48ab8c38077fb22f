"""Columns that are appended to the raw features: embeddings, and those that the studies try."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from ...tables.dataset import FILE_ORDER
from ...tables.frames import FrameReader
from ...tables.schema import FeatureSchema
from ..foundation.context import Context
from ..foundation.shards import embed
from ..runtime.blocks import ColumnBlock, chunks
from ..runtime.cache import digest
from ..runtime.runner import TaskRunner
from .files import ModelWriter
from .manifest import ColumnsEntry, ElapsedTimeEntry, InteractionsEntry


class DerivedColumns(Protocol):
    def block(self, frame: pd.DataFrame, raw: np.ndarray, runner: TaskRunner) -> ColumnBlock:
        """The columns for the rows of `frame`. `raw` is its encoded features."""
        ...

    def save(self, writer: ModelWriter) -> ColumnsEntry: ...


@dataclass(frozen=True)
class Embedding:
    context: Context

    def block(self, frame: pd.DataFrame, raw: np.ndarray, runner: TaskRunner) -> ColumnBlock:
        return embed(runner, self.context, raw).block

    def save(self, writer: ModelWriter) -> ColumnsEntry:
        return writer.add_context(self.context, f"{self.context.family}.embedding-context")


@dataclass(frozen=True)
class Interactions:
    """The product and the ratio of each pair of these features, and the square of each."""

    schema: FeatureSchema
    features: list[str]

    def block(self, frame: pd.DataFrame, raw: np.ndarray, runner: TaskRunner) -> ColumnBlock:
        positions = [self.schema.names.index(name) for name in self.features]
        left, right = np.triu_indices(len(positions), 1)

        def derive(rows: np.ndarray) -> np.ndarray:
            values = raw[rows][:, positions]
            with np.errstate(all="ignore"):
                made = np.hstack([values[:, left] * values[:, right], values[:, left] / values[:, right], values**2])
            return np.where(np.isfinite(made), made, np.nan)

        return _block("interactions", digest(raw, positions), derive, len(raw), runner)

    def save(self, writer: ModelWriter) -> ColumnsEntry:
        return InteractionsEntry(features=self.features)


@dataclass(frozen=True)
class ElapsedTime:
    """The time from `origin` to the row."""

    schema: FeatureSchema
    columns: list[str]
    origin: float

    def block(self, frame: pd.DataFrame, raw: np.ndarray, runner: TaskRunner) -> ColumnBlock:
        reader, joined = FrameReader(frame, self.schema.read), ", ".join(self.columns) or FILE_ORDER
        in_parts = len(self.columns) > 1 and not reader.has(joined)
        elapsed = reader.times(self.columns if in_parts else [joined]) - self.origin
        return _block("elapsed time", digest(elapsed), lambda rows: elapsed[rows, np.newaxis], len(raw), runner)

    def save(self, writer: ModelWriter) -> ColumnsEntry:
        return ElapsedTimeEntry(columns=self.columns, origin=self.origin)


def _block(
    name: str, key: str, derive: Callable[[np.ndarray], np.ndarray], size: int, runner: TaskRunner
) -> ColumnBlock:
    rows = np.arange(size)
    block = ColumnBlock(name, digest(name, key), size, derive(rows[:1]).shape[1], runner.device)
    for part in chunks(rows):
        block.write(int(part[0]), derive(part).astype(np.float32))
    return block
