"""Monitoring in words, for the terminal, a ticket and the report alike."""

from collections.abc import Callable, Sequence

from ..core.model_kind import ModelKind, worded
from ..core.text import count, counted, fixed, listed, lower_first, percent
from ..evidence.record.base import SEVERITIES
from ..evidence.record.judgements import Check
from ..evidence.record.monitoring import MonitoringFinding, MonitoringRecord, Signal
from .register import tally

NAMES = {
    "volume": "Volume",
    "alert-rate": "Alert rate",
    "score-distribution": "Spread of scores",
    "recall": "Recall",
    "precision": "Precision",
    "average-precision": "Average precision",
    "gini": "Gini",
    "value-caught": "Value caught",
    "observed-over-expected": "Observed over expected",
    "blanks": "Blanks",
    "new-categories": "New categories",
    "out-of-range": "Values out of range",
    "feature-drift": "Feature drift",
}
OF_FEATURES = ("blanks", "new-categories", "out-of-range", "feature-drift")
MARKS = {"green": "● Green", "amber": "▲ Amber", "red": "■ Red", "not_assessed": "○ Not assessed"}


def name(signal: Signal, kind: ModelKind = "fraud") -> str:
    return worded(kind, NAMES.get(signal.id, signal.id))


def change(signal: Signal, kind: ModelKind) -> str:
    rose = (signal.value or 0) > (signal.reference or 0)
    return {
        "score-distribution": "The spread of scores moved",
        "blanks": "A feature went blank" if rose else "A feature's blanks vanished",
        "new-categories": "A feature has new categories",
        "out-of-range": "A feature left its range",
        "feature-drift": "A feature drifted",
    }.get(signal.id, f"{name(signal, kind)} {'rose' if rose else 'fell'}")


def share(value: float | None) -> str:
    return "–" if value is None else percent(value)


def decimal(value: float | None) -> str:
    return "–" if value is None else fixed(value, 2)


def beside(now: float | None, validated: float | None, form: Callable[[float | None], str] = share) -> str:
    return form(now) if validated is None else f"{form(now)} ({form(validated)})"


def figure(signal: Signal, value: float | None) -> str:
    if signal.id == "volume":
        return f"{count(value)} rows"
    if signal.id in ("score-distribution", "feature-drift"):
        return f"PSI {fixed(value, 2)}"
    return fixed(value, 2) if signal.id in ("average-precision", "gini", "observed-over-expected") else percent(value)


def evidence(signal: Signal) -> str:
    if signal.status == "not_assessed":
        return f"{(signal.reason or '')[:1].upper()}{(signal.reason or '')[1:]}."
    against = "" if signal.reference is None else f", against {figure(signal, signal.reference)} at validation"
    found = figure(signal, signal.value) + against
    if signal.status == "green":
        return f"Latest: {'at most ' if signal.id in OF_FEATURES else ''}{found}."
    if signal.id in OF_FEATURES:
        others = f" Also {listed(signal.columns[1:], 4)}." if signal.columns[1:] else ""
        return f"From {signal.since}, in {signal.columns[0]}: {found}.{others}"
    segment = f" It is concentrated in {signal.segment}." if signal.segment else ""
    features = f" Changed with it: {listed(signal.columns, 3)}." if signal.columns else ""
    return f"From {signal.since}{f' to {signal.until}' if signal.until else ''}: {found}.{segment}{features}"


def findings(checks: Sequence[Check], signals: Sequence[Signal], kind: ModelKind) -> list[MonitoringFinding]:
    found = [
        MonitoringFinding(
            id=each.id,
            severity="high" if each.blocks else each.severity,
            title=each.breach,
            evidence=f"{each.observed}. {each.remedy}",
        )
        for each in checks
        if each.status not in ("passed", "not_assessed")
    ]
    found += [
        MonitoringFinding(
            id=f"monitoring.{each.id}",
            severity="high" if each.status == "red" else "medium",
            title=change(each, kind),
            evidence=evidence(each),
        )
        for each in signals
        if each.status in ("amber", "red")
    ]
    if due := [each for each in signals if each.due]:
        reasons = "; ".join(dict.fromkeys(each.reason or "" for each in due))
        title = f"Not assessed: {listed([lower_first(name(each, kind)) for each in due], 12)}"
        found.append(
            MonitoringFinding(
                id="monitoring.not-assessed",
                severity="medium",
                title=title,
                evidence=f"{reasons[:1].upper()}{reasons[1:]}.",
            )
        )
    return sorted(found, key=lambda each: SEVERITIES.index(each.severity))


def headline(record: MonitoringRecord) -> str:
    gravest = [
        each for each in record.findings if each.severity == {"red": "high", "amber": "medium"}.get(record.status)
    ]
    if not gravest:
        return "Green: no signal that could be assessed has changed materially."
    more = f", and {len(gravest) - 2} more" if len(gravest) > 2 else ""
    titles = "; ".join(lower_first(each.title) for each in gravest[:2])
    return f"{record.status.capitalize()}: {titles}{more}."


def coverage(record: MonitoringRecord) -> str:
    if not (periods := record.periods):
        return "No rows have been taken."
    statuses = [each.status for each in periods]
    tally = listed([f"{statuses.count(each)} {each}" for each in ("red", "amber", "green") if each in statuses])
    rows = counted(sum(each.rows for each in periods), "row")
    return f"{rows} in {counted(len(periods), record.period)}, {periods[0].start} to {periods[-1].end}: {tally}."


def lines(record: MonitoringRecord) -> list[str]:
    found = [f"  {each.severity}: {each.title}. {each.evidence} [{each.id}]" for each in record.findings]
    found += [f"  The validation's findings: {tally(record.open_findings)}."] if record.open_findings else []
    return [headline(record), coverage(record), *found, *(f"  Note: {each}" for each in record.notes)]
