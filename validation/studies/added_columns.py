"""What did more columns gain over the all-history arm? It serves the engineered features and time."""

from dataclasses import dataclass

import numpy as np

from ...core.text import interval
from ...evidence.record.results import Study
from ..analysis import AnalysisInputs
from .shared import average_precision, beyond_noise, gain


@dataclass(frozen=True)
class Variant:
    name: str
    features: int
    log_odds: np.ndarray


@dataclass(frozen=True)
class AddedColumns:
    without: Variant
    with_them: Variant
    id: str
    title: str
    what: str
    method: str

    def report(self, inputs: AnalysisInputs) -> Study:
        scores = inputs.scores
        change = gain(scores, self.with_them.log_odds, self.without.log_odds)
        return Study(
            id=self.id,
            title=self.title,
            summary=f"{self.what} changed average precision by {interval(change, signed=True)}, "
            f"{beyond_noise(change)}.",
            method=self.method,
            columns=["Model", "Features", "Average precision"],
            rows=[
                [each.name, each.features, average_precision(scores, each.log_odds)]
                for each in (self.without, self.with_them)
            ],
        )
