"""The bank's own suite gives what Great Expectations itself gives on the same rows."""

import json

import numpy as np
import pandas as pd
import pytest

from riskdossier.validation.suite import SuiteEntry, check_ids
from support import SUPPLIED, checks_of, gather, payments, python, settings

TABLE = payments().assign(
    mcc=np.array(["5411", "7995", "0742"])[np.arange(3000) % 3],
    verified=np.array(["yes", "no"])[np.arange(3000) % 2],
    memo=[f"Customer Quillfeather {at}" for at in range(3000)],
)
ON_THE_WEB = {"row_condition": 'channel == "web"', "condition_parser": "pandas"}
FOR_ANY_FILE = [
    ("column_values_to_not_be_in_set", {"column": "mcc", "value_set": ["7995"]}),
    ("column_values_to_not_be_in_set", {"column": "verified", "value_set": ["no"]}),
    ("column_value_lengths_to_equal", {"column": "mcc", "value": 4}),
    ("column_values_to_match_regex", {"column": "id", "regex": "^PAY700[01]"}),
    ("column_values_to_be_unique", {"column": "customer"}),
    ("column_values_to_not_be_null", {"column": "c", "mostly": 0.85}),
    ("column_values_to_be_between", {"column": "amount", "max_value": 5000, **ON_THE_WEB}),
    ("column_values_to_be_between", {"column": "a", "max_value": 2, **ON_THE_WEB, "row_condition": 'mcc == "0742"'}),
    ("column_mean_to_be_between", {"column": "fraud", "min_value": 0.01, "max_value": 0.2}),
    ("column_pair_values_a_to_be_greater_than_b", {"column_A": "a", "column_B": "b"}),
    ("compound_columns_to_be_unique", {"column_list": ["customer", "time"]}),
    ("table_row_count_to_be_between", {"min_value": 3000}),
    ("table_row_count_to_be_between", {"max_value": 2999}),
    ("table_columns_to_match_ordered_list", {"column_list": list(TABLE)}),
    ("column_to_exist", {"column": "memo"}),
    ("column_to_exist", {"column": "absent"}),
]
WITH_ZONES = [
    ("column_values_to_be_between", {"column": "time", "min_value": f"2024-01-0{day}T00:00:00+01:00"}) for day in (1, 5)
]
ORACLE = """
import json, sys, great_expectations as gx, pandas as pd
from great_expectations.expectations.registry import get_expectation_impl
asset = gx.get_context(mode="ephemeral").data_sources.add_pandas("s").add_dataframe_asset("a")
batch = asset.add_batch_definition_whole_dataframe("b").get_batch({"dataframe": pd.read_parquet(sys.argv[1])})
suite = json.load(open(sys.argv[2]))["expectations"]
results = [batch.validate(get_expectation_impl(each["type"])(**each["kwargs"])) for each in suite]
print(json.dumps([(each.success, each.result.get("unexpected_count")) for each in results]))
"""


def suite_checks(folder, rules, table=TABLE, **data):
    suite = [SuiteEntry(f"expect_{kind}", arguments, True) for kind, arguments in rules]
    entries = [{"type": each.kind, "kwargs": each.arguments} for each in suite]
    (folder / "suite.json").write_text(json.dumps({"expectations": entries}))
    record, _ = gather(settings(folder, table, data=data, policy={"expectations": "suite.json"}, **SUPPLIED))
    return [checks_of(record)[name] for name in check_ids(suite)]


def test_parquet_and_csv_give_the_librarys_own_results(tmp_path):
    table = TABLE.assign(time=TABLE.time.dt.tz_localize("Europe/Berlin"))
    table.to_csv(tmp_path / "table.csv", index=False)
    found = [
        suite_checks(tmp_path, FOR_ANY_FILE + WITH_ZONES, table, path=str(tmp_path / name), label_delay="2d")
        for name in ("table.parquet", "table.csv")
    ]
    oracle = python(ORACLE, tmp_path / "table.parquet", tmp_path / "suite.json", GX_ANALYTICS_ENABLED="false")
    expected = json.loads(oracle.stdout)
    assert {success for success, _ in expected} == {True, False} and expected[0] == [False, 1000]
    for checks in found:
        for check, (success, unexpected) in zip(checks, expected, strict=True):
            assert check.status == ("passed" if success else "failed"), check
            assert check.observed.endswith(f"with {unexpected:,} unexpected" if unexpected else "3,000 rows"), check


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (("column_values_to_not_be_null", {"column": "absent"}), '"absent" in BatchData does not exist'),
        (("column_mean_to_be_between", {"column": "memo", "min_value": 0}), "it could not be run: "),
        (("column_values_to_be_between", {"column": "memo", "min_value": 0}), "same type"),
    ],
)
def test_an_error_gives_its_reason_and_no_cell(tmp_path, rule, reason):
    (check,) = suite_checks(tmp_path, [rule])
    assert check.status == "errored" and reason in check.observed and "Quillfeather" not in check.observed


def test_a_joined_column_can_be_judged(tmp_path):
    join = {"path": pd.DataFrame({"id": TABLE.id, "limit": TABLE.index})[10:], "key": "id"}
    (check,) = suite_checks(tmp_path, [("column_values_to_not_be_null", {"column": "limit"})], join=[join])
    assert check.status == "failed" and "10 unexpected" in check.observed
