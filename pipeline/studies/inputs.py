"""What a study works with. Like all of training, it has the holdout's rows but not their labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...core.config import ALL_HISTORY
from ...validation.statistics.ranking import average_precision_and_auc
from ...validation.studies.added_columns import Variant
from ..models.derived import DerivedColumns
from ..models.design import DesignMatrix
from ..models.scorers import Scorer
from ..training.data import TrainingData
from ..training.fitting import TrainedModel, train
from ..training.members import Recipe
from ..training.sampling import restoring_weights

IMPORTANCE_ROWS = 500


@dataclass(frozen=True)
class StudyInputs:
    training: TrainingData
    trained: Mapping[str, TrainedModel]
    added: dict[str, TrainedModel] = field(default_factory=dict)
    """Models that the studies trained, which are then judged beside the arms."""

    def on_holdout(self, scorer: Scorer) -> np.ndarray:
        return scorer.score(self.training.holdout)

    def importance(self, scorer: Scorer, window: str) -> np.ndarray:
        """The fall in average precision when each raw feature is shuffled, on a weighted sample of a window."""
        training = self.training
        span, purpose = training.split.windows[window], f"Importance in studies, from {window}"
        rows = training.class_capped_sample(purpose, span, IMPORTANCE_ROWS, reweighted=True)
        weight = restoring_weights(training.positive, training.weight, np.r_[span], rows)
        # Donors are drawn by weight, so that they are as rarely positive as real rows are.
        donors = rows[training.random("importance").choice(len(rows), len(rows), p=weight / weight.sum())]
        names = training.schema.names
        # The sample as it is, then once more for each feature, with that feature from the donors.
        tables = {
            name: training.frame[name].array[
                np.concatenate([donors if name == each else rows for each in (None, *names)])
            ]
            for name in names
        }
        with training.runner.stage("Importance in studies"):
            log_odds = scorer.score(pd.DataFrame(tables)).reshape(len(names) + 1, -1)
        found = np.array([average_precision_and_auc(training.positive[rows], each, weight)[0] for each in log_odds])
        return found[0] - found[1:]

    def add_columns(self, name: str, columns: DerivedColumns) -> tuple[Variant, Variant]:
        """Tune and fit the all-history arm again with more columns. The result is that arm, and the new model."""
        training, raw = self.training, self.training.raw
        design = DesignMatrix(raw.raw, raw.key, (columns.block(training.frame, raw.raw, training.runner),))
        self.added[name] = train(training, Recipe(name, "xgboost", design, 0, (columns,)))
        return (
            Variant(ALL_HISTORY, raw.width, self.on_holdout(self.trained[ALL_HISTORY].fit.scorer)),
            Variant(name, design.width, self.on_holdout(self.added[name].fit.scorer)),
        )
