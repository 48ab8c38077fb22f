"""The figures of how well the models rank, and of what that is worth."""

import numpy as np
from matplotlib.figure import Figure

from ...core.text import count, percent, plural
from ...evidence.record import Record
from ..wording import leading_models
from .charts import LINES, REFERENCE, canvas, forest, labels, log_axis, percent_ticks, reaches, room_for

RARE = 0.02
"""Below this base rate, all that matters in a curve would lie on its left edge, so the axis is a log."""


def at_a_glance(record: Record) -> Figure:
    names = leading_models(record)[: len(LINES)]
    estimates = list(map(record.compared, names))
    title = record.model.words("Average precision, with 95% intervals (dashed: chance)")
    chance = 0 if record.model.kind == "credit" else record.windows["holdout"].prevalence or 0
    figure = forest(names, estimates, title, chance)
    figure.axes[0].set_xlim(min(0, *(each.low for each in estimates)) - 0.005, None)
    return figure


def precision_recall(record: Record) -> Figure:
    assert record.subject
    names = leading_models(record)[: len(LINES)]
    figure, axes = canvas(2.7, right=0.65 + room_for([*names, "frozen threshold"]))
    handles = []
    for at, (name, style) in enumerate(zip(names, LINES, strict=False)):
        if curve := record.models[name].curve:
            handles += axes.step([0, *curve.x], [curve.y[0], *curve.y], where="pre", zorder=9 - at, **style)
    handles.append(axes.axhline(record.windows["holdout"].prevalence, **REFERENCE))
    frozen = record.subject.threshold
    if frozen.precision:
        handles += axes.plot(
            frozen.recall.value, frozen.precision.value, "o", color="black", mfc="white", ms=6, zorder=10
        )
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(-0.01, 1.01), ylim=(-0.03, 1.03))
    axes.legend(
        handles,
        [*labels(names), "chance", "frozen threshold"][: len(handles)],
        loc="upper left",
        bbox_to_anchor=(1.01, 1),
    )
    return figure


def run_time(record: Record) -> Figure:
    """Run time beside average precision, one line for each model, fastest first. Scatter labels would overlap."""
    seconds = dict(sorted(record.run.model_seconds.items(), key=lambda pair: pair[1]))
    figure, (time_axes, score_axes) = canvas(
        0.7 + 0.22 * len(seconds), left=room_for(list(seconds)), ncols=2, sharey=True
    )
    figure.subplots_adjust(wspace=0.15)
    estimates, lines = list(map(record.compared, seconds)), range(len(seconds))
    time_axes.barh(lines, list(seconds.values()), 0.5, color="0.6")
    time_axes.set_yticks(lines, labels(list(seconds)))
    time_axes.set(xlabel="Seconds", ylim=(len(seconds) - 0.4, -0.6))
    score_axes.errorbar([each.value for each in estimates], lines, xerr=reaches(estimates), fmt="o", color="black")
    score_axes.set(xlabel=record.model.words("Holdout average precision"))
    for axes in (time_axes, score_axes):
        axes.locator_params(axis="x", nbins=5)
    return figure


def backtest(record: Record) -> Figure:
    found = record.backtest
    assert found and found.pooled and found.earlier
    shown = {
        "holdout" if each.holdout else f"period {at}": each.difference
        for at, each in enumerate(found.periods, 1)
        if each.difference
    }
    shown |= {"pooled, without the holdout": found.earlier.difference, "pooled": found.pooled.difference}
    title = record.model.words("The candidate's gain in average precision (dashed: none)")
    return forest(list(shown), list(shown.values()), title)


