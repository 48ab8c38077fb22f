"""The few lines that go on a ticket beside the files."""

from ..core.text import visible
from ..evidence.record import AnyRecord, Record
from ..evidence.record.monitoring import MonitoringRecord
from ..evidence.verification import Verification
from . import beside_verdict, implementation, monitoring, register, wording

LONGEST_LINE = 900
TOP_FINDINGS = 5


def ticket_summary(record: AnyRecord, verification: Verification, names: list[str], mark: str) -> list[str]:
    if isinstance(record, Record):
        lines = _of_a_validation(record, verification)
    elif isinstance(record, MonitoringRecord):
        lines = [
            f"Monitoring report {record.run.id} for {record.model.label}",
            *monitoring.lines(record)[: 2 + TOP_FINDINGS],
        ]
        lines += [f"{each.role}: {each.person}, {each.decision}" for each in verification.signoffs[-3:]]
    else:
        lines = [
            f"Implementation test {record.run.id} for {record.model.label}",
            *implementation.lines(record.agreement),
        ]
    lines += [f"Dossier digest: {verification.dossier_digest}", f"Files: {', '.join(names)}", f"Reference: {mark}"]
    return [visible(line.strip())[:LONGEST_LINE] for line in lines]


def _of_a_validation(record: Record, verification: Verification) -> list[str]:
    entries = [each for each in verification.findings if each.state != "closed"]
    more = len(entries) - TOP_FINDINGS
    lines = [
        f"Validation report {record.run.id} for {record.model.label}",
        *wording.banners(record),
        f"Gates: {wording.gates(record)}",
        " ".join(wording.verdict(record)),
        *beside_verdict.lines(record),
        f"Findings: {register.tally(entries)}.",
        *(f"Finding, {register.line(each)}" for each in entries[:TOP_FINDINGS]),
    ]
    if more > 0:
        lines.append(f"The pack has {more} more.")
    lines += [
        f"Sign-off: {wording.standing(verification)}",
        *(f"{each.role}: {each.person}, {each.decision}" for each in verification.signoffs[-3:]),
    ]
    if previous := record.previous:
        lines += [
            f"Against {previous.label}: {wording.review_sentence(previous.changes)}",
            previous.changes.comparability,
        ]
        lines += [wording.movement(each) for each in previous.changes.results[:1]]
    return lines
