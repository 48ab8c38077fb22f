"""XGBoost, with its histogram bins built once for all trials."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from ...runtime.blocks import arrays, on_host
from . import Parameters, Predict, TrainingRows, draw_boosting

SUFFIX = "ubj"
USES_GPU = True
RAW_BINS = 256
DERIVED_BINS = 32
draw = draw_boosting


def _bin_edges(training: TrainingRows) -> Any:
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


def prepare(training: TrainingRows) -> Callable[[Parameters], tuple[bytes, str]]:
    import xgboost

    options: dict[str, Any] = {"max_bin": RAW_BINS, "nthread": training.threads}
    with ThreadPoolExecutor(1) as pool:  # in the main thread, XGBoost's callbacks would swallow a Ctrl-C
        build = partial(pool.submit, xgboost.QuantileDMatrix, **options)
        bins = build(_bin_edges(training)).result()
        matrix = build(training.features, training.positive, weight=training.weight, ref=bins).result()
    fixed = {"objective": "binary:logistic", "device": training.device, "seed": training.seed, "verbosity": 0} | options

    def fit(parameters: Parameters) -> tuple[bytes, str]:
        settings = dict(parameters)
        trees, settings["max_depth"] = int(settings.pop("trees")), int(settings["max_depth"])
        settings["scale_pos_weight"] = training.positive_weight(settings.pop("balance"))
        booster = xgboost.train(fixed | settings, matrix, trees, verbose_eval=False)
        return bytes(booster.save_raw()), json.loads(booster.save_config())["learner"]["generic_param"]["device"]

    return fit


def load(model: bytes, device: str, threads: int) -> Predict:
    import xgboost

    booster = xgboost.Booster(model_file=bytearray(model))
    booster.set_param({"device": device, "nthread": threads})
    return lambda features: on_host(booster.inplace_predict(features, predict_type="margin"))
