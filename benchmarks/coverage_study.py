"""How often the 95% intervals hold the truth: `python benchmarks/coverage_study.py`.

Scores are binormal at 1% prevalence, so the true average precision is an integral. With clusters, positives come in
bursts of about three that share an entity, and half of every score's variance belongs to the entity.
"""

import numpy as np
from scipy.special import ndtr

from riskdossier.validation.analyses.comparison import verdict
from riskdossier.validation.statistics.ranking import Bootstrap

PREVALENCE = 0.01
SEPARATIONS = (2.8, 2.8, 3.1)  # the incumbent, its equal, and a better model
CORRELATION = 0.8
BURST, ROWS_AN_ENTITY = 3, 10


def true_precision(separation: float) -> float:
    cuts = separation + np.linspace(-7, 7, 20_001)
    recall, false_alarms = ndtr(separation - cuts), ndtr(-cuts)
    return float(-np.trapezoid(PREVALENCE * recall / (PREVALENCE * recall + (1 - PREVALENCE) * false_alarms), recall))


def simulate(positives: int, clustered: bool, *, repeats: int, draws: int) -> dict[str, float]:
    random, rows = np.random.default_rng([positives, clustered]), round(positives / PREVALENCE)
    truth = [true_precision(each) for each in SEPARATIONS]
    outcomes = []
    for repeat in range(repeats):
        if clustered:
            bursts = 1 + random.poisson(BURST - 1, max(random.poisson(positives / BURST), 2))
            entity = np.r_[
                np.repeat(np.arange(len(bursts)), bursts), len(bursts) + np.arange(rows - positives) // ROWS_AN_ENTITY
            ]
            positive = entity < len(bursts)
        else:
            positive, entity = random.random(rows) < PREVALENCE, np.arange(rows)
        noise = random.normal(size=(4, len(entity)))
        if clustered:
            noise = (noise + random.normal(size=(4, entity.max() + 1))[:, entity]) / 2**0.5
        scores = CORRELATION**0.5 * noise[0] + (1 - CORRELATION) ** 0.5 * noise[1:] + np.outer(SEPARATIONS, positive)
        holdout = Bootstrap(positive, np.ones(len(entity)), [None, entity] if clustered else [None], repeat, draws)
        incumbent, equal, better = (holdout.rank(score)[0] for score in scores)
        alone, gain = incumbent.spread.share(), (better - incumbent).spread.symmetric()
        false_better = verdict((equal - incumbent).spread.symmetric(), 0.005) == "better"
        outcomes.append(
            (alone.low <= truth[0] <= alone.high, gain.low <= truth[2] - truth[0] <= gain.high, false_better)
        )
    return dict(
        zip(("average precision", "difference", "false better"), np.mean(outcomes, axis=0).tolist(), strict=True)
    )


if __name__ == "__main__":
    for size in (30, 75, 500):
        for in_clusters in (False, True):
            figures = ", ".join(
                f"{name} {value:.1%}" for name, value in simulate(size, in_clusters, repeats=1000, draws=250).items()
            )
            print(f"{size:3} positives, {'clustered' if in_clusters else 'independent'}: {figures}", flush=True)
