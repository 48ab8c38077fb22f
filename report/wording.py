"""The sentences that decide: the same on page one, in the terminal and on a ticket."""

import math
from collections import Counter
from collections.abc import Sequence, Sized
from datetime import date
from typing import TYPE_CHECKING, Any

from ..core.natural_order import natural_order
from ..core.periods import moment, period
from ..core.text import count, counted, fixed, interval, listed, lower_first, percent, significant
from ..evidence.record.results import is_off
from ..validation.descriptions import against_chance, described_bin
from ..validation.policy import recorded_policy

if TYPE_CHECKING:
    from ..evidence.record import Record
    from ..evidence.record.fairness import ProtectedGroup
    from ..evidence.record.judgements import Changes, Check, Finding, Movement
    from ..evidence.record.results import Bin, Calibration, Diagnostics, Pair, Slice, Threshold
    from ..evidence.verification import Verification

ABSENT = "(none)"
READINGS = {"yes": "Yes", "no": "No", "unproven": "Not proven"}


def leading_models(record: Record) -> list[str]:
    """The candidate, the incumbent, then the other models in their order."""
    assert record.diagnostics
    first = [record.diagnostics.model, *([record.comparison.incumbent] if record.comparison else [])]
    return list(dict.fromkeys([*first, *(name for name, model in record.models.items() if model.view == "headline")]))


def banners(record: Record) -> list[str]:
    compact = [name for name, each in record.weights.items() if each.kind == "compact"]
    lines = []
    if record.blocked:
        lines.append("A gate failed. No model was judged.")
    if record.data.simulated:
        lines.append("Simulated data. This is no evidence about any real portfolio.")
    if compact:
        lines.append(
            f"Compact weights for {listed(compact)}: small stand-ins, and no evidence about the published models."
        )
    return lines


def _criterion(record: Record, name: str) -> Check:
    return next(check for check in record.criteria if check.id == name)


def tally(record: Record, criterion: str, flagged: Sized) -> str:
    """How many a criterion flagged. One that was skipped flagged nothing, which is not the same as none."""
    return "not assessed" if _criterion(record, criterion).status == "not_assessed" else str(len(flagged) or "none")


def verdict(record: Record) -> tuple[str, str]:
    """A headline, and the figures behind it."""
    if not record.subject or not record.diagnostics:
        first = record.findings[0]
        return (
            f"The run was stopped: {lower_first(first.title)}.",
            f"Check {first.id}: {first.evidence}.",
        )
    name, figures, holdout = record.diagnostics.model, record.subject.holdout, record.windows["holdout"]
    basis = f"on {counted(holdout.positives, record.model.event)}"
    alone = (
        f"Its ROC AUC is {interval(figures.roc_auc)} where chance gives 0.5, and its average precision "
        f"{interval(figures.average_precision)} where chance gives {significant(holdout.prevalence)}, {basis}."
    )
    if record.model.kind == "credit":
        alone = f"Its Gini is {interval(figures.roc_auc.gini)} where chance gives 0, {basis}."
    floor = recorded_policy(record.policy).criteria.min_roc_auc
    chance = against_chance(figures.roc_auc, floor)
    for each in filter(None, (name, record.comparison and record.comparison.incumbent)):
        if record.models[each].backwards:
            auc = record.models[each].holdout.roc_auc
            seen = f"ROC AUC is {interval(auc)} where chance gives 0.5"
            if record.model.kind == "credit":
                seen = f"Gini is {interval(auc.gini)} where chance gives 0"
            advice = "If a higher score means safer, say so in the config and run again."
            return (
                f"The score {each} ranks backwards.",
                f"Its {seen}, {basis}. {advice}",
            )
    if not (found := record.comparison):
        return (
            f"{name} is {'clearly better than chance' if record.subject.skilled else chance}.",
            f"{alone} {'With no incumbent, there is no verdict' if record.tuning else 'No other model was given'}.",
        )
    incumbent = record.models[found.incumbent]
    if not record.subject.skilled and not incumbent.skilled:
        return (
            f"The candidate, {name}, is {chance}.",
            f"{alone} The incumbent does not clear the policy's floor either, so neither is preferred.",
        )
    relation = {
        "better": "is better than",
        "worse": "is worse than",
        "inconclusive": "is not shown to be better or worse than",
    }
    difference = found.difference
    detail = (
        f"{record.model.words('Average precision')} is {fixed(record.compared(name).value)} against "
        f"{fixed(record.compared(found.incumbent).value)}: "
        f"a difference of {fixed(difference.value, signed=True)} (95% interval {fixed(difference.low, signed=True)} to "
        f"{fixed(difference.high, signed=True)}), {basis}."
    )
    if found.verdict == "inconclusive":
        detail += f" The smallest gain that this holdout would reliably detect is {fixed(found.detectable_gain)}."
    if not record.subject.skilled:
        return (
            f"The candidate, {name}, is {chance}, and {relation[found.verdict]} the incumbent, {found.incumbent}.",
            detail,
        )
    return (
        f"{found.verdict.capitalize()}: the candidate, {name}, {relation[found.verdict]} the incumbent, "
        f"{found.incumbent}.",
        detail,
    )


