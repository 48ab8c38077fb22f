"""The ROC and gains curves, and each class's distribution of scores."""

import numpy as np
from scipy.special import expit

from ...evidence.record.base import Series
from ...evidence.record.performance import Curves, Histogram
from ..analysis import Analysis, AnalysisInputs
from ..statistics.logistic import log_odds
from ..statistics.queue import RankedScores
from ..statistics.rounding import round_together, rounded
from . import calibration

POINTS = 60
BINS = 24
TAIL = 0.005
"""The outer bins take in this share of either class, so that no edge is an extreme row's score."""


def compute(inputs: AnalysisInputs) -> Curves:
    scores, holdout = inputs.scores, inputs.scores.bootstrap
    roc, gains, tenth = [], [], {}
    for key in filter(None, (inputs.candidate, inputs.plan.roles.incumbent)):
        ranked = RankedScores.of(holdout.positive, scores.holdout(key), holdout.weight)
        rows, recall, false_alarms = (
            np.r_[0, each / each[-1]] for each in (ranked.alerts, ranked.caught, ranked.alerts - ranked.caught)
        )
        steps = np.linspace(0, 1, POINTS + 1)
        reached = np.concatenate([np.searchsorted(each, steps) for each in (rows, recall)])
        at = np.unique(np.r_[reached, reached - 1, len(rows) - 1].clip(0, len(rows) - 1))
        roc.append(Series(name=str(key), x=_short(false_alarms[at]), y=_short(recall[at])))
        gains.append(Series(name=str(key), x=_short(rows[at]), y=_short(recall[at])))
        tenth[str(key)] = float(np.interp(0.1, rows, recall))
    return Curves(roc=roc, gains=gains, histogram=_histogram(inputs), riskiest_tenth=tenth)


def _short(shares: np.ndarray) -> list[float]:
    return [rounded(each, 4) for each in shares]


def _histogram(inputs: AnalysisInputs) -> Histogram:
    """Probabilities are cut evenly in log-odds."""
    score, holdout = inputs.scores.holdout(inputs.candidate), inputs.scores.bootstrap
    classes = holdout.positive, ~holdout.positive
    ends = np.array([np.quantile(score[rows], [TAIL, 1 - TAIL]) for rows in classes])
    if inputs.result(calibration.ANALYSIS)[inputs.candidate].calibration:
        in_log_odds = log_odds(ends.clip(1e-7, 1 - 1e-4))
        edges = expit(np.linspace(in_log_odds.min(), in_log_odds.max(), BINS + 1))
        edges = np.unique([rounded(each) if each < 0.5 else 1 - rounded(1 - each) for each in edges])
    else:
        edges = np.unique(round_together(np.linspace(ends.min(), ends.max(), BINS + 1), 3))
    bins, size = np.searchsorted(edges[1:-1], score, "right"), max(len(edges) - 1, 1)
    positives, negatives = (np.bincount(bins[rows], holdout.weight[rows], size) for rows in classes)
    return Histogram(
        edges=np.resize(edges, size + 1).tolist(),
        positives=_short(positives / positives.sum()),
        negatives=_short(negatives / negatives.sum()),
    )


ANALYSIS = Analysis(id="curves", version=1, needs="scores", compute=compute, result_type=Curves)
