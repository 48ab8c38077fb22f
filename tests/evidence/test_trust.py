"""What keeps a dossier from reading as approved, even where the signatures themselves are good."""

import base64
import hashlib
import json
import shutil
from datetime import date, timedelta

import pytest
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import riskdossier
from riskdossier import InputError, Refusal
from support import SUPPLIED, cli, payments, quick_run, settings

UNTIL = date.today() + timedelta(days=365)


def statement_of(file):
    return json.loads(base64.b64decode(json.loads(file.read_text())["payload"]))


def sign_anew(file, statement, key):
    """A DSSE envelope as another tool would write it, which knows none of our rules."""
    kind, payload = "application/vnd.in-toto+json", json.dumps(statement).encode()
    message = b"DSSEv1 %d %b %d %b" % (len(kind), kind.encode(), len(payload), payload)
    signature = serialization.load_pem_private_key(key.read_bytes(), None).sign(message, ec.ECDSA(hashes.SHA256()))
    signatures = [{"keyid": "", "sig": base64.b64encode(signature).decode()}]
    envelope = {"payloadType": kind, "payload": base64.b64encode(payload).decode(), "signatures": signatures}
    file.write_text(json.dumps(envelope))


def reword(file, key, **changes):
    statement = statement_of(file)
    sign_anew(file, statement | {"predicate": statement["predicate"] | changes}, key)


def approve(team, folder, **more):
    team.sign(folder, "developer", "submit")
    team.sign(folder, "validator", "recommend")
    return team.sign(folder, "approver", "approve", until=UNTIL, **more)


def deployable(team, folder, *options):
    return cli("verify", folder, "--trust", team.file, "--require", "approved", *options)[0] == 0


@pytest.fixture
def approved(dossier, team):
    approve(team, dossier)
    assert deployable(team, dossier)
    return dossier


def test_a_rejection_stops_a_deployment(approved, team):
    team.sign(approved, "approver", "reject")
    assert team.verify(approved).state == "rejected" and not deployable(team, approved)


def test_an_approval_holds_through_its_last_day(approved, team):
    assert deployable(team, approved, "--as-of", UNTIL)
    assert not deployable(team, approved, "--as-of", UNTIL + timedelta(days=1))


def test_a_developer_cannot_approve_with_another_tool(dossier, team, tmp_path):
    file = team.sign(dossier, "developer", "submit")
    reword(file, tmp_path / "developer.pem", conditions=["Signed elsewhere"])
    assert team.verify(dossier).state == "submitted"
    reword(file, tmp_path / "developer.pem", decision="approve", until=str(UNTIL))
    assert team.verify(dossier).faults and not deployable(team, dossier)


def test_each_submission_goes_to_the_validator_before_the_approver(approved, team):
    team.sign(approved, "developer", "submit")
    with pytest.raises(Refusal, match="validator has to sign first"):
        team.sign(approved, "approver", "approve", until=UNTIL)
    assert team.verify(approved).awaiting == ["validator", "approver"]


def test_the_validators_latest_opinion_decides_whether_an_approval_needs_a_reason(approved, team):
    team.sign(approved, "validator", "object")
    with pytest.raises(Refusal, match="against the validator"):
        team.sign(approved, "approver", "approve", until=UNTIL)
    team.sign(approved, "validator", "recommend")
    team.sign(approved, "approver", "approve", until=UNTIL)
    assert deployable(team, approved)


def test_an_approval_over_a_failed_gate_does_not_verify_without_its_reason(team, tmp_path):
    table = payments().assign(leak=lambda frame: frame.fraud)
    stopped = quick_run(settings(tmp_path, table, **SUPPLIED), tmp_path / "stopped").path
    file = approve(team, stopped, reason="Interim use")
    assert deployable(team, stopped)
    reword(file, tmp_path / "approver.pem", reason=None)
    assert "failed gate" in team.verify(stopped).faults[0] and not deployable(team, stopped)


