"""The report's figures. Each is a function of the record alone, and a template calls it by name."""

import warnings
from collections.abc import Callable
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ..core.periods import moment
from ..evidence.record import AnyRecord, Record
from ..evidence.record.results import Study
from .charts import LINES, REFERENCE, STYLE, canvas, forest, label, log_axis, percent_ticks, reaches, room_for
from .explanation_figures import effects, shap_importance
from .monitoring_figures import trends

SMALLEST_SHARE = 1e-7


def leading_models(record: Record) -> list[str]:
    """The candidate, the incumbent, then the other models in their order."""
    assert record.diagnostics
    first = [record.diagnostics.model, *([record.comparison.incumbent] if record.comparison else [])]
    return list(dict.fromkeys([*first, *(name for name, model in record.models.items() if model.view == "headline")]))


def at_a_glance(record: Record) -> Figure:
    names = leading_models(record)[: len(LINES)]
    estimates = [record.models[name].holdout.average_precision for name in names]
    title = "Average precision, with 95% intervals (dashed: chance)"
    figure = forest(names, estimates, title, record.windows["holdout"].prevalence or 0)
    figure.axes[0].set_xlim(-0.005, None)
    return figure


def precision_recall(record: Record) -> Figure:
    assert record.subject
    names = leading_models(record)[: len(LINES)]
    figure, axes = canvas(2.7, right=0.65 + room_for([*names, "frozen threshold"]))
    handles, labels = [], [label(name) for name in names]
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
        handles, [*labels, "chance", "frozen threshold"][: len(handles)], loc="upper left", bbox_to_anchor=(1.01, 1)
    )
    return figure


def run_time(record: Record) -> Figure:
    """Run time beside average precision, one line for each model, fastest first. Scatter labels would overlap."""
    seconds = dict(sorted(record.run.model_seconds.items(), key=lambda pair: pair[1]))
    figure, (time_axes, score_axes) = canvas(
        0.7 + 0.22 * len(seconds), left=room_for(list(seconds)), ncols=2, sharey=True
    )
    figure.subplots_adjust(wspace=0.15)
    estimates, lines = [record.models[name].holdout.average_precision for name in seconds], range(len(seconds))
    time_axes.barh(lines, list(seconds.values()), 0.5, color="0.6")
    time_axes.set_yticks(lines, [label(name) for name in seconds])
    time_axes.set(xlabel="Seconds", ylim=(len(seconds) - 0.4, -0.6))
    score_axes.errorbar([each.value for each in estimates], lines, xerr=reaches(estimates), fmt="o", color="black")
    score_axes.set(xlabel="Holdout average precision")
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
    return forest(list(shown), list(shown.values()), "The candidate's gain in average precision (dashed: none)")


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
    axes.set(xlabel="Row" if record.data.clock == "file order" else "Time", ylabel="Base rate", ylim=(0, None))
    return figure


def drivers(record: Record) -> Figure:
    names, changes = [each.name for each in record.drivers], [each.change for each in record.drivers]
    return forest(names, changes, "Change in average precision when shuffled")


def study_curves(_: Record, study: Study) -> Figure:
    figure, axes = canvas(2.3, right=0.65 + room_for([each.name for each in study.curves]))
    lines = [
        axes.plot(each.x, each.y, marker=marker, **style)[0]
        for each, style, marker in zip(study.curves, LINES, "osD^v", strict=False)
    ]
    sizes = [x for each in study.curves for x in each.x]
    log_axis(axes, "x", min(sizes) / 1.5, max(sizes) * 1.5)
    axes.set(
        xlabel=study.columns[0], ylabel="Average precision", ylim=(0, 1.1 * max(max(each.y) for each in study.curves))
    )
    axes.legend(lines, [label(each.name) for each in study.curves], loc="upper left", bbox_to_anchor=(1.01, 1))
    return figure


def study_densities(_: Record, study: Study) -> Figure:
    figure, grid = canvas(3.3, left=0.5, bottom=0.1, top=0.3, nrows=2, ncols=len(study.densities), squeeze=False)
    for column, density in zip(grid.T, study.densities, strict=True):
        for axes, shares, name in zip(
            column, (density.negatives, density.positives), ("Negatives", "Positives"), strict=True
        ):
            axes.grid(False)
            axes.pcolormesh(np.sqrt(shares), cmap="Greys", vmin=0)
            axes.set(xticks=[], yticks=[], ylabel=name if density is study.densities[0] else "")
            axes.spines[:].set_visible(True)
        column[0].set_title(label(density.name))
    return figure


FIGURES: dict[str, Callable[..., Figure]] = {
    each.__name__: each
    for each in (
        at_a_glance,
        precision_recall,
        run_time,
        backtest,
        reliability,
        base_rate,
        drivers,
        shap_importance,
        effects,
        trends,
        study_curves,
        study_densities,
    )
}


def draw(record: AnyRecord, name: str, arguments: tuple, paths: list[Path]) -> None:
    """Save the named figure to each path. The caller's matplotlib settings are neither used nor changed."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with matplotlib.rc_context(defaults | STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the text stays text, and the viewer's fonts draw it
        figure = FIGURES[name](record, *arguments)
        for path in paths:
            figure.savefig(
                path,
                dpi=170,
                metadata={"Date": None, "Creator": None, "Type": None, "Format": None} if path.suffix == ".svg" else {},
            )
            if path.suffix == ".svg":  # a browser lacks matplotlib's font; Times has the same widths
                path.write_bytes(
                    path.read_bytes().replace(b"'STIXGeneral', ", b"'STIXGeneral', 'Times New Roman', 'Times', ")
                )
