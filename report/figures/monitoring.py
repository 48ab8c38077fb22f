"""The trend charts of a monitoring report."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...evidence.record.monitoring import MonitoringRecord, Period
from ..monitoring import NAMES
from .charts import REFERENCE, canvas, percent_ticks

CHARTED = ("alert-rate", "recall", "precision", "average-precision", "value-caught", "observed-over-expected")
MARKERS: dict[str, dict[str, Any]] = {
    "amber": {"marker": "^", "color": "#c77700", "ms": 5},
    "red": {"marker": "s", "color": "#b3261e", "ms": 4.5},
}
TICKS = 4


def trends(record: MonitoringRecord) -> Figure:
    names = ["gini" if name == "average-precision" and record.model.kind == "credit" else name for name in CHARTED]
    series = {name: [getattr(each, name.replace("-", "_")) for each in record.periods] for name in names}
    always = () if record.model.threshold is None else ("precision", "recall")
    series = {
        name: values for name, values in series.items() if any(each is not None for each in values) or name in always
    }
    series |= {"volume": [each.rows for each in record.periods]}
    series["score-distribution"] = [_signal(each, "score-distribution", "value") for each in record.periods]
    rows = -(-len(series) // 2)
    figure, grid = canvas(0.3 + 1.6 * rows, top=0.25, bottom=0.3, gaps=(0.28, 0.5), nrows=rows, ncols=2, squeeze=False)
    for axes in grid.flat[len(series) :]:
        axes.set_visible(False)
    for axes, (name, values) in zip(grid.flat, series.items(), strict=False):
        _trend(axes, record, name, np.array(values, float))
    return figure


def _signal(period: Period, name: str, field: str) -> Any:
    return next((getattr(each, field) for each in period.signals if each.id == name), None)


def _trend(axes: Axes, record: MonitoringRecord, name: str, values: np.ndarray) -> None:
    periods, places = record.periods, np.arange(len(values))
    if name in ("precision", "recall"):
        expected = [getattr(each.expected, name, None) for each in periods]
        low, high = (np.array([getattr(each, side, None) for each in expected], float) for side in ("low", "high"))
        edges = np.c_[places - 0.5, places + 0.5].ravel()
        axes.fill_between(edges, low.repeat(2), high.repeat(2), color="0.88", linewidth=0)
    axes.plot(places, values, "o-", color="black", ms=2.5)
    for light, style in MARKERS.items():
        marked = np.array([_signal(each, name, "status") == light for each in periods])
        axes.plot(places[marked], values[marked], linestyle="none", **style)
    if (reference := getattr(record.reference, name.replace("-", "_"), None)) is not None:
        axes.axhline(reference, **REFERENCE)
    for limit in _red_limits(record, name, reference):
        axes.axhline(limit, color=MARKERS["red"]["color"], linewidth=0.7, linestyle=(0, (1, 1.5)))
    ticks = places[:: -(-len(places) // TICKS)]
    axes.set_xticks(ticks, [str(periods[at].start) for at in ticks], size=7.5)
    axes.set(
        title=record.model.words(NAMES[name]) + (" (PSI)" if name == "score-distribution" else ""),
        xlim=(-0.6, len(values) - 0.4),
    )
    axes.set_ylim(float(np.nanmin(np.r_[0, 1.08 * values])), 1.08 * axes.get_ylim()[1])
    if name in ("alert-rate", "recall", "precision", "value-caught"):
        axes.yaxis.set_major_formatter(percent_ticks())


def _red_limits(record: MonitoringRecord, name: str, reference: float | None) -> list[float]:
    limits: Any = record.limits
    if reference is None:
        return [limits["red_score_psi"]] if name == "score-distribution" else []
    if name in ("alert-rate", "observed-over-expected"):
        return [reference / limits["red_ratio"], reference * limits["red_ratio"]]
    return [reference * (1 - limits["red_fall"])]
