"""The whole job: its invariant, its cache, and what happens when things break."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import yaml

import riskdossier
from riskdossier.api import run as run_command
from riskdossier.api.render import render
from riskdossier.core.config import load_config
from riskdossier.pipeline.runtime import devices
from riskdossier.pipeline.runtime.cache import Cache
from support import (
    COMPACT,
    QUICK,
    ROOT,
    SUPPLIED,
    checks_of,
    cli,
    gather,
    payments,
    pdf_text,
    program,
    python,
    quick_run,
    settings,
)

EMBEDDED = QUICK | {"embeddings": {"tabicl": COMPACT["tabicl"]}}


def by_row(scores, record):
    return scores.set_index("row")[list(record.models)]


def test_nothing_fitted_or_chosen_sees_a_holdout_label(tmp_path):
    """With every challenger and study of examples/everything.yml, and tied times."""
    example = yaml.safe_load((ROOT / "examples/everything.yml").read_text())
    options = {key: example[key] for key in ("challengers", "studies")} | QUICK | {"scores": {"old": "old"}}
    options["embeddings"] = {family: each | {"members": 2} for family, each in COMPACT.items()}
    table = payments(2500).assign(time=lambda frame: frame.time.dt.floor("D"))
    first = quick_run(settings(tmp_path / "a", table, **options), tmp_path / "first")
    record, scores = first.record, pd.read_parquet(first.path / "restricted/scores.parquet")
    holdout = scores.row[scores.window == "holdout"].to_numpy()
    table.loc[holdout, "fraud"] = np.random.default_rng(0).permutation(table.fraud[holdout].to_numpy())
    again, scrambled = gather(settings(tmp_path / "b", table, **options))

    assert len(record.studies) == 8 and {"stack", "catboost", "tabpfn", "raw+time", "raw+tabicl+tabpfn:refit"} <= set(
        record.models
    )
    assert (scores.label != scrambled.label).any()
    pd.testing.assert_frame_equal(by_row(scores, record), by_row(scrambled, again), check_exact=True)
    assert {n: m.threshold.value for n, m in record.models.items()} == {
        n: m.threshold.value for n, m in again.models.items()
    }
    assert (record.tuning, record.comparison.candidate) == (again.tuning, again.comparison.candidate)
    pd.testing.assert_frame_equal(*(each.filter(like="member/") for each in (scores, scrambled)), check_exact=True)
    earlier = [[(p.candidate, p.incumbent) for p in each.backtest.periods[:-1]] for each in (record, again)]
    assert earlier[0] == earlier[1] != []
    assert all(model.holdout.roc_auc.value > 0.7 for model in record.models.values())
    assert riskdossier.verify(first.path, recompute=True).ok
    (pdf,) = render(first.path, tmp_path / "pdf", to="pdf")
    assert "riskdossier verify FOLDER" in pdf_text(pdf, "-l", "1")
    assert all(study.title in pdf_text(pdf) for study in record.studies)


def test_the_order_of_the_file_changes_nothing(tmp_path):
    table = payments().assign(time=lambda frame: frame.time.dt.floor("D"))
    one, _ = gather(settings(tmp_path / "a", table, **QUICK))
    other, _ = gather(settings(tmp_path / "b", table.sample(frac=1, random_state=1), **QUICK))
    assert (one.models, one.tuning, one.diagnostics, one.drift) == (
        other.models,
        other.tuning,
        other.diagnostics,
        other.drift,
    )


def test_a_row_scores_the_same_whatever_else_the_holdout_holds(tmp_path):
    table = payments()
    record, before = gather(settings(tmp_path / "a", table, **EMBEDDED))
    table.loc[2900:, ["channel", "a"]] = ["a new channel", 50.0]
    _, after = gather(settings(tmp_path / "b", table, **EMBEDDED))
    pd.testing.assert_frame_equal(*(by_row(each, record).sort_index().loc[:2899] for each in (before, after)))


def test_drivers_and_stress_find_the_feature_that_matters(tmp_path):
    record, _ = gather(settings(tmp_path, payments(6000), **QUICK))
    changes = {probe.name: probe.change for probe in record.drivers}
    assert record.drivers[0].name == "a" and changes["a"].high < -0.1
    assert changes["flag"].low <= 0.01 and changes["flag"].high >= -0.01
    assert record.stress[-1].change.value < 0


def test_a_second_run_with_other_prose_and_policy_fits_nothing(tmp_path):
    (tmp_path / "cache").mkdir()
    cache, options = Cache(tmp_path / "cache"), EMBEDDED | {"comparison": {"candidate": "raw+tabicl"}}
    first, scores = gather(settings(tmp_path, **options), cache)
    second, again = gather(
        settings(tmp_path, **options, prose={"purpose": "New."}, policy={"criteria": {"min_gain": 0.1}}), cache
    )
    assert not any(stage.cached for stage in first.run.stages)
    assert all(stage.cached == stage.tasks for stage in second.run.stages)
    assert second.run.model_seconds == first.run.model_seconds and second.environment == first.environment
    assert "tabicl embedding (64 columns)" in [probe.name for probe in second.drivers]
    pd.testing.assert_frame_equal(scores, again, check_exact=True)

    for entry in sorted(cache.folder.iterdir())[::3]:
        entry.write_bytes(entry.read_bytes()[:-20] + b"damaged")
    third, rebuilt = gather(settings(tmp_path, **options), cache)
    assert (
        0
        < sum(stage.tasks - stage.cached for stage in third.run.stages)
        < sum(stage.tasks for stage in third.run.stages)
    )
    pd.testing.assert_frame_equal(scores, rebuilt, check_exact=True)
    other, _ = gather(settings(tmp_path, **options, seed=1), cache)
    assert not any(stage.cached for stage in other.run.stages)


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_leaves_no_dossier_and_resumes(tmp_path, ending, status):
    config = settings(tmp_path, **QUICK | {"tuning": {"candidates": 6, "folds": 2}})
    (tmp_path / "c.yml").write_text(json.dumps(config))
    command = [sys.executable, "-m", "riskdossier", "run", tmp_path / "c.yml", "--out", tmp_path / "out"]
    environment = os.environ | {"RISKDOSSIER_HOME": str(tmp_path / "home")}
    default_handling = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=environment, preexec_fn=default_handling
    ) as process:
        next(line for line in process.stderr if "Tuning raw-all-history" in line)
        process.send_signal(ending)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status and not list(tmp_path.rglob("attestation.json"))
    resumed, scores = gather(config, Cache(tmp_path / "home/cache"))
    stages = {stage.name: stage for stage in resumed.run.stages}
    assert stages["Tuning raw"].cached == stages["Tuning raw"].tasks
    pd.testing.assert_frame_equal(scores, gather(config)[1], check_exact=True)


def test_a_dossier_is_never_overwritten(dossier, tmp_path):
    with pytest.raises(riskdossier.InputError, match="never overwritten"):
        riskdossier.run(settings(tmp_path, **SUPPLIED), dossier)
    with pytest.raises(riskdossier.InputError, match="lies in the dossier"):
        riskdossier.run(settings(tmp_path, **SUPPLIED), dossier / "inner")
    assert riskdossier.verify(dossier).ok


def test_of_two_runs_at_once_neither_is_lost(dossier, tmp_path, monkeypatch):
    def other_run_finishes_first(*_):
        shutil.copytree(dossier, tmp_path / "out")
        return {"report.html": b""}

    monkeypatch.setattr(run_command, "report_documents", other_run_finishes_first)
    with pytest.raises(riskdossier.InputError, match="appeared during this run"):
        riskdossier.run(settings(tmp_path, **SUPPLIED), tmp_path / "out")
    (kept,) = tmp_path.glob("out-*")
    assert riskdossier.verify(tmp_path / "out").dossier_digest == riskdossier.verify(dossier).dossier_digest
    assert riskdossier.verify(kept).ok


def test_a_full_disk_leaves_nothing_half_written(tmp_path, monkeypatch):
    (tmp_path / "c.yml").write_text(json.dumps(settings(tmp_path, **SUPPLIED)))
    room = iter(range(2))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(run_command, "report_documents", lambda *_: {"report.html": b""})
    status, said = cli("run", tmp_path / "c.yml", "--out", tmp_path / "out")
    assert status == 3 and "No space left" in said
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.yml", "table.parquet"]


def test_a_failing_quarto_loses_no_work(tmp_path, monkeypatch):
    broken = tmp_path / "quarto"
    broken.write_text('#!/bin/sh\n[ "$1" = --version ] && echo 1.9.38 && exit\necho "out of order" >&2; exit 1\n')
    broken.chmod(0o755)
    with monkeypatch.context() as patch, pytest.raises(riskdossier.OutsideError, match="out of order"):
        patch.setenv("QUARTO_PATH", str(broken))
        riskdossier.run(settings(tmp_path, **QUICK), tmp_path / "out", cache=False)
    (kept,) = tmp_path.glob("out*")
    assert (kept / "restricted/models/raw.ubj").exists() and not riskdossier.verify(kept).ok
    assert "raw-all-history" in render(kept, tmp_path / "later", to="html")[0].read_text()


def test_a_failed_gate_exits_1_and_leaves_a_signed_dossier_that_says_why(tmp_path):
    config = settings(tmp_path, payments().assign(refund=lambda frame: frame.fraud * 3), **QUICK)
    (tmp_path / "c.yml").write_text(json.dumps(config))
    assert cli("check", tmp_path / "c.yml")[0] == 1
    status, said = cli("run", tmp_path / "c.yml", "--out", tmp_path / "out")
    record = json.loads((tmp_path / "out/evidence.json").read_text())
    assert status == 1 and "refund" in said and (record["models"], record["comparison"]) == ({}, None)
    assert riskdossier.verify(tmp_path / "out").gate_failed
    page_one = pdf_text(tmp_path / "out/report.pdf", "-l", "1")
    assert "A gate failed" in page_one and "refund" in page_one


def test_the_expectations_process_ends_with_its_last_holder(tmp_path):
    (tmp_path / "c.yml").write_text(json.dumps(settings(tmp_path, **SUPPLIED)))
    code = """import sys, psutil, riskdossier
