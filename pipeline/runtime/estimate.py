"""What a run will take, before it starts: memory and disk by arithmetic, time by a short probe."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...core import machine
from ...core.config import Config, Family
from ...core.errors import OutsideError
from ...core.files import results_cache
from ...tables.dataset import Dataset, Split
from ..foundation.context import Checkpoint
from ..foundation.shards import SHARD_ROWS
from ..models.learners import TrainingRows, learner
from ..training.arms import embedding_context
from ..training.backtest import MOST_FOLD_ORIGINS
from ..training.data import TrainingData
from ..training.fitting import member_negatives
from ..training.members import DERIVED_A_MEMBER
from ..training.tuning import bag_size, trial_negatives, trials_by_fold
from . import devices
from .blocks import CHUNK_ROWS
from .runner import TaskRunner

# Embedding width, and floats that a context cell holds: for the full-size architectures, and for the compact ones.
SHAPES = {"tabicl": ((512, 0), (64, 0)), "tabpfn": ((192, 12 * 64), (32, 3 * 32))}
BASE_BYTES = {False: 0.55e9, True: 0.95e9}  # the libraries and Quarto, without and with torch
TYPICAL = {
    "trees": 60,
    "max_depth": 4,
    "learning_rate": 0.1,
    "subsample": 0.87,
    "colsample_bytree": 0.87,
    "balance": 0.5,
}
MEAN_TREES = 550
LATE_TREES = 0.65  # later trees find fewer splits than the probe's, and cost less
LATER_FITS = 1.5  # a final fit has more rows than the middle fold
JOIN_SECONDS = 0.06  # for each member
PROBE_CONTEXT, PROBE_ROWS, PROBE_FIT_ROWS = 600, 512, 20_000
REPORT_SECONDS, SECONDS_A_SCORE = 6.0, 1.2e-6


@dataclass(frozen=True)
class Workload:
    config: Config
    dataset: Dataset
    split: Split
    checkpoints: dict[Family, Checkpoint]


@dataclass(frozen=True)
class Cost:
    seconds: float
    memory: float
    """Bytes, at the peak."""
    disk: float


def _shape(workload: Workload, family: Family) -> tuple[int, int]:
    return SHAPES[family][workload.checkpoints[family].source == "compact"]


def space(workload: Workload) -> tuple[float, float]:
    """Bytes of memory at the peak, and of disk for the embeddings."""
    config, split, (rows, features) = workload.config, workload.split, workload.dataset.features.shape
    derived = sum(_shape(workload, family)[0] for family in config.families)
    width, models = features + derived, 3 * (len(config.arms) + len(config.challengers)) + 2 * len(config.supplied)
    memory = BASE_BYTES[bool(config.families)] + rows * (100 + 12 * features) + len(split.judged) * (200 + 16 * models)
    if config.train:
        a_member = member_negatives(
            split.calibration.stop, int(workload.dataset.positive.sum()), config.tuning.fit_rows
        )
        fit_rows = min(split.calibration.stop, bag_size(config.tuning.candidates) * a_member)
        fold_rows = max(fold.stop - fold.start for fold in split.folds)
        memory += width * max(8 * fit_rows, 6 * fold_rows, 8 * min(CHUNK_ROWS, rows))
    for family in config.families if not config.compute.scheduler else ():
        settings, (embedding, cached) = config.embeddings[family], _shape(workload, family)
        cells = min(split.context.stop, settings.context_rows) * (features + 4)
        memory += 4 * cells * (settings.members * cached + 6 * embedding)
        if embedding > 100:  # a full-size checkpoint: its bytes, and two copies of its network
            memory += 3 * 110e6
    return memory, 4.0 * derived * (rows - split.context.stop + 2 * (split.holdout.stop - split.holdout.start))


def require_room(workload: Workload) -> None:
    memory, disk = space(workload)
    free = shutil.disk_usage(results_cache()).free
    if memory > machine.memory():
        need = f"about {memory / 1e9:.1f} GB of memory, and this machine has {machine.memory() / 1e9:.1f}"
        raise OutsideError(
            f"This job needs {need}. Lower `members`, `context_rows` or `tuning.fit_rows`, or exclude features."
        )
    if disk > free:
        need = f"about {disk / 1e9:.1f} GB of disk for its embeddings, and {results_cache()} has {free / 1e9:.1f} free"
        raise OutsideError(
            f"This job needs {need}. Run `riskdossier cache --clear`, or point RISKDOSSIER_HOME elsewhere."
        )


def estimate(workload: Workload) -> Cost:
    """For this machine and an empty cache. Challengers count as one more arm each; studies are left out."""
    config = workload.config
    models = 3 * (len(config.arms) + len(config.challengers)) + 2 * len(config.supplied)
    seconds = REPORT_SECONDS + SECONDS_A_SCORE * len(workload.split.judged) * (models + 4) * (
        1 + len(workload.dataset.entities)
    )
    if config.train:
        device = devices.local_device(config.compute.device)
        training = TrainingData(
            config, workload.dataset, workload.split, workload.checkpoints, TaskRunner(device=device)
        )
        seconds += sum(_embedding_seconds(training, family) for family in config.families)
        widths = [sum(_shape(workload, family)[0] for family in families) for families in config.arms.values()]
        widths += [0] * len(config.challengers)
        arms = {width: _arm_seconds(training, width) for width in set(widths)}
        seconds += sum(arms[width][0] for width in widths)
        if config.backtest:  # of an embedding arm, and of a raw one if either has a rival
            compared = config.families or config.supplied or config.comparison.incumbent
            seconds += sum(arms[width][1] for width in {0, max(widths)}) if compared else 0
    return Cost(seconds, *space(workload))


def _timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _embedding_seconds(training: TrainingData, family: Family) -> float:
    context, split = embedding_context(training, family), training.split
    compact = context.checkpoint.source == "compact"  # its fixed costs matter, and a longer probe is cheap
    small = replace(context.part(PROBE_CONTEXT), members=min(context.members, 4 if compact else 1))
    model = small.load()
    width = model.embed(training.raw.raw[:2]).shape[1]
    rows = training.raw.raw[: SHARD_ROWS if compact else PROBE_ROWS]
    a_row = min(_timed(lambda: model.embed(rows)) for _ in range(1 + compact)) / len(rows) / model.members
    if family == "tabpfn":  # a row attends to the whole context; TabICL's rows attend to a summary of fixed size
        a_row *= (14 * width + 500 + len(context.positive)) / (14 * width + 500 + len(small.positive))
    holdout = split.holdout.stop - split.holdout.start
    scored = len(split.judged) if family in training.config.challengers else 0
    # One holdout more stands for the stress test, which embeds two if the candidate has embeddings, and else none.
    return (
        a_row
        * context.members
        * (2 * len(context.positive) + len(training.frame) - split.train.start + 2 * holdout + scored)
    )


def _arm_seconds(training: TrainingData, derived: int) -> tuple[float, float]:
    """To build an arm, and to backtest it. Mixtures of the raw features stand in for embeddings."""
    split, xgboost, tuning = training.split, learner("xgboost"), training.config.tuning
    mixing = (
        training.random("probe").normal(size=(training.raw.width, min(derived, DERIVED_A_MEMBER))).astype(np.float32)
    )

    def a_model(negatives: int) -> tuple[float, float]:
        """Seconds on one core to fit, and to predict one row."""
        rows = training.class_capped_sample("probe", slice(0, split.validation.stop), min(negatives, PROBE_FIT_ROWS))
        raw = training.raw.take(rows)
        features = np.hstack([raw, np.tanh(np.nan_to_num(raw)) @ mixing])
        rows_to_fit = TrainingRows(
            features, training.positive[rows], training.weight[rows], training.categorical, "cpu", 1, 0
        )
        scale, started = MEAN_TREES / TYPICAL["trees"], time.perf_counter()
        model, _ = xgboost.fit(rows_to_fit, TYPICAL)
        seconds, predict = time.perf_counter() - started, xgboost.load(model, "cpu", 1)
        a_row = _timed(lambda: predict(features)) / len(rows)
        return LATE_TREES * scale * seconds * max(negatives / PROBE_FIT_ROWS, 1), a_row * scale

    folds = [fold for fold in split.describe_folds(training.positive) if fold.valid]
    middle, size = folds[len(folds) // 2], bag_size(tuning.candidates)
    trial, a_row = a_model(trial_negatives(middle.train_rows, middle.train_positives))
    member, _ = a_model(member_negatives(middle.train_rows, middle.train_positives, tuning.fit_rows))
    search = sum(trials_by_fold(tuning.candidates, len(folds))) * (trial + a_row * middle.validation_rows)
    bags = 2 * size * (LATER_FITS * member + a_row * 2 * len(split.judged))
    backtest = size * (min(len(folds), MOST_FOLD_ORIGINS) + 1) * (member + a_row * middle.validation_rows)
    cores = min(machine.cores(), 8)
    return (search + bags) / cores + 2 * size * JOIN_SECONDS, backtest / cores
