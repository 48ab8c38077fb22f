"""Would stacking help? Only if the models look at different things."""

from itertools import combinations

import numpy as np
import pandas as pd

from ...core.config import ALL_HISTORY
from ...core.text import fixed, interval
from ...evidence.record.results import Study
from ..training.challengers import stack, stack_members
from .inputs import StudyInputs, beyond_noise, correlation

TOP = 5


def study(inputs: StudyInputs) -> Study:
    members = stack_members(inputs.trained)
    importance = {each.name: inputs.importance(each.rescore, "calibration") for each in members if each.rescore}
    ranks = {name: pd.Series(values).rank().to_numpy() for name, values in importance.items()}
    top = {name: set(np.argsort(-values, kind="stable")[:TOP]) for name, values in importance.items()}
    pairs = {(a, b): correlation(ranks[a], ranks[b]) for a, b in combinations(importance, 2)}
    gain = inputs.gain(inputs.trained.get("stack") or stack(inputs.training, inputs.trained))
    lowest = min((value for value in pairs.values() if value is not None), default=None)
    return Study(
        id="stacking",
        title="Would stacking help?",
        summary=f"The least alike pair of models ranks the features with a correlation of {fixed(lowest, 2)}. Stacking "
        f"changed the average precision of {ALL_HISTORY} by {interval(gain, signed=True)}, {beyond_noise(gain)}.",
        method=f"Permutation importance of {len(inputs.training.codebook)} raw features, on a weighted sample of the "
        "calibration "
        "window. A stack has most to gain where the correlation is "
        "low.",
        columns=["Model", "Other model", "Spearman correlation", f"Shared among the top {TOP}"],
        rows=[[a, b, value, len(top[a] & top[b])] for (a, b), value in pairs.items()],
    )
