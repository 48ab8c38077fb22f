"""The baseline: the stock recipe, as plain library calls with their default threads."""

import time
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

CHUNK_ROWS = 4096
CONTEXT_NEGATIVES = 4000
JOB_MEMBERS = 4


def embed_tabicl(
    weights: Path, known: np.ndarray, labels: np.ndarray, rows: np.ndarray, members: int, device: str
) -> np.ndarray:
    import torch
    from tabicl import TabICLClassifier

    model: Any = TabICLClassifier(members, model_path=weights, device=device, use_amp=False, random_state=0).fit(
        known, labels
    )
    network, settings, parts = model.model_, model.inference_config_, []
    for start in range(0, len(rows), CHUNK_ROWS):
        views = model.ensemble_generator_.transform(
            model.X_encoder_.transform(rows[start : start + CHUNK_ROWS]), mode="both"
        )
        each = []
        for view in views.values():
            table, target = (torch.as_tensor(values, dtype=torch.float32, device=device) for values in view)
            with torch.no_grad():
                cells = network.col_embedder(table, target, mgr_config=settings.COL_CONFIG)
                each.append(network.row_interactor(cells, mgr_config=settings.ROW_CONFIG)[:, len(known) :].cpu())
        parts.append(torch.cat(each).mean(0).numpy())
    return np.concatenate(parts)


def embed_tabpfn(
    weights: Path, known: np.ndarray, labels: np.ndarray, rows: np.ndarray, members: int, device: str
) -> np.ndarray:
    import torch
    from tabpfn import TabPFNClassifier

    model = TabPFNClassifier(
        n_estimators=members,
        model_path=weights,
        device=device,
        ignore_pretraining_limits=True,
        inference_precision=torch.float32,
        inference_config={"FINGERPRINT_FEATURE": False},
        random_state=0,
    ).fit(known, labels)
    starts = range(0, len(rows), CHUNK_ROWS)
    return np.concatenate(
        [model.get_embeddings(rows[at : at + CHUNK_ROWS], data_source="test").mean(0) for at in starts]
    )


def tune(features: np.ndarray, labels: np.ndarray, weight: np.ndarray, seed: int, device: str) -> Any:
    """32 candidates on 5 expanding folds, then the best of them on all rows."""
    import sklearn
    from scipy.stats import loguniform, randint, uniform
    from sklearn.metrics import get_scorer
    from sklearn.model_selection import RandomizedSearchCV
    from xgboost import XGBClassifier

    ratio = weight[labels == 0].sum() / weight[labels == 1].sum()
    space = {
        "n_estimators": randint(200, 900),
        "max_depth": randint(2, 7),
        "learning_rate": loguniform(0.01, 0.2),
        "subsample": uniform(0.75, 0.25),
        "colsample_bytree": uniform(0.75, 0.25),
        "min_child_weight": loguniform(0.1, 10),
        "reg_alpha": loguniform(1e-4, 10),
        "reg_lambda": loguniform(0.1, 30),
        "max_delta_step": [0, 1, 5],
        "scale_pos_weight": [1, ratio**0.5, ratio],
    }
    edges = pairwise(np.linspace(0.35 * len(labels), len(labels), 6).astype(int))
    folds = [(np.arange(a), np.arange(a, b)) for a, b in edges if labels[:a].sum() >= 10 and labels[a:b].sum() >= 5]
    with sklearn.config_context(enable_metadata_routing=True):
        model: Any = XGBClassifier(tree_method="hist", device=device, random_state=seed)
        scorer: Any = get_scorer("average_precision")
        model, scorer = model.set_fit_request(sample_weight=True), scorer.set_score_request(sample_weight=True)
        search = RandomizedSearchCV(model, space, n_iter=32, scoring=scorer, cv=folds, random_state=seed)
        return search.fit(features, labels, sample_weight=weight).best_estimator_


def whole_job(
    raw: np.ndarray, labels: np.ndarray, weight: np.ndarray, cuts: Sequence[int], weights: Path, seed: int, device: str
) -> dict[str, float]:
    """Each arm's time to tune, and its holdout average precision. It has no gates, no intervals and no report."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.frozen import FrozenEstimator
    from sklearn.metrics import average_precision_score

    context, _, validation, holdout = cuts
    others = np.random.default_rng(seed).permutation(np.flatnonzero(labels[:context] == 0))[:CONTEXT_NEGATIVES]
    known = np.sort(np.r_[np.flatnonzero(labels[:context]), others])
    embedded = np.hstack(
        [raw[context:], embed_tabicl(weights, raw[known], labels[known], raw[context:], JOB_MEMBERS, device)]
    )
    results = {}
    for name, features, first in (
        ("raw", raw[context:], context),
        ("raw-all-history", raw, 0),
        ("raw+tabicl", embedded, context),
    ):
        y, w, a, b = labels[first:], weight[first:], validation - first, holdout - first
        started = time.perf_counter()
        model = tune(features[:a], y[:a], w[:a], seed, device)
        results[f"tuning {name} s"] = time.perf_counter() - started
        calibrated = CalibratedClassifierCV(FrozenEstimator(model)).fit(features[a:b], y[a:b], sample_weight=w[a:b])
        results[name] = float(
            average_precision_score(y[b:], calibrated.predict_proba(features[b:])[:, 1], sample_weight=w[b:])
        )
        model.fit(features[:b], y[:b], sample_weight=w[:b]).predict_proba(features[b:])
    return results
