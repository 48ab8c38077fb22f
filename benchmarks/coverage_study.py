"""How often the 95% intervals hold the truth: `python benchmarks/coverage_study.py`.

Scores are binormal at 1% prevalence, so the true average precision is an integral. With clusters, positives come in
bursts of about three that share an entity, and half of every score's variance belongs to the entity.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import ndtr

from riskdossier.core.model_key import ModelKey
from riskdossier.validation.analyses.backtest import Periods
from riskdossier.validation.analyses.comparison import verdict
from riskdossier.validation.score_table import ScoreTable
from riskdossier.validation.statistics.ranking import Bootstrap

PREVALENCE = 0.01
SEPARATIONS = (2.8, 2.8, 3.1)  # the incumbent, its equal, and a better model
CORRELATION = 0.8
PERIOD_POSITIVES = (20, 20, 20, 20, 20, 30, 75)
BURST, ROWS_AN_ENTITY = 3, 10


def true_precision(separation: float) -> float:
    cuts = separation + np.linspace(-7, 7, 20_001)
    recall, false_alarms = ndtr(separation - cuts), ndtr(-cuts)
    return float(-np.trapezoid(PREVALENCE * recall / (PREVALENCE * recall + (1 - PREVALENCE) * false_alarms), recall))


def draw(positives: int, clustered: bool, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Labels, entities and the three scores."""
    rows = round(positives / PREVALENCE)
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
    return positive, entity, scores


def simulate(positives: int, clustered: bool, *, repeats: int, draws: int) -> dict[str, float]:
    random = np.random.default_rng([positives, clustered])
    truth = [true_precision(each) for each in SEPARATIONS]
    outcomes = []
    for repeat in range(repeats):
        positive, entity, scores = draw(positives, clustered, random)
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


def simulate_backtest(clustered: bool, *, repeats: int) -> dict[str, float]:
    """The pooled difference over periods of few positives each, as the backtest has them."""
    random, outcomes = np.random.default_rng([0, clustered]), []
    truth = true_precision(SEPARATIONS[2]) - true_precision(SEPARATIONS[0])
    for repeat in range(repeats):
        drawn = [draw(positives, clustered, random) for positives in PERIOD_POSITIVES]
        positive, entity, scores = (np.hstack(each) for each in zip(*drawn, strict=True))
        period = np.repeat(np.arange(len(drawn)), [len(each[0]) for each in drawn])
        columns = {"window": "holdout", "label": positive, "weight": 1.0, "key/period": period}
        if clustered:
            columns["entity/customer"] = pd.factorize(entity * len(drawn) + period)[0]
        keys = [ModelKey(name) for name in ("incumbent", "equal", "better")]
        table = ScoreTable(pd.DataFrame(columns), repeat).with_scores(dict(zip(keys, scores, strict=True)), {})
        vars(table)["bootstrap"] = replace(table.bootstrap, size=250)
        equal, better = (Periods(table, (key, keys[0])) for key in keys[1:])
        gain, none = better.gain(better.judged).difference, equal.gain(equal.judged).difference
        outcomes.append((gain.low <= truth <= gain.high, verdict(none, 0.005) == "better"))
    return dict(zip(("difference", "false better"), np.mean(outcomes, axis=0).tolist(), strict=True))


if __name__ == "__main__":
    for size in (30, 75, 500):
        for in_clusters in (False, True):
            figures = ", ".join(
                f"{name} {value:.1%}" for name, value in simulate(size, in_clusters, repeats=1000, draws=250).items()
            )
            print(f"{size:3} positives, {'clustered' if in_clusters else 'independent'}: {figures}", flush=True)
    for in_clusters in (False, True):
        figures = ", ".join(
            f"{name} {value:.1%}" for name, value in simulate_backtest(in_clusters, repeats=1000).items()
        )
        print(f"pooled backtest, {'clustered' if in_clusters else 'independent'}: {figures}", flush=True)
