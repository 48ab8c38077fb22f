"""Each scored row's rating grade, and the grades in their order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.natural_order import natural_order
from ...tables.groups import group_key
from ..analysis import AnalysisInputs

UNGRADED = -1


@dataclass(frozen=True)
class Grading:
    names: list[str]
    """From the safest down."""
    codes: np.ndarray
    """For each row of the score table, a position in `names`."""


def grading(inputs: AnalysisInputs, pd_of_rows: np.ndarray) -> Grading | None:
    frame, scale = inputs.scores.frame, inputs.plan.config.master_scale
    if "rating/grade" in frame:
        given = pd.Categorical(frame["rating/grade"])
        names = list(scale) or _safest_first(given, pd_of_rows)
        places = {group_key(name): at for at, name in enumerate(names)}
        return Grading(
            names, np.array([*(places[group_key(each)] for each in given.categories), UNGRADED])[given.codes]
        )
    if not scale:
        return None
    codes = np.searchsorted([each.up_to or 1 for each in scale.values()][:-1], pd_of_rows)
    return Grading(list(scale), np.where(inputs.scores.all_set_aside(inputs.candidate), UNGRADED, codes))


def _safest_first(grades: pd.Categorical, pd_of_rows: np.ndarray) -> list[str]:
    """In the order of their names, read from whichever end is the safer. Names with no order go by their mean PD."""
    means = {str(name): pd_of_rows[grades.codes == code].mean() for code, name in enumerate(grades.categories)}
    if not means or (ordered := natural_order(list(means))) is None:
        return sorted(means, key=means.__getitem__)
    ranks = np.array([*(ordered.index(each) for each in grades.categories), np.nan])[grades.codes]
    return ordered[::-1] if np.nansum((ranks - np.nanmean(ranks)) * pd_of_rows) < 0 else ordered


def merge_small(sizes: np.ndarray, least: int) -> list[list[int]]:
    """Runs of neighbouring grades that have at least so many obligors each. Empty grades are left out."""
    runs: list[list[int]] = []
    for at in np.flatnonzero(sizes).tolist():
        if runs and sizes[runs[-1]].sum() < least:
            runs[-1].append(at)
        else:
            runs.append([at])
    if len(runs) > 1 and sizes[runs[-1]].sum() < least:
        runs[-2:] = [runs[-2] + runs[-1]]
    return runs
