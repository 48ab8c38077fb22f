import numpy as np
import pytest
import yaml

import riskdossier
from riskdossier.core.config import load_config
from support import cli, payments, public_table

TABLE = payments().drop(columns=["old", "new"])


def proposed(tmp_path, table):
    table.to_csv(tmp_path / "t.csv", index=False)
    return riskdossier.init(tmp_path / "t.csv", tmp_path / "sub/c.yml", weights="none"), tmp_path / "sub/c.yml"


def test_the_config_runs_as_it_stands(tmp_path):
    odd = 'refund: "é" #1'
    open_keys, path = proposed(tmp_path, TABLE.assign(**{odd: TABLE.fraud * TABLE.amount}))
    data = load_config(path).data
    assert (data.time, data.target, data.id, data.entities, data.amount) == (
        ("time",),
        "fraud",
        "id",
        ("customer",),
        "amount",
    )
    assert not open_keys and data.exclude == (odd,) and "alone it reaches AUC 1.000" in path.read_text()
    assert riskdossier.check(path).passed
    assert cli("init", tmp_path / "t.csv", "--out", path)[0] == 2


@pytest.mark.parametrize(
    ("table", "key"),
    [
        (TABLE.rename(columns={"fraud": "z"}), "data.target"),
        (TABLE.assign(fraud=TABLE.fraud.map({0: "good", 1: "bad"})), "data.positive"),
        (TABLE.assign(fraud=1 - TABLE.fraud), "data.positive"),
        (TABLE.assign(closed=TABLE.time), "data.time"),
    ],
)
def test_what_it_cannot_tell_is_left_to_fill_in(tmp_path, table, key):
    open_keys, path = proposed(tmp_path, table)
    assert open_keys == [key] and cli("check", path)[0] == 2 and key in cli("check", path)[1]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ulb-card-fraud-sample.parquet", {"time": ("Time",), "target": "Class", "weight": "weight", "exclude": ()}),
        ("bank-marketing.csv.gz", {"time": (), "target": "y"}),
        (
            "handbook-transactions.parquet",
            {
                "time": ("TX_DATETIME",),
                "id": "TRANSACTION_ID",
                "entities": ("CUSTOMER_ID", "TERMINAL_ID"),
                "exclude": ("TX_FRAUD_SCENARIO",),
            },
        ),
    ],
)
def test_the_public_tables(tmp_path, name, expected):
    assert not riskdossier.init(public_table(name), tmp_path / "c.yml")
    assert load_config(tmp_path / "c.yml").data.model_dump(include=set(expected)) == expected


def proposal(tmp_path, table):
    return yaml.safe_load(proposed(tmp_path, table)[1].read_text())


@pytest.mark.parametrize(
    ("target", "score", "decision"),
    [("is_cancelled", "y_pred_proba", "y_pred"), ("y_true", "pd", "flag_2"), ("bad", "risk", "Prediction")],
)
def test_an_export_of_scores_is_judged_and_its_decisions_are_no_target(tmp_path, target, score, decision):
    table = payments(6000)
    export = table[["id", "time", "a"]].assign(**{decision: table.new > 0.2, score: table.new, target: table.fraud})
    found = proposal(tmp_path, export)
    assert (found["data"]["target"], found["data"]["exclude"]) == (target, [decision])
    assert found["scores"] == {score: score} and found["train"] is False
    assert riskdossier.check(tmp_path / "sub/c.yml").passed


def test_an_old_models_score_is_a_rival_and_a_bureau_score_a_feature(tmp_path):
    table = TABLE.assign(legacy_score=999 - payments().old, credit_score=TABLE.index % 500 + 300)
    found = proposal(tmp_path, table)
    assert found["scores"] == {"legacy_score": "legacy_score"} and found["higher_is_safer"] == ["legacy_score"]
    assert found["train"] is True


def test_a_date_that_follows_the_outcome_is_never_chosen_in_silence(tmp_path):
    parts = {f"arrival_date_{name}": getattr(TABLE.time.dt, name.split("_")[0]) for name in ("year", "month")}
    table = TABLE.assign(**parts, arrival_date_day_of_month=TABLE.time.dt.day)
    open_keys, path = proposed(tmp_path, table.rename(columns={"time": "reservation_status_date"}))
    line = next(line for line in path.read_text().splitlines() if line.startswith("  time:"))
    assert open_keys == ["data.time"] and "reservation_status_date" in line and "[arrival_date_year, " in line


def test_names_that_only_sound_like_a_role(tmp_path):
    rows = TABLE.index
    table = TABLE.drop(columns=["customer", "amount", "time"]).assign(
        months_as_customer=rows % 400,
        Num_Credit_Card=rows % 90,
        hardship_amount=np.where(rows % 50, np.nan, rows),
        Year=1994 + rows // 1000,
        Month=rows // 84 % 12 + 1,
        WeekOfMonth=rows % 5 + 1,
    )
    data = proposal(tmp_path, table)["data"]
    assert data["time"] == ["Year", "Month"] and not data.keys() & {"entities", "amount", "exclude"}


def test_two_columns_for_one_role_are_both_named(tmp_path):
    open_keys, path = proposed(tmp_path, TABLE.assign(chargeback=TABLE.flag, txn_amount=TABLE.amount + 1))
    assert open_keys == ["data.target", "data.amount"]
    assert "fraud and chargeback" in path.read_text() and "amount and txn_amount" in path.read_text()
