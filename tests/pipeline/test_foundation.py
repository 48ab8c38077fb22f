import json
import pickle
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.pipeline import make_pipeline

import riskdossier
from riskdossier.core.config import FAMILIES, EmbeddingConfig
from riskdossier.core.files import sha256
from riskdossier.pipeline.foundation.checkpoints import COMPACT as COMPACT_FOLDER
from riskdossier.pipeline.foundation.checkpoints import PUBLISHED, find_checkpoint
from riskdossier.pipeline.foundation.context import Context
from support import COMPACT, QUICK, checks_of, gather, python, settings

X, Y = load_breast_cancer(return_X_y=True)
KNOWN, LATER, KNOWN_Y, LATER_Y = train_test_split(X.astype(np.float32), Y == 1, test_size=0.5, random_state=0)


def context(family, weights="compact", features=KNOWN, positive=KNOWN_Y, members=4):
    return Context(
        family, find_checkpoint(family, EmbeddingConfig(weights=weights), Path())[0], features, positive, members, 0
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_the_fast_path_equals_the_librarys_at_full_size(family, full_size):
    random = np.random.default_rng(0)
    table = random.standard_t(4, (860, 5)).astype(np.float32)
    table[random.random(table.shape) < 0.05] = np.nan
    table[:560, 2], table[:, 3] = 1, random.integers(3, size=860)
    model = context(family, full_size(family), table[:560], random.random(560) < 0.1, members=2).fit()
    fast = model.embed(table[560:])
    assert fast.shape == (300, {"tabicl": 512, "tabpfn": 192}[family]) and fast.std(0).mean() > 1e-3
    assert np.abs(fast - model.embed_plainly(table[560:]).mean(1)).max() < 1e-4
    assert np.abs(fast[:1] - model.embed(table[560:561])).max() < 1e-4


@pytest.mark.parametrize(("family", "floor"), [("tabicl", 0.97), ("tabpfn", 0.95)])
def test_the_compact_models_learn_from_their_context(family, floor):
    model = context(family).fit()
    assert roc_auc_score(LATER_Y, model.library.predict_proba(LATER)[:, 1]) > floor
    assert roc_auc_score(LATER_Y, context(family, positive=~KNOWN_Y).fit().margins(LATER).mean(1)) < 1 - floor
    assert sum(path.stat().st_size for path in COMPACT_FOLDER.glob("*.ckpt")) < 3e6


@pytest.mark.parametrize("family", FAMILIES)
def test_direct_margins_are_the_librarys_logits(family):
    model = context(family).fit()
    logits = (
        np.log(model.library.predict_proba(LATER)) if family == "tabicl" else 0.9 * model.library.predict_logits(LATER)
    )
    assert model.margins(LATER).mean(1) == pytest.approx(logits[:, 1] - logits[:, 0], abs=2e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_pretraining_is_seeded_and_loads(family, tmp_path):
    import torch

    from riskdossier.pipeline.compact.pretrain import pretrain

    threads = torch.get_num_threads()
    for name in "ab":
        pretrain(family, tmp_path / name, steps=3)
    torch.set_num_threads(threads)
    np.testing.assert_array_equal(
        *(context(family, tmp_path / name, members=1).fit().embed(LATER[:5]) for name in "ab")
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_the_published_weights(family):
    try:
        published = context(family, "published", members=2)
    except riskdossier.OutsideError:
        pytest.skip("the published weights cannot be fetched here")
    assert published.self_check().gap < 1e-4 and roc_auc_score(LATER_Y, published.fit().margins(LATER).mean(1)) > 0.98


def class_distance(embedded):
    return np.linalg.norm(embedded[LATER_Y].mean(0) - embedded[~LATER_Y].mean(0))


@pytest.mark.parametrize("family", FAMILIES)
def test_more_members_keep_the_class_signal(family):
    one, eight = (
        class_distance(
            riskdossier.Embedder(family, weights="compact", members=members).fit(KNOWN, KNOWN_Y).transform(LATER)
        )
        for members in (1, 8)
    )
    with_swapped_codes = class_distance(context(family, members=8).fit().embed(LATER))
    assert eight > 0.8 * one and with_swapped_codes < 0.6 * one


def test_a_run_whose_members_cancel_says_so(tmp_path, monkeypatch):
    from riskdossier.api.steps import training

    config = settings(
        tmp_path, **QUICK | {"embeddings": {"tabpfn": COMPACT["tabpfn"] | {"members": 4}}}, backtest=False
    )
    assert checks_of(gather(config)[0])["environment.members"].status == "passed"
    agreeing = training.embedding_context
    monkeypatch.setattr(training, "embedding_context", lambda *given: replace(agreeing(*given), shuffle_classes=True))
    assert "environment.members" in [finding.id for finding in gather(config)[0].findings]


def test_a_fast_path_that_disagrees_stops_the_run(tmp_path, monkeypatch):
    from riskdossier.pipeline.foundation.tabicl import Model

    vectors = Model._row_vectors
    monkeypatch.setattr(Model, "_row_vectors", lambda self, cells: vectors(self, cells) + 0.001)
    record, scores = gather(settings(tmp_path, **QUICK | {"embeddings": {"tabicl": COMPACT["tabicl"]}}))
    assert [check.id for check in record.blocked] == ["environment.fast-path"] and scores is None


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("fault", ["truncated", "the other model's"])
def test_a_damaged_checkpoint(tmp_path, family, fault):
    own, other = ((COMPACT_FOLDER / f"{each}.ckpt").read_bytes() for each in sorted(FAMILIES, key=family.__ne__))
    (tmp_path / "w.ckpt").write_bytes(own[:9000] if fault == "truncated" else other)
    with pytest.raises(riskdossier.InputError, match=f"w.ckpt does not load as a {family}"):
        gather(settings(tmp_path, **QUICK | {"embeddings": {family: {"weights": tmp_path / "w.ckpt"}}}))


def test_weights_from_a_file_raise_the_licence_finding(tmp_path):
    weights = COMPACT["tabicl"] | {"weights": COMPACT_FOLDER / "tabicl.ckpt"}
    record, _ = gather(settings(tmp_path, **QUICK | {"embeddings": {"tabicl": weights}}))
    assert {check.id: check.status for check in record.criteria}["weights.licence"] == "failed"


class Hub(BaseHTTPRequestHandler):
    """Serves the compact TabICL under the published name, and refuses the rest."""

    def do_HEAD(self):
        source, self.content = PUBLISHED["tabicl"], (COMPACT_FOLDER / "tabicl.ckpt").read_bytes()
        served = self.path.startswith(f"/{source.repository}/resolve/") and self.path.endswith(source.file)
        self.content = self.content if served else b""
        self.send_response(200 if served else 403)
        for name, value in {
            "X-Repo-Commit": "a" * 40,
            "ETag": f'"{sha256(self.content)}"',
            "Content-Length": len(self.content),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.content)


def test_published_weights_come_from_the_hub_or_end_the_run(tmp_path):
    code = "import sys; from pathlib import Path; from riskdossier.pipeline.foundation.checkpoints import *\n"
    code += "print(find_checkpoint('tabicl', EmbeddingConfig(), Path())[1].model_dump_json())"
    (tmp_path / "c.yml").write_text(json.dumps(settings(tmp_path)))
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": "0",
        }
        fetched = json.loads(python(code, **hub).stdout)
        refused = python(
            "from riskdossier.cli.main import main; main()", "run", tmp_path / "c.yml", "--out", tmp_path / "out", **hub
        )
        server.shutdown()
    assert (fetched["kind"], fetched["revision"]) == ("published", "a" * 40)
    assert (
        fetched["sha256"] == sha256((COMPACT_FOLDER / "tabicl.ckpt").read_bytes())
        and json.loads(python(code, **hub).stdout) == fetched
    )
    assert refused.returncode == 3 and all(
        word in refused.stderr for word in ("tabpfn", "`compact`", "path of a checkpoint")
    )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("first", ["", "import huggingface_hub.file_download"], ids=["us first", "the hub first"])
def test_a_download_sends_no_telemetry(tmp_path, first):
    sent = []

    class Listening(Hub):
        def log_message(self, *_):
            sent.append((self.path, self.headers["User-Agent"]))

    code = f"{first}\nfrom riskdossier.pipeline.foundation.checkpoints import *\n"
    code += "find_checkpoint('tabicl', EmbeddingConfig(), Path())"
    with ThreadingHTTPServer(("127.0.0.1", 0), Listening) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "0"}
        done = python(code, **hub, HF_HUB_DISABLE_TELEMETRY="0", DISABLE_TELEMETRY="0", DO_NOT_TRACK="0")
        server.shutdown()
    assert done.returncode == 0 and sent, done.stderr
    assert [each for each in sent if "/resolve/" not in each[0] or "torch/" in each[1] or "agent/" in each[1]] == []


@pytest.mark.parametrize("family", FAMILIES)
def test_the_embedder_in_a_pipeline(family):
    embedder = riskdossier.Embedder(family, weights="compact", members=1, folds=3)
    pipeline = make_pipeline(embedder, LogisticRegression(max_iter=1000)).fit(KNOWN, np.where(KNOWN_Y, "yes", "no"))
    scores = pipeline.predict_proba(LATER)[:, 1]
    assert roc_auc_score(LATER_Y, scores) > 0.95 and embedder.transform(LATER[:1]).shape == (
        1,
        len(embedder.get_feature_names_out()),
    )
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict_proba(LATER)[:, 1], scores)


def test_fit_transform_embeds_each_row_by_a_model_that_never_saw_it():
    embedder = riskdossier.Embedder(weights="compact", members=1, folds=3)
    embedded = embedder.fit_transform(KNOWN, KNOWN_Y)
    assert np.abs(embedded - embedder.transform(KNOWN)).max() > 1e-2
    for known, held in StratifiedKFold(3, shuffle=True, random_state=0).split(KNOWN, KNOWN_Y):
        np.testing.assert_allclose(
            embedded[held], embedder.fit(KNOWN[known], KNOWN_Y[known]).transform(KNOWN[held]), atol=1e-5
        )
