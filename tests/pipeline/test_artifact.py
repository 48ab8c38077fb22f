"""A dossier holds all that its models need."""

import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import riskdossier
from riskdossier.core.model_key import ModelKey
from riskdossier.evidence.dossier import MODELS, Dossier
from riskdossier.pipeline.foundation.context import Checkpoint
from riskdossier.pipeline.models.artifact import ModelArtifact
from riskdossier.pipeline.models.files import MANIFEST, ModelReader, ModelWriter
from support import COMPACT, QUICK, gather, payments, quick_run, settings

TABLE = payments(2500).assign(old=lambda frame: 999 - frame.old)
TABLE.loc[2450:, "channel"] = "a new channel"
EMBEDDED = ModelKey("raw+tabicl")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    options = {"embeddings": COMPACT, "tuning": {"candidates": 1, "folds": 1}, "scores": {"a/b": "old", "c": "new"}}
    options |= {"challengers": ["logistic", "lightgbm", "tabicl", "stack"], "higher_is_safer": ["a/b"]}
    options["studies"] = ["engineered-features", "time-feature"]
    return Dossier(quick_run(settings(folder, TABLE, **options), folder / "out").path)


def reader_of(dossier, change=lambda manifest: None, **more):
    manifest = json.loads(dossier.read(MODELS + MANIFEST))
    change(manifest)
    return ModelReader(lambda name: json.dumps(manifest) if name == MANIFEST else dossier.read(MODELS + name), **more)


def test_every_model_scores_a_users_file_as_the_report_judged_it(saved):
    stored = pd.read_parquet(io.BytesIO(saved.scores())).query("window == 'holdout'").sample(frac=1, random_state=0)
    as_typed = TABLE.loc[stored.row, TABLE.columns[::-1]].drop(columns="fraud").rename(columns=str.upper)
    frame, reader = pd.read_csv(io.StringIO(as_typed.to_csv(index=False)), dtype=str), reader_of(saved)
    assert len(saved.record.models) == 35
    for key, judged in saved.record.models_by_key.items():
        artifact = ModelArtifact.load(reader, key)
        scores = artifact.score(frame)
        np.testing.assert_allclose(scores, stored[str(key)], rtol=1e-4, err_msg=str(key))
        np.testing.assert_allclose(artifact.score(frame[7:8]), scores[7:8], rtol=1e-4, err_msg=str(key))
        assert (stored[str(key)] >= artifact.operating_point.threshold).sum() == judged.threshold.alerts


def test_a_loaded_model_gives_the_scores_that_its_threshold_was_set_on(saved):
    """The run scored the calibration window before it saved anything, so this shows what saving has lost."""
    stored = pd.read_parquet(io.BytesIO(saved.scores())).query("window == 'calibration'")
    frame, reader = TABLE.loc[stored.row], reader_of(saved)
    for key in saved.record.models_by_key:
        scores = ModelArtifact.load(reader, key).score(frame)
        np.testing.assert_allclose(scores, stored[str(key)], rtol=1e-4, err_msg=str(key))


def test_the_holdout_is_scored_by_what_was_saved(tmp_path, monkeypatch):
    config = settings(tmp_path, **QUICK | {"embeddings": {"tabicl": COMPACT["tabicl"]}})
    _, sound = gather(config)
    save = ModelWriter.add_context
    monkeypatch.setattr(
        ModelWriter, "add_context", lambda self, rows, name: save(self, replace(rows, positive=~rows.positive), name)
    )
    _, faulty = gather(config)
    differs = (sound != faulty).groupby(sound.window).mean()
    assert differs.loc["holdout", "raw+tabicl"] > 0.9 and differs.loc["calibration", "raw+tabicl"] == 0
    assert not differs["raw"].any()


def test_context_rows_are_restricted_and_nothing_is_a_pickle(saved, tmp_path):
    with np.load(saved.path / MODELS / "tabicl.embedding-context.npz", allow_pickle=False) as context:
        assert np.isin(context["features"][:, 0], TABLE.amount[:500].astype(np.float32)).all()
        assert context["positive"].sum() == saved.record.windows["context"].positives
    assert not [name for name in saved.names if saved.unchecked(name).startswith(b"\x80")]
    shared = Dossier(riskdossier.bundle(saved.path, tmp_path / "shared.zip"))
    assert shared.names == {"attestation.json", "evidence.json", "report.html", "report.pdf"}


def embedding_of(manifest):
    return manifest["raw+tabicl"]["scorer"]["derived"][0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: embedding_of(manifest).update(sha256="0" * 64), "needs the tabicl checkpoint with SHA-256 0"),
        (lambda manifest: embedding_of(manifest).update(checkpoint="file"), "the author's own file"),
        (lambda manifest: embedding_of(manifest).update(checkpoint="own.ckpt"), "cannot run"),
        (lambda manifest: manifest["raw+tabicl"]["scorer"].update(learner="os"), "cannot run"),
        (lambda manifest: embedding_of(manifest).update(projection="pca.npz"), "Upgrade riskdossier"),
        (lambda manifest: manifest.pop("raw+tabicl"), "has no model"),
    ],
)
def test_a_model_that_cannot_be_run_as_it_was_is_refused(saved, change, cause):
    with pytest.raises(riskdossier.InputError, match=cause):
        ModelArtifact.load(reader_of(saved, change), EMBEDDED)


def test_a_checkpoint_that_the_caller_brings_must_be_the_same(saved):
    other = {"tabicl": Checkpoint("other.ckpt", "1" * 64, b"")}
    with pytest.raises(riskdossier.InputError, match=r"other\.ckpt has 1111"):
        ModelArtifact.load(reader_of(saved, checkpoints=other), EMBEDDED)
