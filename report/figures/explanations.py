"""The figures of how a model uses its features."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ...core.text import visible
from ...evidence.record import Record
from ...evidence.record.explanations import Effect
from .charts import REFERENCE, canvas, forest, labels, room_for

COLUMNS = 3
TICKS = 5


def drivers(record: Record) -> Figure:
    names, changes = [each.name for each in record.drivers], [each.change for each in record.drivers]
    return forest(names, changes, record.model.words("Change in average precision when shuffled"))


def shap_importance(record: Record) -> Figure:
    assert record.explanations
    shown = record.explanations.importance
    names = [each.name for each in shown]
    figure, axes = canvas(0.7 + 0.18 * len(shown), left=room_for(names))
    axes.barh(range(len(shown)), [each.mean_absolute for each in shown], 0.55, color="0.45")
    axes.set_yticks(range(len(shown)), labels(names))
    axes.set(xlabel="Mean absolute SHAP value", ylim=(len(shown) - 0.4, -0.6))
    axes.grid(False, axis="y")
    return figure


def effects(record: Record, shown: Sequence[Effect]) -> Figure:
    """All panels share one scale, so a small effect looks small."""
    assert record.explanations
    rows = -(-len(shown) // COLUMNS)
    figure, grid = canvas(
        0.45 + 1.45 * rows,
        top=0.35,
        bottom=0.6,
        gaps=(0.12, 0.8),
        nrows=rows,
        ncols=COLUMNS,
        sharey=True,
        squeeze=False,
    )
    for axes in grid.flat[len(shown) :]:
        axes.set_visible(False)
    for axes, effect, title in zip(grid.flat, shown, labels([each.feature for each in shown], 1.7), strict=False):
        places = np.arange(len(effect.values))
        axes.axhline(0, **REFERENCE)
        expected = f"\nexpected: {effect.reversal.expected}" if effect.reversal else ""
        axes.set_title(title + expected, size=8.5, pad=3)
        if isinstance(effect.values[0], str):
            axes.bar(places, effect.effects, 0.55, color="0.45")
            names = labels([visible(each) for each in effect.values], 0.7)
            axes.set_xticks(places, names, rotation=40, ha="right", rotation_mode="anchor", size=7.5)
            continue
        axes.plot(places, effect.effects, "o-", color="black", ms=2.5)
        ticks = np.unique(np.linspace(0, places[-1], TICKS).round().astype(int))
        names = [f"{effect.values[at]:,g}" for at in ticks]
        turned = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if max(map(len, names)) > 5 else {}
        axes.set_xticks(ticks, names, size=7.5, **turned)
    for axes in grid[:, 0]:
        axes.set_ylabel("Change in log-odds" if record.explanations.in_log_odds else "Change in score")
    return figure
