"""The whole job on the public tables, where RISKDOSSIER_TEST_DATA names their folder."""

import pandas as pd
import pytest
from sklearn import metrics

import riskdossier
from riskdossier.report import wording
from riskdossier.report.page_one.comparison import HEADLINES
from support import COMPACT, checks_of, gather, pdf_text, public_table, quick_run, squeezed


def test_card_fraud_sample(tmp_path):
    config = {
        "model": {"id": "card-fraud"},
        "data": {
            "path": public_table("ulb-card-fraud-sample.parquet"),
            "time": "Time",
            "target": "Class",
            "weight": "weight",
        },
        "windows": {"cuts": [47700, 120400, 132930, 145250]},
        "embeddings": COMPACT,
        "tuning": {"candidates": 2, "folds": 3},
        "backtest": False,
    }
    record = riskdossier.run(config, tmp_path / "out").record
    sizes = [(window.rows, window.positives) for window in record.windows.values()]
    assert sizes == [(5448, 157), (10962, 203), (2634, 24), (2737, 33), (5302, 75)]
    assert len(record.models) == 15 and 0.76 < record.models["raw:refit"].holdout.average_precision.value < 0.83
    holdout = pd.read_parquet(tmp_path / "out/restricted/scores.parquet").query("window == 'holdout'")
    oracles = {"average_precision": metrics.average_precision_score, "roc_auc": metrics.roc_auc_score}
    oracles |= {"brier": metrics.brier_score_loss, "log_loss": metrics.log_loss}
    for name, model in record.models.items():
        for figure, oracle in oracles.items():
            assert getattr(model.holdout, figure).value == pytest.approx(
                oracle(holdout.label, holdout[name], sample_weight=holdout.weight)
            )
    assert riskdossier.verify(tmp_path / "out", recompute=True).ok
    page_one = squeezed(pdf_text(tmp_path / "out/report.pdf", "-l", "1"))
    assert all(
        squeezed(each) in page_one
        for each in ("with 75 frauds", "The sample is limited", "Compact weights", HEADLINES[record.comparison.verdict])
    )


def test_handbook_leak_is_named_and_the_rest_completes():
    roles = {
        "time": "TX_DATETIME",
        "target": "TX_FRAUD",
        "id": "TRANSACTION_ID",
        "entities": ["CUSTOMER_ID", "TERMINAL_ID"],
    }
    config = {"model": {"id": "handbook"}, "data": {"path": public_table("handbook-transactions.parquet"), **roles}}
    config |= {"embeddings": {}, "tuning": {"candidates": 1, "folds": 2}}
    assert [check.columns for check in gather(config)[0].blocked] == [["TX_FRAUD_SCENARIO"]]
    config["data"]["exclude"] = ["TX_FRAUD_SCENARIO"]
    record, _ = gather(config)
    pocket = checks_of(record)["target-exclusion.pure-pocket"]
    assert record.subject.skilled and pocket.status == "warning" and "TX_AMOUNT" in pocket.columns


def test_handbook_monitoring_in_two_runs_equals_one(tmp_path):
    table = pd.read_parquet(public_table("handbook-transactions.parquet"))
    table["rule"] = table.TERMINAL_ID_RISK_7DAY_WINDOW + table.TX_AMOUNT / table.CUSTOMER_ID_AVG_AMOUNT_30DAY_WINDOW / 5
    time, roles = table.TX_DATETIME, {"id": "TRANSACTION_ID", "entities": ["CUSTOMER_ID", "TERMINAL_ID"]}
    data = {"path": table[time < "2018-06-18"], "time": "TX_DATETIME", "target": "TX_FRAUD", "amount": "TX_AMOUNT"}
    config = {"model": {"id": "handbook"}, "data": data | roles | {"exclude": ["TX_FRAUD_SCENARIO"]}, "train": False}
    config |= {"scores": {"rule": {"column": "rule", "scale": "other"}}, "threshold": {"alert_rate": 0.01}}
    config["windows"] = {"calibration_from": "2018-06-05", "holdout_from": "2018-06-09"}
    validated = quick_run(config, tmp_path / "validated").path
    whole = riskdossier.monitor(validated, table[time >= "2018-06-18"], tmp_path / "whole", period="day")
    first = riskdossier.monitor(validated, table[time < "2018-06-24 12:00"], tmp_path / "first", period="day")
    second = riskdossier.monitor(validated, table[time >= "2018-06-23"], tmp_path / "second", previous=first.path)
    assert second.record.periods == whole.record.periods and len(whole.record.periods) == 15
    assert second.status == whole.status != "red"


def test_bank_marketing_is_sent_back():
    data = {"path": public_table("bank-marketing.csv.gz"), "time": None, "target": "y", "exclude": ["duration"]}
    record, _ = gather(
        {"model": {"id": "bank"}, "data": data, "embeddings": {}, "tuning": {"candidates": 2, "folds": 2}}
    )
    assert [each.id for each in record.findings[:3]] == [
        "performance.skill",
        "drift.base-rate",
        "calibration.probabilities",
    ]
    headline, detail = wording.verdict(record)
    assert record.subject.holdout.roc_auc.low > 0.5 and record.subject.holdout.roc_auc.high < 0.7
    assert "below the policy's floor" in headline and "no verdict" in detail and record.comparison is None
