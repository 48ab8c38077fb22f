"""Supplied scores: their scale, their stray values, their training, and outcomes that are not known yet."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, brier_score_loss

import riskdossier
from riskdossier.report import wording
from support import checks_of, gather, payments, quick_run, rewrite, settings

TABLE = payments(12_000)
CALIBRATION_ROW, HOLDOUT_ROW = 9000, 11_000
OVERSTATED = TABLE.assign(new=TABLE.new**0.5)


def lone(tmp_path, table, column="new", data=None, **score):
    config = settings(tmp_path, table, data=data, train=False, scores={"model": column})
    return config | {"scores": {"model": {"column": column, **score}}}


def with_values(table, column, values):
    table = table.copy()
    for row, value in values.items():
        table.loc[row, column] = value
    return table


@pytest.mark.parametrize("row", [CALIBRATION_ROW, HOLDOUT_ROW])
@pytest.mark.parametrize("value", [-1, 1.0000001, 9999])
def test_one_stray_value_is_named_and_hides_no_miscalibration(tmp_path, row, value):
    record, _ = gather(lone(tmp_path, with_values(OVERSTATED, "new", {row: value})))
    found = {each.id: each for each in record.findings}
    assert found["calibration.probabilities"].severity == "high"
    assert f"1 row, such as {value}, first at data row {row + 1:,}" in found["schema.score-range"].evidence
    rest = OVERSTATED[-record.windows["holdout"].rows :].drop(index=row, errors="ignore")
    assert record.subject.holdout.brier.value == pytest.approx(brier_score_loss(rest.fraud, rest.new))


def test_the_holdout_never_decides_the_scale(tmp_path):
    record, _ = gather(lone(tmp_path, TABLE.assign(new=TABLE.new * np.where(TABLE.index > 10_000, 100, 1))))
    assert record.subject.calibration and checks_of(record)["schema.score-range"].severity == "high"


def test_a_scale_that_reads_two_ways_is_asked_for(tmp_path):
    table = with_values(TABLE, "new", {CALIBRATION_ROW + at: 1.5 + at for at in range(6)})
    with pytest.raises(riskdossier.InputError, match="Set `scale`"):
        gather(lone(tmp_path, table))
    assert gather(lone(tmp_path, table, scale="probability"))[0].subject.calibration
    for scale in ("other", "points"):
        outcome = quick_run(lone(tmp_path, TABLE, scale=scale), tmp_path / scale)
        assert outcome.record.subject.calibration is None and riskdossier.verify(outcome.path, recompute=True).ok


@pytest.mark.parametrize(("column", "code"), [("old", 9999), ("old", 0), ("new", -1), ("new", 2)])
def test_special_codes_never_alert_and_say_nothing_of_calibration(tmp_path, column, code):
    coded = (TABLE.index % 10 == 0) | (TABLE[column] == code)
    outcome = quick_run(
        lone(tmp_path, TABLE.assign(**{column: TABLE[column].mask(coded, code)}), column, special=code),
        tmp_path / "out",
    )
    record, holdout = outcome.record, TABLE.assign(coded=coded)[-outcome.record.windows["holdout"].rows :]
    ranked = average_precision_score(holdout.fraud, holdout[column].mask(holdout.coded, -5))
    assert record.subject.holdout.average_precision.value == pytest.approx(ranked, abs=2e-3)
    assert (
        record.subject.threshold.alerts == ((holdout[column] >= record.subject.threshold.value) & ~holdout.coded).sum()
    )
    assert record.models["model:calibrated"].calibration.observed == holdout.fraud[~holdout.coded].sum()
    assert checks_of(record)["schema.score-range"].status == "passed"
    assert riskdossier.verify(outcome.path, recompute=True).ok


@pytest.mark.parametrize(("column", "value", "named"), [("old", 99_999, True), ("old", -9999, True), ("new", 1, False)])
def test_calibration_does_not_follow_a_few_outliers(tmp_path, column, value, named):
    honest = TABLE.index[(TABLE.index > CALIBRATION_ROW) & (TABLE.fraud == (value < 0))][:4]
    clean, (record, scores) = (
        gather(lone(tmp_path, TABLE, column))[1],
        gather(lone(tmp_path, with_values(TABLE, column, dict.fromkeys(honest, value)), column)),
    )
    was, now = (each.query("window == 'holdout'").set_index("row")["model:calibrated"] for each in (clean, scores))
    assert np.abs(was - now).max() < 0.04
    assert (checks_of(record)["schema.score-range"].status == "warning") == named


def test_a_few_grades_far_apart_are_not_strays(tmp_path):
    grades = pd.qcut(TABLE.new, 6, labels=[1, 2, 3, 5, 10, 100]).astype(float)
    assert checks_of(gather(lone(tmp_path, TABLE.assign(new=grades)))[0])["schema.score-range"].status == "passed"


CUTS = {"windows": {"cuts": ["2024-01-10", "2024-01-20", "2024-02-01", "2024-02-15"]}}


@pytest.mark.parametrize(
    ("trained_until", "delay", "statuses"),
    [
        (None, "3d", ("not_assessed", None)),
        ("2024-01-31", "3d", ("passed", "passed")),
        ("2024-02-01", "3d", ("passed", "warning")),
        ("2024-02-11", "3d", ("passed", "warning")),
        ("2024-02-12", "3d", ("failed", "warning")),
        ("2024-01-31", None, ("not_assessed", "passed")),
        ("2024-02-15", None, ("failed", "warning")),
    ],
)
def test_a_supplied_models_training_is_judged_only_where_it_is_stated(tmp_path, trained_until, delay, statuses):
    record, _ = gather(lone(tmp_path, TABLE, data={"label_delay": delay}, trained_until=trained_until) | CUTS)
    found = {name: check.status for name, check in checks_of(record).items()}
    assert (found["time-order.label-delay"], found.get("time-order.calibration")) == statuses
    assert ("whether model trained on the holdout" in wording.training_unknown(record)) == (trained_until is None)


def test_our_own_arms_do_not_vouch_for_a_supplied_score(tmp_path):
    options = {"embeddings": {}, "tuning": {"candidates": 1, "folds": 1}, "scores": {"old": "old"}}
    record, _ = gather(settings(tmp_path, data={"label_delay": "1d"}, **options))
    assert checks_of(record)["time-order.label-delay"].status == "not_assessed"


@pytest.mark.parametrize(("as_of", "last"), [(None, None), ("2024-03-04", "2024-02-26"), ("2024-06-01", "2024-06-01")])
@pytest.mark.parametrize("unknown", [0, np.nan])
def test_rows_whose_outcome_could_not_be_known_are_counted_and_not_judged(tmp_path, as_of, last, unknown):
    recent = TABLE.time > (last or TABLE.time.max() - pd.Timedelta(days=7))
    table = TABLE.assign(fraud=TABLE.fraud.mask(recent, unknown))
    record, _ = gather(lone(tmp_path, table, data={"label_delay": "7d", "labels_as_of": as_of}) | CUTS)
    mature = TABLE[~recent & (TABLE.time >= "2024-02-15")]
    assert (record.data.rows, record.data.immature_rows) == (len(TABLE), recent.sum())
    assert record.subject.holdout.average_precision.value == pytest.approx(
        average_precision_score(mature.fraud, mature.new)
    )
    assert (f"Not judged: {recent.sum():,} later rows" in wording.holdout(record)) == recent.any()


@pytest.mark.parametrize(
    ("data", "cause"), [({"label_delay": "1 year"}, "No row's outcome"), ({"labels_as_of": "soon"}, "labels_as_of")]
)
def test_a_delay_or_a_date_that_leaves_nothing_is_refused(tmp_path, data, cause):
    with pytest.raises(riskdossier.InputError, match=cause):
        gather(lone(tmp_path, TABLE, data=data))


def test_a_record_that_judged_every_row_still_reproduces(tmp_path):
    def without_the_count(record):
        del record["data"]["immature_rows"], record["data"]["labels_as_of"], record["config"]["data"]["labels_as_of"]

    made = quick_run(lone(tmp_path, TABLE, data={"label_delay": "2d", "labels_as_of": "2025-01-01"}), tmp_path / "out")
    assert riskdossier.reproduce(rewrite(made.path, without_the_count)).ok
    assert json.loads((made.path / "evidence.json").read_text())["config"]["scores"] == {"model": "new"}


@pytest.mark.parametrize(
    ("column", "value", "check"),
    [
        ("w", 1e300, "schema.weights"),
        ("w", 1e-300, "schema.weights"),
        ("amount", 1e300, "schema.finite"),
        ("old", 1e300, "schema.scores"),
    ],
)
def test_numbers_beyond_any_real_one_stop_the_run(tmp_path, column, value, check):
    table = with_values(TABLE.assign(w=1.0), column, dict.fromkeys(range(9000, 12_000, 2), value))
    data = {"weight": "w", "amount": "amount", "exclude": ["amount", "new"]}
    assert [each.id for each in gather(lone(tmp_path, table, "old", data))[0].blocked] == [check]


@pytest.mark.parametrize(
    "scores",
    [3 * TABLE.new**0.7, TABLE.new.mask(TABLE.index % 50 == 0, -1 - (TABLE.index % 200 // 50).to_numpy())],
    ids=["multiplied and not capped", "four codes"],
)
def test_a_worse_fault_in_probabilities_is_no_other_scale(tmp_path, scores):
    assert 0.5 < scores.between(0, 1).mean() < 0.99
    with pytest.raises(riskdossier.InputError, match="Set `scale`"):
        gather(lone(tmp_path, TABLE.assign(new=scores)))


def test_low_risks_in_per_cent_are_another_scale(tmp_path):
    table = TABLE.assign(new=100 * TABLE.new**1.5)
    assert table.new.between(0, 1).mean() > 0.5
    assert gather(lone(tmp_path, table))[0].subject.calibration is None


def test_a_stray_code_is_given_exactly_and_a_stray_amount_is_not(tmp_path):
    values = dict.fromkeys(range(HOLDOUT_ROW, HOLDOUT_ROW + 5), 9999) | {11_500: 1_912_345, 11_501: 1_923_456}
    record, _ = gather(lone(tmp_path, with_values(TABLE, "old", values), "old"))
    assert "such as 9999 and about 1,900,000," in checks_of(record)["schema.score-range"].observed


@pytest.mark.parametrize("days", [5, 400])
def test_a_mistyped_date_makes_no_recent_row_mature(tmp_path, days):
    last = TABLE.time.max()
    table = with_values(TABLE, "time", {50: last + pd.Timedelta(days=days)})
    record, _ = gather(lone(tmp_path, table, data={"label_delay": "7d"}))
    assert record.data.immature_rows == (TABLE.time > last - pd.Timedelta(days=7)).sum() + 1
    assert f"outcome by {last:%Y-%m-%d}" in wording.holdout(record)


def test_a_score_of_three_values_can_have_a_stray_too(tmp_path):
    table = TABLE.assign(new=pd.qcut(TABLE.new, 3, labels=[1, 2, 3]).astype(float))
    assert checks_of(gather(lone(tmp_path, table))[0])["schema.score-range"].status == "passed"
    record, _ = gather(lone(tmp_path, with_values(table, "new", {HOLDOUT_ROW: 9999})))
    assert checks_of(record)["schema.score-range"].status == "warning"


def test_a_range_that_calibration_never_showed_is_not_assessed(tmp_path):
    table = TABLE.assign(old=TABLE.old.mask(TABLE.time < "2024-02-15", -1))
    checks = riskdossier.check(lone(tmp_path, table, "old", scale="other", special=-1) | CUTS).checks
    assert {each.id: each.status for each in checks}["schema.score-range"] == "not_assessed"
