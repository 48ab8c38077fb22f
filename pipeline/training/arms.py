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
from ..models.design import Block, Design
from ..runtime.cache import digest
from .data import Bench, Trained
from .embedding import embed, sample_context, self_check
from .fitting import train

TOLERANCES = {"float32": 1e-4, "float16": 5e-2}
FAST_PATH = Rule(
    "environment.fast-path",
    "The fast embedding path equals the library's own",
    "The fast embedding path disagrees with the library",
    "Install the library versions of requirements.lock, and use `compute.precision: float32`.",
)


def embedding_context(bench: Bench, family: Family) -> Context:
    return sample_context(bench, family, f"Context of the {family} embeddings", bench.split.context)


def embed_windows(bench: Bench) -> tuple[dict[Family, Block], list[Check]]:
    """Every row after the context, but for the label-delay gap."""
    contexts: dict[Family, Context] = {family: embedding_context(bench, family) for family in bench.config.families}
    if not contexts:
        return {}, []
    gaps = {family: self_check(bench, context) for family, context in contexts.items()}
    limit = TOLERANCES[next(iter(contexts.values())).precision]
    observed = "largest difference: " + listed([f"{family} {gap:.0e}" for family, gap in gaps.items()])
    agreement = FAST_PATH.judge(all(gap <= limit for gap in gaps.values()), observed, f"{limit:.0e}")
    if agreement.blocks:
        return {}, [agreement]
    spans = [slice(bench.split.train.start, bench.split.calibration.stop), bench.split.holdout]
    blocks: dict[Family, Block] = {
        family: embed(bench, f"Embedding with {family}", context, bench.raw.raw, spans)
        for family, context in contexts.items()
    }
    return blocks, [agreement, check_embeddings({family: block.extremes for family, block in blocks.items()})]


def train_arms(bench: Bench, blocks: Mapping[Family, Block], first_rows: Mapping[str, int]) -> dict[str, Trained]:
    def redesign(families: tuple[Family, ...], raw: np.ndarray, stage: str) -> Design:
        contexts = (embedding_context(bench, family) for family in families)
        return Design(
            raw, digest(raw), tuple(embed(bench, stage, each, raw, [slice(0, len(raw))]) for each in contexts)
        )

    arms = {}
    for name, families in bench.config.arms.items():
        design = Design(bench.raw.raw, bench.raw.key, tuple(blocks[family] for family in families))
        arms[name] = train(bench, name, "xgboost", design, first_rows[name], partial(redesign, families))
    return arms