def roc_and_gains(record: Record) -> Figure:
    assert record.curves
    figure, (roc, gains) = canvas(3.0, bottom=0.95, top=0.28, ncols=2)
    events, prevalence = plural(record.model.event), record.windows["holdout"].prevalence or 1
    rare = prevalence < RARE and record.model.kind != "credit"
    shares = np.r_[0, np.geomspace(min(prevalence, RARE) / 10, 1, 80)]
    for axes, curves in ((roc, record.curves.roc), (gains, record.curves.gains)):
        for each, style in zip(curves, LINES, strict=False):
            axes.plot(each.x, each.y, **style)
        axes.plot(shares, shares, **REFERENCE)
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.03), ylabel=f"Share of {events}")
        axes.xaxis.set_major_formatter(percent_ticks())
        axes.yaxis.set_major_formatter(percent_ticks())
        if rare:
            log_axis(axes, "x", shares[1], 1, as_percent=True)
    corners = np.sort(np.r_[shares, prevalence])
    perfect = gains.plot(corners, np.minimum(corners / prevalence, 1), color="0.75", linewidth=0.8, zorder=1)
    roc.set(title="ROC curve", xlabel=record.model.words("Share of negatives"))
    gains.set(title="CAP curve" if record.model.kind == "credit" else "Gains curve")
    gains.set(xlabel="Share of all rows, riskiest first")
    names = labels([each.name for each in record.curves.roc], 1.5)
    figure.legend([*roc.lines, *perfect], [*names, "chance", "perfect"], loc="lower center", ncols=4, columnspacing=1)
    return figure


def score_distributions(record: Record) -> Figure:
    """The bins are drawn at equal widths, on the model's own scale."""
    assert record.curves and record.diagnostics and record.subject
    found, name = record.curves.histogram, record.diagnostics.model
    figure, axes = canvas(2.1, right=1.45)
    places = np.arange(len(found.edges))
    axes.stairs(found.negatives, places, fill=True, color="0.8", label=record.model.words("negatives"))
    axes.stairs(found.positives, places, color="black", linewidth=1.3, label=plural(record.model.event))
    if record.has_threshold and found.edges[0] <= (cut := record.subject.threshold.value) <= found.edges[-1]:
        axes.axvline(np.interp(cut, found.edges, places), **REFERENCE, label=record.model.words("threshold"))
    ticks = np.unique(np.linspace(0, places[-1], 7).round().astype(int))
    as_share = percent if record.subject.calibration else lambda value: f"{value:,.6g}"
    axes.set_xticks(ticks, [as_share(record.mirrored(name, found.edges[at])) for at in ticks])
    axes.yaxis.set_major_formatter(percent_ticks())
    axes.set(xlabel="Score, riskier to the right", ylabel="Share of the class")
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), handlelength=2)
    return figure


def net_benefit(record: Record) -> Figure:
    """The axis stops where the losses would dwarf the gains."""
    assert record.costs and record.diagnostics
    curve = [each for each in record.costs.curve if each.alert_rate]
    figure, axes = canvas(2.4, left=1.0)
    rates = [each.alert_rate for each in curve] or [1.0]
    value, low, high = np.array([(each.net.value, each.net.low, each.net.high) for each in curve] or [(0, 0, 0)]).T
    axes.fill_between(rates, low, high, color="0.85", linewidth=0)
    axes.plot(rates, value, **LINES[0])
    axes.axhline(0, **REFERENCE)
    lowest = max(low.min(), -high.max() if high.max() > 0 else -np.inf)
    if (frozen := record.costs.frozen.get(record.diagnostics.model)) and frozen.alert_rate:
        axes.plot(frozen.alert_rate, frozen.net.value, "o", color="black", mfc="white", ms=6, zorder=10)
        rates, lowest = [*rates, frozen.alert_rate], min(lowest, frozen.net.low)
    log_axis(axes, "x", min(rates) / 1.2, min(1.2 * max(rates), 1), as_percent=True)
    reach = 0.06 * (max(high.max(), 0) - min(lowest, 0)) or 1
    axes.set_ylim(min(lowest, 0) - reach, max(high.max(), 0) + reach)
    axes.yaxis.set_major_formatter(lambda value, _: count(value))
    axes.set(xlabel=record.model.words("Alert rate"), ylabel="Net benefit")
    return figure
