"""Is the candidate weak in any segment, or do its false alarms fall unevenly?"""

from collections.abc import Iterator

from ...core.text import interval, percent
from ...evidence.record import Assessment
from ...evidence.record.judgements import Check
from ..analysis import Analysis, AnalysisInputs
from ..rule import Rule
from ._slices import SlicesByColumn, first_few, judge_weak, mostly_pooled, place, slices_by_column

WEAK = Rule(
    "segments.weak",
    "No segment is clearly weaker",
    "The model is weak in some segments",
    "Limit its use there, or give those segments their own features or threshold.",
    "medium",
)
BURDEN = Rule(
    "segments.false-alarms",
    "False alarms fall evenly on segments",
    "False alarms fall unevenly on segments",
    "Check that risk justifies it, above all where a segment stands for a protected group.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> SlicesByColumn:
    return slices_by_column(inputs, "segment/", inputs.scores.entity_columns)


def read(record: Assessment) -> SlicesByColumn:
    assert record.diagnostics
    return record.diagnostics.segments


def judge(groups: SlicesByColumn, inputs: AnalysisInputs) -> Iterator[Check]:
    lacking = "too few rows or positives to compare segments" if groups else "no `segments` are named"
    yield judge_weak(WEAK, groups, inputs, lacking)
    if not inputs.plan.config.has_threshold:
        return
    compared = [(column, each) for column, slices in groups.items() if len(slices) > 1 for each in slices]
    if not compared:
        yield BURDEN.skip(lacking)
        return
    burdened = [(column, each) for column, each in compared if each.burdened]
    if not burdened and (unseen := mostly_pooled(groups)):
        yield BURDEN.skip(unseen)
        return
    rates = [
        f"{place(column, each)}: a {inputs.words('false-alarm rate')} of "
        f"{interval(each.false_alarm_rate, form=percent)}, against "
        f"{interval(each.others_false_alarm_rate, form=percent)} elsewhere"
        for column, each in burdened
    ]
    observed = first_few(rates) or f"{len(compared)} segments were compared, and none is clearly over the limit"
    limit = f"{inputs.limits.false_alarm_ratio:g} times the rest, beyond noise"
    yield BURDEN.judge(not burdened, observed, limit, dict.fromkeys(column for column, _ in burdened))


ANALYSIS = Analysis(
    id="segments", version=2, needs="scores", compute=compute, rules=(WEAK, BURDEN), judge=judge, read=read
)
