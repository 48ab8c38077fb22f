"""Each criterion with one weakness at a time, on both sides of its limit."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from support import checks_of, gather, settings

LONE = {"train": False, "scores": {"new": "new"}}
ROWS, FIRST_HOLDOUT = 20_000, 16_000
BOTH_SIDES = pytest.mark.parametrize(("factor", "status"), [(0.98, "failed"), (1.02, "passed")])


def judged(folder, table, criteria=None, data=None, options=LONE):
    roles = {"id": None, "entities": []} | (data or {})
    return gather(settings(folder, table, data=roles, policy={"criteria": criteria or {}}, **options))[0]


def hourly(fraud, **columns):
    time = pd.date_range("2020-01-01", periods=len(fraud), freq="h")
    return pd.DataFrame({"time": time, "fraud": np.asarray(fraud, int), **columns})


def forecasts(mean, spread, given=lambda log_odds: log_odds, rows=ROWS):
    """Outcomes drawn from normal log-odds, and the probabilities that a model gave them."""
    random = np.random.default_rng(0)
    log_odds = random.normal(mean, spread, rows)
    return hourly(random.random(rows) < expit(log_odds), new=expit(given(log_odds)))


def calibration_of(record):
    severities = [each.severity for each in record.findings if each.id == "calibration.probabilities"]
    return [record.subject.calibration.reading, checks_of(record)["calibration.probabilities"].status, *severities]


def within_tolerance(estimate):
    return 1 / 1.25 < estimate.value < 1.25


def test_true_probabilities_pass_only_with_enough_positives(tmp_path):
    assert calibration_of(judged(tmp_path, forecasts(-2.5, 1.2))) == ["yes", "passed"]
    few = judged(tmp_path, forecasts(-2.5, 1.2, rows=1500))
    found = few.subject.calibration
    assert within_tolerance(found.observed_over_expected) and within_tolerance(found.slope)
    assert calibration_of(few) == ["unproven", "warning", "low"]


@pytest.mark.parametrize(
    ("ratio", "expected"),
    [(1.15, ["yes", "passed"]), (1.3, ["no", "failed", "medium"]), (2, ["no", "failed", "high"])],
)
def test_too_few_expected_positives_are_rated_by_how_clear_that_is(tmp_path, ratio, expected):
    table = forecasts(-2.5, 1.2)
    holdout = table[FIRST_HOLDOUT:]
    table["new"] *= holdout.fraud.sum() / holdout.new.sum() / ratio
    record = judged(tmp_path, table)
    assert record.subject.calibration.observed_over_expected.value == pytest.approx(ratio)
    assert calibration_of(record) == expected


def test_overconfidence_is_miscalibration_though_the_total_is_right(tmp_path):
    record = judged(tmp_path, forecasts(-0.5, 0.6, lambda log_odds: 1.6 * (log_odds + 0.5) - 0.5))
    found = record.subject.calibration
    assert within_tolerance(found.observed_over_expected) and found.slope.low < 1 / 1.6 < found.slope.high
    assert calibration_of(record)[:2] == ["no", "failed"]


def test_one_wrong_bin_is_miscalibration_though_the_total_and_the_slope_are_right(tmp_path):
    table = forecasts(-2.5, 1.2)
    highest = table[FIRST_HOLDOUT:].new.nlargest(40).index
    table.loc[highest, "new"], table.loc[highest, "fraud"] = 0.7, [0, 0, 0, 0, 1] * 8
    record = judged(tmp_path, table)
    found = record.subject.calibration
    assert within_tolerance(found.observed_over_expected) and within_tolerance(found.slope)
    assert calibration_of(record)[:2] == ["no", "failed"]


@pytest.mark.parametrize(("percent", "status"), [(13, "failed"), (14, "passed"), (29, "passed"), (31, "failed")])
def test_a_base_rate_of_20_percent_may_move_by_a_factor_of_1_5_either_way(tmp_path, percent, status):
    rows = np.arange(ROWS)
    fraud = rows % 100 < np.where(rows < FIRST_HOLDOUT, 20, percent)
    record = judged(tmp_path, hourly(fraud, new=np.random.default_rng(0).normal(2 * fraud)))
    assert checks_of(record)["drift.base-rate"].status == status


@pytest.mark.parametrize(("column", "check"), [("b", "drift.features"), ("new", "drift.score")])
@pytest.mark.parametrize(("shift", "status"), [(0.42, "passed"), (0.58, "failed")])
def test_drift_is_raised_over_a_psi_of_a_quarter(tmp_path, column, check, shift, status):
    """The PSI of a shifted standard normal is about the square of the shift."""
    b, new = np.random.default_rng(0).normal(size=(2, ROWS))
    table = hourly(np.arange(ROWS) % 20 == 0, b=b, new=new)
    table.loc[FIRST_HOLDOUT:, column] += shift
    checks = checks_of(judged(tmp_path, table))
    expected = {"drift.features": "passed", "drift.score": "passed", check: status}
    assert {name: checks[name].status for name in expected} == expected


def by_channel(folder, table, criteria=None):
    record = judged(folder, table, criteria, {"segments": ["channel"]})
    return record, {each.name: each for each in record.diagnostics.segments["channel"]}


def channels():
    return forecasts(-2.5, 1.5).assign(channel=np.resize(["web", "shop", "app"], ROWS))


def app_and_rest(table):
    holdout = table[FIRST_HOLDOUT:]
    return holdout[holdout.channel == "app"], holdout[holdout.channel != "app"]


@BOTH_SIDES
def test_a_segment_that_ranks_well_but_is_scored_too_low_is_weak(tmp_path, factor, status):
    table = channels()
    table.loc[table.channel == "app", "new"] /= 4
    cut = by_channel(tmp_path, table)[0].subject.threshold.value
    app, rest = ((each.new[each.fraud == 1] >= cut).mean() for each in app_and_rest(table))
    record, slices = by_channel(tmp_path, table, {"slice_gap": factor * (rest - app)})
    assert checks_of(record)["segments.weak"].status == status
    assert [name for name, each in slices.items() if each.weak] == (["app"] if status == "failed" else [])


@BOTH_SIDES
def test_a_segment_that_catches_everything_but_ranks_at_random_is_weak(tmp_path, factor, status):
    table = channels()
    blind = (table.channel == "app") & (table.index >= FIRST_HOLDOUT)
    table.loc[blind, "new"] = np.random.default_rng(1).uniform(0.5, 0.6, blind.sum())
    app, rest = (roc_auc_score(each.fraud, each.new) for each in app_and_rest(table))
    _, slices = by_channel(tmp_path, table, {"slice_gap": factor * (rest - app)})
    assert slices["app"].recall.value == 1 and slices["app"].weak == (status == "failed")


@BOTH_SIDES
def test_false_alarms_are_uneven_beyond_the_policys_ratio(tmp_path, factor, status):
    table = channels()
    table.loc[table.channel == "app", "new"] **= 0.6
    cut = by_channel(tmp_path, table)[0].subject.threshold.value
    app, rest = ((each.new[each.fraud == 0] >= cut).mean() for each in app_and_rest(table))
    record, _ = by_channel(tmp_path, table, {"false_alarm_ratio": factor * app / rest})
    assert checks_of(record)["segments.false-alarms"].status == status


@pytest.mark.parametrize(("blind", "status", "weak"), [(False, "passed", []), (True, "failed", ["new"])])
def test_a_model_that_fails_on_new_customers_is_named(tmp_path, blind, status, weak):
    table = forecasts(-2.5, 1.5).assign(customer=np.arange(ROWS) % 200)
    strangers = table.index[FIRST_HOLDOUT::3]
    table.loc[strangers, "customer"] = strangers
    if blind:
        table.loc[strangers, "new"] = table.new[strangers].to_numpy()[::-1]
    record = judged(tmp_path, table, data={"entities": ["customer"]})
    assert checks_of(record)["entities.overlap"].status == status
    assert [each.name for each in record.diagnostics.entities["customer"] if each.weak] == weak


def trained_on_one_feature(folder, criteria=None):
    random = np.random.default_rng(0)
    fraud = random.random(5000) < 0.08
    table = hourly(fraud, signal=random.normal(3 * fraud), noise=random.normal(size=5000))
    return judged(folder, table, criteria, options={"embeddings": {}, "tuning": {"candidates": 1, "folds": 1}})


@pytest.fixture(scope="module")
def one_feature(tmp_path_factory):
    return trained_on_one_feature(tmp_path_factory.mktemp("one-feature"))


def test_a_model_that_rests_on_one_feature_is_named(one_feature):
    check, whole = checks_of(one_feature)["robustness.one-driver"], one_feature.subject.holdout.average_precision.value
    chance = one_feature.windows["holdout"].prevalence
    assert (check.status, check.columns) == ("failed", ["signal"])
    assert whole > 0.7 and whole + one_feature.drivers[0].change.value == pytest.approx(chance, abs=0.05)


@pytest.mark.parametrize(("driver", "stress"), [("failed", "passed"), ("passed", "failed")])
def test_drivers_and_stress_may_cost_the_policys_share_of_average_precision(tmp_path, one_feature, driver, stress):
    def limit(probes, status):
        fall = -min(each.change.value for each in probes) / one_feature.subject.holdout.average_precision.value
        return fall * (0.98 if status == "failed" else 1.02)

    limits = {"driver_share": limit(one_feature.drivers, driver), "stress_fall": limit(one_feature.stress, stress)}
    checks = checks_of(trained_on_one_feature(tmp_path, limits))
    assert (checks["robustness.one-driver"].status, checks["robustness.stress"].status) == (driver, stress)
