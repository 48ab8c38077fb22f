"""Does disagreement between a direct scorer's members find the cases to send to a person?"""

from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from scipy.special import expit

from ...core.model_key import ModelKey
from ...core.text import fixed, percent
from ...evidence.record.results import Study
from ..analysis import AnalysisInputs
from ..statistics.intervals import share, subset
from ..statistics.logistic import fit_sigmoid
from .shared import correlation

BAND_ENDS = (0.01, 0.1, 0.5)
MIN_BAND_ROWS = 10


@dataclass(frozen=True)
class MemberScores:
    """A direct scorer's log-odds."""

    name: str
    on_calibration: np.ndarray
    by_member: np.ndarray
    """On the holdout, `(rows, members)`."""


@dataclass(frozen=True)
class Disagreement:
    scorers: list[MemberScores]

    def report(self, inputs: AnalysisInputs) -> Study:
        results = [self._of(each, inputs) for each in self.scorers]
        return Study(
            id="disagreement",
            title="Ensemble disagreement",
            summary=" ".join(sentence for sentence, _ in results),
            method="Spread is the standard deviation of the members' uncalibrated probabilities. A mistake is a miss "
            "or a false alarm at the frozen threshold. Spread is worth a reviewer's time only if it finds more than "
            "the score itself.",
            columns=["Scorer", "Spread", "Rows", "Mean spread", "Share mistaken"],
            rows=[row for _, rows in results for row in rows],
        )

    def _of(self, scorer: MemberScores, inputs: AnalysisInputs) -> tuple[str, list[list]]:
        """A sentence, and a row for each band of spread."""
        if scorer.by_member.shape[1] < 2:
            return f"{scorer.name} has one member, so it cannot disagree.", []
        scores, key = inputs.scores, ModelKey(scorer.name)
        holdout, log_odds, size = scores.bootstrap, scorer.by_member.mean(1), len(scorer.by_member)
        positive, weight = scores.calibration("label") == 1, scores.calibration("weight")
        wrong = (scores.holdout(key) >= inputs.operating_points[key].threshold) != holdout.positive
        errors = fit_sigmoid(scorer.on_calibration, positive, weight)(scorer.by_member) - holdout.positive[:, None]
        alike = [each for a, b in combinations(errors.T, 2) if (each := correlation(a, b)) is not None]
        spread = expit(scorer.by_member.astype(np.float64)).std(1)
        order, rows = np.argsort(-spread, kind="stable"), []
        for start, stop in pairwise([0, *(end for end in BAND_ENDS if size * end >= MIN_BAND_ROWS), 1]):
            at = order[int(size * start) : int(size * stop)]
            band = f"{'top' if not start else 'lowest' if stop == 1 else 'next'} {stop - start:.0%}"
            rate = share(wrong[at], holdout.weight[at], subset(holdout.clusterings, at))
            rows.append([scorer.name, band, len(at), float(spread[at].mean()), rate])

        def in_top_tenth(ranking: np.ndarray) -> str:
            mistakes = holdout.weight * wrong
            return percent(mistakes[ranking[: size // 10]].sum() / mistakes.sum() if wrong.any() else None)

        sentence = (
            f"For {scorer.name}, the tenth of rows with the widest spread holds {in_top_tenth(order)} of the mistakes, "
            f"and the tenth with the highest score {in_top_tenth(np.argsort(-log_odds, kind='stable'))}; its members' "
            f"errors correlate at {fixed(float(np.mean(alike)) if alike else None)}."
        )
        return sentence, rows
