"""The implementation test: production's column against the model's own scores, over every batch."""

import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from ...core.config import Config
from ...core.errors import DossierError, InputError
from ...core.model_key import ModelKey
from ...evidence.record.implementation import Agreement, Cause
from ...pipeline.models.in_use import ModelInUse
from ...tables.features import read_segment
from ...tables.frames import FrameReader
from ...tables.joined import find_column
from ...tables.model_inputs import spellings
from ...tables.sheet import name_key
from ...tables.times import read_times
from ...validation.implementation.causes import TRIED_ROWS, find_causes
from ...validation.implementation.gaps import differ, gaps_between
from ...validation.implementation.gatherings import Group, Rows, groups_of, strongest, worst_period
from ...validation.implementation.sample import Reservoir
from .saved_models import SavedModels
from .scored_batches import ScoredBatch

OURS, THEIRS = "\0ours", "\0theirs"


@dataclass
class ImplementationTest:
    saved: SavedModels
    config: Config
    model: ModelInUse
    column: str
    tolerance: float
    keeps_rows: bool
    differing: Reservoir = field(default_factory=lambda: Reservoir("differing"))
    agreeing: Reservoir = field(default_factory=lambda: Reservoir("agreeing"))
    unscored: int = 0
    largest_gap: float = 0
    alerts: int = 0
    missed_alerts: int = 0
    extra_alerts: int = 0
    notes: list[str] = field(default_factory=list)
    _listed: list[pa.Table] = field(default_factory=list)

    @property
    def context_columns(self) -> list[str]:
        """Those that help to place a difference, where the table has them."""
        data, inputs = self.config.data, {name_key(each.column) for each in self.model.inputs}
        named = (*data.time, *data.segments, *self.config.score_columns.values())
        return [name for name in dict.fromkeys(named) if name_key(name) not in {*inputs, name_key(self.column)}]

    def add(self, batch: ScoredBatch) -> None:
        theirs = batch.cells.numbers(find_column([batch.cells], self.column, "--against"), required="scores")
        assert theirs is not None
        gaps, differs = gaps_between(batch.score, theirs), differ(batch.score, theirs, self.tolerance)
        scored = np.isfinite(theirs)
        their_alert = scored & self.model.alerts_on_own_scale(theirs)
        self.unscored += int((~scored).sum())
        self.largest_gap = max(self.largest_gap, float(gaps[scored].max(initial=0)))
        self.alerts += int(batch.alert.sum())
        self.missed_alerts += int((batch.alert & ~their_alert).sum())
        self.extra_alerts += int((their_alert & ~batch.alert).sum())

        context = {name: spellings(batch.cells, own) for name in self.context_columns if (own := batch.column(name))}
        rows = pd.concat([batch.frame, pd.DataFrame(context | {OURS: batch.score, THEIRS: theirs})], axis=1)
        rows.index += batch.first_row
        self.differing.add(rows, np.flatnonzero(differs))
        self.agreeing.add(rows, np.flatnonzero(~differs))
        if self.keeps_rows:
            listed = {"row": rows.index.to_numpy(), "score": batch.score, "production": theirs, "alert": batch.alert}
            listed |= {"production_alert": their_alert}
            ids = {name: each for name, each in batch.ids(self.config.data.id).items() if name not in listed}
            self._listed.append(pa.table(ids | listed).filter(differs | (their_alert != batch.alert)))

    def differences(self) -> bytes:
        """Parquet: each row that differs, or whose decision does."""
        buffer = io.BytesIO()
        pyarrow.parquet.write_table(pa.concat_tables(self._listed, promote_options="permissive"), buffer)
        return buffer.getvalue()

    def result(self) -> Agreement:
        parts = [each for each in (self.differing, self.agreeing) if each.seen]
        gatherings = []
        if len(parts) == 2:
            sizes = [len(each.rows) for each in parts]
            rows = Rows(np.repeat([True, False], sizes), np.repeat([each.weight for each in parts], sizes))
            gatherings = strongest(self._groups(pd.concat([each.rows for each in parts]), rows), rows)
        return Agreement(
            column=self.column,
            tolerance=self.tolerance,
            rows=self.differing.seen + self.agreeing.seen,
            differing=self.differing.seen,
            unscored=self.unscored,
            largest_gap=self.largest_gap,
            alerts=self.alerts if self.model.has_threshold else None,
            missed_alerts=self.missed_alerts,
            extra_alerts=self.extra_alerts,
            sampled=any(each.weight > 1 for each in parts),
            causes=self._causes() if self.differing.seen else [],
            gatherings=gatherings,
            notes=self.notes,
        )

    def _groups(self, sample: pd.DataFrame, rows: Rows) -> Iterator[Group]:
        data, inputs = self.config.data, [each.column for each in self.model.inputs]
        private = set(map(name_key, [*data.entities, data.id or ""]))
        for name in inputs:
            yield from groups_of("feature", name, sample.loc[:, name], private=name_key(name) in private)
        reader = FrameReader(sample, self.model.artifact.schema.read)
        for name in (name for name in data.segments if name in self.context_columns and reader.has(name)):
            with suppress(InputError):  # the test's result never depends on this column
                bands = read_segment(reader.cells([name]), name, categorical=name in data.categorical)
                yield from groups_of("segment", name, pd.Series(bands), private=False)
        if data.time and all(map(reader.has, data.time)):
            try:
                times = read_times(reader.cells(data.time), data.time)
                yield from worst_period(", ".join(data.time), times.values, times.clock, rows)
                return
            except InputError:  # its message would quote a cell
                self.notes.append("The times could not be read, so periods go by position in the file.")
        yield from worst_period("position in the file", sample.index.to_numpy(np.float64), "file order", rows)

    def _causes(self) -> list[Cause]:
        sample = self.differing.rows.loc[np.isfinite(self.differing.rows[THEIRS].to_numpy())].iloc[:TRIED_ROWS]
        if not len(sample):
            return []
        frame = sample.loc[:, [each.column for each in self.model.inputs]]
        ours, theirs = sample[OURS].to_numpy(), sample[THEIRS].to_numpy()
        usual = (self.agreeing if self.agreeing.seen > self.differing.seen / 10 else self.differing).rows
        others = dict(self._others(sample))
        return find_causes(frame, ours, theirs, lambda rows: self.model.scores(rows)[0], others, usual)

    def _others(self, sample: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
        """What the dossier's other models give, where this table has what they need."""
        record, key = self.saved.record, self.model.artifact.key
        incumbent = record.comparison and record.comparison.incumbent
        views = {"base": ", before calibration", "refit": ", as refitted", "calibrated": ", after calibration"}
        for other in record.models_by_key:
            if other != key and (other.name == key.name or other == ModelKey(incumbent or "")):
                with suppress(DossierError):
                    if other.view == "headline" and other.name in self.config.scores.keys() - self.config.models:
                        reader = FrameReader(sample, self.model.artifact.schema.read)
                        yield other.name, reader.numbers(self.config.scores[other.name].column)
                    else:
                        yield other.name + views.get(other.view, ""), self.saved.load(str(other)).scores(sample)[0]
