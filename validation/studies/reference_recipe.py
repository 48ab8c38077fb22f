"""What would the reference study's own recipe have shown?"""

from dataclasses import dataclass

import numpy as np

from ...core.config import ALL_HISTORY
from ...core.model_key import ModelKey
from ...core.text import fixed
from ...evidence.record.results import Study
from ..analysis import AnalysisInputs
from ..roles import embedding_arms
from .shared import average_precision, gain


@dataclass(frozen=True)
class ReferenceRecipe:
    log_odds: dict[str, np.ndarray]
    """By arm."""

    def report(self, inputs: AnalysisInputs) -> Study:
        scores = inputs.scores
        ours = {name: scores.holdout(ModelKey(name)) for name in self.log_odds}

        def embedding_gains(by_arm: dict[str, np.ndarray]) -> str:
            gains = [
                gain(scores, by_arm[name], by_arm[ALL_HISTORY]).value for name in embedding_arms(inputs.plan.config)
            ]
            return " to ".join(dict.fromkeys(fixed(each, signed=True) for each in (min(gains), max(gains))))

        return Study(
            id="reference-recipe",
            title="The reference study's recipe",
            summary=f"Against {ALL_HISTORY}, embeddings changed average precision by {embedding_gains(self.log_odds)} "
            f"under the reference recipe, and by {embedding_gains(ours)} under this report's.",
            method="The reference recipe averages members that swap the class codes, gives the trees every column of "
            "that mean, and fits one model with the best settings. Its search is this report's. These intervals cover "
            "the luck of the holdout only, and a single model has much luck of training besides.",
            columns=["Arm", "Reference recipe", "This report's", "Paired difference"],
            rows=[
                [
                    name,
                    average_precision(scores, theirs),
                    average_precision(scores, ours[name]),
                    gain(scores, ours[name], theirs),
                ]
                for name, theirs in self.log_odds.items()
            ],
        )
