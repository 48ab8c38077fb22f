"""A record's findings from its checks and its policy, and that policy from its file."""

from collections.abc import Mapping
from pathlib import Path

from ...core.files import sha256
from ...core.settings import parse_yaml
from ...core.text import listed
from ...evidence.record import Record
from ...evidence.record.base import SEVERITIES
from ...evidence.record.judgements import AnalysisUsed, Finding
from ..changes.inputs import flatten, shown
from ..claims import DEFAULT_POLICY, FINDINGS, GATES
from ..findings import assessed, findings, under_policy
from ..policy import recorded_policy
from .result import Recomputation


def recompute_judgements(
    record: Record, policy_file: bytes | None, claimed: Mapping[str, AnalysisUsed], result: Recomputation
) -> None:
    _compare_policy(record, policy_file, claimed[DEFAULT_POLICY.id].version == DEFAULT_POLICY.version, result)
    result.not_derived.append("gates: their statuses, and how grave each warning is, need the table (see `reproduce`)")
    result.not_derived.append(f"wording, shortcomings, and whether {record.policy.name} is the approved policy")
    for name in sorted(set(claimed[GATES.id].criteria) - {check.id for check in record.checks}):
        result.faults.append(f"the gate {name}, which every run has, is not in the record")
    result.compare("run.started", f"{record.run.started:%Y%m%d}", record.run.id[:8], "in the report's id")
    if claimed[GATES.id].version == GATES.version:
        _compare_gate_severities(record, result)
    if claimed[FINDINGS.id].version == FINDINGS.version:
        _compare_findings(record, result)
    else:
        result.not_derived.append(f"findings: they are by version {claimed[FINDINGS.id].version}, since replaced")


def _compare_policy(record: Record, file: bytes | None, same_defaults: bool, result: Recomputation) -> None:
    written = {}
    if file is not None or record.config.get("policy") is not None:
        if file is None:
            result.not_derived.append(f"policy: the dossier has no copy of {record.policy.name}")
            return
        result.compare("policy.sha256", record.policy.sha256, sha256(file), "for the policy file")
        result.compare("config.policy", record.config.get("policy") is not None, True, "by the policy file")
        written = parse_yaml(file, Path(record.policy.name))
    stored, derived = (
        flatten(recorded_policy(each).model_dump(mode="json"))
        for each in (record.policy, record.policy.replace(values=written))
    )
    for key in (key for key in stored | derived if stored.get(key) != derived.get(key)):
        if same_defaults or key in flatten(written) or key.startswith(("waivers", "severities.")):
            result.compare(f"policy.values.{key}", shown(stored.get(key)), shown(derived.get(key)), "in the policy")
        else:
            result.not_derived.append(f"policy: {key} has the default of an earlier release")


def _compare_gate_severities(record: Record, result: Recomputation) -> None:
    """A gate may rate what it saw as graver than its rule does, and one that blocks is always high."""
    breached = [check for check in record.checks if check.status in ("failed", "warning") and check.severity != "high"]
    if not breached:
        return
    from ..gates import RULES  # pandera takes half a second to import

    mildest = {rule.id: rule.severity for rule in RULES if rule.on_breach == "warning"}
    for check in breached:
        least = "high" if check.blocks else mildest.get(check.id, "low")
        if SEVERITIES.index(check.severity) > SEVERITIES.index(least):
            result.compare(f"checks.{check.id}.severity", check.severity, least, "by its rule")


def _compare_findings(record: Record, result: Recomputation) -> None:
    policy, day = recorded_policy(record.policy), record.run.started.date()
    derived = findings(record.checks, record.criteria, policy, day)
    own = assessed([*record.checks, *record.criteria])
    carried = [each for each in record.findings if record.previous and each.since and each.id not in own]
    if carried:
        result.not_derived.append(f"findings: {listed([each.id for each in carried])} came from the previous version")
    stored = [each for each in record.findings if each not in carried]
    # The title of a check that crashed is the findings' own wording, and the others are their checks'.
    titled = {check.id for check in (*record.checks, *record.criteria) if check.status != "errored"}

    def terms(each: Finding) -> dict[str, object]:
        title = each.title if each.id in titled else None
        return {"severity": each.severity, "waiver": each.waiver, "columns": each.columns, "title": title}

    faults_before = len(result.faults)
    result.compare(
        "findings",
        {each.id: terms(each) for each in record.findings},
        {each.id: terms(each) for each in (*derived, *(under_policy(each, policy, day) for each in carried))},
        "from the checks and the policy",
    )
    if len(result.faults) == faults_before and [each.id for each in stored] != [each.id for each in derived]:
        result.faults.append("the findings are not in their order, which decides those that page one shows")
