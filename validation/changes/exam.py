"""Was the exam made easier? Another outcome, less time for it to show, or fewer rows to fail on."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from ...core.periods import period
from ...evidence.record import Assessment
from ...evidence.record.inputs import DataFacts, Drift, Window
from ...evidence.record.judgements import Change
from ..policy import Review
from .inputs import differences, flatten

OUTCOME_KEYS = ("data.target", "data.positive", "data.negative", "data.indeterminate", "data.time", "data.weight")
RELABELLED = "labels of the same period"
RELABELLED_SHARE = 0.1
REWEIGHTED_SHARE = 0.2


def easier_exam(old: Assessment, new: Assessment, rules: Review) -> Iterator[Change]:
    before, after = flatten(old.config), flatten(new.config)
    same_holdout = old.data.holdout_digest == new.data.holdout_digest
    if not same_holdout:  # with the same times, labels and weights, a column was only renamed
        yield from differences(
            "changed outcome", *({key: side.get(key) for key in OUTCOME_KEYS} for side in (before, after))
        )
    delays = before.get("data.label_delay"), after.get("data.label_delay")
    if delays[0] != delays[1] and _length(delays[1], new.data) < _length(delays[0], old.data):
        yield from differences("loosened limit", {"data.label_delay": delays[0]}, {"data.label_delay": delays[1]})
    if _digests(old) == _digests(new) and new.data.immature_rows < old.data.immature_rows and delays[0] == delays[1]:
        key = "data.labels_as_of"  # the same file cannot have been extracted later
        yield from differences("loosened limit", {key: before.get(key)}, {key: after.get(key)})
    for key in (key for key in after if key.startswith("scores.") and key.endswith(".special")):
        if set(after[key]) - set(before.get(key, ())):
            yield from differences("loosened limit", {key: before.get(key)}, {key: after[key]})

    was, now = old.windows["holdout"], new.windows["holdout"]
    sizes = [f"{each.rows:,} rows, {each.positives:,} positives" for each in (was, now)]
    least = rules.holdout_share
    # Counts of positives vary more by chance than counts of rows, so they get the limit's square.
    if least is not None and (now.rows < least * was.rows or now.positives < least**2 * was.positives):
        yield Change(topic="smaller holdout", item="holdout", old=sizes[0], new=sizes[1])
    elif (was.start, was.end) == (now.start, now.end) and abs(
        now.positives - was.positives
    ) > RELABELLED_SHARE * was.positives:
        yield Change(topic="changed outcome", item=RELABELLED, old=sizes[0], new=sizes[1])
    elif counts := _relabelled(old, new):
        yield Change(topic="changed outcome", item=RELABELLED, old=counts[0], new=counts[1])
    if before.get("data.weight") == after.get("data.weight") and (weights := _reweighted(old, new)):
        yield Change(topic="changed outcome", item="weight of a negative", old=weights[0], new=weights[1])


def _digests(record: Assessment) -> list[str]:
    return [record.data.sha256, *(join.sha256 for join in record.data.joins)]


@dataclass(frozen=True)
class _RunningTotal:
    """The positives before each edge of a record's periods."""

    edges: list[float]
    totals: list[int]

    @classmethod
    def of(cls, drift: Drift, holdout: Window) -> _RunningTotal:
        edges = [*(each.start for each in drift.rates), math.nextafter(holdout.end or 0, math.inf)]
        return cls(edges, [0, *accumulate(each.positives for each in drift.rates)])

    def before(self, time: float) -> tuple[int, float, int]:
        """The least that there can be, an estimate, and the most."""
        low, high = bisect_right(self.edges, time) - 1, bisect_left(self.edges, time)
        part = (time - self.edges[low]) / (self.edges[high] - self.edges[low]) if high > low else 0
        least, most = self.totals[low], self.totals[high]
        return least, least + part * (most - least), most


def _relabelled(old: Assessment, new: Assessment) -> tuple[str, str] | None:
    """The positives of the period that both tables cover, where they surely differ. The cuts play no part."""
    if not (old.drift and new.drift) or not old.data.clock == new.data.clock != "file order":
        return None
    older = _RunningTotal.of(old.drift, old.windows["holdout"])
    newer = _RunningTotal.of(new.drift, new.windows["holdout"])
    shared = [at for at, edge in enumerate(older.edges) if newer.edges[0] <= edge <= newer.edges[-1]]
    if len(shared) < len(older.edges) / 3:  # the last periods alone gain positives as outcomes come in
        return None
    start, end = older.edges[shared[0]], older.edges[shared[-1]]
    first, last = newer.before(start), newer.before(end)
    was, now = older.totals[shared[-1]] - older.totals[shared[0]], last[1] - first[1]
    if last[0] - first[2] <= was <= last[2] - first[0] or abs(now - was) <= RELABELLED_SHARE * was:
        return None
    return f"{was:,} positives, {period(start, end, old.data.clock)}", f"about {now:,.0f}"


def _reweighted(old: Assessment, new: Assessment) -> tuple[str, str] | None:
    """In the largest window, which two versions mostly share, and in any of the same period."""
    largest = max(old.windows, key=lambda name: old.windows[name].rows)
    for name, was in old.windows.items():
        now = new.windows.get(name, new.windows["calibration"])
        if name == largest or (was.start, was.end) == (now.start, now.end):
            before, after = _negative_weight(was), _negative_weight(now)
            if before and after and abs(after - before) > REWEIGHTED_SHARE * before:
                return f"{before:.3g} times a positive's, in {name}", f"{after:.3g} times"
    return None


def _negative_weight(window: Window) -> float | None:
    if not window.prevalence or window.positives == window.rows:
        return None
    return (1 / window.prevalence - 1) * window.positives / (window.rows - window.positives)


def _length(delay: Any, data: DataFacts) -> float:
    from ...tables.times import parse_delay  # it imports pandas, which most comparisons do not need

    return parse_delay(delay, data.clock, data.time_unit)
