"""Tables, configs and dossiers that the tests share."""

import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st
from scipy.special import expit

import riskdossier
from riskdossier.api import run as run_command
from riskdossier.api.steps.evidence import gather_evidence
from riskdossier.api.steps.inputs import policy_of
from riskdossier.cli.main import status_of
from riskdossier.core.config import load_config
from riskdossier.core.files import sha256
from riskdossier.core.progress import silent
from riskdossier.evidence.dossier import SCORES, Dossier
from riskdossier.evidence.signing.attestation import DOSSIER_PREDICATE, attest
from riskdossier.evidence.signing.trust import own_signer

ROOT = Path(__file__).parent.parent
STORED = ROOT / "tests/stored/format-1"
COMPACT = {family: {"weights": "compact", "members": 1, "context_rows": 100} for family in ("tabicl", "tabpfn")}
QUICK = {"embeddings": {}, "tuning": {"candidates": 2, "folds": 2}}
OPINION = {
    "scope": "The model and its data.",
    "work_done": "Reproduced the run.",
    "work_not_done": "No review of the code.",
    "conceptual_soundness": "The features are known in time.",
    "conclusion": "Fit for ranking only.",
}
SUPPLIED = {"train": False, "scores": {"old": "old", "new": "new"}}
_ROWS = st.lists(st.tuples(st.booleans(), st.integers(-3, 6), st.floats(0.1, 20)), min_size=2, max_size=40)
BOTH_CLASSES = _ROWS.filter(lambda rows: len({row[0] for row in rows}) == 2).map(
    lambda rows: [np.array(c) for c in zip(*rows, strict=True)]
)
RATINGS = {"AA": 0.01, "A": 0.02, "BBB": 0.04, "BB": 0.08, "B": 1.0}


def payments(rows=3000, seed=0):
    """About 6% positives. `new` is the true probability, and `old` a noisy score from 0 to 999."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows)).round(4)
    channel = random.choice(["web", "shop", "app"], rows, p=[0.5, 0.3, 0.2])
    risk = 1.8 * a + 0.9 * np.abs(b) + 0.6 * (channel == "web") - 5
    return pd.DataFrame(
        {
            "id": [f"PAY{7_000_000 + at}" for at in range(rows)],
            "time": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(np.sort(random.integers(60 * 1440, size=rows)), unit="min"),
            "customer": [f"CUST{code}" for code in random.integers(81_000, 81_400, rows)],
            "amount": random.lognormal(6, 1.2, rows).round(2),
            "a": a,
            "b": b,
            "c": np.where(random.random(rows) < 0.1, np.nan, c),
            "flag": random.random(rows) < 0.3,
            "channel": channel,
            "old": (999 * expit((risk + random.normal(3, 2.5, rows)) / 2)).round(),
            "new": expit(risk).round(6),
            "fraud": (random.random(rows) < expit(risk)).astype(int),
        }
    )


def loans(rows=24_000, seed=0, start="2021-01-01", days=1095):
    """About 4% default. `pd` is the true probability, `points` a weaker score, and sex and age bear on nothing."""
    random = np.random.default_rng(seed)
    debt, home = random.normal(size=rows), random.choice(["own", "rent", "other"], rows)
    risk = 1.1 * debt + 0.5 * (home == "rent") - 3.8
    return pd.DataFrame(
        {
            "loan": np.arange(rows) + 5_000_000,
            "start": pd.Timestamp(start) + pd.to_timedelta(np.sort(random.integers(days, size=rows)), unit="D"),
            "sex": random.choice(["male", "female"], rows),
            "age": random.integers(20, 70, rows),
            "income": random.lognormal(10, 0.5, rows).round(),
            "debt": debt,
            "home": home,
            "points": (500 - 30 * (risk + random.normal(0, 1, rows))).round(),
            "pd": expit(risk),
            "rating": np.array(list(RATINGS))[np.searchsorted(list(RATINGS.values()), expit(risk))],
            "bad": (random.random(rows) < expit(risk)).astype(int),
        }
    )


def lending(table, *, data=None, **more):
    """A config for `loans`, whose third year is the holdout."""
    return {
        "model": {"id": "loans", "version": "1", "kind": "credit"},
        "data": {"path": table, "time": "start", "target": "bad", "id": "loan"} | (data or {}),
        "windows": {"calibration_from": "2022-01-01", "holdout_from": "2023-01-01"},
        "train": False,
        "scores": {"old": "points", "new": "pd"},
        "higher_is_safer": "old",
    } | more


def settings(folder, table=None, *, data=None, **more):
    """A config for `table`, which is written to `folder`. Without `scores`, the two score columns are excluded."""
    table = payments() if table is None else table
    folder.mkdir(parents=True, exist_ok=True)
    table.to_parquet(folder / "table.parquet")
    roles = {
        "path": str(folder / "table.parquet"),
        "time": "time",
        "target": "fraud",
        "id": "id",
        "entities": ["customer"],
    }
    roles["exclude"] = [
        name for name in ("old", "new") if name in table and name not in more.get("scores", {}).values()
    ]
    if isinstance(more.get("policy"), dict):
        (folder / "policy.yml").write_text(json.dumps(more["policy"]))
        more["policy"] = str(folder / "policy.yml")
    return {"model": {"id": "payments", "version": "1"}, "data": roles | (data or {}), **more}


def gather(config, cache=None, progress=silent):
    """The record and the scores, with no documents."""
    config = load_config(config)
    record, files = gather_evidence(config, policy_of(config), "1.9", cache, progress)
    return record, pd.read_parquet(io.BytesIO(files[SCORES])) if SCORES in files else None


def checks_of(record):
    return {check.id: check for check in (*record.checks, *record.criteria)}


def quick_run(config, out, **more):
    """A real, signed dossier, with placeholders where Quarto's documents would be."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            run_command,
            "report_documents",
            lambda _, digest, *__: {f"report.{kind}": digest.encode() for kind in ("html", "pdf")},
        )
        return riskdossier.run(config, out, **more)


