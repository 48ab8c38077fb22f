"""Splitting rows by time into windows and the tuning folds. Rows with the same time stay together."""

from itertools import pairwise

import numpy as np

from ..core.data_config import WindowPlan
from ..core.errors import InputError
from ..core.periods import Clock, period
from .dataset import Split
from .times import parse_cuts, parse_moment

FIRST_FOLD = 0.35


def cut_windows(
    time: np.ndarray, clock: Clock, plan: WindowPlan, *, folds: int, delay: float = 0.0, train: bool = True
) -> Split:
    """`time` is sorted. A delay leaves a gap before the holdout; the other windows share the rows before that."""
    shares = np.cumsum(plan.fractions).round(12)
    if plan.cuts:
        edges = [int(edge) for edge in np.searchsorted(time, parse_cuts(plan.cuts, clock))]
    else:
        edges = _at_changes(time, [int(len(time) * share) for share in shares[:4]], 0, len(time))
    holdout = known = _first_row(time, clock, plan.holdout_from, "holdout_from") if plan.holdout_from else edges[3]
    if delay and holdout < len(time):
        known = int(np.searchsorted(time, time[holdout] - delay))
    if not plan.cuts and (delay or plan.holdout_from):
        edges = _at_changes(time, [int(known * share / shares[3]) for share in shares[:3]], 0, known)
    if plan.calibration_from:
        first = _first_row(time, clock, plan.calibration_from, "calibration_from", least=int(train))
        if first >= known:
            gap = ", and before the gap that `data.label_delay` leaves" if delay else ""
            raise InputError(f"windows.calibration_from: no row follows it before the holdout{gap}. Move it earlier.")
        edges = [*_at_changes(time, [int(first * share / shares[2]) for share in shares[:2]], 0, first), first]
    if plan.holdout_from and not train:
        first = edges[2] if plan.calibration_from else 0
        none, later = slice(0, 0), slice(holdout, len(time))
        return Split(none, slice(0, first), slice(first, first), slice(first, known), later, (), for_training=False)
    context, fitted, validation, calibration = (
        slice(*pair) for pair in pairwise([0, *(min(e, known) for e in edges[:3]), known])
    )
    start, stop = fitted.start, validation.stop
    wanted = np.linspace(FIRST_FOLD * (stop - start), stop - start, folds + 1)[:-1].astype(int) + start
    slices = [slice(a, b) for a, b in pairwise([*_at_changes(time, wanted.tolist(), start, stop), stop]) if b > a]
    return Split(context, fitted, validation, calibration, slice(holdout, len(time)), tuple(slices))


def _first_row(time: np.ndarray, clock: Clock, written: str, key: str, least: int = 1) -> int:
    row = int(np.searchsorted(time, parse_moment(written, clock, f"windows.{key}")))
    known = time[np.isfinite(time)]
    if len(known) and not least <= row < len(known):
        raise InputError(
            f"windows.{key}: no row lies {'after' if row else 'before'} {written}. The rows that can be judged span "
            f"{period(known[0], known[-1], clock)}."
        )
    return row


def _at_changes(time: np.ndarray, wanted: list[int], start: int, stop: int) -> list[int]:
    """Move each edge to the nearest row where the time changes, keeping every part non-empty where that is possible."""
    changes = start + 1 + np.flatnonzero(time[start + 1 : stop] > time[start : max(stop - 1, start)])
    edges, first = [], 0
    for position, edge in enumerate(wanted):
        choices = changes[first : max(len(changes) - (len(wanted) - 1 - position), first + 1)]
        nearest = int(np.abs(choices - edge).argmin()) if len(choices) else 0
        edges.append(int(choices[nearest]) if len(choices) else stop)
        first += nearest + 1
    return edges
