"""The XGBoost arms, and the embeddings that they stand on."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from ...core.config import Family
from ...core.text import listed
from ...evidence.record.judgements import Check
from ...validation.gates.schema import check_embeddings
from ...validation.rule import Rule
from ..foundation.context import Context
from ..models.design import ColumnBlock, DesignMatrix
from ..runtime.cache import digest
from .data import TrainedModel, TrainingData
from .embedding import embed, sample_context, self_check
from .fitting import train

TOLERANCES = {"float32": 1e-4, "float16": 5e-2}
FAST_PATH = Rule(
    "environment.fast-path",
    "The fast embedding path equals the library's own",
    "The fast embedding path disagrees with the library",
    "Install the library versions of requirements.lock, and use `compute.precision: float32`.",
)


def embedding_context(training: TrainingData, family: Family) -> Context:
    return sample_context(training, family, f"Context of the {family} embeddings", training.split.context)


def embed_windows(training: TrainingData) -> tuple[dict[Family, ColumnBlock], list[Check]]:
    """Every row after the context, but for the label-delay gap."""
    contexts: dict[Family, Context] = {
        family: embedding_context(training, family) for family in training.config.families
    }
    if not contexts:
        return {}, []
    gaps = {family: self_check(training, context) for family, context in contexts.items()}
    limit = TOLERANCES[next(iter(contexts.values())).float_type]
    observed = "largest difference: " + listed([f"{family} {gap:.0e}" for family, gap in gaps.items()])
    agreement = FAST_PATH.judge(all(gap <= limit for gap in gaps.values()), observed, f"{limit:.0e}")
    if agreement.blocks:
        return {}, [agreement]
    spans = [slice(training.split.train.start, training.split.calibration.stop), training.split.holdout]
    blocks: dict[Family, ColumnBlock] = {
        family: embed(training, f"Embedding with {family}", context, training.raw.raw, spans)
        for family, context in contexts.items()
    }
    return blocks, [agreement, check_embeddings({family: block.extremes for family, block in blocks.items()})]


def train_arms(
    training: TrainingData, blocks: Mapping[Family, ColumnBlock], first_rows: Mapping[str, int]
) -> dict[str, TrainedModel]:
    def redesign(families: tuple[Family, ...], raw: np.ndarray, stage: str) -> DesignMatrix:
        contexts = (embedding_context(training, family) for family in families)
        return DesignMatrix(
            raw, digest(raw), tuple(embed(training, stage, each, raw, [slice(0, len(raw))]) for each in contexts)
        )

    arms = {}
    for name, families in training.config.arms.items():
        design = DesignMatrix(training.raw.raw, training.raw.key, tuple(blocks[family] for family in families))
        arms[name] = train(training, name, "xgboost", design, first_rows[name], partial(redesign, families))
    return arms
