"""What stands beside the verdict: the embeddings, the backtest and the incumbent. Empty where it does not apply."""

from typing import TYPE_CHECKING

from ..core.text import counted, duration, fixed, interval, listed, lower_first, percent
from .wording import READINGS, threshold

if TYPE_CHECKING:
    from ..evidence.record import Record
    from ..evidence.record.base import Estimate

SHOWN_FINDINGS = 2
OVER_ALL_PERIODS = {"better": "is better", "worse": "is worse", "inconclusive": "is not shown to be better or worse"}


def lines(record: Record) -> list[str]:
    """For the terminal and a ticket."""
    labelled = {"Embeddings": embeddings(record), "Backtest": backtest(record), "Incumbent": incumbent(record)}
    return [f"{label}: {text}" for label, text in labelled.items() if text]


def embeddings(record: Record) -> str:
    if not (found := record.embedding_gain):
        return ""
    best, other, gain = found.over_best_raw, found.over_other_raw, found.over_best_raw.difference
    answer = {"better": "They helped", "worse": "They did not help", "inconclusive": "They are not shown to help"}
    bound = f"any true gain is at most {fixed(gain.high)}"
    if best.verdict == "better":
        bound = f"the true gain is at least {fixed(gain.low)} and at most {fixed(gain.high)}"
    elif gain.high <= 0:
        bound = f"the true loss is at least {fixed(-gain.high)}"
    if best.verdict == "better" and other.verdict != "better":
        bound += f"; against {other.incumbent}, no gain is shown"
    with_them, without = (record.run.model_seconds[name] for name in (best.candidate, best.incumbent))
    return (
        f"{answer[best.verdict]}. {best.candidate} {'gains' if gain.value >= 0 else 'loses'} {fixed(abs(gain.value))} "
        f"in {record.model.words('average precision')} against {best.incumbent}, which has none. "
        f"With 95% confidence, {bound}. Building it took {duration(with_them)}, against {duration(without)}."
    )


def backtest(record: Record) -> str:
    if not (found := record.backtest):
        return ""
    if not (found.pooled and found.earlier and found.verdict):
        reason = next(check.observed for check in record.criteria if check.id == "performance.backtest")
        return f"Not done: {reason.replace('`', '')}."
    pooled, earlier, outcome = found.pooled.difference, found.earlier.difference, OVER_ALL_PERIODS[found.verdict]
    if found.verdict == "inconclusive" and not pooled.low <= 0 <= pooled.high:
        outcome = f"is {_place(pooled)}, but not by enough, steadily enough or with enough skill to settle it"
    return (
        f"It {'agrees' if found.agrees else 'does not agree'} with the holdout. Over "
        f"{counted(found.pooled.periods, 'period')} and {counted(found.pooled.positives, record.model.event)}, the "
        f"candidate {outcome}: {interval(pooled, signed=True)} in {record.model.words('average precision')}. "
        f"Without the holdout it is {_place(earlier)}: {interval(earlier, signed=True)}."
    )


def _place(gain: Estimate) -> str:
    return "ahead" if gain.low > 0 else "behind" if gain.high < 0 else "not clearly ahead or behind"


def incumbent(record: Record) -> str:
    if not (review := record.incumbent_review):
        return ""
    name = review.diagnostics.model
    model, findings = record.models[name], review.findings
    usable = READINGS[model.calibration.reading if model.calibration else "no"].lower()
    titles = [f"{lower_first(each.title)} ({each.severity})" for each in findings]
    delivered = (
        f"At its own threshold it raised {'about ' if record.data.weighted else ''}"
        f"{counted(model.threshold.alerts, 'alert')}, with precision "
        f"{percent(model.threshold.precision and model.threshold.precision.value)} and recall "
        f"{percent(model.threshold.recall.value)}. "
    )
    if record.model.kind == "credit":
        delivered = f"{threshold(record, name)} " if record.has_threshold else ""
    return (
        f"The candidate did not win, so {name} is reviewed too. {delivered}Its scores as probabilities: {usable}. "
        f"Its own findings: {listed(titles, SHOWN_FINDINGS) or 'none'}."
    )