def reading(record: Record, pair: Pair) -> str:
    if record.models[pair.incumbent].backwards:
        return "the incumbent ranks backwards"
    useless = not any(record.models[name].skilled for name in (pair.candidate, pair.incumbent))
    return "neither clears the policy's floor" if useless else pair.verdict


def gates(record: Record) -> str:
    statuses = Counter(check.status for check in record.checks)
    parts = [
        f"{statuses[status]} {label}"
        for status, label in (
            ("failed", "failed"),
            ("errored", "could not run"),
            ("passed", "passed"),
            ("warning", "warned"),
            ("not_assessed", "could not be assessed"),
        )
        if statuses[status]
    ]
    return (
        f"{'Failed' if record.blocked else 'None failed'}. Of {counted(len(record.checks), 'check')}, {listed(parts)}."
    )


def outcome(record: Record) -> str:
    """What makes a row positive, and which rows count as neither."""
    data: Any = record.config["data"]

    def values(key: str) -> str:
        named = data.get(key) or []
        return " or ".join(each or "blank" for each in (named if isinstance(named, list) else [named]))

    said = f"A row is positive where {data['target']} is {values('positive') or '1, true or yes'}"
    said += f", and negative where it is {values('negative')}." if values("negative") else "."
    for join in (join for join in record.data.joins if join.absent == "negative"):
        said += f" The positives are listed in {join.source}, and any other row is negative."
    if rows := record.data.indeterminate_rows:
        reasons = [f"{data['target']} is {values('indeterminate')}"] if values("indeterminate") else []
        reasons += [f"{join.source} lacks them" for join in record.data.joins if join.absent == "indeterminate"]
        said += f" Left out as indeterminate, since {' or '.join(reasons)}: {counted(rows, 'row')}."
    return said


def holdout(record: Record) -> str:
    window = record.windows["holdout"]
    rate, when = percent(window.prevalence), period(window.start, window.end, record.data.clock)
    if record.data.weighted:
        rate += " by weight"
    later = ""
    if record.data.immature_rows:
        rows, as_of = (
            counted(record.data.immature_rows, "later row"),
            moment(record.data.labels_as_of, record.data.clock),
        )
        later = f" Not judged: {rows}, too recent for a known outcome by {as_of}."
    if record.data.indeterminate_rows:
        later += f" Left out as indeterminate: {counted(record.data.indeterminate_rows, 'row')} of the whole table."
    if record.data.clock == "numbers":
        when = f"time {when}"
    return f"{counted(window.positives, record.model.event)} in {counted(window.rows, 'row')} ({rate}), {when}.{later}"


