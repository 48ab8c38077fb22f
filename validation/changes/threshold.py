"""Did the alert queue change, and would it have under the earlier threshold?"""

import math
from collections.abc import Callable, Iterator

from ...core.model_key import ModelKey
from ...core.text import percent
from ...evidence.record import Assessment, Record
from ...evidence.record.judgements import EarlierThreshold, Trigger
from ..policy import Review

UNMEASURED_MOVE = 0.01
"""Without the scores, the relative change in a threshold's value that counts as a move."""


def earlier_threshold(
    old: Assessment, new: Assessment, new_scores: Callable[[], bytes] | None
) -> EarlierThreshold | None:
    """Refitting a threshold hides a shift in the scores. Production's own would have shown it."""
    if not (old.diagnostics and new.diagnostics and new.subject):
        return None
    name, own = new.diagnostics.model, new.subject.threshold
    value, own_value = old.own_threshold(old.diagnostics.model), new.own_threshold(name)
    if value == own_value:
        delivered = own
    elif new_scores:
        from ..analyses.queue import delivered_by
        from ..score_table import ScoreTable

        table = ScoreTable.from_bytes(new_scores(), 0)
        delivered = delivered_by(table, ModelKey(name), new.mirrored(name, value), None)
    elif isinstance(new, Record) and new.previous and new.previous.report_id == old.run.id:
        return new.previous.changes.earlier_threshold
    else:
        return None
    return EarlierThreshold(
        value=value, own_value=own_value, higher_is_safer=new.is_reversed(name), delivered=delivered, own=own
    )


def queue_triggers(
    rules: Review, old: Assessment, new: Assessment, earlier: EarlierThreshold | None
) -> Iterator[Trigger]:
    if not (old.subject and new.subject and old.diagnostics and new.diagnostics):
        return
    before, after = old.subject.threshold, new.subject.threshold
    if rules.operating_fall is not None:
        for name, was, now in (
            ("precision", before.precision, after.precision),
            ("recall", before.recall, after.recall),
        ):
            if was and was.value - (now.value if now else 0) > rules.operating_fall:
                moved = f"from {percent(was.value)} to {percent(now and now.value)}"
                yield Trigger(rule="operating_fall", reason=f"{name} at the threshold went {moved}")
    if (most := rules.alert_ratio) is None:
        return
    if _apart(before.alert_rate.value, after.alert_rate.value, most):
        moved = f"from {percent(before.alert_rate.value)} to {percent(after.alert_rate.value)}"
        yield Trigger(rule="alert_ratio", reason=f"the alert rate went {moved}")
    values = old.own_threshold(old.diagnostics.model), new.own_threshold(new.diagnostics.model)
    moved = f"the threshold moved from {values[0]:,.6g} to {values[1]:,.6g}"
    if earlier is None:
        if not math.isclose(*values, rel_tol=UNMEASURED_MOVE):
            yield Trigger(rule="alert_ratio", reason=f"{moved}, and its effect cannot be seen without `restricted/`")
    elif _apart(earlier.delivered.alerts, after.alerts, most):
        yield Trigger(rule="alert_ratio", reason=f"{moved}, which changes the alerts by over a factor of {most:g}")


def _apart(one: float, other: float, factor: float) -> bool:
    return max(one, other) > factor * min(one, other)
