"""Splitting rows by time into five windows and the tuning folds. Rows with the same time stay together."""

from itertools import pairwise

import numpy as np

from ..core.config import WindowPlan
from ..core.periods import Clock
from .dataset import Split
from .times import parse_cuts

FIRST_FOLD = 0.35


def cut_windows(time: np.ndarray, clock: Clock, plan: WindowPlan, *, folds: int, delay: float = 0.0) -> Split:
    """`time` is sorted. A delay leaves a gap before the holdout; the other windows share the rows before that."""
    shares = np.cumsum(plan.fractions).round(12)
    if plan.cuts:
        edges = [int(edge) for edge in np.searchsorted(time, parse_cuts(plan.cuts, clock))]
    else:
        edges = _at_changes(time, [int(len(time) * share) for share in shares[:4]], 0, len(time))
    holdout = known = edges[3]
    if delay and holdout < len(time):
        known = int(np.searchsorted(time, time[holdout] - delay))
        if not plan.cuts:
            edges = _at_changes(time, [int(known * share / shares[3]) for share in shares[:3]], 0, known)
    context, train, validation, calibration = (
        slice(*pair) for pair in pairwise([0, *(min(e, known) for e in edges[:3]), known])
    )
    start, stop = train.start, validation.stop
    wanted = np.linspace(FIRST_FOLD * (stop - start), stop - start, folds + 1)[:-1].astype(int) + start
    slices = [slice(a, b) for a, b in pairwise([*_at_changes(time, wanted.tolist(), start, stop), stop]) if b > a]
    return Split(context, train, validation, calibration, slice(holdout, len(time)), tuple(slices))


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
