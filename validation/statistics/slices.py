"""Results by period and by segment, flagged only beyond noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...evidence.record.base import Estimate
from ...evidence.record.results import Slice
from ..policy import Criteria
from .calibration import observed_over_expected
from .intervals import ALPHA, Spread, clearly_below, subset, weighted_mean
from .ranking import Bootstrap, average_precision_and_auc

MAX_GROUPS = 100
DOMINANT_SHARE = 0.9
LEAST_OWN_SHARE = 0.2
MIN_FLAG_POSITIVES = 5
POOLED = "(other groups, pooled)"
BLANK = "(blank)"


@dataclass(frozen=True)
class Group:
    rows: np.ndarray
    pooled_groups: int = 0
    """How many groups it pools under no name of their own."""
    merged_rows: int = 0
    """Rows of other groups that were too few to make a pool, and so joined this one."""


def groups_of(
    values: pd.Categorical, min_rows: int, entities: Sequence[np.ndarray] = (), min_entities: int = 1
) -> dict[str, Group]:
    """Rows by category, largest first. A group that is small, or that stands for a few entities, is never named."""
    codes, names = values.codes.astype(np.int64) + 1, [BLANK, *map(str, values.categories)]
    sizes = np.bincount(codes, minlength=len(names))
    nameable = sizes >= min_rows
    for entity in entities:
        nameable &= ~_stands_for_few(codes, entity, len(names), min_entities)
    named = [code for code in np.argsort(-sizes, kind="stable") if nameable[code]][:MAX_GROUPS]
    groups = {names[code]: Group(np.flatnonzero(codes == code)) for code in named}
    rest = np.flatnonzero(~np.isin(codes, named))
    if named and 0 < len(rest) < min_rows:  # left out, they could be found by subtraction
        smallest = names[named[-1]]
        groups[smallest] = Group(np.union1d(groups[smallest].rows, rest), merged_rows=len(rest))
    elif len(rest):
        groups[POOLED] = Group(rest, pooled_groups=int(np.count_nonzero(sizes)) - len(named))
    return groups


def _stands_for_few(codes: np.ndarray, entity: np.ndarray, groups: int, least: int) -> np.ndarray:
    """For each group: fewer than `least` of the entities that are at home in it make up nearly all of it.

    Rows that say nothing of whose group it is do not count against that: a blank, which stands alone, and a
    placeholder such as UNKNOWN, which is spread over the groups.
    """
    pairs, rows = np.unique(codes * (int(entity.max()) + 1) + entity, return_counts=True)
    group, member = np.divmod(pairs, int(entity.max()) + 1)
    sizes = np.bincount(group, rows, groups)
    # An entity is at home if it is found outside the group at most half as often as rows are.
    at_home = 2 * (1 - rows / np.bincount(entity)[member]) <= 1 - sizes[group] / len(codes)
    # Each group's entities from the largest down, so that a few strays do not hide one customer.
    order = np.lexsort((-rows, group))
    rank = np.empty(len(order), np.int64)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    own = np.bincount(group, rows * (at_home & (rank < least - 1)), groups)
    telling = np.bincount(group, rows * (at_home & (rows > 1)), groups)
    return (own > DOMINANT_SHARE * telling) & (own > LEAST_OWN_SHARE * sizes)


@dataclass(frozen=True)
class Slicer:
    """One model's holdout, ready to be cut."""

    holdout: Bootstrap
    score: np.ndarray
    probability: np.ndarray
    alert: np.ndarray | None
    """None where there is no threshold."""
    criteria: Criteria

    def __call__(self, groups: Mapping[str, Group], *, comparisons: int) -> list[Slice]:
        """`comparisons` is the number of slices that are looked at together."""
        return [self._slice(name, group, ALPHA / max(comparisons, 1)) for name, group in groups.items()]

    def _alerted(self, rows: np.ndarray) -> Spread | None:
        if self.alert is None:
            return None
        return weighted_mean(self.alert[rows], self.holdout.weight[rows], subset(self.holdout.clusterings, rows))

    def _observed_over_expected(self, rows: np.ndarray) -> Estimate | None:
        holdout = self.holdout
        known = (holdout.positive[rows], self.probability[rows], holdout.weight[rows])
        return observed_over_expected(*known, subset(holdout.clusterings, rows))

    def _misses_unforeseen(self, inside: np.ndarray) -> bool:
        """Even perfect scores catch less where risk is low. Low recall that they foresaw only warns."""
        assert self.alert is not None
        own, others = (self._observed_over_expected(np.flatnonzero(each & ~self.alert)) for each in (inside, ~inside))
        return not own or not others or own.low > others.high

    def _slice(self, name: str, group: Group, alpha: float) -> Slice:
        holdout, gap, rows = self.holdout, self.criteria.slice_gap, group.rows
        outside = np.ones(len(self.score), bool)
        outside[rows] = False
        positive = holdout.positive[rows]
        recall, false_alarms, alerts = (self._alerted(each) for each in (rows[positive], rows[~positive], rows))
        other_recall = self._alerted(np.flatnonzero(outside & holdout.positive))
        other_false_alarms = self._alerted(np.flatnonzero(outside & ~holdout.positive))
        average_precision = auc = other_auc = None
        if 0 < positive.sum() < len(rows):
            average_precision, auc = (each.spread for each in holdout.rank(self.score, rows))
        weak = lower = False
        comparable = min(positive.sum(), holdout.positive[outside].sum()) >= MIN_FLAG_POSITIVES
        if recall and other_recall and comparable:
            lower = other_recall.value - recall.value > gap and _clearly_below(recall, other_recall, alpha)
            weak = lower and self._misses_unforeseen(~outside)
        if auc and comparable and not holdout.positive[outside].all():
            elsewhere = holdout.positive[outside], self.score[outside], holdout.weight[outside]
            other_auc = average_precision_and_auc(*elsewhere)[1]
            lower |= other_auc - auc.value > gap and auc.share(alpha).high < other_auc
            weak |= other_auc - auc.value > gap and auc.share(alpha).high < other_auc - gap / 2
        burdened = bool(
            false_alarms
            and other_false_alarms
            and false_alarms.value > self.criteria.false_alarm_ratio * other_false_alarms.value
            and _clearly_below(other_false_alarms, false_alarms, alpha)
        )
        return Slice(
            name=name,
            rows=len(rows),
            positives=int(positive.sum()),
            average_precision=average_precision.share() if average_precision else None,
            roc_auc=auc.share() if auc else None,
            recall=recall.share() if recall else None,
            alert_rate=alerts.share() if alerts else None,
            false_alarm_rate=false_alarms.share() if false_alarms else None,
            observed_over_expected=self._observed_over_expected(rows),
            comparable=comparable,
            weak=weak,
            burdened=burdened,
            lower=lower,
            others_recall=other_recall.share() if other_recall else None,
            others_false_alarm_rate=other_false_alarms.share() if other_false_alarms else None,
            others_roc_auc=other_auc,
            pooled_groups=group.pooled_groups,
            merged_rows=group.merged_rows,
        )


def _clearly_below(lower: Spread, upper: Spread, alpha: float) -> bool:
    return clearly_below(lower.share(alpha), upper.share(alpha))
