"""What the analyses of periods, segments and entities share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...core.text import count, counted, fixed, interval, listed, percent
from ...evidence.record.judgements import Check
from ...evidence.record.results import Slice
from ..analysis import AnalysisInputs
from ..rule import Rule
from ..statistics.slices import Slicer, groups_of
from . import queue
from .calibration import probability_view

SlicesByColumn = dict[str, list[Slice]]
MOST_POOLED = 0.2
FORESEEN = (
    "The gap is real, though the scores there may only be lower because risk is. Decide whether one threshold for all "
    "is acceptable."
)


def slicer(inputs: AnalysisInputs) -> Slicer:
    """The candidate's holdout, at its frozen threshold."""
    scores, key = inputs.scores, inputs.candidate
    probability = scores.holdout(probability_view(inputs))
    return Slicer(scores.bootstrap, scores.holdout(key), probability, queue.alerts(inputs), inputs.limits)


def slices_by_column(inputs: AnalysisInputs, prefix: str, entities: Sequence[np.ndarray] = ()) -> SlicesByColumn:
    """For each column of the score table under `prefix`. Noise is corrected for the slices of all of them."""
    policy, cut = inputs.plan.policy, slicer(inputs)
    columns = {
        column: groups_of(values, policy.min_group_rows, entities, policy.min_group_entities)
        for column, values in inputs.scores.holdout_groups(prefix).items()
    }
    return {column: cut(groups, comparisons=sum(map(len, columns.values()))) for column, groups in columns.items()}


def judge_weak(rule: Rule, groups: Mapping[str, list[Slice]], inputs: AnalysisInputs, lacking: str) -> Check:
    limits = inputs.limits
    compared = [
        (column, each) for column, slices in groups.items() if len(slices) > 1 for each in slices if each.comparable
    ]
    if not compared:
        return rule.skip(lacking)
    gaps = [f"{100 * limits.slice_gap:g} points in recall"] if inputs.plan.config.has_threshold else []
    gaps.append(f"{2 * limits.slice_gap:g} in Gini" if inputs.is_credit else f"{limits.slice_gap:g} in AUC")
    limit = f"falling short of the rest by {' or '.join(gaps)}, beyond noise"
    if flagged := [pair for pair in compared if pair[1].weak] or [pair for pair in compared if pair[1].lower]:
        if not flagged[0][1].weak:
            rule = replace(rule, severity="low", on_breach="warning", remedy=FORESEEN)
        flagged += [pair for pair in compared if pair[1].lower and pair not in flagged]
        columns = dict.fromkeys(column for column, _ in flagged if column)
        return rule.judge(False, first_few([_described(*pair, inputs) for pair in flagged]), limit, columns)
    if unseen := mostly_pooled(groups):
        return rule.skip(unseen)
    lowest = min(compared, key=lambda pair: figure.value if (figure := pair[1].recall or pair[1].roc_auc) else 1)
    observed = f"of {len(compared)} compared, the weakest is {_described(*lowest, inputs)}"
    own, others = lowest[1].recall, lowest[1].others_recall
    if own and others and others.value - own.value > limits.slice_gap:
        observed += "; that gap is within noise, which does not rule it out"
    return rule.judge(True, observed, limit)


def mostly_pooled(groups: Mapping[str, list[Slice]]) -> str | None:
    """A weak group can hide in a pool. Says so where one holds much of a column's positives."""
    hidden = [
        f"{count(each.positives)} of {counted(sum(other.positives for other in slices), 'positive')} by {column}"
        for column, slices in groups.items()
        for each in slices
        if each.pooled_groups > 1 and each.positives > MOST_POOLED * sum(other.positives for other in slices)
    ]
    return f"{listed(hidden, 3)} are in pooled groups, which were not compared one by one" if hidden else None


def first_few(places: Sequence[str], most: int = 3) -> str:
    return "; ".join([*places[:most], *([f"and {len(places) - most} more"] if len(places) > most else [])])


def place(column: str, found: Slice) -> str:
    return f"{column} '{found.name}'" if column else found.name


def _described(column: str, found: Slice, inputs: AnalysisInputs) -> str:
    sides = []
    if found.recall:
        own, others = (interval(each, form=percent) for each in (found.recall, found.others_recall))
        sides.append(f"{inputs.words('recall')} {own} against {others} elsewhere")
    if found.roc_auc and (other_auc := found.others_roc_auc) is not None:
        name, own, other = "AUC", found.roc_auc.value, other_auc
        if inputs.is_credit:
            name, own, other = "Gini", 2 * own - 1, 2 * other - 1
        sides.append(f"{name} {fixed(own, 2)} against {fixed(other, 2)}")
    return f"{place(column, found)}, with {counted(found.positives, inputs.plan.config.event)}: {', and '.join(sides)}"
