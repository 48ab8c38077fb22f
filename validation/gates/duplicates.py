"""Gate: no id or duplicate row appears in two windows."""

import numpy as np
import pandas as pd

from ...core.text import counted, listed, percent
from ...evidence.record.judgements import Check
from ..rule import Rule
from .inputs import GateInputs

DISTINCT_SHARE = 0.99
IDS = Rule(
    "duplicates.ids",
    "No id stands in two windows",
    "One record stands in two windows",
    "Remove the repeats. If the column names a customer and not a record, list it under `entities`.",
)
TWINS = Rule(
    "duplicates.twins",
    "No row repeats the features of a row in an earlier window",
    "Rows repeat the features of rows in earlier windows",
    "Find out whether the extract repeats records, and remove the repeats if so.",
)
RULES = (IDS, TWINS)


def check(inputs: GateInputs) -> list[Check]:
    window = np.full(len(inputs.dataset), -1, np.int8)
    for at, rows in enumerate(inputs.split.windows.values()):
        window[rows] = at
    return [_ids(inputs, window), _twins(inputs, window)]


def _repeats(hashes: np.ndarray, window: np.ndarray) -> tuple[np.ndarray, int]:
    """A mask of the rows whose hash appears in an earlier window, and the number of distinct hashes."""
    ordered = np.sort(hashes)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    rows = np.flatnonzero(pd.Series(hashes, copy=False).isin(repeated).to_numpy() & (window >= 0))
    _, first, group = np.unique(hashes[rows], return_index=True, return_inverse=True)
    twin = np.zeros(len(hashes), bool)
    twin[rows] = window[rows] > window[rows[first]][group]
    return twin, len(hashes) - len(repeated)


def _ids(inputs: GateInputs, window: np.ndarray) -> Check:
    data = inputs.dataset
    if data.id is None or not data.id.any():
        return IDS.skip("no `id` column is named, or it is blank")
    known = data.id != 0
    across, distinct = _repeats(data.id[known], window[known])
    column = [data.roles["id"]]
    if across.any():
        first = data.row[known][across].min() + 1
        observed = f"{counted(across.sum(), 'row')} with an id from an earlier window, first at data row {first:,}"
        return IDS.judge(False, observed, "none", column)
    if distinct < len(data):
        observed = f"none does, but {counted(len(data) - distinct, 'id')} are blank or repeat within a window"
        return _warning(IDS, observed, "none", column, "Some ids are blank or repeat within a window")
    return IDS.judge(True, f"{distinct:,} ids, all distinct", "none")


def _twins(inputs: GateInputs, window: np.ndarray) -> Check:
    data, max_share = inputs.dataset, inputs.policy.rules.gates.twin_share
    if not data.features.shape[1]:
        return TWINS.skip("no features")
    twin, distinct = _repeats(data.fingerprint, window)
    limit = f"{percent(max_share)} of a window's positives, where {percent(DISTINCT_SHARE)} of rows are distinct"
    over = [
        f"{(twin & data.positive)[rows].sum():,} of {data.positive[rows].sum():,} positives in {name}"
        for name, rows in inputs.split.windows.items()
        if (twin & data.positive)[rows].sum() > max_share * data.positive[rows].sum()
    ]
    # Copied positives lower the distinct share themselves, so the negatives' own share counts too.
    negatives = ~data.positive
    among_negatives = (
        _repeats(data.fingerprint[negatives], window[negatives])[1] / max(negatives.sum(), 1) if over else 0
    )
    if over and max(distinct / len(data), among_negatives) >= DISTINCT_SHARE:
        return TWINS.judge(False, listed(over), limit)
    if twin.any():
        observed = f"{counted(twin.sum(), 'row')}, {(twin & data.positive).sum():,} of them positive"
        return _warning(
            TWINS, f"{observed}; {percent(distinct / len(data))} of rows are distinct", limit, [], TWINS.breach
        )
    return TWINS.judge(True, "no twins", limit)


def _warning(rule: Rule, observed: str, limit: str, columns: list[str], breach: str) -> Check:
    return rule.result("warning", observed, limit, columns).replace(severity="low", breach=breach)
