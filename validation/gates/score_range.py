"""Supplied scores keep to their scale."""

from dataclasses import replace

import numpy as np

from ...core.text import counted, listed, significant
from ...evidence.record.judgements import Check
from ..rule import Rule
from ..supplied import FEW, MOST_CODES, UNBOUNDED
from .inputs import GateInputs

RANGE = Rule(
    "schema.score-range",
    "Supplied scores keep to their scale",
    "Some supplied scores are stray or extreme",
    "Find their cause. If a value is a code for `no score`, list it under that score's `special`.",
    "low",
    "warning",
)
RULES = (RANGE,)
CODE_ROWS = 5
LIMIT = "probabilities within 0 to 1; other scores no further from the calibration window's than half their range"


def check(inputs: GateInputs) -> list[Check]:
    if not inputs.scales:
        return []
    rows, described, notes, columns, severity = inputs.split.judged, [], [], [], "low"
    for name, scale in inputs.scales.items():
        values = inputs.dataset.scores[name][rows]
        if special := scale.is_special(values).sum():
            notes.append(f"{name} has a special code in {counted(special, 'row')}, ranked as the least risky")
        if not (stray := scale.is_stray(values)).any():
            continue
        distinct, counts = np.unique(values[stray], return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MOST_CODES]
        shown = list(dict.fromkeys(_shown(distinct.item(at), counts.item(at), scale.probability) for at in commonest))
        first = inputs.dataset.row[rows][stray].min() + 1
        described.append(f"{name}: {counted(stray.sum(), 'row')}, such as {listed(shown)}, first at data row {first:,}")
        columns.append(inputs.config.supplied[name].column)
        if stray.mean() > FEW:
            severity = "high"
        elif scale.probability and severity == "low":
            severity = "medium"
    if not described and (unseen := [name for name, scale in inputs.scales.items() if scale.usual[1] == UNBOUNDED]):
        return [RANGE.skip(f"the calibration window has only special codes for {listed(unseen)}")]
    observed = "; ".join([*(described or [f"{counted(len(rows), 'row')} conform"]), *notes])
    return [replace(RANGE, severity=severity).judge(not described, observed, LIMIT, columns)]


def _shown(value: float, rows: int, probability: bool) -> str:
    """A score on another scale may be one row's amount, so it is rounded unless several rows share it."""
    rounded = float(f"{value:.1e}")
    return (
        f"{value:.9g}" if probability or rows >= CODE_ROWS or rounded == value else f"about {significant(rounded, 2)}"
    )
