"""What the model does at its threshold, in counts and money, beside the incumbent."""

from collections.abc import Iterator
from typing import Any

from ...core.periods import moment
from ...core.text import count, counted, percent, significant
from ...evidence.record import Record
from ...validation.statistics.rounding import rounded
from ..confusion import confusion
from ..wording import cut
from .sentences import events, one_in


def basis(record: Record) -> str:
    """What the figures rest on."""
    window, clock = record.windows["holdout"], record.data.clock
    noun = "loan" if record.model.kind == "credit" else "case"
    said = f"the latest {counted(window.rows, noun)}"
    if clock == "dates" and window.rows:
        said += f", {' to '.join(dict.fromkeys(moment(each, clock)[:10] for each in (window.start, window.end)))}"
    said += f", with {counted(window.positives, record.model.event)}"
    if not (record.data.weighted and record.diagnostics):
        return said
    whole = confusion(record, record.diagnostics.model)
    return f"{said}. They are a sample, and the counts below stand for all {count(whole.positives + whole.negatives)}"


def operating_lead(record: Record) -> str:
    assert record.subject
    found, plan, opening = record.subject.threshold, record.threshold_plan, f"Tested on {basis(record)}."
    if _has_special_codes(record):
        opening += " Any that got no score count as the least risky."
    if not record.has_threshold:
        return f"{opening} No cut-off is given, so no decisions were tested."
    verb = "stop" if record.model.kind == "credit" else "catch"
    aim = f"set beforehand to {verb} {percent(plan.recall_target)} of {events(record)}"
    if plan.alert_rate:
        aim = f"set beforehand to {'decline' if record.model.kind == 'credit' else 'flag'} {percent(plan.alert_rate)}"
    elif plan.value is not None:
        aim = "given by the author"
        aim += ", and the incumbent's was set to act on as many past cases" if record.comparison else ""
    return (
        f"{opening} The {record.model.words('threshold')} was {aim}. In use it would likely {verb} between "
        f"{_whole(found.recall.low)} and {_whole(found.recall.high)} of {events(record)} like these."
    )


def _has_special_codes(record: Record) -> bool:
    scores: Any = record.config.get("scores") or {}
    given = scores.get(record.diagnostics and record.diagnostics.model)
    return isinstance(given, dict) and bool(given.get("special"))


def operating_rows(record: Record, names: list[str]) -> list[list[str]]:
    """A heading, and a cell for each model."""
    lines = _lending if record.model.kind == "credit" else _alerting
    columns = [dict(lines(record, name)) if record.has_threshold else dict(_ranking(record, name)) for name in names]
    return [[heading, *(each.get(heading, "–") for each in columns)] for heading in columns[0]]


def _whole(share: float) -> str:
    """Never 100% or 0% for what is not quite so."""
    return percent(round(share, 2) if 0.05 < share < 0.99 else share)


def _of(part: float, whole: float) -> str:
    return f"{count(part)} ({_whole(part / whole)})" if whole else count(part)


def _alerting(record: Record, name: str) -> Iterator[tuple[str, str]]:
    found, counts, noun = record.models[name].threshold, confusion(record, name), events(record)
    yield "It raises an alert at a score of", cut(record, name)
    pace = f"{percent(found.alert_rate.value)} of cases"
    if daily := found.alerts_per_day:
        pace = f"{significant(daily, 2)} a day" if daily >= 1 else f"one every {significant(1 / daily, 2)} days"
    yield "Alerts to review", f"{count(counts.alerts)} ({pace})"
    yield "Alerts that are real", one_in(counts.caught / counts.alerts) if counts.caught else "none"
    yield "False alarms", count(counts.false_alarms)
    yield f"{noun.capitalize()} caught", _of(counts.caught, counts.positives)
    yield f"{noun.capitalize()} missed", _of(counts.missed, counts.positives)
    yield from _money(record, name, "Money caught / missed", "cost of reviews")


def _lending(record: Record, name: str) -> Iterator[tuple[str, str]]:
    counts = confusion(record, name)
    yield "It declines at a score of", cut(record, name)
    yield "Loans declined", _of(counts.alerts, counts.positives + counts.negatives)
    yield "Good loans among them", _of(counts.false_alarms, counts.alerts)
    yield f"{events(record).capitalize()} stopped", _of(counts.caught, counts.positives)
    accepted = counts.missed + counts.cleared
    rate = f" ({percent(counts.missed / accepted)} of accepted loans)" if accepted >= 0.5 else ""
    yield f"{events(record).capitalize()} let through", f"{count(counts.missed)}{rate}"
    yield from _money(record, name, "Sum lent, stopped / let through", "cost of declines")


def _money(record: Record, name: str, at_stake: str, cost: str) -> Iterator[tuple[str, str]]:
    found = record.models[name].threshold
    if found.value_caught and found.value_at_stake:
        shares = found.value_caught.value, 1 - found.value_caught.value
        yield at_stake, " / ".join(count(rounded(each * found.value_at_stake)) for each in shares)
    elif found.value_caught:
        yield "Share of the money caught", _whole(found.value_caught.value)
    if record.costs and (benefit := record.costs.frozen.get(name)):
        yield f"Losses avoided / {cost}", f"{count(benefit.avoided)} / {count(benefit.cost)}"
        yield "Net saving (rounded)", count(benefit.net.value)
        yield "Its likely range", f"{count(benefit.net.low)} to {count(benefit.net.high)}"


def _ranking(record: Record, name: str) -> Iterator[tuple[str, str]]:
    if record.curves:
        heading = f"{events(record).capitalize()} that fall in its riskiest tenth of loans"
        yield heading, _whole(record.curves.riskiest_tenth[name])
    found = record.models[name].calibration
    forecast = f"{count(found.expected)} / {count(found.observed)}" if found else "it only ranks"
    yield f"{events(record).capitalize()} forecast / actual", forecast
