"""A real scheduler and two worker processes, on loopback."""

import os
import subprocess
import sys

import pandas as pd
import pytest

import riskdossier
from riskdossier.pipeline.runtime import cluster
from support import COMPACT, free_port, gather, payments, settings

OPTIONS = {"embeddings": {"tabicl": COMPACT["tabicl"]}, "tuning": {"candidates": 4, "folds": 2}}


@pytest.fixture
def scheduler(tmp_path):
    from distributed import Client

    port, quiet = free_port(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    address, local = (
        f"tcp://127.0.0.1:{port}",
        ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"],
    )
    environment = os.environ | {"RISKDOSSIER_HOME": str(tmp_path / "unused")}
    worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny", "--nthreads", "1", *local]
    processes = [
        subprocess.Popen([sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", str(port), *local], **quiet)
    ]
    processes += [subprocess.Popen(worker, env=environment, **quiet) for _ in range(2)]
    try:
        with Client(address, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_scores_equal_the_local_ones_also_when_a_worker_is_killed(tmp_path, scheduler, monkeypatch):
    (address, workers), table = scheduler, payments(6000)
    _, local = gather(settings(tmp_path, table, **OPTIONS))
    config = settings(tmp_path, table, compute={"scheduler": address}, **OPTIONS)

    def kill_one(stage, done, _):
        if (stage, done) == ("Tuning raw+tabicl", 1):
            workers[0].kill()

    record, remote = gather(config, progress=kill_one)
    pd.testing.assert_frame_equal(local, remote, check_exact=True)
    assert workers[0].poll() is not None and len(record.run.workers) == 2 and "xgboost" in record.run.workers[0]
    assert not (tmp_path / "unused").exists()

    ours = cluster.software()
    monkeypatch.setattr(cluster, "software", lambda: ours | {"xgboost": "0.1"})
    with pytest.raises(riskdossier.OutsideError, match=r"other versions.*xgboost"):
        gather(config)


def test_a_scheduler_that_is_not_there(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with pytest.raises(riskdossier.OutsideError, match="Cannot reach"):
        gather(settings(tmp_path, compute={"scheduler": f"tcp://127.0.0.1:{free_port()}"}, **OPTIONS))
