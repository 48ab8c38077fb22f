"""Gate: rows that a join could not place, or that have no outcome either way. Without any, it gives no check."""

from dataclasses import replace

import numpy as np

from ...core.text import counted, listed, percent
from ...evidence.record.judgements import Check
from ..rule import Rule
from .inputs import GateInputs

MOST_INDETERMINATE = 0.15
MOST_LOST_POSITIVES = 0.1

JOINS = Rule(
    "sources.joins",
    "Every row of a joined source finds its row in the table, and the other way round",
    "Some rows found no partner in a join",
    "Find out whether the sources cover different rows, or write a key differently. A positive that finds no row is "
    "not counted.",
    "medium",
    "warning",
)
POSITIVES = Rule(
    "sources.positives",
    "A list of positives holds only positives",
    "A list of positives may hold cleared cases too",
    "If that column says which cases were confirmed, name it as `data.target`.",
    "high",
    "warning",
)
INDETERMINATE = Rule(
    "sources.indeterminate",
    "Few rows are left out as indeterminate",
    "Many rows are left out as neither positive nor negative",
    "The figures describe only the rest, which are the clearer cases. Give outcomes longer to settle, or count these "
    "rows on one side.",
    "medium",
    "warning",
)
RULES = (JOINS, POSITIVES, INDETERMINATE)


def check(inputs: GateInputs) -> list[Check]:
    return [*_joins(inputs), *_indeterminate(inputs)]


def _joins(inputs: GateInputs) -> list[Check]:
    found, keys, rule = [], [], JOINS
    for join in inputs.dataset.joins:
        if join.unmatched_rows:
            found.append(f"{join.unmatched_rows:,} of the {join.rows:,} in {join.source} are not in the table")
            if join.absent == "negative" and join.unmatched_rows > MOST_LOST_POSITIVES * join.rows:
                rule = replace(JOINS, severity="high")
        if join.unlisted_rows and join.absent == "blank":
            found.append(f"{counted(join.unlisted_rows, 'row')} of the table are not in {join.source}")
        keys += join.key
    checks = [rule.judge(False, listed(found), "none", dict.fromkeys(keys))] if found else []
    if flags := {name: join.source for join in inputs.dataset.joins for name in join.flags}:
        observed = listed([f"{source} has both yes and no in {name}" for name, source in flags.items()])
        checks.append(POSITIVES.judge(False, f"{observed}, and all its rows count as positives", "", flags))
    return checks


def _indeterminate(inputs: GateInputs) -> list[Check]:
    data, holdout = inputs.dataset, inputs.split.holdout
    if not len(left_out := data.indeterminate_times):
        return []
    shares = {"all rows": len(left_out) / (len(left_out) + len(data))}
    if holdout.start < len(data):
        late = np.count_nonzero(left_out >= data.time[holdout.start])
        shares["the holdout's period"] = late / (late + len(data) - holdout.start)
    observed = listed([f"{percent(share)} of {where}" for where, share in shares.items()])
    holds, limit = max(shares.values()) <= MOST_INDETERMINATE, f"at most {percent(MOST_INDETERMINATE)}"
    return [INDETERMINATE.judge(holds, observed, limit, [data.roles["target"]])]
