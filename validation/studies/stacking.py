"""Would stacking help? Only if the models look at different things."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ...core.config import ALL_HISTORY
from ...core.text import fixed, interval
from ...evidence.record.results import Study
from ..analysis import AnalysisInputs
from .shared import beyond_noise, correlation, gain

TOP = 5


@dataclass(frozen=True)
class Stacking:
    importance: dict[str, np.ndarray]
    """Of each raw feature, by model."""
    stacked: np.ndarray
    all_history: np.ndarray

    def report(self, inputs: AnalysisInputs) -> Study:
        scores = inputs.scores
        ranks = {name: pd.Series(values).rank().to_numpy() for name, values in self.importance.items()}
        top = {name: set(np.argsort(-values, kind="stable")[:TOP]) for name, values in self.importance.items()}
        pairs = {(a, b): correlation(ranks[a], ranks[b]) for a, b in combinations(ranks, 2)}
        lowest = min((value for value in pairs.values() if value is not None), default=None)
        change = gain(scores, self.stacked, self.all_history)
        return Study(
            id="stacking",
            title="Would stacking help?",
            summary=f"The least alike pair of models ranks the features with a correlation of {fixed(lowest, 2)}. "
            f"Stacking changed the average precision of {ALL_HISTORY} by {interval(change, signed=True)}, "
            f"{beyond_noise(change)}.",
            method=f"Permutation importance of {len(ranks[ALL_HISTORY])} raw features, on a weighted sample of the "
            "calibration window. A stack has most to gain where the correlation is low.",
            columns=["Model", "Other model", "Spearman correlation", f"Shared among the top {TOP}"],
            rows=[[a, b, value, len(top[a] & top[b])] for (a, b), value in pairs.items()],
        )
