"""Time and memory of the whole job with 733 features. It has no baseline.

The compact weights stand in, projected to the published models' widths: what is measured is everything but the
transformers' own arithmetic, which the embedding cases cover.
"""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from measure import Case, Setting

WIDTHS = {"tabicl": 512, "tabpfn": 192}
ROWS = 284_807
ROLES = {"time": "time", "target": "fraud", "id": "payment_id", "entities": ["customer_id", "merchant_id"]}


def _write_table(rows: int, setting: Setting) -> None:
    import riskdossier

    riskdossier.simulate(rows, extra_features=14).to_parquet(setting.folder / f"{rows}.parquet")


def _widened(method: Any, width: int) -> Any:
    def embed(model: Any, rows: np.ndarray) -> np.ndarray:
        narrow = method(model, rows)
        return narrow @ np.random.default_rng(0).normal(0, 0.1, (narrow.shape[-1], width)).astype(np.float32)

    return embed


def _job(rows: int, setting: Setting) -> dict[str, float]:
    import riskdossier

    for family, width in WIDTHS.items():
        model = import_module(f"riskdossier.pipeline.foundation.{family}").Model
        model.embed_by_member = _widened(model.embed_by_member, width)
        model.embed_plainly = _widened(model.embed_plainly, width)
    config = {
        "model": {"id": "scale"},
        "data": {"path": setting.folder / f"{rows}.parquet", **ROLES},
        "embeddings": {family: {"weights": "compact", "members": 1, "context_rows": 100} for family in WIDTHS},
        "tuning": {"candidates": 1},
        "comparison": {"candidate": "raw"},
        "compute": {"device": setting.device},
    }
    record = riskdossier.run(config, setting.folder / f"scale-{rows}", cache=False).record
    kinds = {stage.name.split()[0] for stage in record.run.stages}
    spent = {
        f"{kind} s": sum(s.seconds for s in record.run.stages if s.name.startswith(kind)) for kind in sorted(kinds)
    }
    return {"features": record.tuning["raw+tabicl+tabpfn"].features} | spent


CASES = {
    name: Case(partial(_write_table, rows), partial(_job, rows))
    for name, rows in (("scale", ROWS), ("scale-10x", 10 * ROWS))
}
