"""Average precision against training size, for trees and for the foundation models."""

from dataclasses import dataclass

import numpy as np

from ...core.config import ALL_HISTORY
from ...core.text import interval
from ...evidence.record.base import Series
from ...evidence.record.results import Study
from ...tables.dataset import FOLD_TRAIN_POSITIVES
from ..analysis import AnalysisInputs
from .shared import average_precision


@dataclass(frozen=True)
class TrainingSize:
    rows: int
    positives: int
    log_odds: list[np.ndarray]
    """Of the trees, then of each foundation model. Empty for a size with too few positives."""
    context_rows: list[int]


@dataclass(frozen=True)
class LearningCurve:
    families: list[str]
    sizes: list[TrainingSize]

    def report(self, inputs: AnalysisInputs) -> Study:
        scores = inputs.scores
        names = ["XGBoost", *self.families]
        results = [(size, [average_precision(scores, each) for each in size.log_odds]) for size in self.sizes]
        defined = [(size, found) for size, found in results if found]
        (smallest, at_smallest), (largest, at_largest) = defined[0], defined[-1]
        undefined = [None] * (len(names) + len(self.families))
        return Study(
            id="learning-curve",
            title="Learning curve",
            summary=f"With {smallest.positives:,} positives to learn from, the trees reach an average precision of "
            f"{interval(at_smallest[0])}; with all {largest.positives:,}, {interval(at_largest[0])}.",
            method="Each size is the latest rows before calibration, judged on the whole holdout. The trees keep the "
            f"settings of {ALL_HISTORY}. A foundation model scores directly, and is shown at most context_rows of "
            "each class, so its curve says nothing of sizes beyond that. "
            f"Under {FOLD_TRAIN_POSITIVES} positives a size is undefined.",
            columns=["Training rows", "Positives", *names, *(f"Rows shown to {family}" for family in self.families)],
            rows=[[size.rows, size.positives, *([*found, *size.context_rows] or undefined)] for size, found in results],
            curves=[
                Series(name=name, x=[size.rows for size, _ in defined], y=[found[at].value for _, found in defined])
                for at, name in enumerate(names)
            ],
        )
