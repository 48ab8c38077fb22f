"""Findings in plain words: a short title, and a sentence with both sides of the comparison."""

from ...core.text import listed, lower_first, percent, upper_first
from ...evidence.record import Record
from ...evidence.record.fairness import Measure
from ...evidence.record.judgements import Finding
from ...validation.descriptions import described_drift
from .sentences import chances, events, innocent, pairs_ranked

# Where a finding's own title needs the manual. Those that are missing here are plain already.
TITLES = {
    "calibration.ranking": "Some scores that differed were given one probability",
    "calibration.vintages": "In some periods, defaults were far from its forecast",
    "drift.features": "Some inputs changed over time",
    "drift.score": "Its scores shifted over time",
    "duplicates.ids": "Some records appear more than once",
    "duplicates.repeats": "Some records appear more than once",
    "duplicates.twins": "Some rows are copies of earlier rows",
    "entities.overlap": "It does worse where it has no earlier case to go by",
    "environment.lock": "The software is not the tested or approved version",
    "explanation.direction": "An input moves the score the wrong way",
    "fairness.calibration": "It misjudges the risk of a protected group",
    "fairness.proxies": "An input indirectly reveals a protected attribute",
    "grades.concentration": "Too many borrowers are in the same few grades",
    "grades.coverage": "Many borrowers have no grade",
    "labels.positives": "There are too few cases to build or test it on",
    "labels.rare": "The outcome may be coded the wrong way round",
    "performance.average-precision": "It ranks worse than the bank's policy allows",
    "performance.direction": "A score runs backwards, so its figures mislead",
    "performance.embeddings": "Its costly extra inputs are not shown to help",
    "performance.gini": "It ranks worse than the bank's policy allows",
    "robustness.one-driver": "It rests on one input",
    "robustness.stress": "Small faults in its inputs make it much worse",
    "schema.empty-columns": "An input is missing for a whole period",
    "stability.development": "It does much worse on recent cases than on earlier ones",
    "stability.periods": "It does worse in part of the test period",
    "target-exclusion.combination": "Some inputs may give the answer away, which would flatter every result",
    "target-exclusion.later-outcomes": "An input seems to use hindsight, which would flatter every result",
    "target-exclusion.pure-pocket": "An input may give the answer away, which would flatter every result",
    "target-exclusion.scores": "A score may have been set after the outcome was known",
    "target-exclusion.single-feature": "An input gives the answer away",
    "target-exclusion.target": "The answer is among the inputs",
    "time-order.calibration": "Its threshold was set on cases that it had learnt from",
    "time-order.label-delay": "It learnt from outcomes that could not have been known in time",
    "weights.compact": "Small stand-ins replaced the third-party models",
    "weights.licence": "A third-party model's licence may forbid commercial use",
}
REWORDED = {
    "Scores are miscalibrated in part": "Its probabilities are wrong in part",
    "Scores are miscalibrated": "Its scores are not accurate probabilities",
    "Calibration is unproven": "Its scores are not shown to be accurate probabilities",
    "Over all periods, the candidate is": "Taking the periods together, it is",
    "The candidate": "It",
    "The model is": "It is",
    "below the policy's floor": "less accurate than the policy allows",
    "better than chance": "better than guessing",
    "The threshold alerts no better than chance": "Its alerts are no better than random picks",
    "At its threshold the model is not shown to save more than it costs": "It may cost more than it saves",
    "The backtest does not bear out the holdout's verdict": "Earlier periods do not bear out the comparison",
    "The backtest is kinder to the candidate than the holdout is": "It compares better in earlier periods",
    "their PD says": "it forecast",
    "frozen ": "",
}


def title(record: Record, finding: Finding) -> str:
    if _crashed(record, finding):
        return finding.title
    if finding.id == "drift.base-rate" and record.drift:
        rose = record.drift.rate_holdout.value > record.drift.rate_before.value
        return f"{upper_first(events(record))} became much {'more' if rose else 'less'} common"
    said = record.model.words(TITLES[finding.id]) if finding.id in TITLES else finding.title
    for term, plain in REWORDED.items():
        said = said.replace(term, plain)
    return said


def standing(finding: Finding) -> str:
    if not finding.waiver:
        return ""
    return f" ({'waived until' if finding.waived else 'waiver expired on'} {finding.waiver.expires})"


def sentence(record: Record, finding: Finding) -> str:
    """With no full stop."""
    said, columns = title(record, finding), listed(finding.columns, 2)
    judged = any(each.id == finding.id and each.status in ("failed", "warning") for each in record.criteria)
    detail = _detail(record, finding) if judged else None
    return f"{said}: {detail}" if detail else f"{said} ({columns})" if columns else said