def reseal(folder, signer=None, extra=None, predicate_type=DOSSIER_PREDICATE):
    statement = Dossier(folder).statement
    subjects = {name: sha256((folder / name).read_bytes()) for name in statement.subjects} | (extra or {})
    (folder / "attestation.json").write_bytes(
        attest(subjects, predicate_type, statement.predicate, signer or own_signer())
    )


def rewrite(folder, change):
    """Edit a dossier's record in place, and seal it again with a trusted key."""
    record = json.loads((folder / "evidence.json").read_text())
    change(record)
    (folder / "evidence.json").write_text(json.dumps(record))
    reseal(folder)
    return folder


def cli(*arguments):
    """The exit status, and all that was printed."""
    said = io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        status = status_of([str(each) for each in arguments])
    return status, said.getvalue()


def python(code, *arguments, prefix=(), **environment):
    command = [*prefix, sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, cwd="/")


def public_table(name):
    if "RISKDOSSIER_TEST_DATA" not in os.environ:
        pytest.skip("RISKDOSSIER_TEST_DATA is not set")
    return str(Path(os.environ["RISKDOSSIER_TEST_DATA"]).resolve() / name)


def program(name):
    """A system program. .ci/run installs them all, so there none may be missing."""
    import shutil

    if not (found := shutil.which(name)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def conda_program(name, version, program=None, prefix=None):
    """A program from conda-forge, installed once into `prefix` or the user's cache."""
    import asyncio

    import platformdirs
    import rattler
    from filelock import FileLock

    prefix = prefix or platformdirs.user_cache_path("riskdossier-tests", ensure_exists=True) / name

    async def install():
        records = await rattler.solve(
            ["conda-forge"], [f"{name}={version}"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, target_prefix=prefix, show_progress=False)

    with FileLock(prefix.with_suffix(".lock")):
        if not (found := prefix / "bin" / (program or name)).exists():
            asyncio.run(install())
    return found


def pdf_text(path, *options):
    return subprocess.run(
        [program("pdftotext"), *options, path, "-"], capture_output=True, text=True, check=True
    ).stdout


def squeezed(text):
    return "".join(text.split())


def free_port():
    import socket

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
