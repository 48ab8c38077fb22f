import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from riskdossier.validation.calendar_periods import as_date, first_days, period_numbers
from riskdossier.validation.monitoring.calendar import day_kinds
from riskdossier.validation.monitoring.sequential import signed_root
from riskdossier.validation.statistics.intervals import design_effect


@given(*[st.integers(1, 500)] * 4)
def test_the_statistic_is_the_g_test(hits, misses, hits_before, misses_before):
    table = [[hits, misses], [hits_before, misses_before]]
    expected = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
    found = signed_root(hits / sum(table[0]), sum(table[0]), hits_before / sum(table[1]), sum(table[1]))
    assert found**2 == pytest.approx(expected, abs=1e-6)


def test_rows_that_are_copies_count_once():
    residuals = np.random.default_rng(0).normal(size=300).repeat(4)
    assert design_effect(residuals, [np.arange(1200), np.arange(1200) // 4]) == pytest.approx(4)


@given(st.integers(0, 40_000))
def test_periods_and_kinds_of_day_follow_the_calendar(number):
    days, day = np.array([number]), as_date(number)
    starts = {unit: as_date(first_days(period_numbers(days, unit), unit)[0]) for unit in ("week", "month", "quarter")}
    assert starts["week"] == as_date(number - day.weekday()) and starts["month"] == day.replace(day=1)
    assert starts["quarter"] == day.replace(day=1, month=day.month - (day.month - 1) % 3)
    assert day_kinds(days)[0] == (1 if day.weekday() >= 5 else 2 if as_date(number + 2).month != day.month else 0)
