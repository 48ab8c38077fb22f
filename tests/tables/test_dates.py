"""Times as databases and statistics packages write them. The oracle is Python's own `strftime`."""

from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reading import TABLE, csv, read
from riskdossier import InputError
from riskdossier.tables.digit_dates import read_digits
from support import SUPPLIED, checks_of, gather, payments, settings

MOMENTS = pd.Series(pd.date_range("2022-10-25 01:38:29", periods=len(TABLE), freq="2903min"))


def seconds(times):
    return (times - pd.Timestamp("1970-01-01")).dt.total_seconds().to_numpy()


def times_read(tmp_path, written, *, parquet=False, **data):
    """In the file's order."""
    table = TABLE.assign(time=written)
    dataset = read(tmp_path, table.to_parquet() if parquet else csv(table), **data)
    return dataset.time[np.argsort(dataset.row)]


@given(st.dates(date(1900, 1, 1), date(2100, 12, 31)), st.sampled_from(["%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y%j"]))
def test_digits_give_the_day_that_wrote_them(day, layout):
    assert read_digits(np.array([int(day.strftime(layout))]), layout)[0] == (day - date(1970, 1, 1)).days * 86_400


@given(st.dates(date(1901, 1, 1), date(2099, 12, 31)))
def test_a_week_starts_on_its_monday(day):
    monday = date.fromisocalendar(*day.isocalendar()[:2], 1)
    assert read_digits(np.array([int(day.strftime("%G%V"))]), "%G%V")[0] == (monday - date(1970, 1, 1)).days * 86_400


@pytest.mark.parametrize("stored", [str, int, float])
@pytest.mark.parametrize(
    ("layout", "step"),
    [
        *(("%Y%m%d", "D"), ("%d%m%Y", "D"), ("%m%d%Y", "D"), ("%Y%j", "D"), ("%Y%m", "M"), ("%m%Y", "M")),
        *(("%Y%m%d%H%M", "min"), ("%Y%m%d%H%M%S", "s"), ("%d%m%Y%H%M%S", "s"), ("%d%m%Y%H", "h")),
    ],
)
def test_dates_as_digits(tmp_path, layout, step, stored):
    found = times_read(tmp_path, MOMENTS.dt.strftime(layout).map(stored), parquet=stored is not str)
    np.testing.assert_array_equal(found, seconds(MOMENTS.dt.to_period(step).dt.start_time))


@pytest.mark.parametrize(
    ("form", "step"),
    [
        *(("%d%b%Y:%H:%M:%S", "s"), ("%d%b%y:%H:%M:%S.000", "s"), ("%d%b%Y", "D"), ("%b%Y", "M"), ("%YM%m", "M")),
        *(("%d-%b-%y %I.%M.%S.000000000 %p", "s"), ("%Y-%m-%d-%H.%M.%S.000000", "s"), ("%Y%m%dT%H%M%S", "s")),
        *(("%b %e %Y %l:%M%p", "min"), ("%d %b %Y %H:%M:%S:000", "s"), ("%Y-%m-%d %H:%M:%S.0000000 +00:00", "s")),
        *(("%Y%m%d %H:%M:%S", "s"), ("%Y.%m", "M")),
    ],
)
def test_spellings_of_sas_oracle_db2_and_sql_server(tmp_path, form, step):
    written = MOMENTS.map(lambda moment: moment.to_pydatetime().strftime(form).upper())
    np.testing.assert_array_equal(times_read(tmp_path, written), seconds(MOMENTS.dt.to_period(step).dt.start_time))


@pytest.mark.parametrize("form", ["%YQ%q", "%Y-Q%q", "Q%q %Y", "%qQ%y", "%Y%q"])
def test_quarters(tmp_path, form):
    quarters = MOMENTS.dt.to_period("Q")
    np.testing.assert_array_equal(times_read(tmp_path, quarters.dt.strftime(form)), seconds(quarters.dt.start_time))


