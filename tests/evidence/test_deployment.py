"""The gate names what it lets through, and an approval over a high finding says why."""

import json
from datetime import date, timedelta

import pytest

import riskdossier
from riskdossier import InputError, Refusal
from riskdossier.api import sign as signing
from support import SUPPLIED, cli, quick_run, rewrite, settings

TODAY = date.today()
UNTIL = TODAY + timedelta(days=365)


def with_a_finding(folder, severity="high", waived_for=None):
    finding = {"id": "performance.skill", "severity": severity, "title": "Do not use it", "columns": []}
    finding |= {"evidence": "", "remedy": ""}
    if waived_for is not None:
        expires = str(TODAY + timedelta(days=waived_for))
        finding["waiver"] = {"owner": "Risk", "reason": "Interim", "expires": expires, "in_force": True}
    return rewrite(folder, lambda record: record.update(findings=[finding]))


def approve(team, folder, **more):
    if not (folder / "signoffs").exists():
        team.sign(folder, "developer", "submit")
        team.sign(folder, "validator", "recommend")
    team.sign(folder, "approver", "approve", until=UNTIL, **more)


def test_verify_names_the_model_and_its_open_high_findings(dossier):
    status, said = cli("verify", with_a_finding(dossier))
    assert status == 0 and "model payments, version 1" in said and "Do not use it [performance.skill]" in said
    found = json.loads(cli("verify", dossier, "--json")[1])
    assert (found["model"], found["version"]) == ("payments", "1")
    assert [each["id"] for each in found["open_high_findings"]] == ["performance.skill"]


def test_another_model_or_version_does_not_pass_the_gate(dossier, team):
    approve(team, with_a_finding(dossier, "low"))
    gate = ("verify", dossier, "--trust", team.file, "--require", "approved")
    assert cli(*gate, "--model", "payments", "--version", "1")[0] == 0
    for wrong in (("--model", "loans"), ("--model", "pay"), ("--model", ""), ("--version", "1.0"), ("--version", "")):
        assert cli(*gate, *wrong)[0] == cli(*gate, *wrong, "--json")[0] == cli(*gate[:4], *wrong)[0] == 1
    result = team.verify(dossier, model="loans", recompute=True)
    assert result.state is None and result.faults == ["it is for the model 'payments', not 'loans'"]


def test_a_dossier_without_a_version_is_not_that_version(dossier):
    rewrite(dossier, lambda record: record["model"].update(version=None))
    assert "names no version" in riskdossier.verify(dossier, version="1").faults[0]


def test_an_altered_record_names_no_model(dossier):
    (dossier / "evidence.json").write_text(json.dumps({"model": {"id": "loans"}}))
    result = riskdossier.verify(dossier, model="loans")
    assert not result.ok and result.model is None


def test_a_record_that_cannot_be_read_verifies_but_matches_nothing(dossier, team):
    rewrite(dossier, lambda record: record.update(format=2, model=["payments"]))
    assert riskdossier.verify(dossier).ok and "cannot read its model" in cli("verify", dossier)[1]
    assert "Upgrade" in riskdossier.verify(dossier, model="payments").faults[0]
    with pytest.raises(Refusal, match="cannot read the findings"):
        approve(team, dossier)


def test_a_waiver_covers_its_finding_through_its_last_day(dossier):
    with_a_finding(dossier, waived_for=0)
    assert riskdossier.verify(dossier).open_high_findings == []
    assert f"waiver expired on {TODAY}" in cli("verify", dossier, "--as-of", TODAY + timedelta(days=1))[1]


@pytest.mark.parametrize(("severity", "waived_for"), [("high", None), ("high", -1), ("critical", None)])
def test_approving_over_a_high_finding_needs_a_reason(dossier, team, severity, waived_for):
    with_a_finding(dossier, severity, waived_for)
    for reason in (None, " ", "\u200b", "-"):
        with pytest.raises(Refusal, match=r"--reason.*Do not use it"):
            approve(team, dossier, reason=reason)
    team.sign(dossier, "approver", "reject")
    approve(team, dossier, reason="Every alert is reviewed by a person")
    assert team.verify(dossier).state == "approved"


@pytest.mark.parametrize(("severity", "waived_for"), [("high", 0), ("medium", None)])
def test_a_waived_or_milder_finding_needs_none(dossier, team, severity, waived_for):
    approve(team, with_a_finding(dossier, severity, waived_for))
    assert team.verify(dossier).state == "approved"


def test_a_stored_approval_without_a_reason_stands(dossier, team, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(signing, "fault_when_signing", lambda *_: None)
        approve(team, with_a_finding(dossier))
    result = team.verify(dossier)
    assert result.state == "approved" and result.open_high_findings


def test_a_colleagues_dossier_is_previous_under_the_teams_trust_file(dossier, team, tmp_path):
    team.sign(dossier, "developer", "submit")
    config = settings(tmp_path, previous=str(dossier), **SUPPLIED)
    with pytest.raises(Refusal, match="not in the trust file"):
        quick_run(config, tmp_path / "next")
    assert quick_run(config, tmp_path / "next", trust=team.file).record.previous
    (tmp_path / "c.yml").write_text(json.dumps(config | {"model": {"id": "loans"}}))
    status, said = cli("run", tmp_path / "c.yml", "--out", tmp_path / "other", "--trust", team.file)
    assert status == 2 and "'payments', not 'loans'" in said and not (tmp_path / "other").exists()


def test_an_expired_key_does_not_bar_previous_but_a_revoked_one_does(dossier, team, tmp_path):
    team.sign(dossier, "developer", "submit")
    team.sign(dossier, "validator", "recommend")
    expired = {"person": "developer", "roles": ["developer"], "expires": TODAY - timedelta(days=1)}
    riskdossier.trust(tmp_path / "developer.pub", file=team.file, **expired)
    config = settings(tmp_path, previous=dossier, **SUPPLIED)
    assert quick_run(config, tmp_path / "next", trust=team.file).record.previous
    riskdossier.revoke("developer", file=team.file)
    with pytest.raises(Refusal, match="revoked"):
        quick_run(config, tmp_path / "again", trust=team.file)


@pytest.mark.parametrize(
    "command", ["run", "verify", "render", "reproduce", "diff", "attach", "bundle", "cover", "sign"]
)
def test_every_command_that_reads_a_dossier_takes_a_trust_file(command):
    assert "--trust" in cli(command, "--help")[1]


def test_render_verifies_under_the_trust_file_that_it_is_given(dossier, team, tmp_path):
    riskdossier.revoke("runner", file=team.file)
    assert cli("render", dossier, "--out", tmp_path / "out", "--trust", team.file)[0] == 1
    with pytest.raises(InputError, match="bare record"):
        riskdossier.render(dossier / "evidence.json", tmp_path / "out", trust=team.file)
