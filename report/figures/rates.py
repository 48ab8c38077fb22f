"""The figures of observed rates: against the score, and over time."""

import numpy as np
from matplotlib.figure import Figure

from ...core.periods import moment
from ...evidence.record import Record
from .charts import REFERENCE, canvas, log_axis, percent_ticks, reaches

SMALLEST_SHARE = 1e-7


def reliability(record: Record, name: str | None = None) -> Figure:
    assert record.diagnostics
    calibration = record.models[name or record.diagnostics.probabilities].calibration
    assert calibration
    figure, axes = canvas(2.8, left=1.5, right=1.2)
    predicted = np.maximum([each.predicted for each in calibration.bins], SMALLEST_SHARE)
    value, low, high = np.array(
        [(each.observed.value, each.observed.low, each.observed.high) for each in calibration.bins]
    ).T
    has_positives = value > 0
    axis_low = max(min(predicted.min(), high.min(), *low[has_positives]), SMALLEST_SHARE) / 2
    axis_high = 1.4 * max(predicted.max(), high.max())
    axes.plot([axis_low, axis_high], [axis_low, axis_high], **REFERENCE)
    axes.errorbar(
        predicted[has_positives],
        value[has_positives],
        yerr=[(value - low)[has_positives], (high - value)[has_positives]],
        fmt="o",
        color="black",
    )
    axes.plot(predicted[~has_positives], high[~has_positives], "v", color="black", mfc="white")
    for which in "xy":
        log_axis(axes, which, axis_low, axis_high, as_percent=True)
    axes.set(xlabel="Mean score in the bin", ylabel="Observed rate")
    return figure


def base_rate(record: Record) -> Figure:
    assert record.drift
    points = record.drift.rates
    figure, axes = canvas(2.1, top=0.3, right=0.45)
    end = record.windows["holdout"].end or points[-1].start
    edges = np.array([*(each.start for each in points), end])
    rates = [each.rate for each in points]
    axes.errorbar(
        (edges[1:] + edges[:-1]) / 2,
        [each.value for each in rates],
        yerr=reaches(rates),
        fmt="o-",
        color="black",
        ms=3,
        elinewidth=0.6,
    )
    starts = {name: window.start for name, window in record.windows.items() if window.start is not None}
    for at, ((name, start), stop) in enumerate(zip(starts.items(), [*list(starts.values())[1:], end], strict=True)):
        axes.axvspan(start, stop, color="0.93" if at % 2 else "white", zorder=0, linewidth=0)
        if (stop - start) / max(end - edges[0], 1e-9) > 0.008 * len(name):
            axes.text((start + stop) / 2, 1.03, name, transform=axes.get_xaxis_transform(), ha="center", size=7.5)
    ticks = np.linspace(edges[0], end, 5)
    ticks = ticks.round() if end - edges[0] > 100 else ticks
    daily = record.data.clock == "dates" and end - edges[0] > 8 * 86_400
    axes.set_xticks(ticks, [moment(tick, record.data.clock)[: 10 if daily else None] for tick in ticks])
    axes.yaxis.set_major_formatter(percent_ticks())
    axes.grid(False)
    axes.set(
        xlabel="Row" if record.data.clock == "file order" else "Time",
        ylabel=record.model.words("Base rate"),
        ylim=(0, None),
    )
    return figure
