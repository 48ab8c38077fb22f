"""False wins between arms that are truly equal: `python benchmarks/equal_arms.py [TABLES]`.

Each simulated table gets four runs of `raw-all-history` that differ only in the seed: its own search, bag and backtest.
The true difference between any two is zero. Two of a table's six pairs share no run.
"""

import itertools
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from riskdossier import simulate
from riskdossier.core.config import ALL_HISTORY, load_config
from riskdossier.core.model_key import ModelKey
from riskdossier.pipeline.runtime.runner import TaskRunner
from riskdossier.pipeline.training.backtest import can_fit, origins, scores_from
from riskdossier.pipeline.training.data import TrainingData
from riskdossier.pipeline.training.fitting import TrainedModel, fit
from riskdossier.pipeline.training.members import Recipe
from riskdossier.pipeline.training.tuning import search
from riskdossier.tables.dataset import Dataset, Split
from riskdossier.tables.loading import load_dataset
from riskdossier.tables.windows import cut_windows
from riskdossier.validation.analyses.backtest import Periods
from riskdossier.validation.analyses.comparison import gain, verdict
from riskdossier.validation.backtest_table import ScoredPeriod, backtest_table
from riskdossier.validation.score_table import ScoreTable

ROWS, RUNS, MIN_GAIN = 60_000, 4, 0.005
ROLES = {"time": "time", "target": "fraud", "id": "payment_id", "entities": ["customer_id", "merchant_id"]}


@dataclass(frozen=True)
class Runs:
    dataset: Dataset
    split: Split
    periods: list[tuple[slice, int]]
    """Each one's rows, and how many were known at its start. The last is the holdout."""
    log_odds: list[list[np.ndarray]]
    """By run, then by period: (members, rows)."""


def train_runs(number: int) -> Runs:
    with tempfile.TemporaryDirectory() as folder:
        simulate(ROWS, seed=1000 + number).to_parquet(Path(folder, "table.parquet"))
        settings = {"model": {"id": "equal"}, "data": ROLES | {"path": "table.parquet"}, "embeddings": {}}
        configs = [load_config(settings | {"seed": RUNS * number + at}, folder=Path(folder)) for at in range(RUNS)]
        dataset = load_dataset(configs[0])
    split, log_odds, used = cut_windows(dataset.time, dataset.clock, configs[0].windows, folds=5), [], []
    for config in configs:
        data = TrainingData(config, dataset, split, {}, TaskRunner())
        recipe = Recipe(ALL_HISTORY, "xgboost", data.raw, 0)
        tuned = search(data, recipe)
        final = fit(data, recipe, "", slice(0, split.validation.stop), tuned, config.seed, "")
        model = TrainedModel(final, 0, None, recipe, tuned)
        used = [origin for origin in origins(split, dataset.time, 0) if can_fit(data, model, origin)]
        log_odds.append([*(scores_from(data, model, origin) for origin in used), final.by_member(data.holdout)])
    periods = [*((origin.period, origin.known_rows) for origin in used), (split.holdout, split.validation.stop)]
    return Runs(dataset, split, periods, log_odds)


def compare(runs: Runs, seed: int) -> Iterator[dict]:
    keys = [ModelKey(f"run {at}") for at in range(RUNS)]
    by_period = [dict(zip(keys, each, strict=True)) for each in zip(*runs.log_odds, strict=True)]
    scored = [ScoredPeriod(*period, each) for period, each in zip(runs.periods, by_period, strict=True)]
    earlier, scores = backtest_table(runs.dataset, scored, seed), ScoreTable.blank(runs.dataset, runs.split, seed)
    means = {key: np.r_[np.zeros(scores.first_holdout), each.mean(0)] for key, each in by_period[-1].items()}
    scores = scores.with_scores(means, {}).with_members({str(key): each for key, each in by_period[-1].items()})
    for (one, first), (other, second) in itertools.combinations(enumerate(keys), 2):
        periods = Periods(earlier, (first, second))
        differences = {
            "holdout, without the luck of training": (
                scores.ranking(first)[0] - scores.ranking(second)[0]
            ).spread.symmetric(),
            "holdout": gain(first, second, scores).symmetric(),
            "pooled backtest": periods.gain(periods.judged).difference,
        }
        for name, found in differences.items():
            yield {
                "pairs": "sharing no run" if (one, other) in ((0, 1), (2, 3)) else "the others",
                "interval": name,
                "covers zero": found.low <= 0 <= found.high,
                "names a winner": verdict(found, MIN_GAIN) != "inconclusive",
                "half width": found.high - found.value,
                "deviation of one run": found.value**2 / 2,
            }


def summary(outcomes: list[dict]) -> str:
    frame = pd.DataFrame(outcomes)
    grouped = pd.concat([frame[frame["pairs"] != "the others"], frame.assign(pairs="all")]).groupby(
        ["pairs", "interval"]
    )
    means = grouped.mean()
    means["deviation of one run"] **= 0.5
    return means.round(4).assign(count=grouped.size()).to_string()


if __name__ == "__main__":
    outcomes = []
    for number in range(int(sys.argv[1]) if sys.argv[1:] else 17):
        outcomes += compare(train_runs(number), number)
        print(summary(outcomes), file=sys.stderr, flush=True)
    print(summary(outcomes))
