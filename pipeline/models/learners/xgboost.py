"""XGBoost, the learner of every arm."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, logit

from ...runtime.blocks import arrays, on_host
from . import Parameters, Predict, TrainingRows, draw_boosting

SUFFIX = "ubj"
USES_GPU = True
RAW_BINS = 128
DERIVED_BINS = 32
draw = draw_boosting


def bin_edges(training: TrainingRows) -> Any:
    """A matrix whose distinct values in each column become XGBoost's histogram bins.

    Half are quantiles of the positives, where a rare event needs resolution, and half of the negatives.
    Derived columns get fewer, since a tree's cost grows with columns times bins.
    """
    module, raw = arrays(training.device), len(training.categorical)
    edges = []
    for rows in (np.flatnonzero(training.positive), np.flatnonzero(~training.positive)):
        rows = module.asarray(rows[:: max(len(rows) // 8192, 1)])
        ordered = np.sort(on_host(training.features[rows]), axis=0)
        levels = np.where(np.arange(ordered.shape[1]) < raw, RAW_BINS, DERIVED_BINS) // 2 - 1
        quantiles = np.floor(np.linspace(0, 1, RAW_BINS // 2 - 1)[:, None] * (levels - 1)) / (levels - 1)
        last = np.maximum((~np.isnan(ordered)).sum(0) - 1, 0)
        edges.append(np.take_along_axis(ordered, (quantiles * last).astype(int), axis=0))
    return module.asarray(np.concatenate(edges))


def _columns(training: TrainingRows) -> list[int]:
    raw, width = len(training.categorical), training.features.shape[1]
    derived = np.random.default_rng(training.seed).permutation(np.arange(raw, width))[: training.most_derived]
    return [*range(raw), *sorted(derived.tolist())]


def fit(training: TrainingRows, parameters: Parameters) -> tuple[bytes, str]:
    """A model of only some columns notes which, since XGBoost's own column sampling still pays for them all."""
    import xgboost

    columns, width = _columns(training), training.features.shape[1]
    if len(columns) < width:
        training = replace(training, features=training.features[:, columns])
    options: dict[str, Any] = {"max_bin": RAW_BINS, "nthread": training.threads}
    with ThreadPoolExecutor(1) as pool:  # in the main thread, XGBoost's callbacks would swallow a Ctrl-C
        build = partial(xgboost.QuantileDMatrix, **options)
        bins = pool.submit(build, bin_edges(training)).result()
        matrix = pool.submit(build, training.features, training.positive, weight=training.weight, ref=bins).result()
    settings = dict(parameters) | options | {"objective": "binary:logistic", "verbosity": 0}
    settings |= {"device": training.device, "seed": training.seed, "max_depth": int(parameters["max_depth"])}
    settings["scale_pos_weight"] = training.positive_weight(settings.pop("balance"))
    trees = int(settings.pop("trees"))
    booster = xgboost.Booster(settings, [matrix])
    for tree in range(trees):  # on small samples, the callbacks and the copy in `xgboost.train` cost too much
        booster.update(matrix, tree)
    if len(columns) < width:
        booster.set_attr(columns=json.dumps(columns), width=str(width))
    return bytes(booster.save_raw()), json.loads(booster.save_config())["learner"]["generic_param"]["device"]


def join(models: Sequence[bytes]) -> bytes:
    """All their trees in one booster, on all columns, with each leaf divided by the number of models."""
    import xgboost

    saved = [json.loads(xgboost.Booster(model_file=bytearray(each)).save_raw("json")) for each in models]
    trees, intercepts, joined = [], [], saved[0]["learner"]
    width = joined["attributes"].get("width", joined["learner_model_param"]["num_feature"])
    for member in (each["learner"] for each in saved):
        columns = json.loads(member["attributes"].get("columns", "null")) or range(int(width))
        intercepts += json.loads(member["learner_model_param"]["base_score"])
        for tree in member["gradient_booster"]["model"]["trees"]:
            nodes = zip(tree["split_conditions"], tree["left_children"], strict=True)
            tree["split_conditions"] = [value / len(models) if child == -1 else value for value, child in nodes]
            tree["split_indices"] = [columns[at] for at in tree["split_indices"]]
            tree["id"], tree["tree_param"]["num_feature"] = len(trees), width
            trees.append(tree)
    forest = joined["gradient_booster"]["model"]
    forest |= {"trees": trees, "tree_info": [0] * len(trees), "iteration_indptr": list(range(len(trees) + 1))}
    forest["gbtree_model_param"]["num_trees"] = str(len(trees))
    joined["learner_model_param"] |= {"num_feature": width, "base_score": f"[{expit(logit(intercepts).mean()):.9E}]"}
    joined["attributes"] = {}
    return bytes(xgboost.Booster(model_file=bytearray(json.dumps(saved[0]).encode())).save_raw())


def load(model: bytes, device: str, threads: int) -> Predict:
    import xgboost

    booster = xgboost.Booster(model_file=bytearray(model))
    booster.set_param({"device": device, "nthread": threads})
    columns = json.loads(booster.attr("columns") or "null") or slice(None)
    return lambda features: on_host(booster.inplace_predict(features[:, columns], predict_type="margin"))


def explainer(model: bytes, threads: int) -> Predict:
    """For a joined model, which reads all columns."""
    import xgboost

    booster = xgboost.Booster(model_file=bytearray(model))
    booster.set_param({"device": "cpu", "nthread": threads})
    return lambda features: booster.predict(xgboost.DMatrix(features), pred_contribs=True)[:, :-1]
