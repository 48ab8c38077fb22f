"""A foundation model over many rows, in shards that the cache keeps and a cluster shares out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass

import numpy as np

from ...core.code_digest import EMBEDDING
from ..runtime.blocks import ColumnBlock
from ..runtime.cache import Arrays, digest
from ..runtime.compute import Job
from ..runtime.runner import TaskRunner
from .context import Context, FoundationModel, SelfCheck

SHARD_ROWS = 2048


@dataclass(frozen=True)
class EmbeddedRows:
    block: ColumnBlock
    members: int
    """As many as the library really used, which may be fewer than were asked for."""


def shard_count(rows: int) -> int:
    return math.ceil(rows / SHARD_ROWS)


def embed(runner: TaskRunner, context: Context, raw: np.ndarray, first_row: int = 0) -> EmbeddedRows:
    """The embeddings of `raw`, from `first_row` on."""
    key = digest("embeddings", _context_key(context), raw, first_row)

    def work() -> EmbeddedRows:
        embedded = None
        for start, result in _shards(runner, context, _embed, raw, first_row):
            if embedded is None:
                block = ColumnBlock(context.family, key, len(raw), result["values"].shape[1], runner.device)
                embedded = EmbeddedRows(block, int(result["members"]))
            embedded.block.write(start, result["values"])
        assert embedded
        return embedded

    return runner.remembered(key, work)


def member_log_odds(runner: TaskRunner, context: Context, raw: np.ndarray) -> np.ndarray:
    """The foundation model's own prediction, `(rows, members)`."""

    def work() -> np.ndarray:
        results = dict(_shards(runner, context, _score, raw, 0))
        return np.concatenate([results[start]["values"] for start in sorted(results)])

    return runner.remembered(digest("log-odds", _context_key(context), raw), work)


def self_check(runner: TaskRunner, context: Context) -> SelfCheck:
    job = _job("self-check", context, _as_it_is, _self_check)
    found = dict(runner.map(job, [None]))[0]
    return SelfCheck(float(found["gap"]), float(found["agreement"]) if "agreement" in found else None)


def _context_key(context: Context) -> str:
    settings = (
        context.members,
        context.seed,
        context.device,
        context.float_type,
        context.shuffle_classes,
        context.shuffle_columns,
    )
    return digest(context.family, context.checkpoint.sha256, context.features, context.positive, settings)


def _job(name: str, context: Context, prepare: Callable, work: Callable) -> Job:
    return Job(digest(name, _context_key(context)), lambda: context, prepare, work, one_core=False, code=EMBEDDING)


def _shards(
    runner: TaskRunner, context: Context, work: Callable, raw: np.ndarray, first_row: int
) -> Iterator[tuple[int, Arrays]]:
    """Each shard's result under its first row."""
    starts = range(first_row, len(raw), SHARD_ROWS)
    job = _job(work.__name__, context, Context.fit, work)
    for at, result in runner.map(job, [raw[start : start + SHARD_ROWS] for start in starts]):
        yield starts[at], result


def _embed(model: FoundationModel, rows: np.ndarray) -> Arrays:
    return {"values": model.embed(rows), "device": model.device, "members": model.members}


def _score(model: FoundationModel, rows: np.ndarray) -> Arrays:
    return {"values": model.margins(rows), "device": model.device}


def _self_check(context: Context, _: None) -> Arrays:
    return {name: value for name, value in asdict(context.self_check()).items() if value is not None}


def _as_it_is(context: Context) -> Context:
    return context