from riskdossier.validation.expectations import worker_running
with worker_running():
    print(riskdossier.check(sys.argv[1]).passed, len(psutil.Process().children()))
print(len(psutil.Process().children()))"""
    assert python(code, tmp_path / "c.yml").stdout.split() == ["True", "1", "0"]


def test_the_device_gate_follows_what_a_stage_is_and_not_its_label(tmp_path):
    """Only the logistic challenger has no GPU version, and this machine's XGBoost reports the CPU."""
    config = load_config(settings(tmp_path, compute={"device": "cuda"}, challengers=["logistic"], **QUICK))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(devices, "local_device", lambda _: "cpu")
        record, scores = gather(config)
    (gate,) = record.blocked
    assert gate.id == "environment.device" and scores is None and not record.models and not record.criteria
    assert "Fitting raw ran on cpu" in gate.observed and "logistic" not in gate.observed


def test_a_job_that_cannot_fit_is_refused_before_training(tmp_path, monkeypatch):
    monkeypatch.setattr("riskdossier.core.machine.memory", lambda: 10**8)
    stages = set()
    with pytest.raises(riskdossier.OutsideError, match="GB of memory"):
        gather(settings(tmp_path, **QUICK), progress=lambda stage, *_: stages.add(stage))
    assert stages == {"Reading and gates"}


