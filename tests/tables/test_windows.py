from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from riskdossier.core.data_config import WindowPlan
from riskdossier.tables.windows import cut_windows


@given(st.lists(st.integers(0, 40), min_size=1, max_size=300), st.integers(1, 6), st.sampled_from([0, 3]))
def test_windows_and_folds_tile_time_and_never_part_a_tie(times, folds, delay):
    time = np.sort(np.array(times, float))
    split = cut_windows(time, "numbers", WindowPlan(), folds=folds, delay=delay)
    windows = list(split.windows.values())
    assert (windows[0].start, windows[-1].stop) == (0, len(time)) and all(
        a.stop == b.start for a, b in pairwise(windows[:4])
    )
    edges = {edge for part in (*windows, *split.folds) for edge in (part.start, part.stop)} - {0, len(time)}
    assert all(time[edge - 1] < time[edge] for edge in edges)
    assert all(split.train.start < fold.start < fold.stop <= split.validation.stop for fold in split.folds)
    if not delay:
        assert split.calibration.stop == split.holdout.start
        assert len(set(times)) < 5 or all(window.stop > window.start for window in windows)
    elif split.calibration.stop and split.holdout.start < len(time):
        assert time[split.holdout.start] - time[split.calibration.stop - 1] > delay


def test_fractions_cut_where_the_method_says():
    split = cut_windows(np.arange(284_807.0), "numbers", WindowPlan(), folds=5)
    assert [window.start for window in split.windows.values()] == [0, *(int(284_807 * f) for f in (0.2, 0.6, 0.7, 0.8))]
    assert split.folds[0].start == 56_961 + int(0.35 * 142_403) and len(split.folds) == 5


def test_a_cut_starts_the_next_window():
    days = np.arange(10) * 86_400.0
    split = cut_windows(
        days, "dates", WindowPlan(cuts=("1970-01-02", "1970-01-05", "1970-01-06 12:00", "1970-01-09")), folds=2
    )
    assert [window.start for window in split.windows.values()] == [0, 1, 4, 6, 8]
