"""The rows that are watched, and the holdout that they are compared with, in one shape."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...evidence.record.monitoring import Figures
from ..statistics.ranking import average_precision_and_auc

UNKNOWN = 0.1
"""The matured rows that may lack an outcome: this share of the alerts for precision, and else of the positives."""


@dataclass(frozen=True)
class Rows:
    """In time order."""

    time: np.ndarray
    score: np.ndarray
    """Higher where the event is likelier."""
    probability: np.ndarray
    alert: np.ndarray
    weight: np.ndarray
    amount: np.ndarray
    """NaN where it is not known."""
    label: np.ndarray
    """1, 0, -1 for an indeterminate outcome, or NaN for an unknown one."""
    matured: np.ndarray
    segments: Mapping[str, pd.Categorical] = field(default_factory=dict)
    has_threshold: bool = True
    """Otherwise no row alerts, and the figures of alerts are undefined."""

    def __len__(self) -> int:
        return len(self.time)

    def take(self, rows: slice | np.ndarray) -> Rows:
        names = self.__dataclass_fields__.keys() - {"segments", "has_threshold"}
        arrays = {name: getattr(self, name)[rows] for name in names}
        return replace(self, **arrays, segments={name: each[rows] for name, each in self.segments.items()})

    @cached_property
    def settled(self) -> np.ndarray:
        return self.matured & (self.label >= 0)

    @cached_property
    def positive(self) -> np.ndarray:
        return self.matured & (self.label == 1)

    @property
    def alerts_known(self) -> bool:
        unknown = np.isnan(self.label[self.matured & self.alert])
        return bool(self.matured.any() and unknown.sum() <= UNKNOWN * len(unknown))

    @property
    def all_known(self) -> bool:
        """Every row with no outcome could be a missed positive, so they must be few beside the positives."""
        return bool(self.matured.any() and np.isnan(self.label[self.matured]).sum() <= UNKNOWN * self.positive.sum())

    @property
    def value(self) -> np.ndarray:
        return self.weight * np.nan_to_num(self.amount).clip(0)


def share_of(part: np.ndarray, whole: np.ndarray, weight: np.ndarray) -> float | None:
    total = weight[whole].sum()
    return float(weight[part & whole].sum() / total) if total else None


def figures_of(rows: Rows, for_precision: np.ndarray | bool, for_all: np.ndarray | bool) -> Figures:
    """The two masks have the rows whose outcomes may be used, for precision and for the other figures."""
    weight, known, positive = rows.weight, rows.settled & for_all, rows.positive & for_all
    expected, both_classes = float(weight[known] @ rows.probability[known]), 0 < positive.sum() < known.sum()
    ranking = average_precision_and_auc(positive[known], rows.score[known], weight[known]) if both_classes else None
    alerting = positive & rows.has_threshold
    return Figures(
        rows=len(rows),
        alerts=int(rows.alert.sum()),
        alert_rate=share_of(rows.alert, np.full(len(rows), rows.has_threshold), weight),
        labelled=int(rows.settled.sum()),
        positives=int(rows.positive.sum()),
        precision=share_of(rows.positive, rows.settled & rows.alert & for_precision, weight),
        recall=share_of(rows.alert, alerting, weight),
        average_precision=ranking[0] if ranking else None,
        gini=2 * ranking[1] - 1 if ranking else None,
        value_caught=share_of(rows.alert, alerting, rows.value),
        observed_over_expected=float(weight[positive].sum() / expected) if expected else None,
    )
