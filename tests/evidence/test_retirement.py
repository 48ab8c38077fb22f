"""People leave: what their keys had signed stands, and nothing more."""

import shutil
from datetime import date, timedelta

import pytest

import riskdossier
from riskdossier import InputError, Refusal
from support import SUPPLIED, cli, quick_run, rewrite, settings

YESTERDAY, UNTIL = date.today() - timedelta(days=1), date.today() + timedelta(days=365)


@pytest.fixture
def approved(dossier, team):
    team.sign(dossier, "developer", "submit")
    team.sign(dossier, "validator", "object")
    team.sign(dossier, "validator", "recommend")
    team.sign(dossier, "approver", "approve", until=UNTIL, reason="Its findings are accepted")
    return dossier


def expire(role, file):
    riskdossier.trust(file.parent / f"{role}.pub", person=role, roles=[role], expires=YESTERDAY, file=file)


@pytest.mark.parametrize("lapse", ["expired", "revoked"])
def test_a_lapsed_key_is_one_fault_and_no_tampering(approved, team, lapse):
    if lapse == "expired":
        expire("validator", team.file)
    else:
        riskdossier.revoke("validator", file=team.file)
    (fault,) = team.verify(approved).faults
    assert lapse in fault and "002.json and signoffs/003.json" in fault
    assert ("trust retire" in fault) == (lapse == "expired")


def test_a_key_that_lost_its_role_does_not_spoil_the_signoffs_after_it(approved, team):
    team.file.write_text(team.file.read_text().replace('"developer"\n', '"runner"\n'))
    assert team.verify(approved).faults == ["signoffs/001.json: developer is not trusted as developer"]


@pytest.mark.parametrize("expired", [False, True])
def test_what_was_seen_stands_on_any_machine(approved, team, tmp_path, expired):
    if expired:
        expire("validator", team.file)
    status, said = cli("trust", "retire", "validator", "--trust", team.file)
    assert status == 0 and "2 more signatures" in said
    riskdossier.retire("runner", file=team.file)
    elsewhere = shutil.copy(team.file, tmp_path / "elsewhere.json")
    assert riskdossier.verify(approved, trust=elsewhere).state == "approved"
    assert "2 signatures standing" in cli("trust", "list", "--trust", team.file)[1]
    team.sign(approved, "approver", "reject")
    riskdossier.revoke("validator", file=team.file)
    assert "revoked" in team.verify(approved).faults[0]
    with pytest.raises(InputError, match="revoked"):
        riskdossier.retire("validator", file=team.file)


def test_a_retired_key_signs_nothing_more(approved, team, tmp_path):
    stale = shutil.copy(team.file, tmp_path / "stale.json")
    riskdossier.retire("approver", file=team.file)
    with pytest.raises(Refusal, match="retired"):
        team.sign(approved, "approver", "reject")
    with pytest.raises(InputError, match="retired"):
        riskdossier.trust(tmp_path / "approver.pub", person="approver", roles=["approver"], file=team.file)
    given = {"role": "approver", "decision": "approve", "until": date.max, "reason": "For ever"}
    late = riskdossier.sign(approved, key=tmp_path / "approver.pem", trust=stale, **given)
    assert "retired" in team.verify(approved, as_of=YESTERDAY).faults[0]
    shutil.copy(late, tmp_path / "trust.json.seen/planted.json")
    assert riskdossier.retire("approver", file=team.file) == [] and not team.verify(approved)
    late.unlink()
    assert team.verify(approved).state == "approved"


def test_a_retired_key_seals_nothing_more(dossier, team, tmp_path):
    config = settings(tmp_path, **SUPPLIED)
    made = quick_run(config, tmp_path / "made", trust=team.file).path
    riskdossier.retire("runner", file=team.file)
    assert team.verify(made) and "retired" in team.verify(dossier).faults[0]
    assert not team.verify(rewrite(made, lambda record: record.update(findings=[])))
    with pytest.raises(Refusal, match="retired"):
        quick_run(config, tmp_path / "later", trust=team.file)


def test_what_was_first_seen_after_the_expiry_stands_only_if_named(approved, team, tmp_path):
    fresh = shutil.copy(team.file, tmp_path / "fresh.json")
    expire("approver", fresh)
    assert riskdossier.verify(approved, trust=fresh, as_of=YESTERDAY)
    assert riskdossier.retire("approver", file=fresh) == [] and not riskdossier.verify(approved, trust=fresh)
    altered = shutil.copytree(approved, tmp_path / "altered")
    (altered / "report.pdf").write_text("")
    assert cli("trust", "retire", "approver", altered, "--trust", fresh)[0] == 1
    assert cli("trust", "retire", "approver", approved, "--trust", fresh)[0] == 0
    assert riskdossier.verify(approved, trust=fresh).state == "approved"
