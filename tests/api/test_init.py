import pytest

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
