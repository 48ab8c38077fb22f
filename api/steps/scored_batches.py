"""A table's rows through a saved model, batch by batch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from ...core.errors import InputError
from ...core.progress import Progress
from ...core.text import listed, suggestion
from ...pipeline.models.in_use import ModelInUse
from ...tables.batches import Batch, Batches
from ...tables.cells import Cells
from ...tables.model_inputs import ModelInput, read_input

STAGE, STEPS = "Scoring", 100
SLOW_ROWS = 2048


@dataclass(frozen=True)
class ScoredBatch:
    cells: Cells
    first_row: int
    frame: pd.DataFrame
    """The model's inputs."""
    score: np.ndarray
    alert: np.ndarray

    def column(self, name: str | None) -> str | None:
        """The table's own spelling, if it has that column."""
        return self.cells.find(name)

    def ids(self, name: str | None) -> dict[str, pa.ChunkedArray]:
        if not (column := self.column(name)):
            return {}
        return {column: self.cells.table[column].cast(self.cells.kind(column))}


@dataclass
class Counts:
    rows: int = 0
    alerts: int = 0
    unseen: Counter[str] = field(default_factory=Counter)
    out_of_range: Counter[str] = field(default_factory=Counter)
    blank: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


def read_inputs(cells: Cells, inputs: Sequence[ModelInput]) -> pd.DataFrame:
    spelled = {each.column: own for each in inputs if (own := cells.find(each.column))}
    if missing := [each.column for each in inputs if each.column not in spelled]:
        needed = listed([repr(name) for name in missing], 12)
        raise InputError(f"The model needs {needed}, which {cells.name} lacks. {suggestion(missing[0], cells.names)}")
    columns = {each.column: read_input(cells, spelled[each.column], each.kind) for each in inputs}
    return pd.DataFrame(columns, copy=False)


def scored_batches(model: ModelInUse, batches: Batches, counts: Counts, progress: Progress) -> Iterator[ScoredBatch]:
    done = 0.0
    progress(STAGE, 0, STEPS)
    for batch in batches:
        frame = read_inputs(batch.cells, model.inputs)
        size, parts = SLOW_ROWS if model.artifact.runs_foundation_model else len(frame), []
        for start in range(0, len(frame), size):
            parts.append(_scores(model, batch, frame.iloc[start : start + size], start))
            within = min((start + size) / len(frame), 1)
            progress(STAGE, int(STEPS * (done + (batch.done - done) * within)), STEPS)
        score, judged = np.hstack(parts)
        alert, done = model.alerts(judged), batch.done
        counts.rows += len(frame)
        counts.alerts += int(alert.sum())
        counts.unseen.update(model.unseen(frame))
        counts.out_of_range.update(model.domain.out_of_range(frame) if model.domain else {})
        counts.blank.update({str(name): int(column.isna().sum()) for name, column in frame.items()})
        counts.notes += [note for note in batch.cells.notes if note not in counts.notes]
        yield ScoredBatch(batch.cells, batch.first_row, frame, score, alert)
    progress(STAGE, STEPS, STEPS)


def _scores(model: ModelInUse, batch: Batch, frame: pd.DataFrame, start: int) -> np.ndarray:
    first = batch.first_row + start + 1
    return np.array(model.finite_scores(frame, lambda row: f"{batch.cells.name}, data row {first + row:,}"))
