"""The samples that training takes. Evaluation takes none."""

import numpy as np
from scipy.special import expit

from ..models.design import DesignMatrix
from ..models.learners import TrainingRows, learner
from ..runtime.blocks import chunks

PILOT = {"trees": 40, "max_depth": 4, "learning_rate": 0.25, "reg_lambda": 10.0, "max_delta_step": 1, "balance": 0.5}
UNIFORM_SHARE = 0.5
WeightedRows = tuple[np.ndarray, np.ndarray]


def class_capped_sample(positive: np.ndarray, rows: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    """Up to `most` of each class among `rows`, sorted: with a rare event, that is every positive."""
    classes = (rows[positive[rows]], rows[~positive[rows]])
    return np.sort(np.concatenate([random.choice(each, min(most, len(each)), replace=False) for each in classes]))


def restoring_weights(positive: np.ndarray, weight: np.ndarray, rows: np.ndarray, sample: np.ndarray) -> np.ndarray:
    """The sample's weights, scaled so that each class weighs what it does among `rows`."""
    full, taken = (np.bincount(positive[each], weight[each], 2) for each in (rows, sample))
    return weight[sample] * (full / taken)[positive[sample].astype(int)]


def importance_samples(
    design: DesignMatrix,
    positive: np.ndarray,
    weight: np.ndarray,
    rows: np.ndarray,
    negatives: int,
    seed: int,
    count: int,
) -> list[WeightedRows]:
    """Independent samples of every positive and about `negatives` others, weighted by one over their chance.

    Importance sampling: half uniform, half in proportion to a pilot model's score on the raw features. So the
    negatives that look like positives, which decide precision, are nearly all kept. Weighted sums stay unbiased.
    """
    others = rows[~positive[rows]]
    if len(others) <= negatives:
        return [(rows, weight[rows])] * count
    random = np.random.default_rng([seed, rows[0], len(rows)])
    first = class_capped_sample(positive, rows, min(negatives, 20_000), random)
    first_weight, kinds = restoring_weights(positive, weight, rows, first), np.zeros(design.width, bool)
    xgboost = learner("xgboost")
    pilot, _ = xgboost.fit(
        TrainingRows(design.take(first), positive[first], first_weight, kinds, "cpu", 1, seed), PILOT
    )
    predict = xgboost.load(pilot, "cpu", 0)
    pilot_score = np.concatenate([expit(predict(design.take(part)).astype(np.float64)) for part in chunks(others)])
    chance = np.ones(len(positive))
    chance[others] = np.minimum(
        negatives * (UNIFORM_SHARE / len(others) + (1 - UNIFORM_SHARE) * pilot_score / pilot_score.sum()), 1
    )
    drawn = (rows[random.random(len(rows)) < chance[rows]] for _ in range(count))
    return [(taken, weight[taken] / chance[taken]) for taken in drawn]
