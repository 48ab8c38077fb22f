"""The gates on new rows, through pandera and Great Expectations as in a validation."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from ...core.model_config import TOLERANCE
from ...core.periods import moment
from ...core.text import counted, listed
from ...evidence.record.judgements import Check
from ...tables.dataset import THIRD_LABEL, usable_weights
from ..expectations import ENGINE, validate, worst
from ..gates import environment, own_models, schema, score_range
from ..gates.duplicates import IDS
from ..implementation.gaps import decimals_of, differ
from ..rule import Rule
from ..supplied import FEW, ROUNDING, SuppliedScale

LATER = Rule(
    "time-order.monitoring",
    "Monitored rows are later than the validated holdout",
    "Some rows lie within the validated period, and are left out",
    "Nothing needs doing if the extract was meant to overlap.",
    "low",
    "warning",
    ENGINE,
)
OVERLAP = Rule(
    "duplicates.overlap",
    "Rows that are given again say what they said before",
    "Rows that were given again have other scores or outcomes",
    "The earlier ones stand. Revise outcomes with `--labels`. If the scores were wrong, monitor those rows anew.",
    "medium",
    "warning",
)
SCORES = replace(
    schema.SCORES,
    title="Every row has a score",
    breach="Some rows have no score",
    remedy="Score them, or list the code for `no score` under `special`.",
)
LABELS = replace(
    schema.LABELS,
    title="Every label is blank, or one that the validation knew",
    breach="Some labels have another value",
    remedy="Make those blank, if their outcome is not known.",
)
REPEATS = replace(
    IDS,
    title="No id stands at two times",
    breach="Some ids stand at two times",
    remedy="Find out whether these are one event.",
    severity="medium",
    on_breach="warning",
    engine="pandera",
)
VERSIONS = replace(
    environment.SHIPPED,
    title="The model runs on the versions that it was validated on",
    breach="The model runs on other versions",
    remedy="Give production's scores too, so that they are compared.",
)


def seen_before(keys: np.ndarray) -> np.ndarray:
    """Sorting finds that there is no repeat several times faster than hashing does."""
    ordered = np.sort(keys)
    return pd.Series(keys).duplicated().to_numpy() if (ordered[1:] == ordered[:-1]).any() else np.zeros(len(keys), bool)


def schema_checks(time: np.ndarray, score: np.ndarray, weight: np.ndarray, roles: Mapping[str, str]) -> list[Check]:
    rows, (earliest, latest) = np.arange(len(time)), schema.REAL_DATES
    checks = [
        schema.check_rows(schema.TIMES, {roles["time"]: time}, lambda each: (each > earliest) & (each < latest), rows),
        schema.check_rows(SCORES, {roles["score"]: score}, np.isfinite, rows),
    ]
    if "weight" in roles:
        checks.append(schema.check_rows(schema.WEIGHTS, {roles["weight"]: weight}, usable_weights, rows))
    return checks


def range_check(score: np.ndarray, scale: SuppliedScale, name: str) -> Check:
    """For probabilities. Scores in per cent would all count as 1."""
    stray = ((score < -ROUNDING) | (score > 1 + ROUNDING)) & ~scale.is_special(score)
    rule = replace(score_range.RANGE, severity="high" if stray.mean() > FEW else "low", engine="pandera")
    return schema.check_rows(rule, {name: stray}, lambda each: ~each, np.arange(len(score)))


def label_check(labels: np.ndarray, name: str) -> Check:
    return schema.check_rows(LABELS, {name: labels}, lambda each: each != THIRD_LABEL, np.arange(len(labels)))


def id_check(ids: np.ndarray, rows: np.ndarray, name: str | None) -> Check:
    """`ids` are all that were taken so far, of which the last are this file's `rows`."""
    if not name:
        return REPEATS.skip("there is no id column, so rows are told apart by time, score and amount")
    if not ids[len(ids) - len(rows) :].any():
        return REPEATS.skip("no new row has an id")
    repeated = (seen_before(ids) & (ids != 0))[len(ids) - len(rows) :]
    return schema.check_rows(REPEATS, {name: repeated}, lambda each: ~each, rows)


def overlap_check(rows: int, rescored: int, stale: int) -> Check:
    if not rows:
        return OVERLAP.skip("the rows that are given twice lie within the validated period")
    observed = f"of {counted(rows, 'row')}, {rescored:,} have another score, and {stale:,} would undo an outcome"
    rule = replace(OVERLAP, severity="high") if rescored > max(FEW * rows, 1) else OVERLAP
    return rule.judge(not (rescored or stale), observed, "none")


def time_order_check(time: np.ndarray, holdout_end: float) -> Check:
    later = {"column": "time", "strict_min": True, "min_value": holdout_end}
    status = worst(validate([(pd.DataFrame({"time": time}), [("expect_column_min_to_be_between", later)])])[0])
    observed = f"{counted(int((time <= holdout_end).sum()), 'row')} up to {moment(holdout_end, 'dates')}"
    return LATER.result("warning" if status == "failed" else status, observed, "none")


def agreement_check(model: np.ndarray, column: np.ndarray, name: str, tolerance: float = TOLERANCE) -> Check:
    rule = replace(own_models.AGREEMENT, remedy="`score --against` shows where and why they differ.")
    limit = f"within {tolerance:g}"
    if not len(model):
        return rule.judge(False, f"{name} has only special codes", limit, [name])
    differing = differ(model, column, tolerance)
    if differing.any() and (decimals_of(model, column) or 0) >= own_models.LEAST_DECIMALS:
        rule = replace(rule, breach="Production's scores are rounded", severity="low", on_breach="warning")
    observed = f"{name} differs from the model in {differing.sum():,} of {counted(len(model), 'row')}"
    return rule.judge(not differing.any(), observed, limit, [name])


def version_check(validated: Mapping[str, str], installed: Mapping[str, str], libraries: set[str]) -> Check:
    changed = [
        f"{name} {installed.get(name, 'absent')} for {validated[name]}"
        for name in sorted(libraries & validated.keys())
        if installed.get(name) != validated[name]
    ]
    return VERSIONS.judge(not changed, listed(changed, 12) or "as validated", "exact")
