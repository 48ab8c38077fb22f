"""The embedder, as a scikit-learn transformer."""

from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.validation import check_is_fitted

from ...core.config import FAMILIES, EmbeddingConfig, Family
from ...core.errors import InputError
from ...core.settings import validated
from ..runtime import devices
from ..training.sampling import class_capped_sample
from .checkpoints import find_checkpoint
from .context import Context


class Embedder(TransformerMixin, BaseEstimator):
    """TabICL or TabPFN embeddings of numeric rows, with a binary target. Blanks are NaN.

    `fit` takes up to `context_rows` rows of each class as the context, and `transform` embeds other rows against it.
    `fit_transform` embeds each training row by a model whose context lacks it, over `folds` stratified folds: a row
    embedded against a context that holds its own label would carry that label to the next step.
    The members keep one order of the classes, so that their mean keeps the label's signal.
    """

    def __init__(
        self,
        model: Family = "tabicl",
        *,
        weights: str | Path = "published",
        members: int = 8,
        context_rows: int = 4000,
        folds: int = 5,
        device: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.model: Family = model
        self.weights, self.members, self.context_rows = weights, members, context_rows
        self.folds, self.device, self.random_state = folds, device, random_state

    def fit(self, X: Any, y: Any) -> Self:
        if self.model not in FAMILIES:
            raise InputError(f"Embedder: model is '{self.model}'. Choose tabicl or tabpfn.")
        given = {"weights": self.weights, "members": self.members, "context_rows": self.context_rows}
        self._checkpoint, self.weights_ = find_checkpoint(
            self.model, validated(EmbeddingConfig, given, "Embedder"), Path()
        )
        self.columns_ = list(X.columns) if isinstance(X, pd.DataFrame) else None
        features, (self.classes_, codes) = _matrix(X), np.unique(np.asarray(y), return_inverse=True)
        if len(self.classes_) != 2 or len(codes) != len(features) or pd.isna(self.classes_).any():
            raise InputError(f"Embedder: y needs one of two labels for each row. Found {len(self.classes_)} values.")
        self.n_features_in_ = features.shape[1]
        self.context_ = self._context(features, codes == 1, np.arange(len(features)))
        self._fitted = None
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if self.columns_ and isinstance(X, pd.DataFrame) and list(X.columns) != self.columns_:
            raise InputError("Embedder: the columns are not those of `fit`, in the same order.")
        features = _matrix(X)
        if features.shape[1] != self.n_features_in_:
            raise InputError(f"Embedder: fitted on {self.n_features_in_} features, and given {features.shape[1]}.")
        self._fitted = self._fitted or self.context_.load()
        return self._fitted.embed(features)

    def fit_transform(self, X: Any, y: Any = None, **_: Any) -> np.ndarray:
        self.fit(X, y)
        features, positive = _matrix(X), np.asarray(y) == self.classes_[1]
        if min(positive.sum(), (~positive).sum()) < self.folds:
            raise InputError(f"Embedder: {self.folds} folds need {self.folds} rows of each class. Lower `folds`.")
        folds = list(
            StratifiedKFold(self.folds, shuffle=True, random_state=self.random_state).split(features, positive)
        )
        parts = [self._context(features, positive, known).load().embed(features[held]) for known, held in folds]
        return np.concatenate(parts)[np.argsort(np.concatenate([held for _, held in folds]))]

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        self._fitted = self._fitted or self.context_.load()
        width = self._fitted.embed(self.context_.features[:1]).shape[1]
        return np.array([f"{self.model}_{at}" for at in range(width)], dtype=object)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_fitted": None}  # the context is read again on first use

    def _context(self, features: np.ndarray, positive: np.ndarray, rows: np.ndarray) -> Context:
        rows = class_capped_sample(positive, rows, self.context_rows, np.random.default_rng(self.random_state))
        device = devices.local_device(self.device)
        known = features[rows], positive[rows]
        return Context(
            self.model, self._checkpoint, *known, self.members, self.random_state, device, shuffle_classes=False
        )


def _matrix(X: Any) -> np.ndarray:
    try:
        features = X.to_numpy(np.float32, na_value=np.nan) if isinstance(X, pd.DataFrame) else np.asarray(X, np.float32)
    except (ValueError, TypeError) as error:
        raise InputError("Embedder: X must be numeric. Put an OrdinalEncoder before it for text columns.") from error
    if features.ndim != 2 or not features.size or np.isinf(features).any():
        raise InputError("Embedder: X must be a table with at least one row, and no infinities.")
    return features
