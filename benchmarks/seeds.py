"""What the seed alone does to a whole run: `python benchmarks/seeds.py [CASE ...]`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from training import TABLES, data_folder

from riskdossier import simulate
from riskdossier.api.steps.evidence import gather_evidence
from riskdossier.api.steps.inputs import policy_of
from riskdossier.core.config import FAMILIES, load_config
from riskdossier.core.files import PACKAGE
from riskdossier.core.progress import silent
from riskdossier.evidence.record import Record

DEMO = yaml.safe_load((PACKAGE / "templates/demo.yml").read_text())


def cases() -> dict[str, tuple[dict[str, Any], int]]:
    """Each config, and its number of seeds."""
    plain = {key: value for key, value in DEMO["data"].items() if key != "label_delay"}
    compact = {family: {"weights": "compact", "members": 4, "context_rows": 1000} for family in FAMILIES}
    card = TABLES["card"]["data"] | {"path": str(data_folder() / TABLES["card"]["data"]["path"])}
    return {
        "simulated": ({"data": plain, "embeddings": {}, "comparison": {"candidate": "raw-all-history"}}, 8),
        "demo": (DEMO, 3),
        "card": (TABLES["card"] | {"data": card, "embeddings": compact}, 5),
    }


def figures(record: Record) -> dict[str, Any]:
    assert record.subject
    found: dict[str, Any] = {name: record.models[name].holdout.average_precision.value for name in record.tuning}
    review = record.results.get("incumbent-probes")
    raw, stress = record.subject, [each.model_dump() for each in record.stress]
    if record.comparison and record.backtest and record.backtest.pooled:
        found |= {
            "candidate": record.comparison.candidate,
            "incumbent": record.comparison.incumbent,
            "verdict": record.comparison.verdict,
            "gain": record.comparison.difference.value,
            "gain, low": record.comparison.difference.low,
            "gain, high": record.comparison.difference.high,
            "training error": record.comparison.training_error,
            "backtest": record.backtest.verdict,
            "pooled gain": record.backtest.pooled.difference.value,
            "pooled gain, low": record.backtest.pooled.difference.low,
            "pooled gain, high": record.backtest.pooled.difference.high,
            "detectable in the holdout": record.comparison.detectable_gain,
            "detectable, pooled over holdout": record.backtest.pooled.detectable_gain
            / record.comparison.detectable_gain,
        }
        if not isinstance(review, dict):
            return found
        raw, stress = record.models[record.comparison.incumbent], review["stress"]
    return found | {"raw model's loss to blanks": -stress[-1]["change"]["value"] / raw.holdout.average_precision.value}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        simulate(60_000).to_parquet(Path(folder, DEMO["data"]["path"]))
        for name in sys.argv[1:] or cases():
            settings, seeds = cases()[name]
            configs = [
                load_config({"model": {"id": name}, **settings, "seed": at}, folder=Path(folder)) for at in range(seeds)
            ]
            runs = pd.DataFrame(
                [figures(gather_evidence(each, policy_of(each), None, None, silent)[0]) for each in configs]
            )
            spread = runs.select_dtypes("number").agg(["mean", "std"])
            print(name, pd.concat([runs, spread]).round(4).T.to_string(na_rep=""), sep="\n", flush=True)
