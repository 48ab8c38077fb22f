"""TabPFN, with the context computed once."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from .chunks import in_chunks, inference
from .context import Context, FoundationModel

os.environ.setdefault("TABPFN_NO_BROWSER", "1")  # a login prompt would hang an unattended run

from tabpfn import TabPFNClassifier

from .tabpfn_last_block import ShortenedClassifier

CHUNK_FLOATS = 256 * 192  # rows times width: a narrow model takes more rows, since each call has a fixed cost


def classifier(context: Context, kind: type[TabPFNClassifier], fit_mode: str) -> Any:
    """A fitted TabPFN estimator. Its row-hash (fingerprint) feature is off: rounding noise would change scores."""
    with context.checkpoint_file() as path:
        return kind(
            n_estimators=context.members,
            model_path=path,
            device=context.device,
            fit_mode=fit_mode,  # pyright: ignore[reportArgumentType]
            ignore_pretraining_limits=True,
            inference_precision="autocast" if context.float_type == "float16" else torch.float32,
            kv_cache_precision="auto",
            memory_saving_mode=context.device == "cpu" or "auto",  # on a CPU, small pieces are also the faster
            inference_config={
                "FINGERPRINT_FEATURE": False,
                "CLASS_SHIFT_METHOD": "shuffle" if context.shuffle_classes else None,
                "FEATURE_SHIFT_METHOD": "shuffle" if context.shuffle_columns else None,
            },
            random_state=context.seed,
        ).fit(context.features[:, context.varying], context.positive.astype(int))


class Model(FoundationModel):
    def __init__(self, context: Context) -> None:
        self.context = context
        with inference(context):
            self.library = classifier(context, ShortenedClassifier, "fit_with_cache")
        self.members = len(self.library.executor_.ensemble_members)
        self.device = str(next(self.library.models_[0].parameters()).device)

    def embed_by_member(self, rows: np.ndarray) -> np.ndarray:
        return self._in_chunks(lambda chunk: _embeddings(self.library, chunk), rows)

    def embed_plainly(self, rows: np.ndarray) -> np.ndarray:
        plain = classifier(self.context, TabPFNClassifier, "fit_preprocessors")
        return _embeddings(plain, rows[:, self.context.varying])

    def margins(self, rows: np.ndarray) -> np.ndarray:
        return self._in_chunks(lambda chunk: np.diff(self.library.predict_raw_logits(chunk))[..., 0].T, rows)

    def _in_chunks(self, work: Callable[[np.ndarray], np.ndarray], rows: np.ndarray) -> np.ndarray:
        rows = rows[:, self.context.varying]
        width = self.library.models_[0].embedding_dim
        cpu_rows, row_bytes = min(CHUNK_FLOATS // width, 1024), 128 * (rows.shape[1] + 2) * width * self.members
        return in_chunks(self.context, lambda at: work(rows[at]), len(rows), cpu_rows=cpu_rows, row_bytes=row_bytes)


def _embeddings(library: Any, rows: np.ndarray) -> np.ndarray:
    each = library.get_embeddings(rows, data_source="test")
    each = each.reshape(len(each), len(rows), -1)  # one row comes back without its axis
    return each.transpose(1, 0, 2).astype(np.float32)
