"""Can the trees get what a foundation model sees from simple combinations of its most important features?"""

from functools import partial

import numpy as np

from ...core.text import listed
from ...evidence.record.results import Study
from ..training.arms import embedding_context
from ..training.embedding import direct_margins
from .inputs import StudyInputs

TOP = 10


def study(inputs: StudyInputs) -> Study:
    training, family = inputs.training, inputs.training.config.families[0]
    importance = inputs.importance(partial(direct_margins, training, embedding_context(training, family)), "train")
    order = np.argsort(-importance, kind="stable")
    top = ([at for at in order if not training.categorical[at]] or list(order))[:TOP]
    left, right = np.triu_indices(len(top), 1)

    def derive(rows: np.ndarray) -> np.ndarray:
        values = training.raw.raw[rows][:, top]
        with np.errstate(all="ignore"):
            made = np.hstack([values[:, left] * values[:, right], values[:, left] / values[:, right], values**2])
        return np.where(np.isfinite(made), made, np.nan)

    names = listed([list(training.codebook)[at] for at in top], TOP)
    return inputs.against_all_history(
        inputs.with_columns("raw+engineered", derive, top),
        id="engineered-features",
        title="Engineered features",
        what="Adding products, ratios and squares",
        method=f"They are made from the numeric features that {family} relies on most in the train window: {names}.",
    )
