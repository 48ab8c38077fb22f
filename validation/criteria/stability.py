"""Do the data and the results hold over time and across groups?"""

from collections.abc import Iterator, Mapping

from ...core.text import counted, fixed, interval, listed, percent
from ...evidence.record import Record
from ...evidence.record.judgements import Check
from ...evidence.record.results import Slice
from ..policy import Criteria
from ..rule import Rule
from .performance import OFF

BASE_RATE = Rule(
    "drift.base-rate",
    "The base rate held",
    "The base rate drifted",
    "Find the cause. Thresholds and probabilities set on earlier rows will not hold at the new rate.",
)
FEATURES = Rule(
    "drift.features",
    "The features held their distributions",
    "Features drifted",
    "Find the cause for each. Drop or replace those that only track the calendar.",
    "medium",
)
SCORE = Rule(
    "drift.score",
    "The score held its distribution",
    "The score drifted between calibration and the holdout",
    "Expect alert volumes to move, and plan to reset the threshold.",
    "medium",
)
PERIODS = Rule(
    "stability.periods",
    "No period of the holdout is weak",
    "The model is weak in part of the holdout",
    "Find what changed then, and set the retraining interval by it.",
    "medium",
)
WEAK = Rule(
    "segments.weak",
    "No segment is weak",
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
ENTITIES = Rule(
    "entities.overlap",
    "The model does as well whatever an entity's history",
    "The model's results depend on an entity's history",
    "If it is meant to find new cases, judge it by the entities with no earlier positive.",
    "medium",
)


def base_rate(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.drift
    before, after, most = record.drift.rate_before, record.drift.rate_holdout, limits.base_rate_ratio
    if most is None or not before.value:
        yield BASE_RATE.skip(OFF if most is None else "no positives before the calibration window")
        return
    moved = not 1 / most <= after.value / before.value <= most and (after.low > before.high or after.high < before.low)
    observed = f"{interval(before, form=percent)} before calibration, {interval(after, form=percent)} in the holdout"
    yield BASE_RATE.judge(not moved, observed, f"a factor of {most:g}, beyond noise")


def features(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.drift
    found, most = record.drift.features, limits.feature_psi
    if most is None or not found:
        yield FEATURES.skip(OFF if most is None else "no features")
        return
    moved = [each for each in found if each.psi > most and each.beyond_noise]
    told = listed([f"{each.name} (PSI {fixed(each.psi, 2)})" for each in moved or found[:1]], 4)
    observed = f"{len(moved)} of {len(found)}: {told}" if moved else f"the largest is {told}"
    yield FEATURES.judge(not moved, observed, f"PSI {most:g}, beyond noise", [each.name for each in moved])


def score(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.diagnostics
    psi, most = record.diagnostics.score_psi, limits.score_psi
    if most is None:
        yield SCORE.skip(OFF)
    else:
        moved = psi > most and record.diagnostics.score_drift_beyond_noise
        yield SCORE.judge(not moved, f"PSI {fixed(psi)}", f"PSI {most:g}, beyond noise")


def _judge_weak(rule: Rule, groups: Mapping[str, list[Slice]], limits: Criteria, lacking: str) -> Check:
    compared = [
        (column, each) for column, slices in groups.items() if len(slices) > 1 for each in slices if each.comparable
    ]
    if not compared:
        return rule.skip(lacking)
    weak = [(column, each) for column, each in compared if each.weak]
    told = [
        f"{column} {each.name} (recall {percent(each.recall and each.recall.value)}, AUC "
        f"{fixed(each.roc_auc and each.roc_auc.value, 2)}, {counted(each.positives, 'positive')})".strip()
        for column, each in weak
    ]
    limit = f"{limits.slice_gap:g} below the rest in recall or AUC, beyond noise"
    columns = dict.fromkeys(column for column, _ in weak if column)
    return rule.judge(not weak, listed(told, 3) or f"none of the {len(compared)} with enough positives", limit, columns)


def periods(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.diagnostics
    yield _judge_weak(
        PERIODS, {"": record.diagnostics.periods}, limits, "too few positives or times to compare periods"
    )


def segments(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.diagnostics
    groups = record.diagnostics.segments
    lacking = "too few rows or positives to compare segments" if groups else "no `segments` are named"
    yield _judge_weak(WEAK, groups, limits, lacking)
    compared = [(column, each) for column, slices in groups.items() if len(slices) > 1 for each in slices]
    burdened = [(column, each) for column, each in compared if each.burdened]
    told = listed(
        [f"{column} {each.name}: {interval(each.false_alarm_rate, form=percent)}" for column, each in burdened], 3
    )
    limit = f"{limits.false_alarm_ratio:g} times the rest, beyond noise"
    columns = dict.fromkeys(column for column, _ in burdened)
    yield (
        BURDEN.judge(not burdened, told or f"none of {len(compared)} stands out", limit, columns)
        if compared
        else BURDEN.skip(lacking)
    )


def entities(record: Record, limits: Criteria) -> Iterator[Check]:
    assert record.diagnostics
    groups = record.diagnostics.entities
    yield _judge_weak(
        ENTITIES, groups, limits, "too few rows or positives to compare" if groups else "no `entities` are named"
    )
