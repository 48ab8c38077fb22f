"""What `check` estimates, beside what the run then takes: `python benchmarks/estimates.py [JOB ...]`."""

import json
import os
import sys
import tempfile
from pathlib import Path

from measure import FIGURES, measure
from scale import ROLES
from training import TABLES, data_folder

CHECK = f"""import json, sys, riskdossier
cost = riskdossier.check(sys.argv[1]).cost
print({FIGURES!r} + json.dumps(dict(seconds=cost.seconds, GB=cost.memory / 1e9)))"""
JOBS = {
    "card-compact": (
        "card",
        {"embeddings": {"tabicl": {"weights": "compact"}, "tabpfn": {"weights": "compact", "members": 2}}},
    ),
    "card-tabicl": ("card", {"embeddings": {"tabicl": {"weights": "full-size-tabicl.ckpt", "members": 4}}}),
    "handbook-raw": ("handbook", {"embeddings": {}}),
    "small-tabpfn": (
        12_000,
        {"embeddings": {"tabpfn": {"weights": "full-size-tabpfn.ckpt", "members": 1, "context_rows": 1000}}},
    ),
    "large-raw": (1_000_000, {"embeddings": {}}),
    "large-scores": (1_750_000, {"train": False, "scores": {"old": "score_v1", "new": "score_v2"}}),
}


def write_config(name: str, folder: Path) -> Path:
    import riskdossier
    from untrained import write_full_size

    table, options = JOBS[name]
    if isinstance(table, int):
        riskdossier.simulate(table, scores="scores" in options).to_parquet(folder / "table.parquet")
        source = {"data": ROLES | {"path": "table.parquet"}}
    else:
        data = TABLES[table]["data"]
        source = TABLES[table] | {"data": data | {"path": str(data_folder().resolve() / data["path"])}}
    for family, settings in options.get("embeddings", {}).items():
        if settings["weights"] != "compact":
            write_full_size(family, folder)
    (folder / "config.yml").write_text(json.dumps({"model": {"id": name}} | source | options))
    return folder / "config.yml"


if __name__ == "__main__":
    for job in sys.argv[1:] or JOBS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["RISKDOSSIER_HOME"] = scratch
            config = str(write_config(job, Path(scratch)))
            estimated = measure([sys.executable, "-c", CHECK, config])
            taken = measure([sys.executable, "-m", "riskdossier", "run", config, "--out", f"{scratch}/out"])
            print(f"{job:14}", *(f"{estimated[key]:.3g} for {taken[key]:.3g} {key};" for key in estimated), flush=True)
