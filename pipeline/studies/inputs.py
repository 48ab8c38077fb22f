"""What a study works with. It fits and chooses through the bench, and uses the holdout only to judge."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...core.config import ALL_HISTORY
from ...core.text import interval
from ...evidence.record.base import Estimate
from ...evidence.record.results import Study
from ...validation.statistics.ranking import Bootstrap, Resampled, average_precision_and_auc
from ..models.design import ColumnBlock, DesignMatrix, chunks
from ..runtime.cache import digest
from ..training.data import TrainedModel, TrainingData
from ..training.fitting import train
from ..training.sampling import restoring_weights

IMPORTANCE_ROWS = 500


@dataclass(frozen=True)
class StudyInputs:
    training: TrainingData
    holdout: Bootstrap
    trained: Mapping[str, TrainedModel]
    added: dict[str, TrainedModel] = field(default_factory=dict)

    def average_precision(self, margins: np.ndarray) -> Resampled:
        """Holdout average precision of scores that end with the holdout's."""
        return self.holdout.rank(margins[-len(self.holdout.positive) :])[0]

    def gain(self, model: TrainedModel) -> Estimate:
        return (
            self.average_precision(model.margins) - self.average_precision(self.trained[ALL_HISTORY].margins)
        ).spread.symmetric()

    def importance(self, score: Callable[[np.ndarray, str], np.ndarray], window: str) -> np.ndarray:
        """The fall in average precision when each raw feature is shuffled, on a weighted sample of a window."""
        training = self.training
        span = training.split.windows[window]
        rows = training.class_capped_sample(
            f"Importance in studies, from {window}", span, IMPORTANCE_ROWS, reweighted=True
        )
        weight = restoring_weights(training.positive, training.weight, np.r_[span], rows)
        raw = training.raw.take(rows)
        # Donors are drawn by weight, so that they are as rarely positive as real rows are.
        donors = raw[training.random("importance").choice(len(rows), len(rows), p=weight / weight.sum())]
        tables = [np.where(np.arange(raw.shape[1]) == column, donors, raw) for column in range(-1, raw.shape[1])]
        margins = score(np.concatenate(tables), "Importance in studies").reshape(len(tables), -1)
        average_precision = np.array(
            [average_precision_and_auc(training.positive[rows], each, weight)[0] for each in margins]
        )
        return average_precision[0] - average_precision[1:]

    def with_columns(self, name: str, derive: Callable[[np.ndarray], np.ndarray], key: object) -> TrainedModel:
        """Tune and fit the all-history arm again with more columns, which `derive` makes for the given rows."""
        training, rows = self.training, np.arange(len(self.training.time))
        block = ColumnBlock(
            name, digest(name, training.raw.key, key), len(rows), derive(rows[:1]).shape[1], training.device
        )
        for part in chunks(rows):
            block.write(int(part[0]), derive(part).astype(np.float32))
        self.added[name] = train(
            training, name, "xgboost", DesignMatrix(training.raw.raw, training.raw.key, (block,)), 0
        )
        return self.added[name]

    def against_all_history(self, model: TrainedModel, *, id: str, title: str, what: str, method: str) -> Study:
        gain, base = self.gain(model), self.trained[ALL_HISTORY]
        return Study(
            id=id,
            title=title,
            summary=f"{what} changed average precision by {interval(gain, signed=True)}, {beyond_noise(gain)}.",
            method=method,
            columns=["Model", "Features", "Average precision"],
            rows=[
                [m.name, m.design.width, self.average_precision(m.margins).spread.share()]
                for m in (base, model)
                if m.design
            ],
        )


def beyond_noise(change: Estimate) -> str:
    return f"which is {'within' if change.low <= 0 <= change.high else 'beyond'} noise"


def correlation(one: np.ndarray, other: np.ndarray) -> float | None:
    return float(np.corrcoef(one, other)[0, 1]) if np.ptp(one) > 0 and np.ptp(other) > 0 else None
