"""The manual's commands are run, and its lists are held to the code."""

import os
import re
import subprocess
import sys
import typing
from pathlib import Path

import pandas as pd
import pytest

import riskdossier
from riskdossier.core.config import Config, EmbeddingConfig
from riskdossier.core.data_config import SqlConfig
from riskdossier.core.model_config import OwnModelConfig, ScoreConfig
from riskdossier.core.settings import Settings
from riskdossier.validation.policy import policy_from
from riskdossier.validation.rule import Rule
from support import ROOT, pdf_text
from trackers import TICKETS, Fake

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python|yaml)\n(.*?)^```", page.read_text())


@pytest.mark.parametrize(
    "page", [page for page in PAGES if {kind for kind, _ in blocks(page)} - {"yaml"}], ids=lambda page: page.name
)
def test_a_page_runs_from_top_to_bottom(page, tmp_path):
    said = ""
    with Fake("jira-cloud") as jira:
        environment = (
            os.environ | TICKETS["jira-cloud"][1] | {"TICKET_URL": jira.url, "RISKDOSSIER_HOME": str(tmp_path / "home")}
        )
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
        for kind, text in blocks(page):
            if kind == "yaml":
                (tmp_path / text.split()[1]).write_text(text)
                continue
            command = ["bash", "-ec", text] if kind == "sh" else [sys.executable, "-c", text]
            done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, text + done.stdout + done.stderr
            said += done.stdout
        jira.shutdown()
    if page.name == "own-models.md":
        assert len(pd.read_parquet(tmp_path / "scored.parquet").dropna(subset="reason_1")) > 0
    if page.name == "approval.md":
        assert len(jira.files) == 7 and "a change of candidate" in said and (tmp_path / "changes/diff.pdf").exists()
        name, trust = (tmp_path / "finding.txt").read_text().strip(), tmp_path / "home/trust.json"
        (entry,) = (
            each for each in riskdossier.finding("list", tmp_path / "dossiers/v2", trust=trust) if each.id == name
        )
        assert [(each.action, each.version) for each in entry.history] == [
            ("add", "1"),
            ("respond", "1"),
            ("close", "2"),
        ]
        assert said.count("\nApproved until") == 3 and "Too many false alarms" in pdf_text(
            tmp_path / "dossiers/v2/report.pdf", "-l", "1"
        )


def keys(kind, prefix=""):
    for name, field in kind.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Settings):
            yield from keys(field.annotation, f"{prefix}{name}.")
        elif name == "sql":
            yield from keys(SqlConfig, f"{prefix}sql.")
        elif name == "scores":
            yield from (key for key in (name, *keys(ScoreConfig, "scores.*.")) if key != "scores.*.column")
        elif name == "models":
            yield from (name, *keys(OwnModelConfig, "models.*."))
        elif EmbeddingConfig in typing.get_args(field.annotation):
            yield from keys(EmbeddingConfig, f"{name}.*.")
        else:
            yield prefix + name


def test_the_reference_has_every_key_and_a_valid_policy():
    import yaml

    page = ROOT / "docs/reference.md"
    assert [key for key in keys(Config) if f"`{key}`" not in page.read_text()] == []
    assert policy_from(yaml.safe_load(blocks(page)[0][1])).waivers


def test_every_check_is_documented():
    assert riskdossier.run and riskdossier.monitor
    rules = [
        value
        for name, module in list(sys.modules.items())
        if name.startswith("riskdossier.")
        for value in vars(module).values()
    ]
    ids = {rule.id for rule in rules if isinstance(rule, Rule)}
    assert ids == set(
        re.findall(r"`([a-z-]+\.[a-z-]+)`", "".join(re.findall(r"(?m)^\|[^|]*", (ROOT / "docs/checks.md").read_text())))
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r'(?:\]\(|src=")([^)#":]*)(?:#([^)]*))?[)"]', page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^a-z ]", "", each.lower()).replace(" ", "-") for each in headings], (
            anchor
        )