def threshold(record: Record, name: str | None = None) -> str:
    """Of the model under review, or of the named one."""
    assert record.diagnostics
    found, rule = record.models[name or record.diagnostics.model].threshold, f"Set for {record.threshold_rule}"
    if record.threshold_plan.value is not None:
        rule = "Set for the candidate's alert rate" if name else f"At {record.threshold_rule}"
    if record.model.kind == "credit":
        return (
            f"It declined {'about ' if record.data.weighted else ''}{count(found.alerts)} "
            f"({percent(found.alert_rate.value)} of borrowers), of whom {interval(found.precision, form=percent)} "
            f"defaulted. That is {interval(found.recall, form=percent)} of all defaults."
        )
    daily = f", {significant(found.alerts_per_day)} a day" if found.alerts_per_day else ""
    daily = f" ({percent(found.alert_rate.value)} of rows{daily})"
    value = f", and {interval(found.value_caught, form=percent)} of the value" if found.value_caught else ""
    about, by_weight = ("about ", "by weight ") if record.data.weighted else ("", "")
    return (
        f"{rule}, it raised "
        f"{about}{counted(found.alerts, 'alert')}{daily}, "
        f"with precision {interval(found.precision, form=percent)}. It caught {count(found.caught)} of "
        f"{count(record.windows['holdout'].positives)}: recall {by_weight}"
        f"{interval(found.recall, form=percent)}{value}."
    )


def in_order[Group: Slice | ProtectedGroup](groups: Sequence[Group]) -> list[Group]:
    """Bands and grades in their natural order, and other groups as they are. Blanks and the pool come last."""
    named = {each.name: each for each in groups if not each.pooled_groups and each.name != "(blank)"}
    return [*(named[name] for name in natural_order(list(named)) or named), *(g for g in groups if g.name not in named)]


def slice_name(found: Slice | ProtectedGroup) -> str:
    if found.pooled_groups:
        return f"({counted(found.pooled_groups, 'other group')}, pooled)"
    return (
        f"{found.name}, with {counted(found.merged_rows, 'row')} of smaller groups" if found.merged_rows else found.name
    )


def score_text(value: float) -> str:
    """With digits enough to apply it. The nines of a score near 1 are not counted."""
    if float(f"{value:.12g}") == value:  # a round or a stated one is shown whole
        return f"{value:z,.12g}".replace("-", "−")
    nines = int(-math.log10(1 - value)) if 0 < value < 1 else 0
    return f"{value:z,.{max(6 + nines, len(str(int(value))))}g}".replace("-", "−")


def cut(record: Record, name: str) -> str:
    return f"{'at most' if record.is_reversed(name) else 'at least'} {score_text(record.own_threshold(name))}"


def probabilities(record: Record, diagnostics: Diagnostics | None = None) -> str:
    """Whether scores may be read as probabilities: those of the model under review, or of the one diagnosed."""
    diagnostics = diagnostics or record.diagnostics
    assert diagnostics
    if found := record.models[diagnostics.model].calibration:
        return f"{READINGS[found.reading]}: {found.reason}.{_but_for_bins(record, found)}"
    mapped = record.models[diagnostics.probabilities].calibration
    assert mapped
    reason = f"{mapped.reason}.{_but_for_bins(record, mapped)}"
    return f"No: they are on another scale. Once calibrated, {READINGS[mapped.reading].lower()}: {reason}"


def bins_off(record: Record, found: Calibration) -> list[Bin]:
    """Those outside their own interval and the policy's tolerance, the most surprising first."""
    tolerance = recorded_policy(record.policy).criteria.calibration_tolerance
    off = [each for each in found.bins if is_off(each.predicted, each.observed, tolerance)]
    return sorted(off, key=lambda each: -abs(math.sqrt(each.positives) - math.sqrt(each.expected)))


