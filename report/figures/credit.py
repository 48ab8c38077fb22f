"""A credit model's default rates against its PD."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...evidence.record import Record
from ...evidence.record.credit import DefaultRate
from .charts import WIDTH, canvas, labels, log_axis, percent_ticks, reaches

SMALLEST_PD = 1e-5


def _crowded(shown: Sequence[DefaultRate], inches: float) -> bool:
    """Their names must be turned to fit an axis of this length."""
    return max(len(each.name) for each in shown) * len(shown) * 0.07 > inches


def _canvas(shown: Sequence[DefaultRate], inches: float, columns: int) -> tuple[Figure, Any]:
    bottom = 0.9 if _crowded(shown, inches) else 0.3
    return canvas(1.9 + bottom, top=0.35, bottom=bottom, ncols=columns)


def _against_pd(axes: Axes, shown: Sequence[DefaultRate], inches: float) -> None:
    places, rates = range(len(shown)), [each.default_rate for each in shown]
    axes.plot(places, [each.mean_pd for each in shown], "s--", color="0.5", mfc="white", label="PD")
    axes.errorbar(places, [each.value for each in rates], reaches(rates), fmt="o", color="black", label="Default rate")
    _name(axes, shown, inches)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, handlelength=2, borderaxespad=0)


def _name(axes: Axes, shown: Sequence[DefaultRate], inches: float) -> None:
    names = [each.name for each in shown]
    crowded = _crowded(shown, inches)
    turned = {"rotation": 50, "ha": "right", "rotation_mode": "anchor", "size": 7.5} if crowded else {}
    axes.set_xticks(range(len(names)), labels(names, 0.95 if crowded else inches), **turned)
    axes.set_xlim(-0.6, len(names) - 0.4)


def grades(record: Record) -> Figure:
    assert record.grades
    shown = record.grades.grades
    figure, (rates, mix) = _canvas(shown, WIDTH / 2.7, 2)
    _against_pd(rates, shown, WIDTH / 2.7)
    ends = [end for each in shown for end in (each.mean_pd, each.default_rate.low, each.default_rate.high) if end]
    log_axis(rates, "y", max(min(ends), SMALLEST_PD) / 1.5, 1.5 * max(ends), as_percent=True)
    places = np.arange(len(shown))
    mix.bar(places - 0.2, [each.share_before for each in shown], 0.4, color="0.75", label="Calibration window")
    mix.bar(places + 0.2, [each.share for each in shown], 0.4, color="0.2", label="Holdout")
    _name(mix, shown, WIDTH / 2.7)
    mix.yaxis.set_major_formatter(percent_ticks())
    mix.set(ylabel="Share of obligors")
    mix.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, handlelength=1, borderaxespad=0, columnspacing=1)
    return figure


def vintages(record: Record) -> Figure:
    assert record.vintages
    shown = record.vintages.vintages
    figure, axes = _canvas(shown, WIDTH - 1, 1)
    _against_pd(axes, shown, WIDTH - 1)
    axes.axvspan(sum(not each.holdout for each in shown) - 0.5, len(shown), color="0.93", zorder=0, linewidth=0)
    axes.yaxis.set_major_formatter(percent_ticks())
    axes.set_ylim(0, None)
    return figure
