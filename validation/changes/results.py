"""Which figures moved. A model on one side only is listed, not dropped."""

import math

from ...evidence.record import Assessment
from ...evidence.record.base import Estimate
from ...evidence.record.judgements import Movement

AVERAGE_PRECISION, AUC, GINI = "average precision", "ROC AUC", "Gini"


def _figures(record: Assessment, name: str | None, *, in_full: bool) -> dict[str, float | None]:
    if name is None or name not in record.models:
        return {}
    metrics, threshold = record.models[name].holdout, record.models[name].threshold
    estimates: dict[str, Estimate | None] = {AVERAGE_PRECISION: record.compared(name)}
    if in_full:
        estimates |= {"KS": metrics.ks} if record.model.kind == "credit" else {AUC: metrics.roc_auc}
        estimates |= {"Brier score": metrics.brier, "log loss": metrics.log_loss}
    counts = {}
    if in_full and record.has_threshold:
        estimates |= {
            "precision": threshold.precision,
            "recall": threshold.recall,
            "value caught": threshold.value_caught,
        }
        counts = {"threshold": record.own_threshold(name), "alerts": threshold.alerts}
    figures = {figure: estimate.value if estimate else None for figure, estimate in estimates.items()} | counts
    return {record.model.words(figure): value for figure, value in figures.items()}


def subject_label(old: Assessment, new: Assessment) -> str:
    names = dict.fromkeys(each.diagnostics.model for each in (old, new) if each.diagnostics)
    return " to ".join(names) if len(names) > 1 else f"{next(iter(names), '')} (under review)"


def moved_results(old: Assessment, new: Assessment) -> list[Movement]:
    """The model under review in full, then every other model's compared figure."""
    was, now = (each.diagnostics.model if each.diagnostics else None for each in (old, new))
    sides = [(subject_label(old, new), was, now, True)]
    sides += [(name, name, name, False) for name in old.models | new.models if not name == was == now]
    moved = []
    for label, one, other, in_full in sides:
        before, after = _figures(old, one, in_full=in_full), _figures(new, other, in_full=in_full)
        for figure in before | after:
            a, b = before.get(figure), after.get(figure)
            if (a is None) != (b is None) or (a is not None and b is not None and not math.isclose(a, b, rel_tol=1e-7)):
                moved.append(Movement(model=label, figure=figure, old=a, new=b))
    if old.comparison and new.comparison and old.comparison.verdict != new.comparison.verdict:
        label = f"verdict, {old.comparison.verdict} to {new.comparison.verdict}"
        one, other = old.comparison.difference, new.comparison.difference
        moved.append(Movement(model=label, figure="gain, lower bound", old=one.low, new=other.low))
        moved.append(Movement(model=label, figure="gain, upper bound", old=one.high, new=other.high))
    return moved