def test_the_estimate_grows_with_the_work(tmp_path):
    small, large = (
        riskdossier.check(settings(tmp_path, **each)).cost
        for each in (SUPPLIED, EMBEDDED | {"tuning": {"candidates": 500}})
    )
    assert large.seconds > small.seconds and large.memory > small.memory and large.disk > small.disk == 0


def test_the_secrets_of_a_url_are_never_recorded_or_printed(tmp_path):
    config = settings(tmp_path, **SUPPLIED)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        config["data"]["path"] = f"http://user:SECRET@127.0.0.1:{server.server_port}/table.parquet?token=SECRET"
        record, _ = gather(config)
        config["data"]["path"] = config["data"]["path"].replace("table", "absent")
        with pytest.raises(riskdossier.OutsideError, match="404") as error:
            gather(config)
        server.shutdown()
    assert record.data.rows == 3000 and "SECRET" not in record.model_dump_json() + str(error.value)


def test_reproduce_bypasses_the_cache_and_says_what_differs(tmp_path):
    table = payments()
    made = quick_run(settings(tmp_path, table, **QUICK), tmp_path / "out").path
    stages = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Cache, "get", lambda *_: pytest.fail("the cache was read"))
        patch.setattr(devices, "gpu", lambda: pytest.fail("a run on a CPU was repeated on a GPU"))
        same = riskdossier.reproduce(made, progress=lambda stage, *_: stages.append(stage))
    assert same.ok and not same.differences and {gap.score for gap in same.gaps} == {0} and "Tuning raw" in stages
    table.loc[:2000, "a"] = 0.0
    table.to_parquet(tmp_path / "other.parquet")
    status, said = cli("reproduce", made, "--data", tmp_path / "other.parquet")
    assert status == 1 and "data, SHA-256" in said and "raw is beyond the tolerance" in said


