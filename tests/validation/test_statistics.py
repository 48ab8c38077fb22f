"""Figures against independent oracles, and intervals against simulation."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from riskdossier.core.config import ThresholdPlan
from riskdossier.validation.statistics.calibration import calibration
from riskdossier.validation.statistics.drift import DriftReference, stability
from riskdossier.validation.statistics.intervals import share, weighted_mean
from riskdossier.validation.statistics.logistic import fit_sigmoid
from riskdossier.validation.statistics.queue import RankedScores
from riskdossier.validation.statistics.ranking import Bootstrap, average_precision_and_auc
from riskdossier.validation.statistics.slices import POOLED, groups_of
from support import BOTH_CLASSES


@given(BOTH_CLASSES)
def test_ranking_figures_equal_scikit_learns_with_ties_and_weights(rows):
    positive, score, weight = rows
    expected = [
        oracle(positive, score, sample_weight=weight)
        for oracle in (metrics.average_precision_score, metrics.roc_auc_score)
    ]
    assert average_precision_and_auc(positive, score, weight) == pytest.approx(expected)


@given(BOTH_CLASSES, st.floats(0.01, 1))
def test_a_threshold_is_the_tightest_that_meets_its_target(rows, target):
    positive, score, weight = rows
    ranked = RankedScores.of(positive, score.astype(float), weight)
    cut = ranked.threshold(ThresholdPlan(recall=target))
    assert (
        np.average(score[positive] > cut, weights=weight[positive])
        < target
        <= np.average(score[positive] >= cut, weights=weight[positive]) + 1e-9
    )
    cut = ranked.threshold(ThresholdPlan(alert_rate=target))
    assert np.average(score >= cut, weights=weight) <= target + 1e-9
    assert cut <= score.min() or np.average(score >= score[score < cut].max(), weights=weight) > target


def test_hindsight_by_hand():
    positive, score = np.isin(np.arange(1000), [0, 1, 2, 95, 700]), -np.arange(1000.0)
    score[90:110] = -90
    queues = {
        each.rule: (each.alerts, each.caught) for each in RankedScores.of(positive, score, np.ones(1000)).hindsight()
    }
    assert (queues["80% recall"], queues["90% recall"], queues["top 100"], queues["top 1%"]) == (
        (110, 4),
        (701, 5),
        (100, 3.5),
        (10, 3),
    )


def test_each_draw_equals_scikit_learn_on_the_resampled_rows():
    random = np.random.default_rng(0)
    positive, entity = random.random(6000) < 0.02, random.integers(300, size=6000)
    score, weight = (random.normal(size=6000) + 2 * positive).round(1), np.where(positive, 1, 7.5)
    holdout = Bootstrap(positive, weight, [None, entity], size=20)
    precision, auc = holdout.rank(score)
    for way, (groups, blocks) in enumerate(holdout.draws):
        for draw, counts in enumerate(blocks[0].T):
            rows = np.repeat(np.arange(6000), counts[groups])
            known = {"y_true": positive[rows], "y_score": score[rows], "sample_weight": weight[rows]}
            assert precision.draws[way, draw] == pytest.approx(metrics.average_precision_score(**known), abs=1e-5)
            assert auc.draws[way, draw] == pytest.approx(metrics.roc_auc_score(**known), abs=1e-5)
    assert (pd.Series(holdout.draws[1][0]).groupby(entity).nunique() == 1).all()


@pytest.mark.parametrize("hits", [0, 3, 700, 2000])
def test_a_share_of_independent_rows_gets_wilsons_interval(hits):
    found, wilson = (
        share(np.arange(2000) < hits, np.ones(2000), [None]),
        binomtest(hits, 2000).proportion_ci(method="wilson"),
    )
    assert (found.low, found.high) == pytest.approx(tuple(wilson), abs=2e-5)


def test_copies_of_a_row_within_an_entity_add_no_certainty():
    values = np.random.default_rng(0).normal(size=200)
    alone = weighted_mean(values, np.ones(200), [None])
    copies = weighted_mean(values.repeat(9), np.ones(1800), [None, np.arange(200).repeat(9)])
    assert copies.errors == pytest.approx(
        [alone.errors[0] / 3, alone.errors[0]]
    ) and copies.symmetric().high == pytest.approx(alone.symmetric().high)


@pytest.mark.parametrize("clustered", [False, True])
def test_coverage(clustered):
    """A quick version of benchmarks/coverage_study.py."""
    from coverage_study import simulate

    found = simulate(75, clustered, repeats=500, draws=200)
    assert (
        0.92 <= found["average precision"] <= 0.98
        and 0.92 <= found["difference"] <= 0.98
        and found["false better"] <= 0.05
    )


def judged(distort, rows=150_000, seed=0):
    random = np.random.default_rng(seed)
    truth = expit(random.normal(-6, 1.8, rows))
    positive, weight, score = random.random(rows) < truth, random.choice([1.0, 2.0], rows), distort(truth)
    return (
        calibration(positive, score, weight, [None], RankedScores.of(positive, score, weight), tolerance=1.25),
        positive,
        score,
        weight,
    )


def test_calibration_equals_its_oracles():
    from model_diagnostics.scoring import SquaredError, decompose

    found, positive, score, weight = judged(lambda truth: expit(0.8 * logit(truth)).round(4).clip(1e-4), rows=20_000)
    split = decompose(positive.astype(float), score, weight, scoring_function=SquaredError()).row(0, named=True)
    for part in ("miscalibration", "discrimination", "uncertainty"):
        assert getattr(found, part) == pytest.approx(split[part])
    fitted = LogisticRegression(alpha=0, tol=1e-10).fit(logit(score)[:, None], positive, weight)
    assert found.slope.value == pytest.approx(fitted.coef_[0, 0], rel=1e-4)
    assert weight @ expit(logit(score) + found.intercept.value) == pytest.approx(weight @ positive, rel=1e-4)
    assert found.observed_over_expected.value == pytest.approx((weight @ positive) / (weight @ score))
    assert sum(each.rows for each in found.bins) == 20_000 and found.bins[0].rows < found.bins[-1].rows / 100


def test_known_miscalibration_is_found():
    assert judged(lambda truth: truth)[0].reading == "yes"
    assert judged(lambda truth: truth, rows=1500)[0].reading == "unproven"
    halved = judged(lambda truth: truth / 2)[0]
    assert halved.reading == "no" and halved.observed_over_expected.low < 2 < halved.observed_over_expected.high
    overconfident = judged(lambda truth: expit(2 * logit(truth) + 2.2))[0]
    assert overconfident.reading == "no" and overconfident.slope.low < 0.5 < overconfident.slope.high


def test_the_sigmoid_equals_scikit_learns_and_never_turns_a_ranking_round():
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.frozen import FrozenEstimator

    random = np.random.default_rng(0)
    x, weight = random.normal(size=(3000, 1)), random.choice([1.0, 5.0], 3000)
    positive = random.random(3000) < expit(2 * x[:, 0] - 4)
    model = LogisticRegression(alpha=1000).fit(x, positive)
    with pytest.warns(UserWarning, match="sample_weight"):
        expected = CalibratedClassifierCV(FrozenEstimator(model)).fit(x, positive, weight).predict_proba(x)[:, 1]
    margin = model.decision_function(x)
    assert fit_sigmoid(margin, positive, weight)(margin) == pytest.approx(expected, abs=1e-4)
    assert fit_sigmoid(-margin, positive, weight).slope > 0


def psi(before, after):
    reference = DriftReference.fit(before, np.ones(len(before)))
    return stability(reference, reference.fill(after, np.ones(len(after))), len(after), 0.05)


def test_drift():
    values = np.random.default_rng(0).normal(size=20_000)
    assert psi(np.ones(500), np.ones(90)) == (0, False) and not psi(values[:10_000], values[10_000:])[1]
    assert psi(values, values + 1)[0] == pytest.approx(1, abs=0.1)  # the squared shift, for a normal
    assert psi(values, np.where(np.arange(20_000) % 2, values, np.nan))[0] > 1
    flags = [(np.arange(100_000) < ones).astype(float) for ones in (5000, 20_000)]
    assert psi(*flags)[0] == pytest.approx(0.15 * np.log(0.2 / 0.05) + 0.15 * np.log(0.95 / 0.8), rel=1e-2)
    assert psi(np.ones(500), np.zeros(500))[0] > 1 and psi(np.full(500, np.nan), np.ones(500))[0] > 1


@given(st.lists(st.integers(1, 120), min_size=1, max_size=30))
def test_no_group_is_smaller_than_the_minimum(sizes):
    groups = groups_of(pd.Categorical(np.repeat([f"g{at}" for at in range(len(sizes))], sizes)), 50)
    assert sorted(np.concatenate([each.rows for each in groups.values()])) == list(range(sum(sizes)))
    assert all(len(each.rows) >= 50 for each in groups.values()) or list(groups) == [POOLED]
