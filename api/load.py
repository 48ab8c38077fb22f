"""`load`: a dossier's model as an object, for serving."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..tables.given import arrow_table
from .steps.saved_models import SavedModels, Weights, open_models

LOG = logging.getLogger("riskdossier")


class Model:
    """Each method takes a pandas, Polars or Arrow table, one row as a mapping, or a list of those."""

    classes_ = np.array([0, 1])

    def __init__(self, saved: SavedModels, name: str) -> None:
        self._model = saved.load(name)
        self._gives_probabilities = saved.record.models[name].holdout.brier is not None
        self._warned_of: set[str] = set()
        self.name, self.label = name, saved.record.model.label
        self.features = [each.column for each in self._model.inputs]
        self.threshold = saved.record.own_threshold(name) if saved.record.has_threshold else None
        self.dossier_digest = saved.verification.dossier_digest
        self.approved = saved.caution(name) is None
        """On the day that it was loaded."""

    def __repr__(self) -> str:
        return f"<{self.name} of {self.label}, {'approved' if self.approved else 'not approved'}>"

    def score(self, rows: Any) -> np.ndarray:
        """On the model's own scale, as `threshold` is."""
        return self._scores(rows)[0]

    def predict(self, rows: Any) -> np.ndarray:
        """1 where a row alerts at the frozen threshold."""
        if self.threshold is None:
            raise InputError(f"{self.label} was validated with no cut-off, so it makes no decision. Use `score`.")
        return self._model.alerts(self._scores(rows)[1]).astype(int)

    def predict_proba(self, rows: Any) -> np.ndarray:
        """`(rows, 2)`. The second column is the probability of the event."""
        if not self._gives_probabilities:
            raise InputError(
                f"The scores of '{self.name}' are no probabilities. Use `score`, or load '{self.name}:calibrated'."
            )
        event = self._scores(rows)[1]
        return np.column_stack([1 - event, event])

    def _scores(self, rows: Any) -> tuple[np.ndarray, np.ndarray]:
        if not len(frame := _as_frame(rows)):
            return np.empty(0), np.empty(0)
        scores = self._model.finite_scores(frame, lambda row: f"Row {row + 1:,}")
        for name, rows_unseen in self._model.unseen(frame).items():
            if rows_unseen and name not in self._warned_of:
                self._warned_of.add(name)
                LOG.warning("%s was given a category of '%s' that it does not know.", self.name, name)
        return scores


def _as_frame(rows: Any) -> pd.DataFrame:
    if isinstance(rows, pd.DataFrame):
        return rows
    if isinstance(rows, Mapping) and all(map(pd.api.types.is_list_like, rows.values())):
        return pd.DataFrame(rows)
    if isinstance(rows, Mapping | pd.Series):
        return pd.DataFrame({name: _one_cell(value) for name, value in rows.items()}, copy=False)
    if isinstance(rows, list) and all(isinstance(row, Mapping) for row in rows):
        for at, row in enumerate(rows):
            if odd := row.keys() ^ rows[0].keys():
                raise InputError(
                    f"Only one of rows 1 and {at + 1:,} has '{min(map(str, odd))}'. Give None for a blank."
                )
        return pd.DataFrame(rows)
    if hasattr(type(rows), "__arrow_c_stream__"):
        return arrow_table(rows).to_pandas()
    raise InputError(f"Features are matched by name, and a {type(rows).__name__} has none. Give a table, or mappings.")


def _one_cell(value: Any) -> Any:
    """pandas takes longer to infer a type than the model takes to score a row."""
    return np.array([value]) if isinstance(value, float | int) else [value]


def load(
    path: Path | str,
    *,
    model: str | None = None,
    trust: Path | str | None = None,
    weights: Weights = (),
    allow_pickle: bool = False,
) -> Model:
    """Verify a dossier, and load the model under review, or the one named. One that is not approved logs a warning."""
    saved = open_models(path, trust, weights, allow_pickle)
    loaded = Model(saved, model or saved.under_review)
    if caution := saved.caution(loaded.name):
        LOG.warning(caution)
    return loaded
