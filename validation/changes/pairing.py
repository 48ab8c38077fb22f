"""Two dossiers' scores on the same rows: paired intervals, and the alerts gained and lost."""

from functools import cache

import numpy as np

from ...evidence.record import Assessment
from ...evidence.record.judgements import Movement, Turnover
from ..score_table import ScoreTable
from ..statistics.ranking import Resampled
from .results import AUC, AVERAGE_PRECISION, GINI, subject_label

# Ways to know a row again, beside its time and label. The surest is first.
_KEYS = (("key/id",), ("key/features",), ("row",), ())


def align(old: ScoreTable, new: ScoreTable) -> np.ndarray | None:
    """For each holdout row of `old`, its position in the holdout of `new`."""
    for key in _KEYS:
        if not all(column in score_table.frame for column in key for score_table in (old, new)):
            continue
        columns = [[score_table.holdout(column) for column in ("label", *key, "time")] for score_table in (old, new)]
        one, other = (np.lexsort(each) for each in columns)
        if all(np.array_equal(a[one], b[other]) for a, b in zip(*columns, strict=True)):
            # Rows that the key cannot tell apart may be paired any way round only if one side scored them alike.
            alike = np.logical_and.reduce([column[one][1:] == column[one][:-1] for column in columns[0]])
            for score_table, order in ((old, one), (new, other)):
                if not any(np.diff(score_table.holdout(name)[order])[alike].any() for name in score_table.models):
                    return other[np.argsort(one)]
    return None


def paired(
    old: Assessment, new: Assessment, old_scores: bytes, new_scores: bytes, results: list[Movement]
) -> tuple[list[Movement], Turnover | None, str]:
    assert old.diagnostics and new.diagnostics and old.subject and new.subject
    before, after = ScoreTable.from_bytes(old_scores, 0), ScoreTable.from_bytes(new_scores, 0)
    order = align(before, after)
    if order is None:
        return (
            results,
            None,
            " The rows cannot be matched one to one, so no paired claim is made: name `data.id` in both.",
        )
    holdout = before.bootstrap

    @cache
    def differences(one: str, other: str) -> dict[str, Resampled]:
        was, now = holdout.rank(before.holdout(one)), holdout.rank(after.holdout(other)[order])
        return {AVERAGE_PRECISION: now[0] - was[0], AUC: now[1] - was[1], GINI: now[1].gini - was[1].gini}

    names = {
        name: (name, name) for name, model in old.models.items() if name in new.models and model.view == "headline"
    }
    names[subject_label(old, new)] = (old.diagnostics.model, new.diagnostics.model)
    with_intervals = [
        each.replace(paired=differences(*names[each.model])[each.figure].spread.symmetric())
        if each.model in names and each.figure in (AVERAGE_PRECISION, AUC, GINI)
        else each
        for each in results
    ]
    if not (old.has_threshold and new.has_threshold):
        return with_intervals, None, ""
    was = before.holdout(old.diagnostics.model) >= old.subject.threshold.value
    now = after.holdout(new.diagnostics.model)[order] >= new.subject.threshold.value
    gained, lost = holdout.weight * (now & ~was), holdout.weight * (was & ~now)
    turnover = Turnover(
        alerts_gained=gained.sum(),
        alerts_lost=lost.sum(),
        positives_gained=gained[holdout.positive].sum(),
        positives_lost=lost[holdout.positive].sum(),
    )
    return with_intervals, turnover, ""
