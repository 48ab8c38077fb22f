"""Was the exam made easier? Another outcome, less time for it to show, or fewer rows to fail on."""

from collections.abc import Iterator
from typing import Any

from ...core.periods import Clock
from ...evidence.record import Assessment
from ...evidence.record.judgements import Change
from ..policy import Review
from .inputs import differences, flatten

OUTCOME_KEYS = ("data.target", "data.positive", "data.time", "data.weight")
RELABELLED_SHARE = 0.1


def easier_exam(old: Assessment, new: Assessment, rules: Review) -> Iterator[Change]:
    before, after = flatten(old.config), flatten(new.config)
    same_holdout = old.data.holdout_digest == new.data.holdout_digest
    if not same_holdout:  # with the same times, labels and weights, a column was only renamed
        yield from differences(
            "changed outcome", *({key: side.get(key) for key in OUTCOME_KEYS} for side in (before, after))
        )
    delays = before.get("data.label_delay"), after.get("data.label_delay")
    if delays[0] != delays[1] and _length(delays[1], new.data.clock) < _length(delays[0], old.data.clock):
        yield from differences("loosened limit", {"data.label_delay": delays[0]}, {"data.label_delay": delays[1]})
    if (
        old.data.sha256 == new.data.sha256
        and new.data.immature_rows < old.data.immature_rows
        and delays[0] == delays[1]
    ):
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
        yield Change(topic="changed outcome", item="labels of the same period", old=sizes[0], new=sizes[1])


def _length(delay: Any, clock: Clock) -> float:
    from ...tables.times import parse_delay  # it imports pandas, which most comparisons do not need

    return parse_delay(delay, clock)
