"""A row gets the same features in any table."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskdossier import InputError
from riskdossier.core.data_config import ReadConfig
from riskdossier.tables.schema import MAX_CATEGORIES, FeatureSchema

FITTED = pd.DataFrame(
    {
        "amount": np.arange(10, dtype=np.float32),
        "channel": pd.Categorical(["Web"] * 4 + [None] * 3 + ["shop"] * 2 + ["app"]),
        "code": pd.Categorical(["7"] * 6 + ["12"] * 4),
    }
)
SCHEMA = FeatureSchema.fit(FITTED, ReadConfig(blanks=["-999"]))
LATER = pd.DataFrame(
    {
        "code": [12.0, np.nan, 7.0, 3.0, 7.0],
        "memo": [[1], [2], [3], [4], [5]],
        " AMOUNT": ["1,200.5", "-999", "NA", "3", "(4)"],
        "channel": ["app", "post", " WEB ", "N/A", "shop"],
    },
    index=[9, 9, 4, 2, 0],
)
BY_HAND = np.array([[1200.5, 3, 1], [np.nan, 4, np.nan], [np.nan, 0, 0], [3, 1, 2], [-4, 2, 0]], np.float32)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=8), st.permutations(list(LATER)))
def test_any_rows_in_any_order_of_columns(rows, columns):
    np.testing.assert_array_equal(SCHEMA.encode(LATER.iloc[rows][columns]), BY_HAND[rows])


@pytest.mark.parametrize(("fitted", "later"), [("7", "7.0"), ("7.0", "7")])
def test_a_whole_number_code_is_the_same_with_a_decimal_point(fitted, later):
    schema = FeatureSchema.fit(pd.DataFrame({"code": pd.Categorical(["x", "x", fitted])}), ReadConfig())
    assert list(schema.encode(pd.DataFrame({"code": ["x", later, "7.5"]}))[:, 0]) == [0, 1, 2]


def test_the_rarest_of_many_categories_share_one_code():
    shops = [f"shop {at}" for at in range(MAX_CATEGORIES + 2)]
    frame = pd.DataFrame({"shop": pd.Categorical(shops + shops[2:])})
    codes = FeatureSchema.fit(frame, ReadConfig()).encode(frame)[: len(shops), 0]
    assert list(codes[:2]) == [MAX_CATEGORIES] * 2 and sorted(codes[2:]) == list(range(MAX_CATEGORIES))


def test_a_rare_blank_has_no_code_and_a_common_one_has():
    rare, common = (pd.DataFrame({"code": pd.Categorical(["x"] * 198 + ["y"] + [None] * blanks)}) for blanks in (1, 3))
    assert [FeatureSchema.fit(each, ReadConfig()).columns["code"] for each in (rare, common)] == [
        ["x", "y"],
        ["x", None, "y"],
    ]


def test_later_rows_add_categories_and_move_no_code():
    frame = pd.DataFrame({"code": pd.Categorical(["b", "c", "c", "z", *"bbb", *"aaaaa", None, None])})
    assert FeatureSchema.fit(frame, ReadConfig(), 3).columns["code"] == ["c", "b", "z", "a"]


def test_a_blank_word_of_the_config_also_holds_among_floats():
    assert np.isnan(SCHEMA.encode(FITTED.assign(amount=-999.0))[:, 0]).all()


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (FITTED.rename(columns={"amount": "amont"}), "no column 'amount'. Did you mean 'amont'"),
        (FITTED.assign(Amount=1), "more than one column named 'amount'"),
        (FITTED.assign(amount="high"), "found 'high' among numbers"),
    ],
)
def test_a_table_that_does_not_fit_names_the_column(frame, cause):
    with pytest.raises(InputError, match=cause):
        SCHEMA.encode(frame)


def test_a_column_of_mixed_types_reads_as_it_would_from_a_file():
    np.testing.assert_array_equal(*(SCHEMA.encode(FITTED.assign(channel=[one, "web"] * 5)) for one in (1, "1")))