def test_every_command_but_attach_works_with_loopback_only(tmp_path):
    isolated = [program("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make a network namespace")
    riskdossier.setup(weights=False)
    (tmp_path / "c.yml").write_text(
        json.dumps(settings(tmp_path, embeddings=COMPACT, tuning={"candidates": 1, "folds": 1}))
    )
    payments().drop(columns=["old", "new"]).to_csv(tmp_path / "t.csv", index=False)
    commands = """init t.csv|check c.yml|run c.yml --out d|verify d --recompute
        |render d --to docx --out r|reproduce d|keygen k.pem
        |trust add k.pub --person k --role developer|sign d --role developer --decision submit --key k.pem
        |score d t.csv --out s.csv|cover d --out r|bundle d --out d.zip|diff d d.zip --out r|setup --no-weights|cache"""
    code = "import os, sys; from riskdossier.cli.main import status_of as s; os.chdir(sys.argv[1])\n"
    code += "sys.exit(max(s(each.split()) for each in sys.argv[2].split('|')))"
    done = python(code, tmp_path, commands, prefix=isolated, RISKDOSSIER_HOME=str(tmp_path / "home"))
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_label_delay_keeps_recent_rows_out_of_every_window(tmp_path):
    table = payments()
    record, scores = gather(settings(tmp_path, table, data={"label_delay": "3d"}, **QUICK))
    start = table.time[scores.row[scores.window == "holdout"]].min()
    assert record.data.gap_rows == table.time.between(start - pd.Timedelta(days=3), start, inclusive="left").sum() > 100
    recent = (table.time > table.time.max() - pd.Timedelta(days=3)).sum()
    assert sum(window.rows for window in record.windows.values()) + record.data.gap_rows + recent == 3000
    assert checks_of(record)["time-order.label-delay"].status == "passed"


@pytest.mark.parametrize("name", ["card-fraud", "everything", "own-scores"])
def test_the_examples_are_valid_configs(name):
    assert load_config(ROOT / f"examples/{name}.yml").folder == ROOT / "examples"
