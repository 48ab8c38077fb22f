"""Every breach becomes a finding. A waiver marks one; it never hides it, and never lifts a gate."""

from datetime import date

from ..evidence.record import Record
from ..evidence.record.base import SEVERITIES
from ..evidence.record.judgements import AppliedWaiver, Check, Finding
from .policy import Policy


def findings(record: Record, policy: Policy, today: date, previous: Record | None = None) -> list[Finding]:
    """Open before waived, then by severity. A finding that this run could not assess again is carried forward."""
    checks = [*record.checks, *record.criteria]
    earlier = {finding.id: finding for finding in previous.findings} if previous else {}
    raised = [_finding(check) for check in checks if check.status not in ("passed", "not_assessed")]
    assessed = {check.id for check in checks if check.status != "not_assessed"}
    # What was wrong with weights or a gate that this run does not have went away with them.
    gone = ("weights.", "expectations.") if record.models else ()
    for finding in earlier.values():
        if finding.id not in assessed and not finding.id.startswith(gone):
            evidence = "Not assessed in this run. Earlier: " + finding.evidence.rpartition("Earlier: ")[2]
            raised.append(finding.model_copy(update={"evidence": evidence}))
    blocking = {check.id for check in record.blocked}

    def rated(finding: Finding) -> Finding:
        since = previous and finding.id in earlier and (earlier[finding.id].since or previous.model.label)
        update = {"since": since or None, "waiver": None}
        if finding.id not in blocking:
            update |= {
                "severity": policy.severities.get(finding.id, finding.severity),
                "waiver": _waiver(finding, policy, today),
            }
        return finding.model_copy(update=update)

    return sorted(
        map(rated, raised), key=lambda each: (each.id not in blocking, each.waived, SEVERITIES.index(each.severity))
    )


def _finding(check: Check) -> Finding:
    crashed = check.status == "errored"
    return Finding(
        id=check.id,
        severity="high" if crashed else check.severity,
        title=f"A check could not run: {check.title.lower()}" if crashed else check.breach,
        evidence=check.observed
        + f". Limit: {check.limit}" * bool(check.limit and check.limit not in ("none", "no exception")),
        remedy="Check that it suits the column's type. A check that did not run blocks." if crashed else check.remedy,
        columns=check.columns,
    )


def _waiver(finding: Finding, policy: Policy, today: date) -> AppliedWaiver | None:
    covering = [
        waiver
        for waiver in policy.waivers
        if waiver.finding == finding.id and (not waiver.columns or set() < set(finding.columns) <= set(waiver.columns))
    ]
    if not covering:
        return None
    latest = max(covering, key=lambda waiver: waiver.expires)
    return AppliedWaiver(
        owner=latest.owner, reason=latest.reason, expires=latest.expires, in_force=latest.expires >= today
    )
