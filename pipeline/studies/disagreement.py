"""Does disagreement between a direct scorer's members find the cases to send to a person?"""

from itertools import combinations, pairwise

import numpy as np
from scipy.special import expit

from ...core.text import fixed, percent
from ...evidence.record.results import Study
from ...validation.statistics.intervals import share, subset
from ...validation.statistics.logistic import fit_sigmoid
from ...validation.statistics.queue import RankedScores
from .inputs import StudyInputs, correlation

BAND_ENDS = (0.01, 0.1, 0.5)
MIN_BAND_ROWS = 10


def study(inputs: StudyInputs) -> Study:
    training, holdout, rows, told = inputs.training, inputs.holdout, [], []
    before, size = training.split.calibration, len(holdout.positive)
    for model in inputs.trained.values():
        if model.members is None:
            continue
        if model.members.shape[1] < 2:
            told.append(f"{model.name} has one member, so it cannot disagree.")
            continue
        known = (training.positive[before], model.margins[:-size], training.weight[before])
        members = expit(model.members[-size:].astype(np.float64))
        wrong = (
            model.margins[-size:] >= RankedScores.of(*known).threshold(training.config.threshold)
        ) != holdout.positive
        errors = fit_sigmoid(known[1], known[0], known[2])(model.members[-size:]) - holdout.positive[:, None]
        alike = [each for a, b in combinations(errors.T, 2) if (each := correlation(a, b)) is not None]
        spread = members.std(1)
        order = np.argsort(-spread, kind="stable")
        for start, stop in pairwise([0, *(end for end in BAND_ENDS if size * end >= MIN_BAND_ROWS), 1]):
            at = order[int(size * start) : int(size * stop)]
            band = f"{'top' if not start else 'lowest' if stop == 1 else 'next'} {stop - start:.0%}"
            rate = share(wrong[at], holdout.weight[at], subset(holdout.clusterings, at))
            rows.append([model.name, band, len(at), float(spread[at].mean()), rate])

        def found_by(ranking: np.ndarray, wrong: np.ndarray = wrong) -> str:
            top, mistakes = ranking[: size // 10], holdout.weight * wrong
            return percent(mistakes[top].sum() / mistakes.sum() if wrong.any() else None)

        told.append(
            f"For {model.name}, the tenth of rows with the widest spread holds {found_by(order)} of the "
            "mistakes, and the "
            f"tenth with the highest score {found_by(np.argsort(-model.margins[-size:], kind='stable'))}; its members' "
            f"errors correlate at {fixed(float(np.mean(alike)) if alike else None)}."
        )
    return Study(
        id="disagreement",
        title="Ensemble disagreement",
        summary=" ".join(told),
        method="Spread is the standard deviation of the members' uncalibrated probabilities. A mistake is a miss or "
        "a false "
        "alarm at the frozen threshold. Spread is worth a reviewer's time only if it finds more than the "
        "score itself.",
        columns=["Scorer", "Spread", "Rows", "Mean spread", "Share mistaken"],
        rows=rows,
    )
