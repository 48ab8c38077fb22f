"""Each scored row's rating grade, and the grades in their order."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...core.natural_order import are_letter_ratings, natural_order
from ...tables.groups import group_key
from ..analysis import AnalysisInputs

UNGRADED = -1
SHORT_NAME = 4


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
    """Letters go from A, and numbers from whichever end is the safer. Other names go by their mean PD."""
    means = {str(name): pd_of_rows[grades.codes == code].mean() for code, name in enumerate(grades.categories)}
    if not means or (ordered := natural_order(list(means))) is None:
        return sorted(means, key=means.__getitem__)
    if are_letter_ratings(ordered):
        return ordered
    ranks = np.array([*(ordered.index(each) for each in grades.categories), np.nan])[grades.codes]
    return ordered[::-1] if np.nansum((ranks - np.nanmean(ranks)) * pd_of_rows) < 0 else ordered


def name_of(run: list[int], graded: Grading, inputs: AnalysisInputs) -> str:
    """A long name that few rows have may be a stray value, and a customer's."""
    rows, scale = np.bincount(graded.codes + 1)[1:], inputs.plan.config.master_scale
    names = [
        graded.names[at]
        for at in run
        if scale or len(graded.names[at]) <= SHORT_NAME or rows[at] >= inputs.plan.policy.min_group_rows
    ]
    span = " to ".join(dict.fromkeys([*names[:1], *names[-1:]]))
    return span if len(names) == len(run) else f"{span}, with rare grades" if span else f"rare grades ({run[0] + 1})"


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
