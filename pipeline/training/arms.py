"""The XGBoost arms, and the embeddings that they stand on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...core.config import Family
from ..foundation.context import Context
from ..foundation.shards import embed, fast_path_gap, shard_count
from ..models.derived import Embedding
from ..models.design import DesignMatrix
from ..runtime.blocks import ColumnBlock
from .data import TrainingData
from .fitting import Recipe, TrainedModel, train


@dataclass(frozen=True)
class EmbeddedWindows:
    context: Context
    block: ColumnBlock
    """From the train window through the calibration window."""
    members: int
    extremes: np.ndarray
    """The least and the greatest value of each dimension, the holdout included."""
    seconds: float


def embedding_context(training: TrainingData, family: Family) -> Context:
    return training.context(family, f"Context of the {family} embeddings", training.split.context)


def measure_fast_path(training: TrainingData, context: Context) -> float:
    with training.runner.stage(f"Checking {context.family}"):
        return fast_path_gap(training.runner, context)


def embed_windows(training: TrainingData, context: Context) -> EmbeddedWindows:
    """The holdout is embedded now, so that unusable values stop the run before training. The runner remembers it."""
    runner, holdout = training.runner, training.schema.encode(training.holdout)
    first_row = training.split.train.start
    with runner.stage(f"Embedding with {context.family}") as stage:
        runner.plan(shard_count(len(training.frame) - first_row) + shard_count(len(holdout)))
        known, later = embed(runner, context, training.raw.raw, first_row), embed(runner, context, holdout)
    (least, greatest), (least_later, greatest_later) = known.block.extremes, later.block.extremes
    extremes = np.array([np.minimum(least, least_later), np.maximum(greatest, greatest_later)])
    return EmbeddedWindows(context, known.block, known.members, extremes, stage.seconds)


def train_arms(
    training: TrainingData, embedded: Mapping[Family, EmbeddedWindows], first_rows: Mapping[str, int]
) -> dict[str, TrainedModel]:
    arms = {}
    for name, families in training.config.arms.items():
        used = [embedded[family] for family in families]
        design = DesignMatrix(training.raw.raw, training.raw.key, tuple(each.block for each in used))
        recipe = Recipe(name, "xgboost", design, first_rows[name], tuple(Embedding(each.context) for each in used))
        arms[name] = train(training, recipe, embedding_seconds=sum(each.seconds for each in used))
    return arms