def _crashed(record: Record, finding: Finding) -> bool:
    return any(each.id == finding.id and each.status == "errored" for each in record.checks)


def _detail(record: Record, finding: Finding) -> str | None:
    assert record.subject and record.diagnostics and record.drift
    topic, _, name = finding.id.partition(".")
    match finding.id:
        case "performance.skill" | "performance.gini":
            return lower_first(pairs_ranked(record))
        case "calibration.probabilities":
            return chances(record)
        case "drift.base-rate":
            now, before = percent(record.drift.rate_holdout.value), percent(record.drift.rate_before.value)
            return f"{now} of cases in the test period, against {before} before"
        case "drift.features":
            worst = next(each for each in record.drift.features if each.name in finding.columns)
            return described_drift(worst, "cases in the test period", "before") if worst.moved else None
        case "threshold.target":
            return _threshold(record)
        case "grades.default-rate" if record.grades:
            worst = (min if finding.severity != "low" else max)(record.grades.grades, key=lambda each: each.jeffreys)
            if worst.jeffreys_adjusted >= 0.05 and not worst.too_high:  # a small grade within a joined one
                return None
            rates = percent(worst.default_rate.value), percent(worst.mean_pd)
            return f"{rates[0]} defaulted in grade {worst.name}, against a forecast of {rates[1]}"
        case "calibration.vintages" if record.vintages:
            worst = [each for each in record.vintages.vintages if each.off and each.holdout][-1]
            return f"{percent(worst.default_rate.value)} in {worst.name}, against {percent(worst.mean_pd)}"
        case "robustness.stress":
            fall = -min(each.change.value for each in record.stress) / record.compared(record.diagnostics.model).value
            return f"they cost {percent(round(fall, 2))} of its ranking score" if 0 < fall <= 1 else None
        case "segments.weak" | "segments.false-alarms" | "entities.overlap" | "stability.periods":
            return _slice(record, finding)
    if topic == "fairness" and name in ("adverse-impact", "false-alarms", "misses"):
        return _group(record, name)
    return None


def _threshold(record: Record) -> str:
    assert record.subject
    found, plan = record.subject.threshold, record.threshold_plan
    acted, caught = ("declined", "stopped") if record.model.kind == "credit" else ("flagged", "caught")
    did = f"it {acted} {percent(found.alert_rate.value)} of cases and {caught} {percent(found.recall.value)}"
    aim = f"{percent(plan.alert_rate)} of cases" if plan.alert_rate else percent(plan.recall_target)
    return f"{did} of {events(record)}" + (f", where the aim was {aim}" if plan.value is None else "")


def _slice(record: Record, finding: Finding) -> str | None:
    found = record.diagnostics
    assert found
    columns = {"stability.periods": {"": found.periods}, "entities.overlap": found.entities}
    slices = [(column, each) for column, group in columns.get(finding.id, found.segments).items() for each in group]
    if finding.id == "segments.false-alarms":
        column, worst = next(pair for pair in slices if pair[1].burdened)
        own, others = worst.false_alarm_rate, worst.others_false_alarm_rate
        did = f"{'declines' if record.model.kind == 'credit' else 'flags'} {{}} of {innocent(record)}s"
    else:
        column, worst = min(slices, key=lambda pair: (not pair[1].weak, not pair[1].lower))
        own, others, did = worst.recall, worst.others_recall, f"catches {{}} of {events(record)}"
        if not (own and others and own.value < others.value):
            own = None
    place = f"where {column} is {worst.name}" if column else f"in {worst.name}"
    if not (own and others):
        return place
    return f"{place} it {did.replace('{}', percent(own.value), 1)}, against {percent(others.value)} elsewhere"


def _group(record: Record, measure: Measure) -> str | None:
    """Of the groups beyond the limit, the one that is worst off."""
    flagged, credit = [], record.model.kind == "credit"
    field, did = {
        "adverse-impact": ("adverse_rate", "are declined" if credit else "are flagged"),
        "false-alarms": ("false_alarm_rate", f"of {innocent(record)}s are {'declined' if credit else 'flagged'}"),
        "misses": ("miss_rate", f"of {events(record)} are {'accepted' if credit else 'missed'}"),
    }[measure]
    for attribute in record.fairness.attributes if record.fairness else ():
        for group in (each for each in attribute.groups if each.gaps.get(measure) == "beyond"):
            own, other = (getattr(each, field).value for each in (group, attribute.reference_group))
            said = f"where {attribute.name} is {group.name}, {percent(own)} {did}, against {percent(other)}"
            flagged.append((own - other, f"{said} where it is {attribute.reference}"))
    return max(flagged)[1] if flagged else None
