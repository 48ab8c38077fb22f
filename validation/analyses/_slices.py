"""What the analyses of periods, segments and entities share."""

from collections.abc import Mapping

from ...core.text import counted, fixed, listed, percent
from ...evidence.record.judgements import Check
from ...evidence.record.results import Slice
from ..analysis import AnalysisInputs
from ..policy import Criteria
from ..rule import Rule
from ..statistics.slices import Slicer, groups_of
from . import queue
from .calibration import probability_view

SlicesByColumn = dict[str, list[Slice]]


def slicer(inputs: AnalysisInputs) -> Slicer:
    """The candidate's holdout, at its frozen threshold."""
    scores, key = inputs.scores, inputs.candidate
    alert = scores.holdout(key) >= inputs.result(queue.ANALYSIS)[key].threshold.value
    return Slicer(scores.bootstrap, scores.holdout(key), scores.holdout(probability_view(inputs)), alert, inputs.limits)


def slices_by_column(inputs: AnalysisInputs, prefix: str) -> SlicesByColumn:
    """For each column of the score table under `prefix`. Noise is corrected for the slices of all of them."""
    least, cut = inputs.plan.policy.min_group_rows, slicer(inputs)
    columns = {column: groups_of(values, least) for column, values in inputs.scores.holdout_groups(prefix).items()}
    return {column: cut(groups, comparisons=sum(map(len, columns.values()))) for column, groups in columns.items()}


def judge_weak(rule: Rule, groups: Mapping[str, list[Slice]], limits: Criteria, lacking: str) -> Check:
    compared = [
        (column, each) for column, slices in groups.items() if len(slices) > 1 for each in slices if each.comparable
    ]
    if not compared:
        return rule.skip(lacking)
    weak = [(column, each) for column, each in compared if each.weak]
    described = [
        f"{column} {each.name} (recall {percent(each.recall and each.recall.value)}, AUC "
        f"{fixed(each.roc_auc and each.roc_auc.value, 2)}, {counted(each.positives, 'positive')})".strip()
        for column, each in weak
    ]
    limit = f"{limits.slice_gap:g} below the rest in recall or AUC, beyond noise"
    columns = dict.fromkeys(column for column, _ in weak if column)
    return rule.judge(
        not weak, listed(described, 3) or f"none of the {len(compared)} with enough positives", limit, columns
    )
