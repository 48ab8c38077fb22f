"""Judging scores: the bootstrap against scikit-learn, and a whole report against Evidently's."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import Case, Setting, stopwatch

HOLDOUT_ROWS, POSITIVES, MODELS = 57_000, 75, 15
EVIDENTLY = ["evidently==0.7.23", "pandas<3", "pyarrow"]


def _scores() -> tuple[Any, np.ndarray]:
    from riskdossier.validation.statistics.ranking import Bootstrap

    random = np.random.default_rng(0)
    positive = random.permutation(HOLDOUT_ROWS) < POSITIVES
    scores = random.normal(size=HOLDOUT_ROWS) + 4 * positive + 0.5 * random.normal(size=(MODELS, HOLDOUT_ROWS))
    return Bootstrap(positive, np.ones(HOLDOUT_ROWS)), scores


def _our_draws(setting: Setting) -> dict[str, float]:
    holdout, scores = _scores()
    with stopwatch() as figures:
        values = [holdout.rank(score)[0].draws[0] for score in scores]
    np.save(setting.folder / "draws-ours.npy", values)
    return figures


def _stock_draws(setting: Setting) -> dict[str, float]:
    from sklearn.metrics import average_precision_score

    holdout, scores = _scores()
    groups, blocks = holdout.draws[0]
    values = []
    with stopwatch() as figures:
        for counts in np.hstack(blocks).T:
            rows = np.repeat(np.arange(HOLDOUT_ROWS), counts[groups])
            values.append([average_precision_score(holdout.positive[rows], score[rows]) for score in scores])
    np.save(setting.folder / "draws-baseline.npy", np.transpose(values))
    return figures


def _draws_gap(setting: Setting) -> str:
    ours, theirs = (np.load(setting.folder / f"draws-{name}.npy") for name in ("ours", "baseline"))
    return f"largest difference {np.abs(ours - theirs).max():.1e}"


def evidently_python() -> Path:
    """Evidently needs pandas 2, so it has an environment of its own."""
    import platformdirs

    folder = Path(os.environ.get("EVIDENTLY_ENV") or platformdirs.user_cache_path("riskdossier") / "evidently")
    if not folder.exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *EVIDENTLY], check=True, stdout=sys.stderr)
    return folder / "bin/python"


def _write_table(rows: int, setting: Setting) -> None:
    import riskdossier

    evidently_python()
    riskdossier.setup(weights=False)
    riskdossier.simulate(rows, scores=True).drop(columns="score_v1").to_parquet(setting.folder / f"{rows}.parquet")


def _our_report(rows: int, setting: Setting) -> dict[str, float]:
    roles = {"time": "time", "target": "fraud", "exclude": ["payment_id", "customer_id", "merchant_id"]}
    config = {"model": {"id": "scores"}, "data": {"path": f"{rows}.parquet", **roles}, "train": False}
    path = setting.folder / "config.yml"
    path.write_text(json.dumps(config | {"scores": {"model": "score_v2"}}))
    out = setting.folder / f"report-{os.getpid()}"
    os.execv(sys.executable, [sys.executable, "-m", "riskdossier", "run", path, "--out", out])


def _evidently_report(rows: int, setting: Setting) -> dict[str, float]:
    python = evidently_python()
    script = Path(__file__).with_name("evidently_report.py")
    os.execve(python, [python, script, setting.folder / f"{rows}.parquet"], os.environ | {"DO_NOT_TRACK": "1"})


CASES = {
    "bootstrap": Case(lambda _: None, _our_draws, _stock_draws, _draws_gap),
    **{
        name: Case(
            partial(_write_table, rows), partial(_our_report, rows), partial(_evidently_report, rows), seeded=True
        )
        for name, rows in (("report-285k", 285_000), ("report-1750k", 1_750_000))
    },
}
