"""The luck of training in an interval, and what the backtest makes of planted gains."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

from riskdossier.core.model_key import ModelKey
from riskdossier.validation.analyses import backtest, comparison, ranking
from riskdossier.validation.analysis import AnalysisInputs
from riskdossier.validation.policy_file import load_policy
from riskdossier.validation.roles import Roles
from riskdossier.validation.score_table import ScoreTable
from riskdossier.validation.statistics.intervals import Spread
from riskdossier.validation.statistics.ranking import average_precision_and_auc

NEW, OLD = ModelKey("new"), ModelKey("old")


def table_of(positive, bags, **columns):
    frame = pd.DataFrame({"window": "holdout", "label": positive.astype(int), "weight": 1.0} | columns)
    means = {key: members.mean(0) for key, members in bags.items()}
    return ScoreTable(frame, 0).with_scores(means, {}).with_members({str(key): each for key, each in bags.items()})


def test_the_variance_is_that_of_bags_trained_again():
    """A member leans on a nuisance feature by a random amount, so a whole bag is truly better or worse by luck."""
    random = np.random.default_rng(0)
    positive = random.random(6000) < 0.2
    signal, nuisance = random.normal(size=(2, 6000)) + 1.5 * positive * [[1], [0]]
    bags = [signal + random.normal(0.6, 0.4, (8, 1)) * nuisance for _ in range(200)]
    true = np.var([average_precision_and_auc(positive, each.mean(0))[0] for each in bags], ddof=1)
    estimated = [table_of(positive, {NEW: each}).luck(NEW)[0].variance for each in bags[:25]]
    assert np.mean(estimated) == pytest.approx(true, rel=0.3)


def test_the_luck_is_the_whole_jackknife_variance():
    random = np.random.default_rng(0)
    positive = random.random(2000) < 0.1
    members = random.normal(size=2000) + 2 * positive + random.normal(size=(8, 2000))
    without = [average_precision_score(positive, np.delete(members, at, 0).mean(0)) for at in range(8)]
    assert table_of(positive, {NEW: members}).luck(NEW)[0].variance == pytest.approx(7 * np.var(without))


def test_a_lucky_bag_is_not_called_better():
    random = np.random.default_rng(0)
    positive = random.random(20_000) < 0.2
    signal, nuisance = random.normal(size=(2, 20_000)) + 1.5 * positive * [[1], [0]]
    leaning = np.linspace(0, 1.2, 8)[:, None]
    scores = table_of(positive, {NEW: signal + (leaning - 0.1) * nuisance, OLD: signal + (leaning + 0.1) * nuisance})
    by_rows_alone = (scores.ranking(NEW)[0] - scores.ranking(OLD)[0]).spread.symmetric()
    with_luck = comparison.gain(NEW, OLD, scores).symmetric()
    assert with_luck.value == by_rows_alone.value and with_luck.low < 0 < by_rows_alone.low


@pytest.mark.parametrize(("variance", "freedom"), [(0, 99), (1e-4, 99), (1, 4 / (1 / 99 + 1 / 3)), (1e9, 3)])
def test_degrees_of_freedom_are_satterthwaites_and_never_grow(variance, freedom):
    found = Spread(0, np.ones(1), np.array([100.0])).plus(variance, 4).symmetric()
    assert found.high == pytest.approx(stats.t(freedom).ppf(0.975) * np.sqrt(1 + variance))


def judged(gains, positives=(150, 150, 150, 150), holdout_skill=2):
    """The candidate's lead in each period, as a separation of the classes. The last period is the holdout."""
    random = np.random.default_rng(0)
    period = np.repeat(np.arange(len(gains)), 1500)
    positive = np.arange(len(period)) % 1500 < np.array(positives)[period]
    last = period == len(gains) - 1
    shared = random.normal(size=len(period)) + np.where(last, holdout_skill, 2) * positive
    own = random.normal(0, 0.3, len(period))
    # In a period with no gain the two are the same model, so that no chance difference is planted.
    lead = np.where(np.array(gains)[period] == 0, 0, np.array(gains)[period] * positive + own)
    bags = {NEW: np.tile(shared + lead, (2, 1)), OLD: np.tile(shared, (2, 1))}
    times = {"time": period * 10.0, "key/period": period, "key/trained_until": period * 10.0 - 1}
    plan = SimpleNamespace(
        roles=Roles(NEW, OLD, ""),
        policy=load_policy(None).rules,
        config=SimpleNamespace(supplied={}, backtest=True, train=True),
        tuning={"new": None, "old": None},
    )
    holdout = table_of(positive[last], {key: each[:, last] for key, each in bags.items()})
    inputs = AnalysisInputs(plan, holdout, {}, table_of(positive, bags, **times))
    assert inputs.result(ranking.ANALYSIS)[OLD].skilled == bool(holdout_skill)
    (check,) = backtest.ANALYSIS.criteria(inputs)
    planned, found = inputs.result(comparison.ANALYSIS).planned, inputs.result(backtest.ANALYSIS)
    assert found.periods[-1].difference == planned.difference
    return planned.verdict, found, check


@pytest.mark.parametrize(
    ("gains", "holdout", "pooled", "status", "severity"),
    [
        ((0.6, 0.6, 0.6, 0.6), "better", "better", "passed", None),
        ((0, 0, 0, 0), "inconclusive", "inconclusive", "passed", None),
        ((-0.6, -0.6, -0.6, -0.6), "worse", "worse", "passed", None),
        ((0, 0, 0, 1.5), "better", "inconclusive", "warning", "medium"),
        ((-0.8, -0.8, -0.8, 0.6), "better", "worse", "failed", "high"),
        ((-0.6, -0.6, -0.6, 0), "inconclusive", "worse", "failed", "high"),
        ((0.6, 0.6, 0.6, 0), "inconclusive", "better", "warning", "low"),
        ((0, 0, 0, -1.0), "worse", "inconclusive", "warning", "low"),
    ],
)
def test_the_backtest_agrees_only_if_the_earlier_periods_do(gains, holdout, pooled, status, severity):
    verdict, found, check = judged(gains)
    assert (verdict, found.verdict, found.agrees, check.status) == (holdout, pooled, status == "passed", status)
    assert status == "passed" or check.severity == severity


@pytest.mark.parametrize(("gains", "severity"), [((0.01, 0.17), "medium"), ((0.2, 0.03), "low")])
def test_a_holdout_that_cancels_the_earlier_periods_is_no_agreement(gains, severity):
    verdict, found, check = judged(gains, (150, 150))
    assert (
        verdict == found.verdict == "inconclusive" and found.earlier.difference.low * found.earlier.difference.high > 0
    )
    assert (found.agrees, check.status, check.severity) == (False, "warning", severity)


def test_a_pooled_loss_stands_when_the_incumbent_is_useless_in_the_holdout():
    verdict, found, check = judged((-1.5,) * 7 + (2,), (150,) * 8, holdout_skill=0)
    assert (verdict, found.verdict, check.status, check.severity) == ("better", "worse", "failed", "high")


def test_a_period_with_too_few_positives_is_listed_and_left_out_of_the_pool():
    _, found, _ = judged((-2, 0.6, 0.6), (4, 5, 150))
    assert [each.difference is None for each in found.periods] == [True, False, False]
    assert (found.pooled.periods, found.pooled.positives) == (2, 155)


def test_the_holdout_alone_is_no_backtest():
    _, found, check = judged((0.6, 0.6), (4, 150))
    assert found.pooled is None and check.status == "not_assessed"
