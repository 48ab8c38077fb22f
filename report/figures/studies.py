"""The figures of the optional studies."""

import numpy as np
from matplotlib.figure import Figure

from ...evidence.record import Record
from ...evidence.record.results import Study
from .charts import LINES, canvas, label, labels, log_axis, room_for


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
    axes.legend(lines, labels([each.name for each in study.curves]), loc="upper left", bbox_to_anchor=(1.01, 1))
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
