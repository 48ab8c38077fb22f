"""A status for each area, with one sentence. The status only counts findings and checks."""

from dataclasses import dataclass

from ...core.text import counted, listed, lower_first
from ...evidence.record import Record
from ..topics import AREAS, Area, area_of
from . import findings
from .sentences import chances, pairs_ranked

MARKS = {
    "high": "■ High finding",
    "medium": "▲ Medium finding",
    "low": "◆ Low finding",
    "waived": "◇ Waived finding",
    "clear": "● No finding",
    "partial": "◐ Partly checked",
    "unchecked": "○ Not checked",
}
OTHER_FINDINGS = 3
# What each check looks at, for the sentence of an area that has no finding.
LOOKED_AT = {
    "drift.base-rate": "the rate of outcomes",
    "drift.features": "its inputs",
    "drift.score": "its scores",
    "threshold.workload": "the workload",
    "stability.development": "its performance",
    "stability.periods": "its performance",
    "segments.weak": "in any segment",
    "entities.overlap": "on new customers",
    "robustness.one-driver": "if one input is lost",
    "robustness.stress": "with faulty data",
}


@dataclass(frozen=True)
class AreaStatus:
    area: Area
    status: str
    sentence: str

    @property
    def mark(self) -> str:
        return MARKS[self.status]


def statuses(record: Record) -> list[AreaStatus]:
    return [_status(record, area) for area in AREAS]


def _status(record: Record, area: Area) -> AreaStatus:
    if raised := [each for each in record.findings if area_of(each.id) == area]:  # the open and gravest first
        first, *others = raised
        if first.id == "performance.backtest":  # the comparison, below, tells of the latest period alone
            others = [each for each in others if each.id != "performance.comparison" or each.severity == "high"]
        also = [f"{lower_first(findings.title(record, each))}{findings.standing(each)}" for each in others]
        more = [f"{len(also) - OTHER_FINDINGS} more"] if len(also) > OTHER_FINDINGS else []
        sentence = f"{findings.sentence(record, first)}{findings.standing(first)}."
        sentence += f" Also: {'; '.join([*also[:OTHER_FINDINGS], *more])}." if also else ""
        return AreaStatus(area, "waived" if first.waived else first.severity, sentence)
    checks = [each for each in (*record.checks, *record.criteria) if area_of(each.id) == area]
    if record.threshold_plan.value is not None:  # it has no target to miss
        checks = [each for each in checks if each.id != "threshold.target"]
    passed = [each.id for each in checks if each.status == "passed"]
    if lacking := _nothing_to_show(record, area, passed):
        return AreaStatus(area, "unchecked", lacking)
    if skipped := len(checks) - len(passed):
        return AreaStatus(
            area, "partial", f"{_all_clear(record, area, passed)} {counted(skipped, 'check')} gave no answer."
        )
    return AreaStatus(area, "clear", _all_clear(record, area, passed))


def _nothing_to_show(record: Record, area: Area, passed: list[str]) -> str | None:
    if record.blocked and area != "data":
        return "The run was stopped before this."
    if area == "fairness" and not record.fairness:
        return "No protected attribute, such as sex or age, was named."
    if (
        area == "calibration"
        and record.subject
        and not record.subject.calibration
        and "grades.default-rate" not in passed
    ):
        return "Its scores only rank: they are not probabilities, so there is nothing to compare with what happened."
    if area == "fairness" and not any(each.startswith("fairness.") and each != "fairness.inputs" for each in passed):
        return "The groups were too small to show whether they are treated alike."
    return None if passed else "None of its checks could be made."


def _all_clear(record: Record, area: Area, passed: list[str]) -> str:
    looked_at = list(dict.fromkeys(text for check, text in LOOKED_AT.items() if check in passed))
    match area:
        case "data":
            return f"{counted(len(passed), 'check')} for hindsight, repeats and other faults found none."
        case "ranking":
            return f"{pairs_ranked(record)}."
        case "calibration" if record.subject and record.subject.calibration:
            return f"Its scores are close enough to be read as probabilities: {chances(record)}."
        case "calibration":
            return "Each grade defaulted about as often as the master scale says."
        case "stability":
            return f"No large change over time was found in {_either(looked_at) or 'the mix of grades'}."
        case "robustness":
            return f"It was not found to do much worse {_either(looked_at)}." if looked_at else "No fault was found."
        case "fairness":
            names = [each.name for each in record.fairness.attributes] if record.fairness else []
            return f"No large gap was shown between the groups by {listed(names, 3)}."


def _either(items: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