def test_an_approval_ends_when_the_approvers_key_expires(approved, team, tmp_path):
    last_day = UNTIL - timedelta(days=100)
    riskdossier.trust(
        tmp_path / "approver.pub", person="approver", roles=["approver"], expires=last_day, file=team.file
    )
    assert team.verify(approved, as_of=last_day).state == "approved"
    later = team.verify(approved, as_of=last_day + timedelta(days=1))
    assert later.state is None and "expired" in later.faults[0]


def test_a_role_that_was_taken_from_a_key_no_longer_counts(approved, team, tmp_path):
    riskdossier.trust(tmp_path / "approver.pub", person="approver", roles=["validator"], file=team.file)
    assert "not trusted as approver" in team.verify(approved).faults[0]


def test_a_revoked_key_cannot_be_trusted_again(approved, team, tmp_path):
    riskdossier.revoke("approver", file=team.file)
    with pytest.raises(InputError, match="revoked"):
        riskdossier.trust(tmp_path / "approver.pub", person="approver", roles=["approver"], file=team.file)
    assert not deployable(team, approved)


def test_revoking_a_person_revokes_all_of_their_keys_and_no_others(dossier, team):
    team.add("spare", "validator", person="validator")
    riskdossier.revoke("validator", file=team.file)
    team.sign(dossier, "developer", "submit")
    for key in ("validator", "spare"):
        with pytest.raises(Refusal, match="revoked"):
            team.sign(dossier, "validator", "recommend", key)


@pytest.mark.parametrize("order", [1, -1], ids=["older first", "older last"])
def test_merging_in_an_older_trust_file_undoes_no_revocation(approved, team, order):
    older = json.loads(team.file.read_text())
    riskdossier.revoke("approver", file=team.file)
    keys = older["keys"] + json.loads(team.file.read_text())["keys"]
    team.file.write_text(json.dumps(older | {"keys": keys[::order]}))
    assert not deployable(team, approved) and "revoked" in team.verify(approved).faults[0]


def test_a_renamed_signoff_does_not_count(approved, team):
    (approved / "signoffs/003.json").rename(approved / "signoffs/004.json")
    assert not deployable(team, approved) and "renamed" in team.verify(approved).faults[0]


def test_an_altered_dossier_has_no_state(approved, team):
    (approved / "report.pdf").write_text("Another report")
    result = team.verify(approved)
    assert (result.altered, result.state) == (["report.pdf"], None)


def test_a_shared_copy_may_lack_only_the_restricted_files(approved, team):
    shutil.rmtree(approved / "restricted")
    assert deployable(team, approved)
    (approved / "report.pdf").unlink()
    assert team.verify(approved).missing == ["report.pdf"] and not deployable(team, approved)


def test_a_seal_must_cover_the_record(dossier, home):
    statement = statement_of(dossier / "attestation.json")
    statement["subject"] = [each for each in statement["subject"] if each["name"] != "evidence.json"]
    sign_anew(dossier / "attestation.json", statement, home / "runner.pem")
    (dossier / "evidence.json").unlink()
    assert riskdossier.verify(dossier).problems == ["the attestation does not cover evidence.json"]


def test_a_seal_cannot_give_one_file_two_digests(dossier, home):
    statement = statement_of(dossier / "attestation.json")
    statement["subject"].insert(0, {"name": "report.pdf", "digest": {"sha256": "0" * 64}})
    sign_anew(dossier / "attestation.json", statement, home / "runner.pem")
    assert "twice" in riskdossier.verify(dossier).faults[0]


def test_an_approved_figure_that_the_scores_do_not_give_leaves_no_state(dossier, team, home):
    record, statement = json.loads((dossier / "evidence.json").read_text()), statement_of(dossier / "attestation.json")
    record["models"]["new"]["threshold"]["caught"] += 1
    (dossier / "evidence.json").write_text(json.dumps(record))
    for each in statement["subject"]:
        each["digest"]["sha256"] = hashlib.sha256((dossier / each["name"]).read_bytes()).hexdigest()
    sign_anew(dossier / "attestation.json", statement, home / "runner.pem")
    approve(team, dossier)
    assert (team.verify(dossier).state, team.verify(dossier, recompute=True).state) == ("approved", None)
