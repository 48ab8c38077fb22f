"""Embeddings on the full-size architectures. This part needs only torch and the model's own library."""

from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import stock
from measure import Case, Setting, stopwatch

CONTEXT_ROWS, CONTEXT_POSITIVES, FEATURES = 4157, 157, 29
SHARD_ROWS = 2048


def full_size(family: str, setting: Setting) -> Path:
    from untrained import write_full_size

    path = setting.folder / f"full-size-{family}.ckpt"
    return path if path.exists() else write_full_size(family, setting.folder)


def fast_path(
    family: str, setting: Setting, known: np.ndarray, positive: np.ndarray, rows: np.ndarray, members: int
) -> np.ndarray:
    from riskdossier.pipeline.foundation.context import Checkpoint, Context

    path = full_size(family, setting)
    model = Context(
        family, Checkpoint(path.name, "", path.read_bytes()), known, positive, members, 0, setting.device
    ).fit()
    return np.concatenate([model.embed(rows[at : at + SHARD_ROWS]) for at in range(0, len(rows), SHARD_ROWS)])


def _side(name: str, family: str, rows: int, members: int, setting: Setting) -> dict[str, float]:
    random = np.random.default_rng(0)
    table = random.standard_t(5, (CONTEXT_ROWS + rows, FEATURES)).astype(np.float32)
    known, later, positive = (
        table[:CONTEXT_ROWS],
        table[CONTEXT_ROWS:],
        random.permutation(CONTEXT_ROWS) < CONTEXT_POSITIVES,
    )
    import_module(family)
    with stopwatch() as figures:
        if name == "ours":
            embedded = fast_path(family, setting, known, positive, later, members)
        else:
            plain = stock.embed_tabicl if family == "tabicl" else stock.embed_tabpfn
            embedded = plain(full_size(family, setting), known, positive.astype(int), later, members, setting.device)
    np.save(setting.folder / f"{family}-{name}.npy", embedded)
    return figures | {"rows/s a member": rows * members / figures["seconds"]}


def _gap(family: str, setting: Setting) -> str:
    ours, theirs = (np.load(setting.folder / f"{family}-{name}.npy") for name in ("ours", "baseline"))
    return f"largest difference {np.abs(ours - theirs).max():.1e}"


CASES = {
    family: Case(
        partial(full_size, family),
        partial(_side, "ours", family, rows, members),
        partial(_side, "baseline", family, rows, members),
        partial(_gap, family),
    )
    for family, rows, members in (("tabicl", 32_768, 2), ("tabpfn", 16_384, 1))
}
