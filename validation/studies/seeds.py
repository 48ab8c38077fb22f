"""Does the order of the arms hold when only the seed changes?"""

from dataclasses import dataclass

import numpy as np

from ...core.text import counted, fixed
from ...evidence.record.results import Study
from ..analysis import AnalysisInputs
from ..statistics.ranking import average_precision_and_auc


@dataclass(frozen=True)
class SeedStability:
    seeds: list[int]
    log_odds: dict[str, list[np.ndarray]]
    """By arm, then by seed."""

    def report(self, inputs: AnalysisInputs) -> Study:
        scores = inputs.scores
        positive, weight = scores.bootstrap.positive, scores.bootstrap.weight
        results = {
            name: [average_precision_and_auc(positive, each, weight)[0] for each in by_seed]
            for name, by_seed in self.log_odds.items()
        }
        table = np.array(list(results.values()))
        orders = {tuple(np.argsort(-column, kind="stable")) for column in table.T}
        leaders = {order[0] for order in orders}
        return Study(
            id="seeds",
            title="Seed stability",
            summary=f"Over {len(self.seeds)} seeds the arms fell into {counted(len(orders), 'order')}, with "
            f"{counted(len(leaders), 'leader')}. The seed alone moved an arm's average precision by up to "
            f"{fixed(float(np.ptp(table, axis=1).max()))}.",
            method="Holdout average precision with each arm's final fit repeated. Hyperparameters and embeddings are "
            "held, so a whole new run would vary more.",
            columns=["Arm", *(f"Seed {seed}" for seed in self.seeds)],
            rows=[[name, *values] for name, values in results.items()],
        )
