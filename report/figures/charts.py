"""The figures' style: greyscale, with series told apart by dash and marker. Users' text is never parsed as TeX."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from ...core.text import visible
from ...evidence.record.base import Estimate

WIDTH = 6.5
FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
STYLE: Any = {
    "font.family": ["STIXGeneral", "serif"],
    "font.size": 9,
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "riskdossier",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titlesize": 9,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "0.92",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.0,
    "lines.markersize": 4,
    "legend.frameon": False,
    "legend.handlelength": 3.2,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
}
LINES: Sequence[dict[str, Any]] = (
    {"color": "black", "linewidth": 1.6},
    {"color": "black", "linestyle": (0, (5, 2))},
    {"color": "0.6", "linewidth": 1.4},
    {"color": "0.25", "linestyle": (0, (1, 1.5))},
    {"color": "0.5", "linestyle": (0, (6, 1.5, 1, 1.5))},
)
REFERENCE: dict[str, Any] = {"color": "0.5", "linewidth": 0.7, "linestyle": (0, (2, 2))}
LABEL_INCHES = 2.1
OPENING_LETTERS, CONTEXT_LETTERS = 8, 4


def canvas(
    height: float,
    *,
    left: float = 0.7,
    right: float = 0.3,
    bottom: float = 0.5,
    top: float = 0.12,
    gaps: tuple[float, float] = (0.3, 0.15),
    **grid: Any,
) -> tuple[Figure, Any]:
    """Margins are in inches. Setting them spares matplotlib a trial drawing.

    `gaps` part the columns and the rows of a grid, as shares of a panel.
    """
    figure = Figure((WIDTH, height))
    margins = {"left": left / WIDTH, "right": 1 - right / WIDTH, "bottom": bottom / height, "top": 1 - top / height}
    return figure, figure.subplots(gridspec_kw=margins | {"wspace": gaps[0], "hspace": gaps[1]}, **grid)


def _inches(text: str) -> float:
    return text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)[0] / 72


def label(name: str, inches: float = LABEL_INCHES) -> str:
    """A name shortened in the middle to fit an axis. The record and the tables keep it whole."""
    shown = name = visible(name)
    for end_length in range(min(len(name) // 2, 30), 0, -1):
        if _inches(shown) <= inches:
            break
        shown = f"{name[: end_length - 1]}…{name[-end_length:]}"
    return shown


def _shared_letters(names: Iterable[str]) -> int:
    return len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))))


def labels(names: Sequence[str], inches: float = LABEL_INCHES) -> list[str]:
    """Shortened so that they still differ: names that would look alike show where they part, or else a number."""
    shown = [label(name, inches) for name in names]
    for short in [each for each in dict.fromkeys(shown) if shown.count(each) > 1]:
        alike = {at: visible(names[at]) for at, each in enumerate(shown) if each == short}
        start = max(_shared_letters(alike.values()) - CONTEXT_LETTERS, 0)
        ending = max(_shared_letters(each[start:][::-1] for each in alike.values()) - CONTEXT_LETTERS, 0)
        for at, name in alike.items():
            part = name[start : len(name) - ending]
            opening = name[:start] if start <= OPENING_LETTERS else f"{name[:OPENING_LETTERS]}…"
            shown[at] = label(f"{opening}{part}{'…' if ending else ''}", inches)
    return [
        f"{at + 1}: {label(each, inches - 0.2)}" if shown.count(each) > 1 else each for at, each in enumerate(shown)
    ]


def room_for(names: Sequence[str]) -> float:
    """The inches that the longest label needs, with a margin for a browser's wider font."""
    return 0.25 + 1.12 * max(map(_inches, labels(names)))


def log_axis(axes: Axes, which: str, low: float, high: float, *, as_percent: bool = False) -> None:
    getattr(axes, f"set_{which}scale")("log")
    getattr(axes, f"set_{which}lim")(low, high)
    axis = getattr(axes, f"{which}axis")
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 300 else (1,), numticks=8))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(percent_ticks() if as_percent else FuncFormatter(lambda value, _: f"{value:,.10g}"))


def percent_ticks() -> FuncFormatter:
    return FuncFormatter(lambda value, _: f"{100 * value:.8f}".rstrip("0").rstrip(".") + "%")


def reaches(estimates: Sequence[Estimate]) -> list[list[float]]:
    """Error-bar lengths below and above each estimate, as matplotlib's `xerr` and `yerr` take them."""
    return [
        [max(each.value - each.low, 0) for each in estimates],
        [max(each.high - each.value, 0) for each in estimates],
    ]


def forest(names: Sequence[str], estimates: Sequence[Estimate], xlabel: str, reference: float = 0) -> Figure:
    """A forest plot: one estimate and its interval on each line."""
    figure, axes = canvas(0.7 + 0.2 * len(names), left=room_for(names))
    axes.errorbar(
        [each.value for each in estimates], range(len(names)), xerr=reaches(estimates), fmt="o", color="black"
    )
    axes.axvline(reference, **REFERENCE)
    axes.set_yticks(range(len(names)), labels(names))
    axes.set(xlabel=xlabel, ylim=(len(names) - 0.4, -0.6))
    axes.locator_params(axis="x", nbins=6)
    return figure
