"""What the calibrated scores lead one to expect, before any outcome is known."""

from dataclasses import dataclass

import numpy as np

from ...evidence.record.base import Estimate
from ...evidence.record.monitoring import Expected
from .reference import Level, Proportion, Reference
from .rows import Rows

Z = 1.959964


@dataclass(frozen=True)
class Estimator:
    """Scores are scaled by what the holdout observed over what they expected: among its alerts, and among the rest."""

    levels: tuple[Level | None, Level | None]

    @classmethod
    def of(cls, reference: Reference) -> Estimator:
        def level(alert: bool) -> Level | None:
            def trial(rows: Rows) -> np.ndarray:
                return rows.weight * (rows.alert == alert)

            return reference.level(Proportion(lambda rows: rows.positive, trial, lambda rows: rows.probability))

        return cls((level(True), level(False)))

    def expect(self, rows: Rows) -> Expected | None:
        """Each interval is for the figure that these rows will turn out to have."""
        (caught, caught_variance), (missed, missed_variance) = (
            _positives(rows, rows.alert == alert, level)
            for alert, level in zip((True, False), self.levels, strict=True)
        )
        if not (total := caught + missed):
            return None
        alerts = float(rows.weight[rows.alert].sum())
        recall_variance = (missed**2 * caught_variance + caught**2 * missed_variance) / total**4
        return Expected(
            positives=_estimate(total, caught_variance + missed_variance, np.inf),
            precision=_estimate(caught / alerts, caught_variance / alerts**2, 1) if alerts else None,
            recall=_estimate(caught / total, recall_variance, 1),
        )


def _positives(rows: Rows, among: np.ndarray, level: Level | None) -> tuple[float, float]:
    """Their expected weight, and its variance: of these rows' outcomes, and of the holdout's."""
    weight = rows.weight[among]
    chance = (rows.probability[among] * (level.rates[0] if level else 1)).clip(0, 1)
    expected, variance = float(weight @ chance), float(weight**2 @ (chance * (1 - chance)))
    if not level or not expected:
        return expected, variance
    of_reference = expected * float(weight @ (chance * (1 - chance))) / level.precision.reference_hits[0]
    return expected, variance * level.precision.design_effects[0] + of_reference


def _estimate(value: float, variance: float, most: float) -> Estimate:
    reach = Z * np.sqrt(variance)
    return Estimate(value=value, low=max(value - reach, 0), high=min(value + reach, most))
