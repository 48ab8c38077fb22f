"""The report's figures. Each is a function of the record alone, and a template calls it by name."""

import warnings
from collections.abc import Callable
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from ...evidence.record import AnyRecord
from .charts import STYLE
from .credit import grades, vintages
from .explanations import drivers, effects, shap_importance
from .monitoring import trends
from .ranking import at_a_glance, backtest, net_benefit, precision_recall, roc_and_gains, run_time, score_distributions
from .rates import base_rate, reliability
from .studies import study_curves, study_densities

FIGURES: dict[str, Callable[..., Figure]] = {
    each.__name__: each
    for each in (
        *(at_a_glance, precision_recall, roc_and_gains, score_distributions, run_time, backtest, net_benefit),
        *(reliability, base_rate, grades, vintages, drivers, shap_importance, effects, trends),
        *(study_curves, study_densities),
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
