"""Changing a trust file that a team shares."""

import errno
import json
import os
from datetime import date
from pathlib import Path

import pytest

import riskdossier
from riskdossier import InputError
from riskdossier.evidence.signing.trust import load_trust, own_signer
from support import cli


def revoked(file):
    return [key.person for key in load_trust(file).keys if key.revoked]


@pytest.mark.parametrize("make_link", [os.symlink, os.link])
def test_a_revocation_through_a_link_reaches_the_team(team, tmp_path, make_link):
    (tmp_path / "own").mkdir()
    make_link(team.file, link := tmp_path / "own/trust.json")
    riskdossier.revoke("approver", file=link)
    assert revoked(team.file) == ["approver"] and link.samefile(team.file)
    if link.is_symlink():
        assert list(link.parent.iterdir()) == [link]


def test_a_first_run_keeps_the_users_own_link(team, tmp_path, monkeypatch):
    monkeypatch.setenv("RISKDOSSIER_HOME", str(own := tmp_path / "own"))
    own.mkdir()
    (own / "trust.json").symlink_to(team.file)
    own_signer()
    assert (own / "trust.json").is_symlink() and len(load_trust(team.file).keys) == 5


def test_a_link_to_a_drive_that_is_away_makes_no_new_file(team, tmp_path):
    (link := tmp_path / "link.json").symlink_to(tmp_path / "away/trust.json")
    with pytest.raises(InputError, match="folder is not there"):
        riskdossier.trust(tmp_path / "approver.pub", person="approver", roles=["approver"], file=link)


@pytest.mark.parametrize("mode", [0o664, 0o600, 0o440], ids=oct)
def test_the_mode_and_the_group_stay_and_the_lock_is_everyones(team, mode):
    group = 12345 if os.geteuid() == 0 else [os.getegid(), *os.getgroups()][-1]
    os.chown(team.file, -1, group)
    team.file.chmod(mode)
    riskdossier.revoke("approver", file=team.file)
    assert (team.file.stat().st_mode & 0o777, team.file.stat().st_gid) == (mode, group)
    assert all(lock.stat().st_mode & 0o666 == 0o666 for lock in team.file.parent.glob(".trust.json.lock"))


def test_a_file_that_cannot_be_swapped_is_written_in_place(team, tmp_path, monkeypatch):
    def mounted(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    monkeypatch.setattr(Path, "replace", mounted)
    riskdossier.revoke("validator", file=team.file)
    riskdossier.trust(tmp_path / "approver.pub", person="approver", roles=["runner"], file=team.file)
    assert revoked(team.file) == ["validator"] and not list(tmp_path.glob(".partial*"))


def test_adding_a_key_again_keeps_its_expiry(team, tmp_path):
    add = (
        "trust",
        "add",
        tmp_path / "approver.pub",
        "--person",
        "approver",
        "--role",
        "approver",
        "--trust",
        team.file,
    )
    for options, expires in (
        (("--expires", "2030-01-01"), date(2030, 1, 1)),
        (("--role", "runner"), date(2030, 1, 1)),
        (("--expires", "2031-01-01"), date(2031, 1, 1)),
        (("--no-expiry",), None),
    ):
        status, said = cli(*add, *options)
        assert status == 0 and load_trust(team.file).keys[-1].expires == expires and str(expires or "no expiry") in said
    assert cli(*add, "--no-expiry", "--expires", "2030-01-01")[0] == 2


def test_a_file_without_a_retired_key_has_only_the_first_releases_fields(team, stored_trust):
    def fields(file):
        return {tuple(key) for key in json.loads(file.read_text())["keys"]}

    riskdossier.revoke("approver", file=team.file)
    assert fields(team.file) == fields(stored_trust)
