"""One test for each way of being wrong."""

import base64
import json
import shutil
import subprocess
import zipfile
from datetime import date, timedelta

import pytest

import riskdossier
from riskdossier.core.files import sha256
from riskdossier.evidence import dossier as reading
from riskdossier.evidence.signing.attestation import DOSSIER_PREDICATE
from riskdossier.evidence.signing.keys import load_signer
from support import cli, conda_program, reseal


def test_an_untouched_dossier_verifies(dossier, home):
    result = riskdossier.verify(dossier)
    assert (
        result.ok
        and result.state == "unsubmitted"
        and result.evidence_digest == sha256((dossier / "evidence.json").read_bytes())
    )
    assert (home / "runner.pem").stat().st_mode & 0o077 == 0 == (dossier / "restricted").stat().st_mode & 0o077


def test_every_altered_missing_and_extra_file_is_named(dossier):
    (dossier / "report.html").write_text("approved")
    (dossier / "evidence.json").write_text("{}")
    (dossier / "restricted/scores.parquet").unlink()
    (dossier / "restricted/note.txt").write_text("")
    assert not riskdossier.verify(dossier)
    status, said = cli("verify", dossier)
    named = (
        "altered: report.html",
        "altered: evidence.json",
        "missing: restricted/scores.parquet",
        "extra: restricted/note.txt",
    )
    assert status == 1 and all(each in said for each in named)


def test_a_link_in_place_of_a_file_is_an_alteration(dossier, tmp_path):
    (dossier / "report.pdf").rename(tmp_path / "elsewhere")
    (dossier / "report.pdf").symlink_to(tmp_path / "elsewhere")
    assert riskdossier.verify(dossier).altered == ["report.pdf"]


def test_a_copy_without_restricted_verifies_and_says_so(dossier):
    shutil.rmtree(dossier / "restricted")
    status, said = cli("verify", dossier)
    assert status == 0 and "withheld" in said and cli("verify", dossier, "--recompute")[0] == 2


def test_a_strangers_key_is_not_trusted_even_if_it_comes_along(dossier):
    public = riskdossier.keygen(dossier.parent / "stranger.pem")
    shutil.copy(public, dossier / "signer.pub")
    reseal(dossier, load_signer(dossier.parent / "stranger.pem"), {"signer.pub": sha256(public.read_bytes())})
    result = riskdossier.verify(dossier)
    assert not result.damage and "unknown signer" in result.faults[0] and result.state is None


def test_a_revoked_key(dossier, team):
    riskdossier.revoke("runner", file=team.file)
    assert "revoked" in team.verify(dossier, as_of=date(2000, 1, 1)).faults[0]


def test_an_expired_key(dossier, team, home):
    yesterday = date.today() - timedelta(days=1)
    riskdossier.trust(home / "runner.pub", person="runner", roles=["runner"], expires=yesterday, file=team.file)
    assert "expired" in team.verify(dossier).faults[0] and team.verify(dossier, as_of=yesterday).ok


def test_a_key_trusted_for_another_role(dossier, team, tmp_path):
    reseal(dossier, load_signer(tmp_path / "validator.pem"))
    assert "neither as runner nor as developer" in team.verify(dossier).faults[0]


@pytest.mark.parametrize("name", ["../outside.txt", "/etc/hostname", "a\\..\\..\\b"])
def test_a_subject_path_that_leaves_the_folder(dossier, name):
    (dossier.parent / "outside.txt").write_text("x")
    reseal(dossier, extra={name: sha256(b"x")})
    assert "leaves the folder" in riskdossier.verify(dossier).faults[0]


def test_a_payload_edited_to_match_an_edited_file(dossier):
    envelope, before = (
        json.loads((dossier / "attestation.json").read_text()),
        sha256((dossier / "report.pdf").read_bytes()),
    )
    (dossier / "report.pdf").write_bytes(b"other")
    payload = base64.b64decode(envelope["payload"]).replace(before.encode(), sha256(b"other").encode())
    (dossier / "attestation.json").write_text(json.dumps(envelope | {"payload": base64.b64encode(payload).decode()}))
    assert not riskdossier.verify(dossier).ok


def test_a_statement_of_another_type(dossier):
    reseal(dossier, predicate_type="urn:other")
    assert "not of the type" in riskdossier.verify(dossier).faults[0]


@pytest.mark.parametrize("content", [b"", b"[]", b'{"payload": 1}', b"\xff", b"[" * 100_000], ids=range(5))
def test_a_damaged_attestation(dossier, content):
    (dossier / "attestation.json").write_bytes(content)
    assert cli("verify", dossier)[0] == 1


def test_either_base64_alphabet_and_any_keyid(dossier):
    envelope = json.loads((dossier / "attestation.json").read_text())
    signature = base64.urlsafe_b64encode(base64.b64decode(envelope["signatures"][0]["sig"])).decode()
    (dossier / "attestation.json").write_text(json.dumps(envelope | {"signatures": [{"keyid": "", "sig": signature}]}))
    assert riskdossier.verify(dossier).ok


def test_the_zip_is_repeatable_shareable_and_verifies(dossier, tmp_path):
    one, other = (riskdossier.bundle(dossier, tmp_path / name) for name in ("a.zip", "b.zip"))
    assert one.read_bytes() == other.read_bytes() and riskdossier.verify(one).withheld
    assert zipfile.ZipFile(one).namelist() == ["attestation.json", "evidence.json", "report.html", "report.pdf"]
    assert riskdossier.verify(
        shutil.make_archive(str(tmp_path / "whole"), "zip", tmp_path, "dossier"), recompute=True
    ).ok


def test_a_truncated_or_overgrown_zip(dossier, tmp_path, monkeypatch):
    whole = riskdossier.bundle(dossier, tmp_path / "a.zip")
    (tmp_path / "cut.zip").write_bytes(whole.read_bytes()[:2000])
    assert cli("verify", tmp_path / "cut.zip")[0] == 2
    monkeypatch.setattr(reading, "MAX_ZIP_BYTES", 1000)
    assert "expands" in cli("verify", whole)[1]


def test_cosign_verifies_the_attestation(dossier, home):
    command = [
        conda_program("cosign", "3"),
        "verify-blob-attestation",
        "--key",
        home / "runner.pub",
        "--insecure-ignore-tlog",
    ]
    command += ["--signature", dossier / "attestation.json", "--type", DOSSIER_PREDICATE, dossier / "evidence.json"]
    assert subprocess.run(command, capture_output=True).returncode == 0
    (dossier / "evidence.json").write_text('{"altered": true}')
    assert subprocess.run(command, capture_output=True).returncode != 0
