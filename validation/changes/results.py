"""Which figures moved. A model on one side only is listed, not dropped."""

import math

from ...evidence.record import Record
from ...evidence.record.judgements import Movement
from ...evidence.record.results import ModelResult

PRECISION, AUC = "average precision", "ROC AUC"


def _figures(model: ModelResult | None, *, in_full: bool) -> dict[str, float | None]:
    if model is None:
        return {}
    metrics, threshold = model.holdout, model.threshold
    estimates = {PRECISION: metrics.average_precision}
    if in_full:
        estimates |= {AUC: metrics.roc_auc, "Brier score": metrics.brier, "log loss": metrics.log_loss}
        estimates |= {
            "precision": threshold.precision,
            "recall": threshold.recall,
            "value caught": threshold.value_caught,
        }
    counts = {"threshold": threshold.value, "alerts": threshold.alerts} if in_full else {}
    return {name: estimate.value if estimate else None for name, estimate in estimates.items()} | counts


def subject_label(old: Record, new: Record) -> str:
    names = dict.fromkeys(each.diagnostics.model for each in (old, new) if each.diagnostics)
    return " to ".join(names) if len(names) > 1 else f"{next(iter(names), '')} (under review)"


def moved_results(old: Record, new: Record) -> list[Movement]:
    """The model under review in full, then every other model's average precision."""
    same = old.diagnostics and new.diagnostics and old.diagnostics.model == new.diagnostics.model
    sides = [(subject_label(old, new), old.subject, new.subject, True)]
    for name in old.models | new.models:
        if not (same and old.diagnostics and name == old.diagnostics.model):
            sides.append((name, old.models.get(name), new.models.get(name), False))
    moved = []
    for label, one, other, in_full in sides:
        before, after = _figures(one, in_full=in_full), _figures(other, in_full=in_full)
        for figure in before | after:
            a, b = before.get(figure), after.get(figure)
            if (a is None) != (b is None) or (a is not None and b is not None and not math.isclose(a, b, rel_tol=1e-7)):
                moved.append(Movement(model=label, figure=figure, old=a, new=b))
    return moved
