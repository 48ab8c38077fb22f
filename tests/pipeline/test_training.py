import io
import json
import os
import re
import sys

import numpy as np
import pandas as pd
import pytest

from riskdossier.pipeline.models.design import DesignMatrix
from riskdossier.pipeline.runtime.blocks import ColumnBlock
from riskdossier.pipeline.runtime.cache import Cache
from riskdossier.pipeline.training import sampling
from riskdossier.pipeline.training.tuning import trials_by_fold
from riskdossier.tables import simulate
from support import QUICK, gather, payments, python, quick_run, settings


def test_the_saved_model_gives_the_stored_scores(tmp_path):
    import xgboost
    from scipy.special import expit

    table = payments()
    folder = quick_run(settings(tmp_path, table, **QUICK), tmp_path / "out").path / "restricted"
    scores = pd.read_parquet(io.BytesIO((folder / "scores.parquet").read_bytes()))
    codebook, maps = (json.loads((folder / f"models/{name}.json").read_text()) for name in ("features", "calibration"))
    rows = table.loc[scores.row, list(codebook)].assign(
        channel=lambda frame: frame.channel.map(codebook["channel"].index)
    )
    margins = xgboost.Booster(model_file=folder / "models/raw.ubj").inplace_predict(
        rows.to_numpy(np.float32), predict_type="margin"
    )
    assert expit(maps["raw"]["slope"] * margins.astype(float) + maps["raw"]["intercept"]) == pytest.approx(
        scores.raw.to_numpy()
    )
    assert (table.fraud[scores.row].to_numpy() == scores.label).all()


def test_weights_stand_for_the_rows_that_were_left_out(tmp_path):
    table = payments(20_000)
    thinned = table[(table.fraud == 1) | (table.index % 4 == 0)].assign(w=lambda frame: 4 - 3 * frame.fraud)
    windows = {"cuts": ["2024-01-13", "2024-02-06", "2024-02-12", "2024-02-18"]}
    whole, _ = gather(settings(tmp_path, table, windows=windows, **QUICK))
    part, scores = gather(settings(tmp_path, thinned, data={"weight": "w"}, windows=windows, **QUICK))
    assert part.windows["holdout"].prevalence == pytest.approx(whole.windows["holdout"].prevalence, rel=0.05)
    frozen = part.models["raw"].threshold
    assert frozen.alerts == scores.weight[(scores.window == "holdout") & (scores.raw >= frozen.value)].sum()
    assert np.average(scores.raw, weights=scores.weight) == pytest.approx(table.fraud.mean(), rel=0.15)


def test_arms_are_tuned_equally_and_every_sample_is_on_record(tmp_path):
    record, _ = gather(
        settings(tmp_path, payments(8000), embeddings={}, tuning={"candidates": 9, "folds": 3, "fit_rows": 2000})
    )
    assert trials_by_fold(9, 3) == [9, 8, 8] and {search.fits for search in record.tuning.values()} == {25}
    assert trials_by_fold(32, 5) == [32, 16, 16, 16, 16] and {len(each.bag) for each in record.tuning.values()} == {4}
    assert (
        record.tuning["raw-all-history"].train_rows - record.tuning["raw"].train_rows == record.windows["context"].rows
    )
    final = next(sample for sample in record.samples if sample.purpose == "Final fit, after the context")
    assert final.positives == record.windows["train"].positives + record.windows["validation"].positives
    assert final.rows < final.available and final.draws == 4 and len(record.samples) == 10
    assert record.comparison is None and set(record.environment.devices.values()) == {"cpu"}


def test_the_informative_sample_is_unbiased_and_keeps_the_hard_negatives():
    table = payments(40_000)
    features, positive, rows = table[["a", "b"]].to_numpy(np.float32), table.fraud.to_numpy() == 1, np.arange(40_000)
    design = DesignMatrix(features, "")
    (taken, weight), (other, _) = sampling.importance_samples(design, positive, np.ones(40_000), rows, 6000, 0, 2)
    assert np.isin(taken[~positive[taken]], other).mean() < 0.6
    assert positive[taken].sum() == positive.sum() and len(taken) < 9000
    assert weight.sum() == pytest.approx(40_000, rel=0.04) and np.average(
        features[taken, 0], weights=weight
    ) == pytest.approx(0, abs=0.04)
    assert np.isin(rows[table.new > 0.5], taken).mean() > 0.8


def test_a_block_gives_back_its_rows():
    values, block = np.random.default_rng(0).random((50_000, 3), np.float32), ColumnBlock("b", "b", 50_000, 3)
    block.write(20_000, values[20_000:])
    block.write(10, values[10:20_000])
    rows = np.arange(10, 50_000, 7)
    np.testing.assert_array_equal(DesignMatrix(values[:, :1], "", (block,)).take(rows), values[rows][:, [0, 0, 1, 2]])


def test_the_cache_is_private_and_bounded(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKDOSSIER_CACHE_GB", str(100_000 / 2**30))
    cache = Cache(tmp_path)
    for at in range(30):
        cache.put(f"key{at}", {"values": np.full(1000, at)})
        os.utime(tmp_path / f"key{at}", (at, at))
    assert cache.size() <= 100_000 and cache.get("key0") is None and cache.get("key29")["values"][0] == 29
    assert (tmp_path / "key29").stat().st_mode & 0o077 == 0
    (tmp_path / "key28").write_bytes((tmp_path / "key29").read_bytes())
    assert cache.get("key28") is None
    cache.trim(0)
    assert not list(tmp_path.iterdir())


def test_the_simulator_is_seeded_and_learnable_but_not_easy():
    from sklearn.metrics import average_precision_score

    table = simulate.simulate(100_000, scores=True)
    pd.testing.assert_frame_equal(table, simulate.simulate(100_000, scores=True))
    assert 0.004 < table.fraud.mean() < 0.006 and table.time.is_monotonic_increasing
    assert (
        0.05
        < average_precision_score(table.fraud, table.score_v1)
        < average_precision_score(table.fraud, table.score_v2)
        < 0.8
    )


@pytest.mark.skipif(sys.platform != "linux", reason="GNU OpenMP")
@pytest.mark.parametrize(("chosen", "spins"), [({}, 10_000), ({"OMP_WAIT_POLICY": "passive"}, 0)])
def test_waiting_threads_spin_briefly_unless_the_user_chose(chosen, spins, monkeypatch):
    for name in ("GOMP_SPINCOUNT", "OMP_WAIT_POLICY"):
        monkeypatch.delenv(name, raising=False)
    said = python("import riskdossier.api.run, xgboost", OMP_DISPLAY_ENV="verbose", **chosen).stderr
    assert set(re.findall(r"GOMP_SPINCOUNT = '(\d+)'", said)) == {str(spins)}
