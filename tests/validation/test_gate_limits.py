"""Each gate just inside its limit and just outside it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from support import checks_of, gather, settings

ROWS = 2000
CALIBRATION, HOLDOUT = range(1400, 1600), range(1600, 2000)
LONE = {"train": False, "scores": {"new": "new"}}


def table_with(positives=range(0, ROWS, 4)):
    fraud = np.isin(np.arange(ROWS), positives).astype(int)
    a, b, noise = np.random.default_rng(0).normal(size=(3, ROWS))
    time = pd.date_range("2024-01-01", periods=ROWS, freq="h")
    ids = [f"PAY{at}" for at in range(ROWS)]
    return pd.DataFrame({"id": ids, "time": time, "a": a, "b": b, "new": noise + 2 * fraud, "fraud": fraud})


def gate(name, folder, table, data=None, options=LONE, **more):
    """The check, having seen that the run was stopped if and only if it failed."""
    record, _ = gather(settings(folder, table, data={"entities": []} | (data or {}), **options, **more))
    check = checks_of(record)[name]
    assert [each.id for each in record.blocked] == ([name] if check.status == "failed" else [])
    assert bool(record.models) == (check.status != "failed")
    return check


@pytest.mark.parametrize(("calibration", "holdout", "status"), [(5, 10, "passed"), (4, 10, "failed"), (5, 9, "failed")])
def test_each_window_needs_its_own_number_of_positives(tmp_path, calibration, holdout, status):
    table = table_with([*range(0, 1400, 20), *CALIBRATION[:calibration], *HOLDOUT[:holdout]])
    assert gate("labels.positives", tmp_path, table).status == status


def test_a_window_needs_a_negative(tmp_path):
    assert gate("labels.positives", tmp_path, table_with([*range(0, ROWS, 20), *HOLDOUT])).status == "failed"


@pytest.mark.parametrize(("training", "validation", "status"), [(10, 5, "passed"), (9, 5, "failed"), (10, 4, "failed")])
def test_a_fold_needs_ten_positives_to_train_on_and_five_to_judge_by(tmp_path, training, validation, status):
    """The only fold trains on rows 400 to 749, and judges by rows 750 to 1399."""
    in_fold = [*range(400, 750, 20)[:training], *range(1000, 1400, 80)[:validation]]
    table = table_with([*in_fold, *range(1400, ROWS, 10)])
    options = {"embeddings": {}, "tuning": {"candidates": 1, "folds": 1}}
    assert gate("labels.folds", tmp_path, table, options=options).status == status


@pytest.mark.parametrize(("more", "status"), [([], "passed"), ([1], "warning")])
def test_at_most_half_of_the_rows_may_be_positive(tmp_path, more, status):
    assert gate("labels.rare", tmp_path, table_with([*range(0, ROWS, 2), *more])).status == status


@pytest.mark.parametrize(("margin", "status"), [(-0.01, "failed"), (0.01, "passed")])
def test_the_policy_says_what_auc_is_a_leak(tmp_path, margin, status):
    table = table_with()
    table["a"] += 2 * table.fraud
    earlier = table[: HOLDOUT.start]
    policy = {"gates": {"leak_auc": roc_auc_score(earlier.fraud, earlier.a) + margin}}
    assert gate("target-exclusion.single-feature", tmp_path, table, policy=policy).status == status


@pytest.mark.parametrize("pocket", [9.0, -9.0, np.nan, "rare"], ids=["highest", "lowest", "blank", "category"])
@pytest.mark.parametrize(("rows", "status"), [(19, "passed"), (20, "warning")])
def test_twenty_rows_of_only_positives_are_a_pocket(tmp_path, pocket, rows, status):
    table = table_with()
    table["b"] = "usual" if pocket == "rare" else table.b.clip(-1, 1)
    table.loc[table.index[table.fraud == 1][:rows], "b"] = pocket
    assert gate("target-exclusion.pure-pocket", tmp_path, table).status == status


@pytest.mark.parametrize(("twins", "status"), [(0, "passed"), (2, "warning"), (3, "failed")])
def test_two_of_a_hundred_positives_may_repeat_earlier_rows(tmp_path, twins, status):
    table = table_with()
    table.loc[HOLDOUT[::4][:twins], ["a", "b"]] = table[["a", "b"]][::4][:twins].to_numpy()
    assert gate("duplicates.twins", tmp_path, table).status == status


@pytest.mark.parametrize(
    ("last_id", "status"), [("PAY1999", "passed"), (None, "warning"), ("PAY1600", "warning"), ("PAY1599", "failed")]
)
def test_an_id_repeated_within_a_window_warns_and_across_windows_fails(tmp_path, last_id, status):
    table = table_with()
    table.loc[ROWS - 1, "id"] = last_id
    assert gate("duplicates.ids", tmp_path, table).status == status


@pytest.mark.parametrize(
    ("column", "data", "name"),
    [
        ("size", {"amount": "size", "exclude": ["size"]}, "schema.finite"),
        ("size", {"weight": "size"}, "schema.weights"),
        ("new", {}, "schema.scores"),
    ],
    ids=["amount", "weight", "score"],
)
def test_infinity_stops_the_run_in_columns_that_are_not_features(tmp_path, column, data, name):
    table = table_with().assign(size=1.0)
    table.loc[1900, column] = np.inf
    check = gate(name, tmp_path, table, data)
    assert (check.status, check.columns) == ("failed", [column])


@pytest.mark.parametrize(
    ("pin", "status"),
    [(f"pandas=={pd.__version__}", "passed"), ("pandas==999.0", "failed"), ("not-installed-here==1.0", "failed")],
    ids=["installed", "newer", "absent"],
)
def test_every_locked_package_must_be_there_in_its_version(tmp_path, pin, status):
    (tmp_path / "lock.txt").write_text(f"numpy=={np.__version__}\n{pin}\n")
    assert gate("environment.lock", tmp_path, table_with(), lock=str(tmp_path / "lock.txt")).status == status
