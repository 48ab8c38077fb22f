"""The findings register: one test for each way of being wrong."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

import riskdossier
from inventories import sealed_copy
from riskdossier import InputError, Refusal
from riskdossier.api import finding as finding_command
from riskdossier.api import sign as sign_command
from riskdossier.api.steps import follow_up
from riskdossier.core.files import sha256
from riskdossier.core.periods import months_after
from support import OPINION, STORED, SUPPLIED, cli, payments, quick_run, settings

TODAY = date.today()
SOON, LATER, UNTIL = (TODAY + timedelta(days=days) for days in (30, 60, 300))
OWN = "performance.average-precision"
UNMET = {"criteria": {"min_average_precision": 0.99}}


@pytest.fixture
def raised(dossier, team):
    team.approve(dossier, UNTIL)
    return team.raise_finding(dossier, due=SOON)


@pytest.fixture
def unchecked(monkeypatch):
    """As if signed with another tool."""
    return lambda: monkeypatch.setattr(finding_command, "fault", lambda *_: None)


def entry(team, folder, name, **more):
    return next(each for each in team.verify(folder, **more).findings if each.id == name)


def gate(team, folder, *more):
    return cli("verify", folder, "--trust", team.file, "--require", "approved", *more)


def addenda(folder):
    return sorted((folder / "addenda").iterdir())


def fresh_trust(team, tmp_path):
    """The same keys, on a machine that has seen nothing."""
    return shutil.copy(team.file, tmp_path / "fresh.json")


def test_a_findings_life_changes_no_file_and_voids_no_approval(dossier, team, raised, tmp_path):
    before = {path: path.read_bytes() for path in dossier.rglob("*") if path.is_file()}
    (memo := tmp_path / "memo.txt").write_text("What was done.")
    team.act("respond", dossier, raised, "developer", document=memo)
    for action, state in (("close", "closed"), ("reopen", "open"), ("close", "closed")):
        team.act(action, dossier, raised.lower(), "validator")
        assert entry(team, dossier, raised).state == state and gate(team, dossier)[0] == 0
    assert before == {path: path.read_bytes() for path in before}
    listed = json.loads(cli("finding", "list", dossier, "--json", "--trust", team.file)[1])
    history = next(each for each in listed if each["id"] == raised)["history"]
    assert [each["action"] for each in history] == ["add", "respond", "close", "reopen", "close"]
    assert history[1]["document"] == {"name": "memo.txt", "sha256": sha256(memo.read_bytes())}


@pytest.mark.parametrize(
    ("action", "person"),
    [
        ("close", "developer"),
        ("close", "approver"),
        ("respond", "validator"),
        ("extend", "validator"),
        ("extend", "developer"),
        ("assign", "developer"),
    ],
)
def test_the_wrong_role(dossier, team, raised, unchecked, action, person):
    more = {"due": LATER} if action == "extend" else {"owner": "Other"} if action == "assign" else {}
    with pytest.raises(Refusal, match="only the"):
        team.act(action, dossier, raised, person, **more)
    unchecked()
    team.act(action, dossier, raised, person, **more)
    assert "only the" in team.verify(dossier).faults[0] and gate(team, dossier)[0] == 1


def test_a_developer_raises_and_reopens_nothing(dossier, team, raised):
    team.act("close", dossier, raised, "validator")
    with pytest.raises(Refusal, match="only the validator"):
        team.act("reopen", dossier, raised, "developer")
    with pytest.raises(Refusal, match="only the validator"):
        team.raise_finding(dossier, "developer", due=SOON)


def test_the_developer_with_a_validators_key(dossier, team, raised, unchecked):
    team.add("second", "validator", person="DEVELOPER ")
    with pytest.raises(Refusal, match="is the model's developer"):
        team.act("close", dossier, raised, "second")
    unchecked()
    team.act("close", dossier, raised, "second")
    assert "is the model's developer" in team.verify(dossier).faults[0]


def test_the_developer_who_closes_before_submitting(dossier, team, monkeypatch):
    team.add("both", "developer", "validator")
    team.act("close", dossier, team.raise_finding(dossier, due=SOON), "both")
    with pytest.raises(Refusal, match="three people"):
        team.sign(dossier, "developer", "submit", "both")
    monkeypatch.setattr(sign_command, "role_conflict", lambda *_: None)
    team.sign(dossier, "developer", "submit", "both")
    assert "is the model's developer" in team.verify(dossier).faults[0]


def test_the_developer_whom_the_config_names(team, tmp_path):
    config = settings(tmp_path, **SUPPLIED)
    config["model"]["developer"] = "Validator"
    with pytest.raises(Refusal, match="is the model's developer"):
        team.raise_finding(quick_run(config, tmp_path / "out").path, due=SOON)


def test_an_unknown_a_revoked_or_an_expired_key(dossier, team, tmp_path):
    riskdossier.keygen(tmp_path / "stranger.pem")
    team.add("old", "validator", expires=TODAY - timedelta(days=1))
    for key, message in (("stranger", "not in the trust file"), ("old", "expired")):
        with pytest.raises(Refusal, match=message):
            team.raise_finding(dossier, key, due=SOON)
    team.raise_finding(dossier, due=SOON)
    riskdossier.revoke("validator", file=team.file)
    assert "addenda/001" in team.verify(dossier).faults[0]


def test_a_retired_keys_addenda_stand(dossier, team, raised):
    riskdossier.retire("validator", file=team.file)
    assert gate(team, dossier)[0] == 0 and entry(team, dossier, raised).is_open


def test_an_altered_addendum(dossier, team, raised):
    import base64

    (file,) = addenda(dossier)
    envelope = json.loads(file.read_text())
    payload = base64.b64decode(envelope["payload"]).replace(b'"high"', b'"low"')
    file.unlink()
    forged = file.with_name(f"001-{sha256(payload)[:12]}.json")
    forged.write_text(json.dumps(envelope | {"payload": base64.b64encode(payload).decode()}))
    assert "not in the trust file" in team.verify(dossier).faults[0]


def test_an_addendum_taken_from_the_middle(dossier, team, raised, tmp_path):
    team.act("respond", dossier, raised, "developer")
    team.raise_finding(dossier, due=SOON)
    addenda(dossier)[1].unlink()
    assert "made after is missing" in riskdossier.verify(dossier, trust=fresh_trust(team, tmp_path)).faults[0]


def test_the_last_addendum_taken_away_and_restored(dossier, team, raised):
    (file,) = addenda(dossier)
    file.unlink()
    (fault,) = team.verify(dossier).faults
    assert f"lacks addenda/{file.name}" in fault
    shutil.copy(fault.partition("copying ")[2].partition(" to ")[0], file)
    assert team.verify(dossier).ok


def test_an_addendum_that_the_approver_saw_taken_away(dossier, team, tmp_path):
    team.raise_finding(dossier, due=SOON)
    team.approve(dossier, UNTIL)
    shutil.rmtree(dossier / "addenda")
    assert (
        "an addendum that it was made after is missing"
        in riskdossier.verify(dossier, trust=fresh_trust(team, tmp_path)).faults[0]
    )


def test_addenda_put_in_another_order(dossier, team, raised):
    team.act("close", dossier, raised, "validator")
    team.act("reopen", dossier, raised, "validator")
    _, one, other = addenda(dossier)
    contents = one.read_bytes(), other.read_bytes()
    other.write_bytes(contents[0]), one.write_bytes(contents[1])
    assert "renamed" in team.verify(dossier).faults[0]


def test_an_addendum_from_another_dossier_or_junk(dossier, team, tmp_path):
    other = quick_run(settings(tmp_path, **SUPPLIED), tmp_path / "other").path
    team.raise_finding(other, due=SOON)
    shutil.copytree(other / "addenda", dossier / "addenda")
    (dossier / "addenda/notes.txt").write_text("")
    assert [each.partition(": ")[2] for each in team.verify(dossier).faults] == [
        "it is not an addendum, or it is damaged",
        "it was made for another dossier",
    ]


def test_people_who_write_at_once_lose_nothing(dossier, team, raised):
    with ThreadPoolExecutor(8) as pool:
        answers = [pool.submit(team.act, "respond", dossier, raised, "developer", text=str(at)) for at in range(8)]
        names = list(pool.map(lambda _: team.raise_finding(dossier, due=SOON), range(8)))
    assert [each.result() for each in answers] == [raised] * 8 and len(set(names)) == 8
    assert {*names} < {each.id for each in team.verify(dossier).open_findings}
    assert {each.text for each in entry(team, dossier, raised).history[1:]} == set("01234567")


def test_copies_that_were_written_apart_merge_and_a_reopening_wins(dossier, team, raised, tmp_path):
    copy, apart = shutil.copytree(dossier, tmp_path / "copy"), fresh_trust(team, tmp_path)
    team.act("close", dossier, raised, "validator")
    team.act("reopen", dossier, raised, "validator")
    for action, person in (("respond", "developer"), ("respond", "developer"), ("close", "validator")):
        team.act(action, copy, raised, person, trust=apart, text=f"{len(addenda(copy))}")
    shutil.copytree(copy / "addenda", dossier / "addenda", dirs_exist_ok=True)
    found = entry(team, dossier, raised)
    assert found.is_open and len(found.history) == 6 and gate(team, dossier)[0] == 0


def test_an_overdue_high_finding_fails_the_gate_until_it_is_extended(dossier, team, raised):
    assert gate(team, dossier, "--as-of", SOON)[0] == 0
    status, said = gate(team, dossier, "--as-of", SOON + timedelta(days=1))
    assert status == 1 and "OVERDUE" in said and raised in said
    team.act("extend", dossier, raised, "approver", due=LATER)
    assert [gate(team, dossier, "--as-of", LATER + timedelta(days=more))[0] for more in (0, 1)] == [0, 1]


def test_an_overdue_medium_finding_is_reported_and_fails_nothing(dossier, team):
    team.approve(dossier, UNTIL)
    team.raise_finding(dossier, severity="medium", due=TODAY - timedelta(days=1))
    status, said = gate(team, dossier)
    assert status == 0 and "1 overdue" in said


def test_no_one_else_moves_a_date_later(dossier, team, raised):
    for action, person in (("assign", "validator"), ("respond", "developer")):
        with pytest.raises(Refusal, match="only an approver can extend"):
            team.act(action, dossier, raised, person, due=LATER)
    team.act("close", dossier, raised, "validator")
    with pytest.raises(InputError, match="takes no --due"):
        team.act("reopen", dossier, raised, "validator", due=LATER)


def test_a_closed_finding_takes_only_a_reopening(dossier, team, raised):
    with pytest.raises(Refusal, match="open already"):
        team.act("reopen", dossier, raised, "validator")
    team.act("close", dossier, raised, "validator")
    with pytest.raises(Refusal, match="reopen it first"):
        team.act("respond", dossier, raised, "developer")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["close", "F-000000", "--text", "x"], "no finding 'F-000000'"),
        (["close", "performance.skill", "--text", " "], "give --text"),
        (
            ["add", "--severity", "grave", "--title", "t", "--owner", "o", "--due", "2999-01-01"],
            "'high', 'medium' or 'low'",
        ),
        (["add", "--severity", "high", "--title", " ", "--owner", "o", "--due", "2999-01-01"], "give --title"),
    ],
)
def test_bad_input_writes_nothing(dossier, team, tmp_path, arguments, message):
    status, said = cli(
        "finding", arguments[0], dossier, *arguments[1:], "--key", tmp_path / "validator.pem", "--trust", team.file
    )
    assert status == 2 and message in said and not (dossier / "addenda").exists()


def test_approving_over_a_persons_high_finding_needs_a_reason(dossier, team):
    team.raise_finding(dossier, due=SOON)
    with pytest.raises(Refusal, match="needs a recorded reason"):
        team.approve(dossier, UNTIL, reason=None)


def test_the_tools_findings_and_conditions_take_owners_and_dates(team, tmp_path):
    dossier = quick_run(settings(tmp_path, policy=UNMET, **SUPPLIED), tmp_path / "out").path
    team.approve(dossier, UNTIL, conditions=["Check weekly"])
    (condition,) = (each.id for each in team.verify(dossier).findings if each.origin == "condition")
    team.act("respond", dossier, OWN, "developer", owner="Fraud Analytics", due=SOON)
    with pytest.raises(Refusal, match="the policy rates"):
        team.act("assign", dossier, OWN, "validator", severity="low")
    team.act("assign", dossier, condition, "validator", owner="Operations", due=LATER, severity="high")
    assert team.verify(dossier, as_of=SOON + timedelta(days=1)).state == "overdue"
    team.act("close", dossier, OWN, "validator")
    assert [team.verify(dossier, as_of=day + timedelta(days=1)).state for day in (SOON, LATER)] == [
        "approved",
        "overdue",
    ]
    team.act("close", dossier, condition, "validator")
    assert gate(team, dossier)[1].endswith(f"Approved until {UNTIL}.\n")


def test_open_findings_carry_with_their_history_and_a_dropped_one_needs_review(team, tmp_path):
    first = quick_run(settings(tmp_path, policy=UNMET, **SUPPLIED), tmp_path / "v1").path
    team.approve(first, UNTIL, conditions=["Check weekly"])
    kept, closed = (team.raise_finding(first, due=SOON) for _ in range(2))
    team.act("close", first, closed, "validator")
    team.act("respond", first, kept, "developer", text="Fixed in the next")
    team.act("assign", first, OWN, "validator", owner="Fraud Analytics")
    second, third, unlinked = (
        quick_run(settings(tmp_path, policy=UNMET, **SUPPLIED, **link), tmp_path / name, trust=team.file).path
        for name, link in (("v2", {"previous": first}), ("v3", {"previous": tmp_path / "v2"}), ("apart", {}))
    )
    before = {each.id: each for each in team.verify(first).findings if each.id != closed}
    assert {each.id: each for each in team.verify(third).findings} == before
    assert riskdossier.diff(first, second, trust=team.file).register_review == []
    dropped = riskdossier.diff(first, unlinked, trust=team.file)
    assert dropped.needs_review and f"the open finding {kept} is not in the newer one" in dropped.headline
    team.add("second", "validator", person="developer")
    with pytest.raises(Refusal, match="is the model's developer"):
        team.act("close", third, kept, "second")
    team.approve(third, UNTIL)
    assert team.verify(third, as_of=SOON + timedelta(days=1)).state == "overdue"


def test_a_finding_that_was_not_carried_still_holds_up_later_versions(dossier, team, tmp_path):
    def version(number, **more):
        changes = {"model": {"version": str(number)}, "run": {"started": f"2020-01-0{number}T00:00:00Z"}}
        return sealed_copy(dossier, tmp_path / f"v{number}", changes | {"findings": []} | more)

    earlier, raised_in, unlinked = version(1), version(2), version(4)
    for folder in (earlier, unlinked):
        team.approve(folder, UNTIL)
    name = team.raise_finding(raised_in, due=TODAY - timedelta(days=1))
    status, said = gate(team, unlinked)
    assert status == 1 and f"overdue in version 2, and was not carried here: No fallback [{name}]" in said
    assert team.verify(earlier).state == "approved"
    with pytest.raises(Refusal, match="over an open high finding"):
        team.sign(unlinked, "approver", "approve", until=UNTIL, reason=None)
    (row,) = riskdossier.inventory(unlinked, raised_in, trust=fresh_trust(team, tmp_path))
    assert row.state == "overdue"

    fix = version(3, carried={"entries": [entry(team, raised_in, name).model_dump(mode="json")]})
    team.act("close", fix, name, "validator")
    assert team.verify(unlinked).state == "approved"
    for role, decision in (("developer", "submit"), ("validator", "object"), ("approver", "reject")):
        team.sign(fix, role, decision)
    (row,) = riskdossier.inventory(raised_in, fix, unlinked, trust=team.file)
    assert (row.state, row.overdue_findings) == ("overdue", 1)
    team.act("extend", raised_in, name, "approver", due=SOON)
    assert team.verify(unlinked).state == "approved"


def test_whoever_raised_a_finding_does_not_extend_it_in_the_next_version(dossier, team, raised, tmp_path):
    carried = {"entries": [entry(team, dossier, raised).model_dump(mode="json")]}
    second = sealed_copy(dossier, tmp_path / "second", {"carried": carried})
    team.add("promoted", "approver", person="validator")
    with pytest.raises(Refusal, match="has acted as validator"):
        team.act("extend", second, raised, "promoted", due=LATER)


def test_a_severity_is_not_changed_without_a_reason(dossier, team, raised):
    with pytest.raises(InputError, match="give the reason"):
        team.act("assign", dossier, raised, "validator", severity="low", text="")


def test_diff_of_two_copies_shows_a_new_finding(dossier, team, tmp_path):
    older = shutil.copytree(dossier, tmp_path / "older")
    name = team.raise_finding(dossier, due=SOON)
    status, said = cli("diff", older, dossier, "--trust", team.file)
    assert status == 1 and f"raised: {name}" in said and "DOES NOT VERIFY" not in said


def test_open_findings_reach_a_monitoring_report(dossier, team, raised, tmp_path, monkeypatch):
    monkeypatch.setattr(follow_up, "report_documents", lambda *_: {})
    later = payments(seed=1).assign(time=lambda table: table.time + timedelta(days=60), id=lambda table: table.id + "x")
    result = riskdossier.monitor(dossier, later, tmp_path / "watched", trust=team.file)
    (page,) = riskdossier.render(result.path, tmp_path / "page", to="html")
    assert raised in page.read_text() and "No fallback" in page.read_text()
    with pytest.raises(InputError, match="is no validation"):
        riskdossier.finding("list", result.path, trust=team.file)


def test_a_retired_model_is_not_approved_in_any_earlier_dossier(team, tmp_path):
    config = settings(tmp_path, **SUPPLIED)
    first, second = (quick_run(config, tmp_path / name).path for name in ("v1", "v2"))
    other = quick_run(config | {"model": {"id": "other"}}, tmp_path / "other").path
    for folder in (first, other):
        team.approve(folder, UNTIL)
    with pytest.raises(InputError, match="cannot retire"):
        team.sign(second, "validator", "retire")
    team.sign(second, "approver", "retire")
    assert [team.verify(each).state for each in (first, second, other)] == ["retired", "retired", "approved"]
    assert f"approver retired the model on {TODAY}" in gate(team, first)[1]
    for folder in (first, second):
        with pytest.raises(Refusal, match="retired"):
            team.sign(folder, "approver", "approve", until=UNTIL, reason="Back in use")


def test_a_tier_limits_an_approval_and_an_unknown_tier_is_refused(team, tmp_path):
    config = settings(tmp_path, policy={"tiers": {"High": {"approval_months": 6}}}, **SUPPLIED)
    with pytest.raises(InputError, match="tier is not given"):
        quick_run(config, tmp_path / "out")
    config["model"]["tier"] = "high"
    dossier, latest = quick_run(config, tmp_path / "out").path, months_after(TODAY, 6)
    with pytest.raises(Refusal, match="6 months"):
        team.approve(dossier, latest + timedelta(days=1))
    team.sign(dossier, "approver", "approve", until=latest, reason="Within the limit")
    assert months_after(date(2027, 8, 31), 6) == date(2028, 2, 29)


def test_an_opinion_is_whole_and_the_validators(dossier, team):
    with pytest.raises(InputError, match="is the validator's"):
        team.sign(dossier, "developer", "submit", opinion=OPINION)
    team.sign(dossier, "developer", "submit")
    for lacking in ({"work_not_done": " "}, {"conclusions": "Misspelt"}):
        with pytest.raises(InputError, match=next(iter(lacking))):
            team.sign(dossier, "validator", "recommend", opinion=OPINION | lacking)
    team.sign(dossier, "validator", "recommend", opinion=OPINION)
    assert dict(team.verify(dossier).signoffs[-1].opinion) == OPINION


def test_a_stored_dossier_takes_addenda_and_is_in_the_inventory(stored_trust, tmp_path):
    dossier = shutil.copytree(STORED / "approved", tmp_path / "held/approved")
    riskdossier.trust(
        riskdossier.keygen(tmp_path / "v.pem"), person="Second validator", roles=["validator"], file=stored_trust
    )
    terms = {"severity": "high", "title": "No fallback", "owner": "Operations", "due": SOON}
    name = riskdossier.finding("add", dossier, key=tmp_path / "v.pem", trust=stored_trust, **terms)
    found = riskdossier.verify(dossier, trust=stored_trust, recompute=True)
    assert found.state == "approved" and name in [each.id for each in found.open_high_findings]
    (row,) = riskdossier.inventory(tmp_path / "held", trust=stored_trust, as_of=LATER)
    assert (row.model, row.state, row.overdue_findings) == (found.model, "overdue", 1)
