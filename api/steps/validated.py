"""A validated dossier, as monitoring needs it. A dossier that has only its stored scores gives all but the features."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.config import Config
from ...core.errors import InputError, Refusal
from ...core.periods import DAY
from ...core.settings import read_stored
from ...evidence.dossier import MODELS, SCORES, Dossier
from ...evidence.record import Record
from ...evidence.record.monitoring import PeriodUnit
from ...evidence.verification import Verification
from ...pipeline.models.files import DOMAINS, DRIFT_REFERENCE, HOLDOUT_BINS, TABLE
from ...tables.times import parse_delay
from ...validation.monitoring.calendar import by_month
from ...validation.monitoring.distributions import WatchedFeature
from ...validation.monitoring.reference import Reference
from ...validation.monitoring.rows import Rows
from ...validation.policy import Monitoring, recorded_policy
from ...validation.score_table import ScoreTable
from ...validation.statistics.drift import SCORE_QUANTILES, DriftReference
from ...validation.supplied import UNBOUNDED, SuppliedScale

WEEKLY_POSITIVES = 20
MAP_POINTS = 2000


@dataclass(frozen=True)
class Validated:
    dossier: Dossier
    verification: Verification

    def __post_init__(self) -> None:
        path = self.dossier.path
        if not self.record.diagnostics:
            raise Refusal(f"{path} has no results to monitor against: a gate stopped its run.")
        if not self.dossier.scores:
            raise InputError(f"{path} is a copy without {SCORES}, which is the reference. Ask for the full dossier.")
        if self.record.data.clock != "dates":
            raise InputError(f"{path} has no dates, and monitoring goes by the calendar. Validate it on dates.")

    @property
    def record(self) -> Record:
        return self.dossier.record

    @cached_property
    def config(self) -> Config:
        return read_stored(Config, self.record.config, "the dossier's config")

    @property
    def name(self) -> str:
        assert self.record.diagnostics
        return self.record.diagnostics.model

    @cached_property
    def table(self) -> ScoreTable:
        return ScoreTable.from_bytes(self.dossier.read(SCORES), 0)

    @cached_property
    def scale(self) -> SuppliedScale:
        """From the model's own scale to the one that was judged."""
        given, probability = self.config.scores.get(self.name), self.record.models[self.name].holdout.brier is not None
        lowest = 0.0 if probability else float(self.table.frame[self.name].to_numpy().min())
        special = list(given.special) if given else []
        return SuppliedScale(probability, self.record.is_reversed(self.name), special, (-UNBOUNDED, UNBOUNDED), lowest)

    @cached_property
    def _calibration(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The frozen map from a supplied score to a probability, as the stored scores trace it."""
        if (calibrated := f"{self.name}:calibrated") not in self.table.frame:
            return None
        scores, rows = np.unique(self.table.frame[self.name].to_numpy(), return_index=True)
        kept = np.unique(
            np.r_[np.linspace(0, len(rows) - 1, MAP_POINTS), np.arange(len(rows))[-MAP_POINTS:]].astype(int)
        )
        return scores[kept], self.table.frame[calibrated].to_numpy()[rows[kept]]

    def rows(self, frame: pd.DataFrame, matured: np.ndarray) -> Rows:
        """`frame` has `time`, `score`, `weight`, `amount`, `label` and any segments, in time order."""
        columns = {name: frame[name].to_numpy() for name in ("time", "score", "weight", "amount", "label")}
        score = columns["score"]
        return Rows(
            **columns,
            probability=np.interp(score, *self._calibration) if self._calibration else score,
            alert=(score >= self.record.models[self.name].threshold.value) & self.config.has_threshold,
            has_threshold=self.config.has_threshold,
            matured=matured,
            segments={
                name: pd.Categorical(frame[f"segment/{name}"]) for name in self.segments if f"segment/{name}" in frame
            },
        )

    @cached_property
    def segments(self) -> dict[str, list[str]]:
        """Only the groups that the validation names, since another's name could be a customer's."""
        assert self.record.diagnostics
        stored = self.table.holdout_groups("segment/")
        return {
            column: [each.name for each in slices if not each.pooled_groups and each.name in stored[column].categories]
            for column, slices in self.record.diagnostics.segments.items()
        }

    def reference(self, unit: PeriodUnit) -> Reference:
        table = self.table
        columns = {name: table.holdout(name) for name in ("time", "weight")}
        columns |= {"score": table.holdout(self.name), "label": table.holdout("label").astype(np.float32)}
        amount = table.holdout("amount") if "amount" in table.frame else np.nan
        groups = table.holdout_groups("segment/")
        segments = {f"segment/{name}": groups[name].set_categories(known) for name, known in self.segments.items()}
        frame = pd.DataFrame({**columns, "amount": amount, **segments})
        return Reference(
            self.rows(frame, np.ones(len(frame), bool)), table.entity_columns, unit, self.record.model.kind
        )

    def usual_period(self) -> PeriodUnit:
        time = self.table.holdout("time")
        if self.record.data.time_unit == "quarter":
            return "quarter"
        weeks = max(np.ptp(time) / DAY / 7, 1)
        return (
            "week"
            if not by_month(time) and self.record.windows["holdout"].positives >= WEEKLY_POSITIVES * weeks
            else "month"
        )

    @cached_property
    def score_bins(self) -> DriftReference:
        """The bins that were frozen with the threshold, as the holdout filled them."""
        table = self.table
        frozen = DriftReference.fit(table.calibration(self.name), table.calibration("weight"), SCORE_QUANTILES)
        score = table.holdout(self.name)
        return replace(frozen, weights=frozen.fill(score, table.holdout("weight")).tolist(), rows=len(score))

    @cached_property
    def features(self) -> list[WatchedFeature]:
        """Those that the model relies on most come first."""
        bins, filled, domains = (
            json.loads(self.dossier.read(MODELS + name)) if MODELS + name in self.dossier.names else {}
            for name in (DRIFT_REFERENCE, HOLDOUT_BINS, DOMAINS)
        )
        ranges, own = domains.get(TABLE, {}).get("ranges", {}), self.record.model_files.get(self.name)
        for name, weights in filled.items():  # otherwise the rows before calibration stay the reference
            bins[name] |= {"weights": weights, "rows": self.record.windows["holdout"].rows}
        relied_on = [each.name for each in self.record.drivers if each.name in bins]
        names = [
            name for name in dict.fromkeys([*relied_on, *bins]) if not (own and own.was_run) or name in own.features
        ]
        return [WatchedFeature(name, DriftReference(**bins[name]), ranges.get(name)) for name in names]

    @property
    def label_delay(self) -> float:
        return parse_delay(self.config.data.label_delay, "dates", self.record.data.time_unit)

    def mature_until(self, labels_as_of: float | None) -> float:
        return np.inf if labels_as_of is None else labels_as_of - self.label_delay

    @property
    def limits(self) -> Monitoring:
        return recorded_policy(self.record.policy).monitoring
