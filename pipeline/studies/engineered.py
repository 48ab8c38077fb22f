"""Can the trees get what a foundation model sees from simple combinations of its most important features?"""

import numpy as np

from ...core.text import listed
from ...validation.studies.added_columns import AddedColumns
from ..models.derived import Interactions
from ..models.scorers import FoundationScorer
from ..training.arms import embedding_context
from .inputs import StudyInputs

TOP = 10


def study(inputs: StudyInputs) -> AddedColumns:
    training, family = inputs.training, inputs.training.config.families[0]
    scorer = FoundationScorer(training.schema, embedding_context(training, family), training.runner)
    order = np.argsort(-inputs.importance(scorer, "train"), kind="stable")
    numeric = [at for at in order if not training.categorical[at]]
    top = [training.schema.names[at] for at in (numeric or list(order))[:TOP]]
    return AddedColumns(
        *inputs.add_columns("raw+engineered", Interactions(training.schema, top)),
        id="engineered-features",
        title="Engineered features",
        what="Adding products, ratios and squares",
        method=f"They are made from the numeric features that {family} relies on most in the train window: "
        f"{listed(top, TOP)}.",
    )
