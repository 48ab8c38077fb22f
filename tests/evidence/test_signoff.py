import json
import shutil
from datetime import date, timedelta

import pytest

import riskdossier
from riskdossier import InputError, Refusal
from riskdossier.api import sign as signing
from support import SUPPLIED, cli, payments, pdf_text, quick_run, settings

UNTIL = date.today() + timedelta(days=365)


def up_to_the_approver(team, folder, opinion="recommend"):
    team.sign(folder, "developer", "submit")
    team.sign(folder, "validator", opinion, conditions="Monitor weekly")


def test_three_people_approve_and_no_file_changes(dossier, team, tmp_path):
    before = {path: path.read_bytes() for path in dossier.rglob("*") if path.is_file()}
    gate = ("verify", dossier, "--trust", team.file, "--require", "approved")
    up_to_the_approver(team, dossier)
    assert cli(*gate)[0] == 1 and team.verify(dossier).awaiting == ["approver"]
    team.sign(dossier, "approver", "approve", until=UNTIL)
    status, said = cli(*gate, "--json")
    assert status == 0 and [each["person"] for each in json.loads(said)["signoffs"]] == [
        "developer",
        "validator",
        "approver",
    ]
    assert before == {path: path.read_bytes() for path in before}
    assert team.verify(dossier, as_of=UNTIL + timedelta(days=1)).state == "lapsed"
    assert team.verify(dossier, as_of="2020-01-01").state == "unsubmitted"
    sheet = pdf_text(riskdossier.cover(dossier, tmp_path / "cover", trust=team.file)[0])
    assert f"Approved until {UNTIL}" in sheet and "Monitor weekly" in sheet and sheet.count("\f") == 1


def test_a_later_objection_sets_an_approval_aside(dossier, team):
    up_to_the_approver(team, dossier)
    team.sign(dossier, "approver", "approve", until=UNTIL)
    team.sign(dossier, "validator", "object")
    assert team.verify(dossier).state == "objected"


@pytest.mark.parametrize("second_key", [False, True])
def test_one_person_in_two_roles(dossier, team, monkeypatch, second_key):
    team.add("both", "developer", "validator", person="One Person")
    team.add("second", "validator", person="one  person")
    team.sign(dossier, "developer", "submit", "both")
    with pytest.raises(Refusal, match="three people"):
        team.sign(dossier, "validator", "recommend", "second" if second_key else "both")
    for rule in ("fault", "role_conflict"):  # as if signed with another tool
        monkeypatch.setattr(signing, rule, lambda *_, **__: None)
    team.sign(dossier, "validator", "recommend", "second" if second_key else "both")
    assert "three people" in team.verify(dossier).faults[0]


def test_one_key_cannot_belong_to_two_people(team, tmp_path):
    with pytest.raises(InputError, match="belongs to developer"):
        riskdossier.trust(tmp_path / "developer.pub", person="another", roles=["validator"], file=team.file)


def test_a_signoff_copied_from_another_dossier(dossier, team, tmp_path):
    other = quick_run(settings(tmp_path, **SUPPLIED), tmp_path / "other").path
    team.sign(other, "developer", "submit")
    shutil.copytree(other / "signoffs", dossier / "signoffs")
    assert "another dossier" in team.verify(dossier).faults[0]


def test_an_objection_taken_out_of_the_chain(dossier, team):
    up_to_the_approver(team, dossier, "object")
    team.sign(dossier, "validator", "recommend")
    (dossier / "signoffs/003.json").replace(dossier / "signoffs/002.json")
    assert "earlier sign-offs" in team.verify(dossier).faults[0]


def test_a_signoff_by_a_key_revoked_since(dossier, team):
    up_to_the_approver(team, dossier)
    riskdossier.revoke("validator", file=team.file)
    assert "revoked" in team.verify(dossier).faults[0]


def test_a_stray_file_among_the_signoffs(dossier, team):
    team.sign(dossier, "developer", "submit")
    (dossier / "signoffs/approval.txt").write_text("approved")
    assert "signoffs/approval.txt" in team.verify(dossier).faults[0]


def test_the_wrong_order_role_or_key(dossier, team, tmp_path):
    riskdossier.keygen(tmp_path / "stranger.pem")
    for role, decision, key, why in (
        ("validator", "recommend", "validator", "developer has to sign first"),
        ("developer", "submit", "approver", "not trusted as developer"),
        ("developer", "submit", "stranger", "not in the trust file"),
    ):
        with pytest.raises(Refusal, match=why):
            team.sign(dossier, role, decision, key)
    with pytest.raises(InputError, match="cannot approve"):
        team.sign(dossier, "developer", "approve")
    assert not (dossier / "signoffs").exists()


def test_an_altered_dossier_cannot_be_signed(dossier, team):
    (dossier / "report.pdf").write_text("")
    with pytest.raises(Refusal, match="altered"):
        team.sign(dossier, "developer", "submit")


@pytest.mark.parametrize("over", ["against the validator", "over a failed gate"])
def test_an_override_needs_a_reason(dossier, team, tmp_path, over):
    if "gate" in over:
        dossier = quick_run(
            settings(tmp_path, payments().assign(leak=lambda frame: frame.fraud), **SUPPLIED), tmp_path / "stopped"
        ).path
    up_to_the_approver(team, dossier, "recommend" if "gate" in over else "object")
    with pytest.raises(Refusal, match="end date"):
        team.sign(dossier, "approver", "approve", reason="Interim use")
    with pytest.raises(Refusal, match=over):
        team.sign(dossier, "approver", "approve", until=UNTIL, reason=" ")
    team.sign(dossier, "approver", "approve", until=UNTIL, reason="Interim use")
    assert team.verify(dossier).signoffs[-1].reason == "Interim use"


def test_a_key_with_a_passphrase(dossier, team, tmp_path, monkeypatch):
    riskdossier.trust(
        riskdossier.keygen(tmp_path / "locked.pem", passphrase="right"), person="l", roles=["developer"], file=team.file
    )
    monkeypatch.setenv("RISKDOSSIER_PASSPHRASE", "wrong")
    with pytest.raises(InputError, match="passphrase"):
        team.sign(dossier, "developer", "submit", "locked")
    monkeypatch.setenv("RISKDOSSIER_PASSPHRASE", "right")
    team.sign(dossier, "developer", "submit", "locked")
    assert team.verify(dossier).state == "submitted"


def test_a_signer_uri(dossier, team, tmp_path):
    given = {"role": "developer", "decision": "submit", "public_key": tmp_path / "developer.pub", "trust": team.file}
    with pytest.raises(InputError, match="not the public key given"):
        riskdossier.sign(dossier, key=f"file2:{tmp_path / 'approver.pem'}", **given)
    riskdossier.sign(dossier, key=f"file2:{tmp_path / 'developer.pem'}", **given)
    assert team.verify(dossier).state == "submitted"


def test_keygen_never_overwrites_a_key(tmp_path):
    riskdossier.keygen(tmp_path / "k.pem").unlink()
    before = (tmp_path / "k.pem").read_bytes()
    assert cli("keygen", tmp_path / "k.pem")[0] == 2 and (tmp_path / "k.pem").read_bytes() == before
