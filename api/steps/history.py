"""The rows monitored so far, and the tallies of their features: what `--previous` carries on."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...evidence.dossier import RESTRICTED, Dossier
from ...evidence.record.monitoring import PeriodUnit
from ...tables.arrow import arrow_reader
from ...tables.untyped import hash_array
from ...validation.monitoring.calendar import Calendar
from ...validation.monitoring.distributions import OUT_OF_RANGE, ROWS, WIDTH, WatchedFeature
from .new_rows import OUT_OF_RANGE_BIT

ROWS_FILE, TALLIES_FILE = RESTRICTED + "rows.parquet", RESTRICTED + "features.npz"
MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class History:
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    """In time order: `key`, `id`, `time`, `score`, `weight`, `amount`, `label` and `segment/` columns."""
    tallies: dict[int, np.ndarray] = field(default_factory=dict)
    """`(features, WIDTH)`, by the period's number."""

    @classmethod
    def read(cls, dossier: Dossier) -> History:
        with np.load(io.BytesIO(dossier.read(TALLIES_FILE)), allow_pickle=False) as stored:
            tallies = dict(zip(stored["periods"].tolist(), stored["tallies"], strict=True))
        return cls(pd.read_parquet(arrow_reader(dossier.read(ROWS_FILE))), tallies)

    def files(self) -> dict[str, bytes]:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, periods=np.array(list(self.tallies)), tallies=np.array(list(self.tallies.values())))
        coded = [name for name in map(str, self.frame) if name.startswith("segment/") or name in ("weight", "label")]
        return {ROWS_FILE: self.frame.to_parquet(index=False, use_dictionary=coded), TALLIES_FILE: buffer.getvalue()}

    def column(self, name: str, kind: type = np.uint64) -> np.ndarray:
        return self.frame[name].to_numpy() if name in self.frame else np.empty(0, kind)

    def with_rows(
        self, rows: pd.DataFrame, bins: dict[str, np.ndarray], features: Sequence[WatchedFeature], unit: PeriodUnit
    ) -> History:
        if not len(rows):
            return self
        time, weight = rows["time"].to_numpy(), rows["weight"].to_numpy()
        calendar = Calendar.of(time, unit)
        places, added = calendar.places(time) * WIDTH, np.zeros((len(calendar), len(features), WIDTH))
        counted = np.bincount(places // WIDTH, minlength=len(calendar))
        for at, feature in enumerate(features):
            if (found := bins.get(feature.name)) is not None:
                outside = found >= OUT_OF_RANGE_BIT
                cells = np.bincount(places + (found & (OUT_OF_RANGE_BIT - 1)), weight, WIDTH * len(calendar))
                cells += np.bincount(places[outside] + OUT_OF_RANGE, weight[outside], len(cells))
                added[:, at], added[:, at, ROWS] = cells.reshape(-1, WIDTH), counted
        tallies = {
            number: each + self.tallies.get(number, 0)
            for number, each in zip(calendar.numbers.tolist(), added, strict=True)
        }
        frame = pd.concat([self.frame, rows], ignore_index=True) if len(self.frame) else rows
        if not frame["time"].is_monotonic_increasing:
            frame = frame.sort_values("time", kind="stable")
        return History(frame.reset_index(drop=True), self.tallies | tallies)

    def tallies_for(self, calendar: Calendar, features: int) -> np.ndarray:
        return np.array([self.tallies.get(number, np.zeros((features, WIDTH))) for number in calendar.numbers.tolist()])


def row_keys(frame: pd.DataFrame) -> np.ndarray:
    """A row is its id and its time. One with no id is its time, score and amount, and its turn among rows like it."""
    ids = frame["id"].to_numpy()
    keys = ids * MIX ^ hash_array(frame["time"].to_numpy())
    if (nameless := ids == 0).any():
        content = keys[nameless]
        for name in ("score", "amount"):
            content = content * MIX ^ hash_array(np.nan_to_num(frame[name].to_numpy()[nameless]).round(5))
        turn = pd.Series(content).groupby(content).cumcount().to_numpy()
        keys[nameless] = content * MIX ^ hash_array(turn)
    return keys
