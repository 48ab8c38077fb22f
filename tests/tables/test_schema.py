"""A row gets the same features in any table."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskdossier import InputError
from riskdossier.core.config import ReadConfig
from riskdossier.tables.schema import FeatureSchema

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
BY_HAND = np.array([[1200.5, 3, 1], [np.nan, 4, 2], [np.nan, 0, 0], [3, 1, 2], [-4, 2, 0]], np.float32)


@given(st.lists(st.integers(0, 4), min_size=1, max_size=8), st.permutations(list(LATER)))
def test_any_rows_in_any_order_of_columns(rows, columns):
    np.testing.assert_array_equal(SCHEMA.encode(LATER.iloc[rows][columns]), BY_HAND[rows])


def test_a_blank_word_of_the_config_also_holds_among_floats():
    assert np.isnan(SCHEMA.encode(FITTED.assign(amount=-999.0))[:, 0]).all()


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (FITTED.rename(columns={"amount": "amont"}), "no column 'amount'. Did you mean 'amont'"),
        (FITTED.assign(Amount=1), "more than one column named 'amount'"),
        (FITTED.assign(amount="high"), "found 'high' among numbers"),
        (FITTED.assign(channel=[1, "web"] * 5), "mixed types"),
    ],
)
def test_a_table_that_does_not_fit_names_the_column(frame, cause):
    with pytest.raises(InputError, match=cause):
        SCHEMA.encode(frame)
