"""restricted/backtest.parquet: the candidate's and the incumbent's scores in each period of the backtest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..core.model_key import ModelKey
from ..core.model_kind import ModelKind
from ..tables.dataset import Dataset
from .score_table import ScoreTable, entity_codes


@dataclass(frozen=True)
class ScoredPeriod:
    rows: slice
    known_rows: int
    """No fit, and no choice of settings, used a row past these."""
    by_member: Mapping[ModelKey, np.ndarray]
    """`(members, rows)`. A supplied score is its own only member."""


def backtest_table(
    dataset: Dataset, periods: Sequence[ScoredPeriod], seed: int, kind: ModelKind = "fraud"
) -> ScoreTable:
    """The last period is the holdout. Scores rank rows within a period only."""
    rows = np.concatenate([np.arange(period.rows.start, period.rows.stop) for period in periods])
    numbers = np.repeat(np.arange(len(periods)), [period.rows.stop - period.rows.start for period in periods])
    columns = {
        "row": dataset.row[rows],
        "window": pd.Categorical.from_codes(
            (numbers == len(periods) - 1).astype(np.int8), pd.Index(["earlier", "holdout"])
        ),
        "label": dataset.positive[rows].astype(np.int8),
        "weight": dataset.weight[rows],
        "time": dataset.time[rows],
        "key/period": numbers.astype(np.int8) + 1,
        "key/trained_until": dataset.time[[period.known_rows - 1 for period in periods]][numbers],
    }
    columns |= {f"entity/{name}": entity_codes(each[rows]).astype(np.int32) for name, each in dataset.entities.items()}
    by_member = {key: np.hstack([period.by_member[key] for period in periods]) for key in periods[0].by_member}
    return (
        ScoreTable(pd.DataFrame(columns), seed, kind)
        .with_scores({key: each.mean(0, dtype=np.float64) for key, each in by_member.items()}, {})
        .with_members({str(key): each for key, each in by_member.items() if len(each) > 1})
    )
