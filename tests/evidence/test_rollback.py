"""A sign-off that was once seen cannot be taken away."""

import json
import re
import shutil
from datetime import date, timedelta
from pathlib import Path

import pytest

import riskdossier
from riskdossier import OutsideError, Refusal
from support import SUPPLIED, cli, pdf_text, quick_run, settings

UNTIL = date.today() + timedelta(days=365)
APPROVAL = {"until": UNTIL, "reason": "Its findings are accepted"}


@pytest.fixture
def approved(dossier, team, tmp_path):
    """A copy as it was before `dossier` was rejected."""
    team.sign(dossier, "developer", "submit")
    team.sign(dossier, "validator", "recommend")
    team.sign(dossier, "approver", "approve", **APPROVAL)
    copy = shutil.copytree(dossier, tmp_path / "approved")
    team.add("second", "approver")
    team.sign(dossier, "approver", "reject", "second")
    return copy


@pytest.fixture
def fresh(approved, team, tmp_path):
    """The same keys, in a trust file that has seen nothing."""
    return shutil.copy(team.file, tmp_path / "fresh.json")


def test_a_deleted_rejection_is_missed_and_can_be_restored(approved, dossier, team):
    (dossier / "signoffs/004.json").unlink()
    status, said = cli("verify", dossier, "--trust", team.file, "--require", "approved")
    assert status == 1 and "lacks signoffs/004.json (approver second: reject" in said
    kept, name = re.search(r"copying (\S+) to (\S+)", said).groups()
    shutil.copy(kept, dossier / name)
    assert team.verify(dossier).state == "rejected"
    shutil.rmtree(dossier / "signoffs")
    assert len(team.verify(dossier).faults) == 4


def test_no_command_takes_the_older_copy(approved, team, tmp_path):
    packed = shutil.make_archive(str(tmp_path / "packed"), "zip", approved)
    assert not team.verify(packed) and not team.verify(approved, as_of=UNTIL)
    for use in (
        lambda: team.sign(approved, "approver", "approve", **APPROVAL),
        lambda: riskdossier.bundle(approved, tmp_path / "a.zip", trust=team.file),
        lambda: riskdossier.cover(approved, tmp_path / "cover", trust=team.file),
        lambda: quick_run(settings(tmp_path, previous=approved, **SUPPLIED), tmp_path / "next", trust=team.file),
    ):
        with pytest.raises(Refusal, match="lacks"):
            use()


def test_verifying_remembers_too_and_a_link_shares_the_memory(approved, dossier, fresh, tmp_path):
    (link := tmp_path / "link.json").symlink_to(fresh)
    assert riskdossier.verify(approved, trust=fresh).state == "approved"
    (dossier / "note.txt").write_text("Even a copy that fails is a sight of its sign-offs")
    assert not riskdossier.verify(dossier, trust=link)
    assert "lacks" in riskdossier.verify(approved, trust=fresh).faults[0]


def test_another_signoff_in_its_place_does_not_hide_it(approved, team, fresh, tmp_path):
    key = tmp_path / "second.pem"
    riskdossier.sign(approved, role="approver", decision="approve", key=key, trust=fresh, **APPROVAL)
    assert "signed apart" in team.verify(approved).faults[0]


def test_an_expired_keys_rejection_still_counts_and_a_revoked_keys_does_not(approved, dossier, fresh, tmp_path):
    yesterday = date.today() - timedelta(days=1)
    riskdossier.trust(tmp_path / "second.pub", person="second", roles=["approver"], expires=yesterday, file=fresh)
    assert "expired" in riskdossier.verify(dossier, trust=fresh).faults[0]
    assert "lacks" in riskdossier.verify(approved, trust=fresh).faults[0]
    riskdossier.retire("second", file=fresh)
    assert "lacks" in riskdossier.verify(approved, trust=fresh).faults[0]
    riskdossier.revoke("second", file=fresh)
    result = riskdossier.verify(approved, trust=fresh)
    assert result.state == "approved" and "second: reject" in result.notes[0]


