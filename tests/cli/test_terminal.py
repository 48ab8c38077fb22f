import json
import os
import pty
import subprocess
import sys

import pytest

from support import QUICK, SUPPLIED, cli, settings


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["run", "absent.yml", "--out", "x"], "Cannot read the config"),
        (["verify", "absent"], "does not exist"),
        (["verify", "."], "Give a dossier's folder"),
        (["init", "absent.csv"], "Cannot read the data file"),
        (["trust", "add", "absent.pub", "--person", "p", "--role", "validator"], "Cannot read the public key"),
        (["run"], "Missing argument"),
    ],
)
def test_usage_errors_exit_2(tmp_path, monkeypatch, arguments, told):
    monkeypatch.chdir(tmp_path)
    status, said = cli(*arguments)
    assert status == 2 and told in said and not list(tmp_path.iterdir())


def test_an_absent_column_exits_2_with_the_nearest(tmp_path):
    (tmp_path / "c.yml").write_text(json.dumps(settings(tmp_path, data={"amount": "amont"}, **SUPPLIED)))
    status, said = cli("check", tmp_path / "c.yml")
    assert status == 2 and "data.amount" in said and "Did you mean 'amount'" in said


def test_a_terminal_gets_bars_and_a_pipe_gets_lines(tmp_path):
    (tmp_path / "c.yml").write_text(json.dumps(settings(tmp_path, **QUICK)))
    leader, follower = pty.openpty()
    command = [sys.executable, "-m", "riskdossier", "run", tmp_path / "c.yml", "--out", tmp_path / "a"]
    with subprocess.Popen(
        command, stderr=follower, stdout=subprocess.PIPE, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(follower)
        drawn = b""
        with pytest.raises(OSError):  # how a terminal says that it has closed
            while True:
                drawn += os.read(leader, 65536) or os.read(-1, 1)
        assert b"report.html" in process.stdout.read().splitlines()[-1]
    assert "━" in drawn.decode() and "Tuning raw" in drawn.decode() and "00:0" in drawn.decode()
    said = cli("check", tmp_path / "c.yml")[1]
    assert "\x1b" not in said and said.startswith("Reading and gates ...\n") and "GB of memory" in said