def _but_for_bins(record: Record, found: Calibration) -> str:
    if found.reading == "no" or not (off := bins_off(record, found)):
        return ""
    chance = "" if any(each.off for each in off) else f" Among {len(found.bins)} ranges, that may be chance."
    return f" But {'; and '.join(described_bin(each, record.model.event) for each in off)}.{chance}"


def waiver(each: Finding, today: date) -> str:
    if not each.waiver:
        return ""
    return f", {'waived until' if each.waiver.expires >= today else 'waiver expired on'} {each.waiver.expires}"


def finding(each: Finding) -> str:
    return f"{each.severity}{waiver(each, date.today())}: {each.title} [{each.id}]"


def review_sentence(changes: Changes) -> str:
    if not changes.review:
        return (
            "No change." if changes.none else "There are changes, but the older policy does not call for review again."
        )
    return f"The older policy calls for review again: {'; '.join(each.reason for each in changes.review)}."


def training_unknown(record: Record) -> str:
    """For page one. Empty where every supplied model's last training day is stated."""
    if not (unknown := record.training_unknown):
        return ""
    return f"Not checked: whether {listed(unknown, 3)} trained on the holdout. No last day of training was given."


def earlier_threshold_sentence(changes: Changes) -> str:
    if not (found := changes.earlier_threshold):
        return ""
    side, then, now = "at most" if found.higher_is_safer else "at least", found.delivered, found.own
    if found.value == found.own_value:
        return (
            f"The threshold is the earlier one, {side} {score_text(found.value)}: {_delivery(now)} on the new holdout."
        )
    return (
        f"On the new holdout the earlier threshold, {side} {score_text(found.value)}, gives {_delivery(then)}. "
        f"The new one, {score_text(found.own_value)}, gives {_delivery(now)}."
    )


def _delivery(found: Threshold) -> str:
    precision = percent(found.precision and found.precision.value)
    return f"{counted(found.alerts, 'alert')}, with precision {precision} and recall {percent(found.recall.value)}"


def turnover_sentence(changes: Changes) -> str:
    if not (found := changes.turnover):
        return ""
    return (
        f"At the frozen thresholds: {count(found.alerts_gained)} alerts gained and {count(found.alerts_lost)} lost; "
        f"{count(found.positives_gained)} positives gained and {count(found.positives_lost)} lost."
    )


def figure_text(movement: Movement, value: float | None) -> str:
    form = {"alerts": count, "declines": count, "threshold": score_text, "cut-off": score_text}.get(
        movement.figure, lambda each: significant(each, 4)
    )
    return ABSENT if value is None else form(value)


def standing(verification: Verification) -> str:
    """Where a verified dossier is in its approval."""
    last = verification.signoffs[-1] if verification.signoffs else None
    state = {
        "unsubmitted": "not yet submitted",
        "objected": "the validator objects",
        "lapsed": "the approval has lapsed",
        "overdue": "a high finding is overdue, so the approval does not count until it is closed or extended",
    }
    sentence = state.get(str(verification.state), str(verification.state)).capitalize()
    if last and verification.state == "approved":
        sentence += f" until {last.until}"
        if any(each.origin == "condition" for each in verification.open_findings):
            sentence += ", with conditions"
    awaiting = verification.awaiting if verification.state != "retired" else []
    said = f"{sentence}. Awaiting: {listed(awaiting)}." if awaiting else f"{sentence}."
    return " ".join([said, *verification.elsewhere])


def thousandths(value: float) -> str:
    return significant(1000 * value)


def hundredths(value: float) -> str:
    return fixed(value, 2) if abs(value) < 1000 else significant(value, 2)


def p_value(value: float) -> str:
    return "under 0.001" if value < 0.001 else fixed(value)


def movement(each: Movement) -> str:
    paired = f", paired {interval(each.paired, signed=True)}" if each.paired else ""
    return f"{each.model}: {each.figure} {figure_text(each, each.old)} -> {figure_text(each, each.new)}{paired}"
