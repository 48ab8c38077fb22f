"""What may be said of a column's values in a report: round numbers, and categories that are no one customer's."""

import numpy as np
import pandas as pd

from ...core.text import number
from ...tables.sheet import name_key
from ..analysis import AnalysisInputs
from ..statistics.drift import BLANK, NEW_CATEGORY, Column, DriftReference
from ..statistics.rounding import round_together

ROWS_TO_LOOK_AT = 20_000


def category_name(values: pd.Categorical, code: int, inputs: AnalysisInputs) -> str | None:
    """None for one that has few rows, or few entities. `values` has every row of the table."""
    rows, policy = np.flatnonzero(values.codes == code), inputs.plan.policy
    rows = rows[:: max(len(rows) // ROWS_TO_LOOK_AT, 1)]
    few = any(len(pd.unique(each[rows])) < policy.min_group_entities for each in inputs.run.dataset.entities.values())
    return None if few or len(rows) < policy.min_group_rows else str(values.categories[code])


def bin_name(reference: DriftReference, at: int, values: Column, inputs: AnalysisInputs) -> str:
    """The words that follow "is"."""
    if at == BLANK:
        return "blank"
    if not isinstance(values, pd.Categorical):
        return _range(reference, at)
    if at == NEW_CATEGORY:
        return "a new category"
    bins = reference.categories or {}
    codes = [code for code, name in enumerate(values.categories) if bins.get(name_key(name)) == at]
    name = category_name(values, codes[0], inputs) if len(codes) == 1 else None
    return f"'{name}'" if name else "among the rarer categories"


def _range(reference: DriftReference, at: int) -> str:
    cuts = sorted([(edge, False) for edge in reference.from_] + [(edge, True) for edge in reference.above])
    if not cuts:
        return "filled in"
    shown = list(map(number, round_together(np.array([edge for edge, _ in cuts]), 3)))
    if 1 < at <= len(cuts) and cuts[at - 2][0] == cuts[at - 1][0]:
        return shown[at - 1]
    sides = [f"{'over' if cuts[at - 2][1] else 'at least'} {shown[at - 2]}"] if at > 1 else []
    sides += [f"{'at most' if cuts[at - 1][1] else 'under'} {shown[at - 1]}"] if at <= len(cuts) else []
    return " and ".join(sides)
