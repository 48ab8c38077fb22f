"""Foundation models at work: embeddings and direct scores, shard by shard."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from ...core.config import Family
from ..foundation.context import Context, Model
from ..models.design import ColumnBlock
from ..runtime.cache import Arrays, digest
from ..runtime.compute import Job
from .data import TrainedModel, TrainingData

SHARD_ROWS = 2048


def sample_context(training: TrainingData, family: Family, purpose: str, span: slice) -> Context:
    settings, compute = training.config.embeddings[family], training.runner.compute
    rows = training.class_capped_sample(purpose, span, settings.context_rows)
    known = (training.raw.take(rows), training.positive[rows])
    return Context(
        family,
        training.checkpoints[family],
        *known,
        settings.members,
        training.config.seed,
        compute.device,
        training.float_type,
    )


def context_key(context: Context) -> str:
    settings = (context.members, context.seed, context.device, context.float_type)
    return digest(context.family, context.checkpoint.sha256, context.features, context.positive, settings)


def _embed(model: Model, rows: np.ndarray) -> Arrays:
    return {"values": model.embed(rows), "device": model.device, "members": model.members}


def _score(model: Model, rows: np.ndarray) -> Arrays:
    return {"values": model.margins(rows), "device": model.device}


def _self_check(context: Context, _: None) -> Arrays:
    return {"gap": context.self_check()}


def _as_it_is(context: Context) -> Context:
    return context


def self_check(training: TrainingData, context: Context) -> float:
    job = Job(digest("self-check", context_key(context)), lambda: context, _as_it_is, _self_check, one_core=False)
    return float(dict(training.runner.map(f"Checking {context.family}", job, [None]))[0]["gap"])


def _shards(
    training: TrainingData, stage: str, context: Context, work: Callable, raw: np.ndarray, spans: Sequence[slice]
) -> Iterator[tuple[int, Arrays]]:
    """Each shard's result under its first row."""
    shards = [
        slice(at, min(at + SHARD_ROWS, span.stop)) for span in spans for at in range(span.start, span.stop, SHARD_ROWS)
    ]
    job = Job(digest(work.__name__, context_key(context)), lambda: context, Context.fit, work, one_core=False)
    return (
        (shards[at].start, result) for at, result in training.runner.map(stage, job, [raw[shard] for shard in shards])
    )


def embed(training: TrainingData, stage: str, context: Context, raw: np.ndarray, spans: Sequence[slice]) -> ColumnBlock:
    block = None
    for start, result in _shards(training, stage, context, _embed, raw, spans):
        block = block or ColumnBlock(
            context.family, context_key(context), len(raw), result["values"].shape[1], training.device
        )
        block.write(start, result["values"])
        training.members[context.family] = int(result["members"])
    assert block
    return block


def member_margins(training: TrainingData, context: Context, raw: np.ndarray, stage: str) -> np.ndarray:
    results = dict(_shards(training, stage, context, _score, raw, [slice(0, len(raw))]))
    return np.concatenate([results[start]["values"] for start in sorted(results)])


def direct_margins(training: TrainingData, context: Context, raw: np.ndarray, stage: str) -> np.ndarray:
    return member_margins(training, context, raw, stage).mean(1)


def direct_scorer(training: TrainingData, family: Family) -> TrainedModel:
    """The foundation model's own prediction, with a context from all rows before calibration."""
    context = sample_context(
        training, family, f"Context of {family} as a scorer", slice(0, training.split.validation.stop)
    )
    stage = f"Scoring with {family}"
    members = member_margins(training, context, training.raw.take(training.split.judged), stage)
    rescore = partial(direct_margins, training, context)
    return TrainedModel(family, members.mean(1), training.runner.seconds(stage), rescore, members=members)
