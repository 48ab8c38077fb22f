"""An outcome with many values, and the windows of a model that was trained elsewhere."""

import numpy as np
import pytest

import riskdossier
from riskdossier import InputError
from support import QUICK, SUPPLIED, checks_of, gather, payments, settings

TABLE = payments()
LISTS = {"positive": ["Charged Off", "Default"], "negative": ["Fully Paid", "Repaid early"], "indeterminate": "Current"}
SETTLED = np.where(TABLE.fraud, *(np.array(LISTS[key])[TABLE.index % 2] for key in ("positive", "negative")))
RUNNING = TABLE.index % 10 == 3
LOANS = TABLE.assign(fraud=np.where(RUNNING, "current ", SETTLED))


def test_lists_give_the_figures_of_a_table_that_was_prepared_by_hand(tmp_path):
    record, _ = gather(settings(tmp_path, LOANS, data=LISTS, **SUPPLIED))
    by_hand, _ = gather(settings(tmp_path, TABLE[~RUNNING], **SUPPLIED))
    assert (record.windows, record.models) == (by_hand.windows, by_hand.models)
    assert record.data.indeterminate_rows == 300 and checks_of(record)["sources.indeterminate"].status == "passed"


def test_a_holdout_that_is_mostly_undecided_is_a_finding(tmp_path):
    table = LOANS.assign(fraud=np.where((TABLE.index > 2600) & (TABLE.index % 3 > 0), "Current", SETTLED))
    record, _ = gather(settings(tmp_path, table, data=LISTS, **SUPPLIED))
    assert "sources.indeterminate" in [finding.id for finding in record.findings]


@pytest.mark.parametrize("forgotten", [{"indeterminate": []}, {"negative": []}, {"positive": "Default"}])
def test_a_value_in_no_list_stops_the_run(tmp_path, forgotten):
    record, _ = gather(settings(tmp_path, LOANS, data=LISTS | forgotten, **SUPPLIED))
    assert record.blocked and "no list has '" in checks_of(record)["schema.labels"].observed


def test_a_value_in_two_lists_is_refused(tmp_path):
    with pytest.raises(InputError, match="'default' is in two of"):
        gather(settings(tmp_path, LOANS, data=LISTS | {"indeterminate": "default"}, **SUPPLIED))


def test_a_model_from_elsewhere_has_two_windows_and_the_report_shows_those(tmp_path):
    outcome = riskdossier.run(settings(tmp_path, windows={"holdout_from": "2024-02-10"}, **SUPPLIED), tmp_path / "d")
    later = TABLE.time >= "2024-02-10"
    counts = {name: (window.rows, window.positives) for name, window in outcome.record.windows.items()}
    assert counts == {
        name: (rows.sum(), TABLE.fraud[rows].sum()) for name, rows in (("calibration", ~later), ("holdout", later))
    }
    report = (outcome.path / "report.html").read_text()
    assert "two windows" in report and ">context<" not in report and ">validation<" not in report
    assert riskdossier.verify(outcome.path, recompute=True) and riskdossier.reproduce(outcome.path)


def test_a_development_sample_is_kept_from_the_calibration_window(tmp_path):
    table = TABLE.assign(new=TABLE.new.where(TABLE.time >= "2024-01-25"))
    windows = {"holdout_from": "2024-02-10", "calibration_from": "2024-01-25"}
    record, _ = gather(settings(tmp_path, table, windows=windows, **SUPPLIED))
    assert not record.blocked and list(record.windows) == ["development", "calibration", "holdout"]
    assert record.windows["development"].rows == table.new.isna().sum()


def test_our_own_arms_share_the_rows_before_a_given_holdout(tmp_path):
    record, _ = gather(settings(tmp_path, windows={"holdout_from": "2024-02-20"}, **QUICK))
    assert record.windows["holdout"].rows == (TABLE.time >= "2024-02-20").sum()
    assert not record.blocked and sum(window.rows for window in record.windows.values()) == len(TABLE)


@pytest.mark.parametrize(("day", "told"), [("2023-01-01", "before"), ("2025-01-01", "after")])
def test_a_holdout_outside_the_table_is_refused(tmp_path, day, told):
    with pytest.raises(InputError, match=f"windows.holdout_from: no row lies {told}"):
        gather(settings(tmp_path, windows={"holdout_from": day}, **SUPPLIED))
