"""The XGBoost arms, and the embeddings that they stand on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...core.config import Family
from ..foundation.context import Context, SelfCheck
from ..foundation.shards import embed, self_check, shard_count
from ..models.derived import Embedding
from ..models.design import DesignMatrix
from ..runtime.blocks import ColumnBlock
from .data import TrainingData
from .fitting import TrainedModel, train
from .members import Recipe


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
    """Its members keep one order of the classes. With the libraries' swaps, their mean would cancel the signal."""
    context = training.context(family, f"Context of the {family} embeddings", training.split.context)
    return replace(context, shuffle_classes=False)


def check_embedding(training: TrainingData, context: Context) -> SelfCheck:
    with training.runner.stage(f"Checking {context.family}"):
        return self_check(training.runner, context)


def embed_windows(training: TrainingData, context: Context, label: str = "") -> EmbeddedWindows:
    """The holdout is embedded now, so that unusable values stop the run before training. The runner remembers it."""
    runner, holdout = training.runner, training.schema.encode(training.holdout)
    first_row = training.split.train.start
    with runner.stage(label or f"Embedding with {context.family}") as stage:
        runner.plan(shard_count(len(training.frame) - first_row) + shard_count(len(holdout)))
        known, later = embed(runner, context, training.raw.raw, first_row), embed(runner, context, holdout)
    (least, greatest), (least_later, greatest_later) = known.block.extremes, later.block.extremes
    extremes = np.array([np.minimum(least, least_later), np.maximum(greatest, greatest_later)])
    return EmbeddedWindows(context, known.block, known.members, extremes, stage.seconds)


def arm_recipe(training: TrainingData, name: str, embedded: Mapping[Family, EmbeddedWindows], first_row: int) -> Recipe:
    used = [embedded[family] for family in training.config.arms[name]]
    design = DesignMatrix(training.raw.raw, training.raw.key, tuple(each.block for each in used))
    return Recipe(name, "xgboost", design, first_row, tuple(Embedding(each.context) for each in used))


def train_arms(
    training: TrainingData, embedded: Mapping[Family, EmbeddedWindows], first_rows: Mapping[str, int]
) -> dict[str, TrainedModel]:
    return {
        name: train(
            training,
            arm_recipe(training, name, embedded, first_rows[name]),
            embedding_seconds=sum(embedded[family].seconds for family in families),
        )
        for name, families in training.config.arms.items()
    }
