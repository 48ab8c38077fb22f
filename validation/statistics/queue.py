"""The alert queue: thresholds, what they deliver, and the precision-recall curve."""

from dataclasses import dataclass

import numpy as np

from ...core.config import ThresholdPlan
from ...evidence.record.base import Series
from ...evidence.record.results import HindsightCut

CURVE_POINTS = 200
_SLACK = 1 - 1e-12  # sums of weights that should equal a target may fall just short of it


@dataclass(frozen=True)
class RankedScores:
    """Cumulative totals at each distinct score, highest first. A row alerts if its score is at least the threshold.

    `cuts` (the thresholds), `alerts` (weighted TP + FP), `caught` (weighted TP) and `rows` (the unweighted count)
    have shape (distinct scores,). `order`, of shape (rows,), sorts the rows by descending score.
    """

    cuts: np.ndarray
    alerts: np.ndarray
    caught: np.ndarray
    rows: np.ndarray
    order: np.ndarray

    @classmethod
    def of(cls, positive: np.ndarray, score: np.ndarray, weight: np.ndarray) -> RankedScores:
        order = np.argsort(-score)
        ranked = score[order]
        last = np.flatnonzero(np.r_[ranked[1:] != ranked[:-1], True])
        return cls(
            ranked[last], weight[order].cumsum()[last], (weight * positive)[order].cumsum()[last], last + 1, order
        )

    def reaching(self, recall: float | np.ndarray) -> np.ndarray:
        """The index of the highest threshold whose recall, TP / positives, is at least `recall`."""
        return np.asarray(np.searchsorted(self.caught, recall * self.caught[-1] * _SLACK))

    def threshold(self, plan: ThresholdPlan) -> float:
        """The highest threshold that meets the recall target, or the lowest that stays within the alert rate."""
        if not plan.alert_rate:
            return float(self.cuts[self.reaching(plan.recall_target)])
        affordable = np.searchsorted(self.alerts * _SLACK, plan.alert_rate * self.alerts[-1], side="right")
        return float(self.cuts[affordable - 1] if affordable else np.nextafter(self.cuts[0], np.inf))

    def hindsight(self) -> list[HindsightCut]:
        """Precision and recall at fixed recalls and queue sizes (precision at k), interpolated within tied scores."""
        total = self.alerts[-1]
        sizes = {f"{recall:.0%} recall": float(self.alerts[self.reaching(recall)]) for recall in (0.8, 0.9)}
        sizes |= {f"top {size:,}": float(size) for size in (100, 500, 1000) if size <= total}
        sizes |= {"top 0.5%": min(np.ceil(0.005 * total), total), "top 1%": min(np.ceil(0.01 * total), total)}
        found = np.interp(list(sizes.values()), np.r_[0, self.alerts], np.r_[0, self.caught])
        return [
            HindsightCut(
                rule=rule, alerts=size, caught=caught, precision=caught / size, recall=caught / self.caught[-1]
            )
            for (rule, size), caught in zip(sizes.items(), found, strict=True)
        ]

    def curve(self, name: str) -> Series:
        """The precision-recall curve on a fixed grid of recalls, so that its size does not grow with the rows."""
        at = np.unique(self.reaching(np.linspace(0, 1, CURVE_POINTS + 1)[1:]))
        recall, precision = self.caught[at] / self.caught[-1], self.caught[at] / self.alerts[at]
        return Series(name=name, x=recall.round(4).tolist(), y=precision.round(4).tolist())