def test_junk_in_the_memory_neither_blocks_nor_blinds(approved, dossier, team):
    (kept,) = Path(f"{team.file}.seen").glob("*signoff4*")
    envelope = json.loads(kept.read_text())
    kept.write_text(json.dumps(envelope | {"signatures": [{"sig": "AAAA"}]}))
    kept.with_stem(f"{kept.stem}-cut").write_text("{")
    kept.with_stem(f"{kept.stem}-folder").mkdir()
    assert team.verify(approved).state == "approved"
    assert team.verify(dossier).state == "rejected" and not team.verify(approved)


def test_a_memory_that_cannot_be_shared_is_kept_privately(approved, dossier, fresh, tmp_path, monkeypatch):
    (in_the_way := Path(f"{fresh}.seen")).write_text("")
    status, said = cli("verify", dossier, "--trust", fresh)
    assert status == 0 and "for you alone" in said and not riskdossier.verify(approved, trust=fresh)
    assert riskdossier.verify(approved, trust=shutil.copy(fresh, tmp_path / "third.json"))
    with monkeypatch.context() as homeless:
        homeless.setenv("RISKDOSSIER_HOME", str(in_the_way / "home"))
        with pytest.raises(OutsideError, match="would go unnoticed"):
            riskdossier.verify(dossier, trust=fresh)
    in_the_way.unlink()
    assert not riskdossier.verify(approved, trust=fresh)
    assert not riskdossier.verify(dossier, trust=fresh).notes and len(list(in_the_way.iterdir())) == 5


def test_a_memory_that_cannot_be_read_is_not_passed_over(approved, team, monkeypatch):
    def read_bytes(path, read=Path.read_bytes):
        if "signoff4" in path.name:
            raise PermissionError(13, "Permission denied")
        return read(path)

    monkeypatch.setattr(Path, "read_bytes", read_bytes)
    assert cli("verify", approved, "--trust", team.file)[0] == 3


def test_the_memory_is_as_open_as_the_trust_file(dossier, team):
    team.file.chmod(0o660)
    team.verify(dossier)
    (kept,) = Path(f"{team.file}.seen").iterdir()
    assert (kept.parent.stat().st_mode & 0o77, kept.stat().st_mode & 0o777) == (0o70, 0o640)


def test_a_diff_of_two_copies_shows_the_rejection(approved, dossier, team, fresh, tmp_path):
    for old, new, how in ((approved, dossier, "added"), (dossier, approved, "lacking")):
        for trust in (team.file, shutil.copy(fresh, tmp_path / f"{how}.json")):
            status, said = cli("diff", old, new, "--trust", trust)
            assert status == 1 and f"Sign-off {how}: approver second: reject" in said and "No change" not in said
    found = json.loads(cli("diff", approved, dossier, "--trust", team.file, "--json", "--out", tmp_path / "out")[1])
    assert found["needs_review"] and [each["decision"] for each in found["signoffs_added"]] == ["reject"]
    text = pdf_text(tmp_path / "out/diff.pdf")
    assert "Sign-off added" in text and "No change" not in text
    assert riskdossier.diff(approved, approved, trust=team.file).needs_review
    status, said = cli("diff", dossier, dossier, "--trust", team.file)
    assert status == 0 and "reject" in said


def test_a_diff_needs_no_review_for_an_added_approval_alone(dossier, team, tmp_path):
    def after(role, decision, **more):
        before = shutil.copytree(dossier, tmp_path / f"before-{len(list(dossier.glob('signoffs/*')))}")
        team.sign(dossier, role, decision, **more)
        status, said = cli("diff", before, dossier, "--trust", team.file)
        assert "No change" not in said and f"Sign-off added: {role}" in said
        return status

    steps = [("developer", "submit"), ("validator", "object"), ("validator", "recommend")]
    assert [after(*step) for step in steps] == [0, 1, 0]
    assert [after("approver", "approve", **APPROVAL), after("developer", "submit")] == [0, 1]


def test_running_a_rejected_model_again_is_not_no_change(approved, dossier, team, tmp_path):
    config = settings(tmp_path, data={"segments": ["channel"], "amount": "amount"}, **SUPPLIED)
    again = quick_run(config, tmp_path / "again").path
    for pair in ((dossier, again), (again, dossier)):
        result = riskdossier.diff(*pair, trust=team.file)
        assert result.changes.none and result.needs_review and "reject" in result.headline
