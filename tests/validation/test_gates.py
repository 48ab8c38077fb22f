"""Each gate against its planted fault, and against honest data that resembles the fault."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from riskdossier.api.steps.inputs import load_inputs, policy_of
from riskdossier.core.config import load_config
from riskdossier.validation.gates import duplicates, run_gates
from riskdossier.validation.gates.environment import check_devices
from riskdossier.validation.gates.schema import check_embeddings
from support import COMPACT, QUICK, SUPPLIED, payments, python, settings

RANDOM = np.random.default_rng(5)
NOISE, UNIFORM = RANDOM.normal(size=3000), RANDOM.random(3000)


def inputs_of(tmp_path, table=None, **more):
    config = load_config(settings(tmp_path, table, **QUICK | more))
    return load_inputs(config, policy_of(config))


def gates(tmp_path, table=None, **more):
    return {check.id: check for check in run_gates(inputs_of(tmp_path, table, **more))}


def blocked(checks):
    return {name: check.columns for name, check in checks.items() if check.blocks}


def with_value(column, value, row=1500):
    table = payments().assign(w=1.0).astype({"fraud": float})
    table.loc[row, column] = value
    return table


def test_honest_data_passes_and_what_is_skipped_is_not_passed(tmp_path):
    checks = gates(tmp_path, payments().sample(frac=1, random_state=0), embeddings=COMPACT)
    skipped = {name for name, check in checks.items() if check.status == "not_assessed"}
    assert not blocked(checks) and skipped == {"time-order.label-delay", "environment.weights"}
    assert {check.engine for check in checks.values()} == {"pandera", "Great Expectations", "riskdossier"}


@pytest.mark.parametrize(
    ("column", "value", "check"),
    [
        ("fraud", np.nan, "schema.labels"),
        ("fraud", 2, "schema.labels"),
        ("fraud", 0.7, "schema.labels"),
        ("time", pd.NaT, "schema.times"),
        ("a", np.inf, "schema.finite"),
        ("a", 1e300, "schema.finite"),
        ("w", -1, "schema.weights"),
        ("w", 0, "schema.weights"),
        ("w", np.nan, "schema.weights"),
    ],
)
def test_schema_faults(tmp_path, column, value, check):
    checks = gates(tmp_path, with_value(column, value), data={"weight": "w"})
    assert blocked(checks) == {check: [column]} and "data row 1,501" in checks[check].observed
    assert checks["target-exclusion.single-feature"].status == "not_assessed"


def test_scores_may_be_blank_only_where_they_are_not_judged(tmp_path):
    assert not blocked(gates(tmp_path, with_value("old", np.nan, 100), **SUPPLIED))
    assert blocked(gates(tmp_path, with_value("old", np.nan, 2900), **SUPPLIED)) == {"schema.scores": ["old"]}


def test_a_column_empty_in_one_window_only_warns(tmp_path):
    checks = gates(tmp_path, with_value("b", np.nan, slice(2300, None)))
    assert not blocked(checks) and (checks["schema.empty-columns"].status, checks["schema.empty-columns"].observed) == (
        "warning",
        "b in holdout",
    )


def test_a_window_without_positives(tmp_path):
    checks = gates(tmp_path, with_value("fraud", 0, slice(2050, 2420)))
    assert list(blocked(checks)) == ["labels.positives"] and "calibration 0 of" in checks["labels.positives"].observed


def test_no_environment_variable_switches_a_gate_off(tmp_path):
    (tmp_path / "c.yml").write_text(json.dumps(settings(tmp_path, with_value("fraud", 2), **QUICK)))
    off = {
        "PANDERA_VALIDATION_ENABLED": "False",
        "PANDERA_VALIDATION_DEPTH": "SCHEMA_ONLY",
        "PYTHONOPTIMIZE": "1",
        "GX_CLOUD_ACCESS_TOKEN": "x",
    }
    done = python("from riskdossier.cli.main import main; main()", "check", tmp_path / "c.yml", **off)
    assert done.returncode == 1 and "[failed] schema.labels" in done.stdout


LEAKS = {
    "a copy": lambda y: y,
    "falling": lambda y: NOISE - 6 * y,
    "both tails": lambda y: np.where(y, np.sign(NOISE) * (5 + UNIFORM), NOISE),
    "a narrow band": lambda y: np.where(y, 0.5 + UNIFORM / 1000, UNIFORM),
    "odd codes": lambda y: (UNIFORM * 8).astype(int) * 2 + y,
    "a category": lambda y: np.where(y, np.where(NOISE > 0, "b", "d"), np.where(NOISE > 0, "a", "c")),
    "blank if positive": lambda y: np.where(y, np.nan, NOISE),
    "filled if positive": lambda y: np.where(y, NOISE, np.nan),
}


@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_named(tmp_path, kind):
    table = payments().assign(leak=lambda frame: LEAKS[kind](frame.fraud.to_numpy()))
    assert blocked(gates(tmp_path, table)) == {"target-exclusion.single-feature": ["leak"]}


def test_the_target_among_the_features(tmp_path):
    assert blocked(gates(tmp_path, data={"segments": ["fraud"]}))["target-exclusion.target"] == ["fraud"]


def test_a_strong_feature_a_pocket_and_a_weight_are_no_leaks(tmp_path):
    table = payments()
    table = table.assign(
        strong=NOISE + 2.33 * table.fraud, pocket=UNIFORM + table.fraud * (NOISE > 0.5), w=10 - 9 * table.fraud
    )
    checks = gates(tmp_path, table.assign(code=[f"c{int(each * 900)}" for each in UNIFORM]), data={"weight": "w"})
    assert not blocked(checks) and "strong (AUC 0.9" in checks["target-exclusion.single-feature"].observed
    assert (
        checks["target-exclusion.pure-pocket"].status == "warning"
        and "pocket" in checks["target-exclusion.pure-pocket"].columns
    )


def test_a_partial_leak_and_an_inverted_label_are_rated_high(tmp_path):
    check = gates(tmp_path, payments().assign(recovered=lambda frame: frame.fraud * UNIFORM * (UNIFORM > 0.3)))[
        "target-exclusion.pure-pocket"
    ]
    assert (check.status, check.severity, check.columns[0]) == ("warning", "high", "recovered")
    assert gates(tmp_path, data={"positive": 0})["labels.rare"].status == "warning"


def test_overlapping_windows_folds_context_and_gap(tmp_path):
    inputs = inputs_of(tmp_path, embeddings=COMPACT, data={"label_delay": "2d"})
    split = inputs.split
    planted = {
        "time-order.windows": {"split": replace(split, train=slice(split.train.start, split.validation.start + 1))},
        "time-order.folds": {
            "split": replace(split, folds=(split.folds[0], slice(split.folds[1].start, split.calibration.stop)))
        },
        "time-order.label-delay": {
            "split": replace(split, calibration=slice(split.calibration.start, split.holdout.start - 5))
        },
        "time-order.context": {"first_rows": inputs.first_rows | {"raw+tabpfn": 0}},
    }
    for check, fault in planted.items():
        assert [each.id for each in run_gates(replace(inputs, **fault)) if each.blocks] == [check]


def copied(positive, count):
    table = payments()
    early, late = (
        table.index[(table.fraud == positive) & rows][:count] for rows in (table.index < 1500, table.index > 2500)
    )
    for column in ("amount", "a", "b", "c", "flag", "channel"):
        table.loc[late, column] = table.loc[early, column].to_numpy()
    return table


def test_duplicates(tmp_path):
    assert blocked(gates(tmp_path, with_value("id", "PAY7000003", 2900))) == {"duplicates.ids": ["id"]}
    assert blocked(gates(tmp_path, copied(1, 5))) == {"duplicates.twins": []}
    assert gates(tmp_path, copied(0, 20))["duplicates.twins"].status == "warning"
    coarse = payments().drop(columns=["amount", "c"]).round({"a": 0, "b": 0})
    assert gates(tmp_path, coarse)["duplicates.twins"].status == "warning"


def test_the_environment(tmp_path):
    (tmp_path / "good.txt").write_text(f"# approved\r\nNumPy=={np.__version__}  # as tested\r\n")
    (tmp_path / "bad.txt").write_text("numpy==1.0\n")
    assert not blocked(gates(tmp_path, lock=str(tmp_path / "good.txt")))
    assert list(blocked(gates(tmp_path, lock=str(tmp_path / "bad.txt")))) == ["environment.lock"]
    inputs = inputs_of(tmp_path, embeddings={"tabicl": COMPACT["tabicl"] | {"sha256": "0" * 64}})
    newer = inputs.packages | {"tabicl": "3.0"}
    checks = {check.id: check for check in run_gates(replace(inputs, packages=newer))}
    assert list(blocked(checks)) == ["environment.weights", "environment.libraries"]
    assert checks["environment.lock"].status == "warning" and "tabicl 3.0" in checks["environment.lock"].observed
    assert (
        check_devices("cuda", {"a": "cuda:0", "b": "cpu"}).blocks and not check_devices("cuda", {"a": "cuda:0"}).blocks
    )


@pytest.mark.parametrize(
    ("extremes", "blocks"), [([[0, 1], [1, 1]], False), ([[0, np.nan], [1, np.nan]], True), ([[1, 1], [1, 1]], True)]
)
def test_embeddings_must_be_finite_and_vary(extremes, blocks):
    assert check_embeddings({"tabicl": np.array(extremes, float)}).blocks == blocks


def test_a_crashed_check_blocks_and_quotes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(duplicates, "_repeats", lambda *_: int("CUST81001"))
    check = gates(tmp_path)["duplicates.ids"]
    assert check.status == "errored" and check.blocks and "CUST" not in check.model_dump_json()


def test_the_banks_own_suite(tmp_path):
    expectations = [
        {"type": "expect_column_values_to_be_between", "kwargs": {"column": "amount", "min_value": 0}},
        {"type": "expect_column_values_to_not_be_in_set", "kwargs": {"column": "customer", "value_set": ["CUST81001"]}},
        {"type": "expect_column_values_to_not_be_null", "kwargs": {"column": "c"}, "severity": "warning"},
        {"type": "expect_column_mean_to_be_between", "kwargs": {"column": "channel", "min_value": 0}},
    ]
    (tmp_path / "suite.json").write_text(json.dumps({"expectations": expectations}))
    own = [
        c
        for name, c in gates(tmp_path, policy={"expectations": "suite.json"}).items()
        if name.startswith("expectations.")
    ]
    assert [check.status for check in own] == ["passed", "failed", "warning", "errored"]
    assert "CUST" not in str(own)
