"""Tuning and the whole job, on the public tables that RISKDOSSIER_TEST_DATA holds."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import stock
from embeddings import fast_path, full_size
from measure import Case, Setting, stopwatch

CARD_CUTS = [47700, 120400, 132930, 145250]
TABLES = {
    "card": {
        "data": {"path": "ulb-card-fraud-sample.parquet", "time": "Time", "target": "Class", "weight": "weight"},
        "windows": {"cuts": CARD_CUTS},
    },
    "handbook": {
        "data": {
            "path": "handbook-transactions.parquet",
            "time": "TX_DATETIME",
            "target": "TX_FRAUD",
            "exclude": ["TRANSACTION_ID", "CUSTOMER_ID", "TERMINAL_ID", "TX_FRAUD_SCENARIO"],
        }
    },
}


def data_folder() -> Path:
    if "RISKDOSSIER_TEST_DATA" not in os.environ:
        raise SystemExit("Set RISKDOSSIER_TEST_DATA to the folder of the public tables: see docs/performance.md.")
    return Path(os.environ["RISKDOSSIER_TEST_DATA"])


def _config(table: str, setting: Setting, **more: Any) -> Any:
    from riskdossier.core.config import load_config

    settings = (
        {"model": {"id": table}, "seed": setting.seed, "compute": {"device": setting.device}} | TABLES[table] | more
    )
    return load_config(settings, folder=data_folder())


def _training_data(table: str, setting: Setting) -> tuple[Any, Any]:
    from riskdossier.pipeline.runtime.runner import TaskRunner
    from riskdossier.pipeline.training.data import TrainingData
    from riskdossier.tables.loading import load_dataset
    from riskdossier.tables.windows import cut_windows

    config = _config(table, setting)
    dataset = load_dataset(config)
    split = cut_windows(dataset.time, dataset.clock, config.windows, folds=5)
    return dataset, TrainingData(config, dataset, split, {}, TaskRunner(device=setting.device))


def _embed_card_data(setting: Setting) -> None:
    dataset, training = _training_data("card", setting)
    known = training.class_capped_sample("context", training.split.context, stock.CONTEXT_NEGATIVES)
    np.save(
        setting.folder / "card.npy",
        fast_path(
            "tabicl",
            setting,
            training.raw.raw[known],
            training.positive[known],
            training.schema.encode(dataset.features),
            2,
        ),
    )


def _tune(ours: bool, table: str, setting: Setting) -> dict[str, float]:
    import xgboost  # noqa: F401
    from sklearn.metrics import average_precision_score

    from riskdossier.pipeline.models.design import DesignMatrix
    from riskdossier.pipeline.runtime.blocks import ColumnBlock
    from riskdossier.pipeline.training.fitting import train
    from riskdossier.pipeline.training.members import Recipe

    dataset, training = _training_data(table, setting)
    split, design = training.split, DesignMatrix(training.schema.encode(dataset.features), "raw")
    if table == "card":
        embedded = np.load(setting.folder / "card.npy")
        design = DesignMatrix(
            design.raw, design.key, (ColumnBlock("tabicl", "tabicl", *embedded.shape, setting.device),)
        )
        design.blocks[0].write(0, embedded)
    with stopwatch() as figures:
        if ours:
            scorer: Any = train(training, Recipe("arm", "xgboost", design, split.train.start)).fit.scorer
            scores = scorer.predict(design, np.r_[split.holdout])
        else:
            rows = np.arange(split.train.start, split.validation.stop)
            model = stock.tune(
                design.take(rows), dataset.label[rows].astype(int), dataset.weight[rows], setting.seed, setting.device
            )
            scores = model.predict_proba(design.take(np.r_[split.holdout]))[:, 1]
    truth, weight = dataset.positive[split.holdout], dataset.weight[split.holdout]
    return figures | {"average precision": float(average_precision_score(truth, scores, sample_weight=weight))}


def _our_job(setting: Setting) -> dict[str, float]:
    import riskdossier

    config = _config(
        "card", setting, embeddings={"tabicl": {"weights": full_size("tabicl", setting), "members": stock.JOB_MEMBERS}}
    )
    record = riskdossier.run(config, setting.folder / f"whole-job-{setting.seed}", cache=False).record
    spent = {stage.name: stage.seconds for stage in record.run.stages}
    tuning = {f"tuning {name} s": spent[f"Tuning {name}"] + spent[f"Fitting {name}"] for name in config.arms}
    return tuning | {name: record.models[name].holdout.average_precision.value for name in config.arms}


def _stock_job(setting: Setting) -> dict[str, float]:
    import pandas as pd

    table = pd.read_parquet(data_folder() / TABLES["card"]["data"]["path"]).sort_values("Time")
    raw = table.drop(columns=["Time", "Class", "weight"]).to_numpy(np.float32)
    cuts = np.searchsorted(table["Time"], CARD_CUTS).tolist()
    known = (raw, table["Class"].to_numpy(), table["weight"].to_numpy())
    return stock.whole_job(*known, cuts, full_size("tabicl", setting), setting.seed, setting.device)


CASES = {
    "tuning-handbook": Case(
        lambda _: data_folder(), partial(_tune, True, "handbook"), partial(_tune, False, "handbook"), seeded=True
    ),
    "tuning-wide": Case(_embed_card_data, partial(_tune, True, "card"), partial(_tune, False, "card"), seeded=True),
    "whole-job": Case(partial(full_size, "tabicl"), _our_job, _stock_job, seeded=True),
}
