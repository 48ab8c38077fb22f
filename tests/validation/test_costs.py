"""Net benefit, curves, profiles, calendar periods and the places that findings name. The oracles are by hand."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, roc_auc_score

from riskdossier import InputError
from riskdossier.report.confusion import confusion
from riskdossier.validation.calendar_periods import cut_periods
from support import SUPPLIED, checks_of, gather, payments, settings

TABLE = payments(12_000).assign(weight=lambda table: np.where(table.fraud, 1, 2.5))
FROM = "2024-02-12"
HOLDOUT = TABLE[TABLE.time >= FROM]


def run(folder, table=TABLE, **more):
    data = {"amount": "amount", "weight": "weight"}
    return gather(settings(folder, table, data=data, windows={"holdout_from": FROM}, **SUPPLIED, **more))[0]


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    return run(tmp_path_factory.mktemp("costs"), costs={"review": 20, "missed": "amount", "loss_share": 0.5})


def net(score, threshold):
    alerts = HOLDOUT[score >= threshold]
    return alerts.weight @ (0.5 * alerts.amount * alerts.fraud - 20)


def test_net_benefit_at_every_threshold(record):
    frozen = {name: net(HOLDOUT[name], record.own_threshold(name)) for name in ("new", "old")}
    assert {name: each.net.value for name, each in record.costs.frozen.items()} == pytest.approx(frozen, rel=5e-3)
    assert record.costs.over_incumbent.value == pytest.approx(frozen["new"] - frozen["old"], rel=5e-3)
    assert len(record.costs.curve) > 20 and checks_of(record)["threshold.net-benefit"].status == "passed"
    for each in record.costs.curve:
        assert each.net.low < each.net.value == pytest.approx(net(HOLDOUT.new, each.threshold), rel=5e-3)
        assert each.net.value < each.net.high


def test_a_threshold_that_loses_money_is_a_finding(tmp_path):
    assert checks_of(run(tmp_path, costs={"review": 50, "missed": "100"}))["threshold.net-benefit"].status == "failed"


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ({"review": 1, "missed": "price"}, "found 'price'"),
        ({"review": 1, "missed": -1}, "zero or more"),
        ({"review": 1, "missed": "amount"}, "data.amount"),
    ],
)
def test_costs_that_cannot_be_used_are_refused(tmp_path, costs, message):
    with pytest.raises(InputError, match=message):
        gather(settings(tmp_path, costs=costs, **SUPPLIED))


def test_the_confusion_matrix_and_the_curves_equal_scikit_learns(record):
    for curve in record.curves.roc:
        score, found = HOLDOUT[curve.name], confusion(record, curve.name)
        expected = confusion_matrix(
            HOLDOUT.fraud, score >= record.own_threshold(curve.name), sample_weight=HOLDOUT.weight
        )
        assert [found.cleared, found.false_alarms, found.missed, found.caught] == pytest.approx(expected.ravel())
        assert np.trapezoid(curve.y, curve.x) == pytest.approx(roc_auc_score(HOLDOUT.fraud, score), abs=2e-3)
    ranked = HOLDOUT.sort_values("new", ascending=False)
    tenth = ranked.fraud[ranked.weight.cumsum() <= ranked.weight.sum() / 10].sum() / ranked.fraud.sum()
    assert record.curves.riskiest_tenth["new"] == pytest.approx(tenth, abs=0.005)
    assert np.interp(0.1, record.curves.gains[0].x, record.curves.gains[0].y) == pytest.approx(tenth, abs=0.01)
    histogram, frauds = record.curves.histogram, HOLDOUT.new[HOLDOUT.fraud == 1]
    counts = np.histogram(frauds, [0, *histogram.edges[1:-1], 1])[0]
    assert histogram.positives == pytest.approx(counts / len(frauds), abs=1e-4)


def test_a_profile_and_each_bins_range(record):
    before = TABLE[: record.windows["calibration"].rows]
    profiles = {each.name: each for each in record.profiles.features}
    expected = np.quantile(before.amount, [0.05, 0.5, 0.95], method="inverted_cdf", weights=before.weight)
    assert profiles["amount"].quantiles == pytest.approx(expected, rel=5e-3)
    assert (profiles["channel"].categories, profiles["channel"].commonest) == (3, "web")
    top = record.subject.calibration.bins[0]
    assert (top.highest, top.lowest) == pytest.approx(HOLDOUT.new.nlargest(top.rows).iloc[[0, -1]].tolist(), rel=5e-3)


def test_drift_is_placed_with_both_shares_and_a_customers_category_is_not_named(tmp_path):
    later = TABLE.time >= FROM
    own = TABLE.index % 3 == 0
    table = TABLE.assign(
        c=TABLE.c.mask(later & (TABLE.index % 2 == 0)),
        b=TABLE.b + 2 * later,
        customer=TABLE.customer.mask(own, "CUST1"),
        shop=np.where(own & ~later, "ONESHOP", TABLE.channel),
    )
    record = run(tmp_path, table)
    moved = {each.name: each.moved for each in record.drift.features}
    edge = float(moved["b"].name.removeprefix("over "))
    assert moved["b"].holdout == pytest.approx(
        np.average(table.b[later] > edge, weights=table.weight[later]), abs=0.005
    )
    assert (moved["c"].name, round(moved["c"].before, 1), round(moved["b"].before, 2)) == ("blank", 0.1, 0.1)
    assert (
        f"b is {moved['b'].name} in {100 * moved['b'].holdout:.1f}% of the holdout, against"
        in checks_of(record)["drift.features"].observed
    )
    assert b"ONESHOP" not in record.to_bytes()


@given(st.lists(st.integers(0, 2000 * 24), min_size=1, max_size=60), st.integers(1, 12), st.integers(1, 9))
def test_periods_cover_every_row_once_and_part_no_time(hours, most, least):
    time = np.sort(np.array(hours, float)) * 3600 + 1.6e9
    cut = list(cut_periods(time, "dates", most, min_rows=least).values())
    assert np.concatenate([np.r_[each] for each in cut]).tolist() == list(range(len(time)))
    assert all(time[each.start - 1] < time[each.start] and each.stop - each.start >= least for each in cut[1:])


@pytest.mark.parametrize(
    ("days", "first"),
    [(5, "2024-01-10"), (30, "2024-01-10 to 2024-01-14"), (170, "2024-01"), (600, "2024 Q1"), (2500, "2024")],
)
def test_periods_follow_the_calendar(days, first):
    time = pd.Timestamp("2024-01-10").timestamp() + np.linspace(0, days * 86_400 - 1, 5000)
    assert next(iter(cut_periods(time, "dates", 8, min_rows=50))) == first


def test_one_huge_amount_does_not_drag_the_lower_bound_below_the_costs(tmp_path):
    huge = TABLE.index == HOLDOUT[HOLDOUT.fraud == 1].new.idxmax()
    record = run(tmp_path, TABLE.assign(amount=TABLE.amount.mask(huge, 1e9)), costs={"review": 20, "missed": "amount"})
    assert record.costs.frozen["new"].net.low > 0