@pytest.mark.parametrize(
    ("times", "layout"),
    [
        (MOMENTS.map(lambda moment: moment.replace(day=moment.day % 12 + 1)), "%d%m%Y"),
        (MOMENTS, "%y%m%d"),
        (MOMENTS, "%d%m%y"),
    ],
)
def test_digits_that_read_two_ways_name_the_setting(tmp_path, times, layout):
    with pytest.raises(InputError, match=f'data.read.time_format` to .*"{layout}"'):
        times_read(tmp_path, times.dt.strftime(layout))
    found = times_read(tmp_path, times.dt.strftime(layout), read={"time_format": layout})
    np.testing.assert_array_equal(found, seconds(times.dt.floor("D")))


@pytest.mark.parametrize(("form", "step"), [("%y-%b-%d", "D"), ("%d-%b-%y", "D"), ("%d-%b-%y", "M")])
def test_a_short_year_before_or_after_a_months_name(tmp_path, form, step):
    days = MOMENTS.dt.to_period(step).dt.start_time
    np.testing.assert_array_equal(times_read(tmp_path, days.dt.strftime(form)), seconds(days))
    with pytest.raises(InputError, match="could be day-month-year or year-month-day"):
        times_read(tmp_path, days.map(lambda day: day.replace(day=15)).dt.strftime(form))


def test_a_time_of_day_that_lost_its_leading_zeros(tmp_path):
    table = TABLE.assign(time=MOMENTS.dt.strftime("%Y%m%d").map(int), clock=MOMENTS.dt.strftime("%H%M%S").map(int))
    dataset = read(tmp_path, csv(table), time=["time", "clock"])
    np.testing.assert_array_equal(dataset.time, seconds(MOMENTS))


def test_one_impossible_date_does_not_turn_the_rest_into_numbers(tmp_path):
    written = MOMENTS.dt.strftime("%Y%m%d").where(TABLE.index != 7, "20230230")
    with pytest.raises(InputError, match="data row 8: '20230230' is not year-month-day"):
        times_read(tmp_path, written)
    np.testing.assert_array_equal(times_read(tmp_path, written, read={"time_format": "number"}), written.astype(float))


@pytest.mark.parametrize("clock", [TABLE.index, TABLE.index * 431, seconds(MOMENTS), MOMENTS.dt.year, TABLE.index / 7])
def test_a_clock_of_plain_numbers_stays_one(tmp_path, clock):
    np.testing.assert_array_equal(times_read(tmp_path, clock), clock)


def test_a_plain_delay_counts_months_where_times_are_months(tmp_path):
    table = payments().assign(time=pd.date_range("2019-01-01", periods=60, freq="MS").repeat(50))
    digits = table.assign(time=table.time.dt.strftime("%Y%m").astype(int))
    ours, _ = gather(settings(tmp_path, digits, data={"label_delay": 6}, **SUPPLIED))
    clean, _ = gather(settings(tmp_path, table, data={"label_delay": "6 months"}, **SUPPLIED))
    assert ours.windows == clean.windows and ours.data.gap_rows >= 5 * 50


@pytest.mark.parametrize("placeholder", ["9999-12-31", "1900-01-01"])
@pytest.mark.parametrize("as_spark_writes", [True, False])
def test_a_placeholder_date_stops_the_run_and_is_named(tmp_path, placeholder, as_spark_writes):
    table, config = payments(), settings(tmp_path, **SUPPLIED)
    table.loc[[5, 9], "time"] = np.datetime64(placeholder, "us")
    pyarrow.parquet.write_table(
        pa.table(table), config["data"]["path"], use_deprecated_int96_timestamps=as_spark_writes, store_schema=False
    )
    check = checks_of(gather(config)[0])["schema.times"]
    assert check.status == "failed" and check.observed.endswith(f"first at data row 6; one is dated {placeholder}")
