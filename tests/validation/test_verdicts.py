"""When a model is called better, worse or useful, on both sides of each limit."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import average_precision_score

from riskdossier.validation.analyses.comparison import verdict
from support import SUPPLIED, checks_of, gather, payments, settings

TABLE = payments(10_000)
HOLDOUT = TABLE[8000:]
GAIN = average_precision_score(HOLDOUT.fraud, HOLDOUT.new) - average_precision_score(HOLDOUT.fraud, HOLDOUT.old)
STUDENT = stats.t(HOLDOUT.fraud.sum() - 1)


def judged(folder, table=TABLE, criteria=None, **more):
    policy = {"criteria": criteria or {}}
    return gather(settings(folder, table, data={"entities": []}, policy=policy, **SUPPLIED | more))[0]


def half_width(estimate):
    return (estimate.high - estimate.low) / 2


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return judged(tmp_path_factory.mktemp("plain"))


@pytest.mark.parametrize(
    ("low", "value", "high", "expected"),
    [
        (0.001, 0.011, 0.021, "better"),
        (0.001, 0.010, 0.019, "inconclusive"),
        (0.0, 0.05, 0.1, "inconclusive"),
        (-0.01, 0.05, 0.11, "inconclusive"),
        (-0.11, -0.05, 0.01, "inconclusive"),
        (-0.1, -0.05, 0.0, "inconclusive"),
        (-0.019, -0.010, -0.001, "inconclusive"),
        (-0.021, -0.011, -0.001, "worse"),
    ],
)
def test_a_verdict_needs_an_interval_clear_of_zero_and_more_than_the_minimum(low, value, high, expected):
    assert verdict(SimpleNamespace(low=low, value=value, high=high), 0.01) == expected


@pytest.mark.parametrize(
    ("candidate", "margin", "expected", "status", "findings"),
    [
        ("new", -0.001, "better", "passed", []),
        ("new", 0.001, "inconclusive", "warning", ["medium"]),
        ("old", -0.001, "worse", "failed", ["high"]),
        ("old", 0.001, "inconclusive", "warning", ["medium"]),
    ],
)
def test_a_clear_difference_counts_only_beyond_min_gain(tmp_path, candidate, margin, expected, status, findings):
    record = judged(tmp_path, criteria={"min_gain": GAIN + margin}, comparison={"candidate": candidate})
    difference = record.comparison.difference
    assert difference.value == pytest.approx(GAIN if candidate == "new" else -GAIN)
    assert not difference.low <= 0 <= difference.high
    assert (record.comparison.verdict, checks_of(record)["performance.comparison"].status) == (expected, status)
    assert [each.severity for each in record.findings if each.id == "performance.comparison"] == findings


def test_the_detectable_gain_is_that_of_80_percent_power(plain):
    error = half_width(plain.comparison.difference) / STUDENT.ppf(0.975)
    assert plain.comparison.detectable_gain == pytest.approx((STUDENT.ppf(0.975) + STUDENT.ppf(0.8)) * error)


@pytest.mark.parametrize("others", [1, 4])
def test_exploratory_intervals_widen_with_their_number(tmp_path, plain, others):
    copies = [f"copy{at}" for at in range(others)]
    table = TABLE.assign(**dict.fromkeys(copies, TABLE.new))
    record = judged(tmp_path, table, scores={name: name for name in ("old", *copies, "new")})
    main = half_width(record.comparison.difference)
    assert main == pytest.approx(half_width(plain.comparison.difference))
    corrected = main * STUDENT.ppf(1 - 0.025 / others) / STUDENT.ppf(0.975)
    found = {each.candidate: half_width(each.difference) for each in record.exploratory}
    assert found == pytest.approx(dict.fromkeys(copies, corrected))


@pytest.mark.parametrize("limit", ["min_roc_auc", "min_lift"])
@pytest.mark.parametrize(("factor", "status"), [(0.999, "passed"), (1.001, "failed")])
def test_skill_is_judged_by_either_lower_bound(tmp_path, plain, limit, factor, status):
    figures = plain.subject.holdout
    bounds = {"min_roc_auc": figures.roc_auc.low, "min_lift": figures.average_precision.low / np.mean(HOLDOUT.fraud)}
    record = judged(tmp_path, criteria={"min_roc_auc": 1, "min_lift": 1000, limit: factor * bounds[limit]})
    assert checks_of(record)["performance.skill"].status == status
