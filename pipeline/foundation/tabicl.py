"""TabICL. It has no public embedding method, so this module uses internals of the checked versions."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import torch
from tabicl import TabICLClassifier
from tabicl._model.kv_cache import KVCache
from torch import Tensor

from .chunks import in_chunks, side_by_side
from .context import Context, FoundationModel

CHUNK_CELLS = 4096 * 128  # activations of this many floats stay in the CPU's cache


@dataclass(frozen=True)
class Member:
    normalisation: str
    columns: list[int]
    classes: list[int]


def _as_product(rotate: Callable[[Tensor], Tensor], device: str) -> Callable[[Tensor], Tensor]:
    """Rotary position encoding as one matrix product. It is linear, and the library's version takes seven passes."""

    @lru_cache
    def matrices(positions: int, width: int) -> Tensor:
        return rotate(torch.eye(width, device=device)[:, None, None].expand(-1, 1, positions, -1))[:, 0]

    return lambda heads: torch.einsum("rhpi,ipo->rhpo", heads, matrices(*heads.shape[-2:]))


class Model(FoundationModel):
    def __init__(self, context: Context) -> None:
        self.context = context
        with context.checkpoint_file() as path:
            self.library: Any = TabICLClassifier(
                n_estimators=context.members,
                class_shuffle_method="shift" if context.shuffle_classes else "none",
                feat_shuffle_method="latin" if context.shuffle_columns else "none",
                model_path=path,
                allow_auto_download=False,
                device=context.device,
                use_amp=context.float_type == "float16",
                use_fa3=False,
                random_state=context.seed,
            ).fit(context.features[:, context.varying], context.positive.astype(int))
        self.network, self.generator = self.library.model_, self.library.ensemble_generator_
        # The library orders its members by a set of strings, which differs from process to process.
        self.ensemble = [
            Member(normalisation, list(columns), list(classes))
            for normalisation, members in sorted(self.generator.ensemble_configs_.items())
            for columns, classes in members
        ]
        self.members, self.device = len(self.ensemble), str(next(self.network.parameters()).device)
        self.interactor = deepcopy(self.network.row_interactor)  # the self-check needs the original
        if rope := self.interactor.tf_row.rope:
            rope.rotate_queries_or_keys = _as_product(rope.rotate_queries_or_keys, self.device)

    def embed_by_member(self, rows: np.ndarray) -> np.ndarray:
        tables, caches = self._normalised(rows), self._column_caches

        def work(chunk: slice) -> np.ndarray:
            each = [
                self._row_vectors(self._cells(tables[member.normalisation][chunk, member.columns], cache))
                for member, cache in zip(self.ensemble, caches, strict=True)
            ]
            return torch.stack(each, 1).float().cpu().numpy()

        return self._in_chunks(work, rows)

    def embed_plainly(self, rows: np.ndarray) -> np.ndarray:
        encoded = self.library.X_encoder_.transform(rows[:, self.context.varying])
        settings = self.library.inference_config_
        each = []
        with torch.no_grad():
            for _, (tables, labels) in sorted(self.generator.transform(encoded, mode="both").items()):
                cells = self.network.col_embedder(
                    self._tensor(tables), self._tensor(labels), mgr_config=settings.COL_CONFIG
                )
                each.append(self.network.row_interactor(cells[:, -len(rows) :], mgr_config=settings.ROW_CONFIG))
        return torch.cat(each).transpose(0, 1).float().cpu().numpy()

    def margins(self, rows: np.ndarray) -> np.ndarray:
        tables, caches, predictor = self._normalised(rows), self._scoring_caches, self.network.icl_predictor

        def work(chunk: slice) -> np.ndarray:
            each = []
            for member, (column_cache, icl_cache) in zip(self.ensemble, caches, strict=True):
                vectors = self._row_vectors(
                    self._cells(tables[member.normalisation][chunk, member.columns], column_cache)
                )
                logits = predictor._icl_predictions_with_cache(
                    vectors[None], icl_cache, use_cache=True, store_cache=False
                )[0]
                each.append(logits[:, member.classes[1]] - logits[:, member.classes[0]])
            return (torch.stack(each, 1).float() / self.library.softmax_temperature).cpu().numpy()

        return self._in_chunks(work, rows)

    def _in_chunks(self, work: Any, rows: np.ndarray) -> np.ndarray:
        cells = (rows.shape[1] + self.network.row_num_cls) * self.network.embed_dim
        return in_chunks(self.context, work, len(rows), cpu_rows=max(CHUNK_CELLS // cells, 16), row_bytes=96 * cells)

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32, device=self.device)

    def _normalised(self, rows: np.ndarray) -> dict[str, Tensor]:
        encoded = self.library.X_encoder_.transform(rows[:, self.context.varying])
        filtered = self.generator.unique_filter_.transform(encoded)
        return {name: self._tensor(step.transform(filtered)) for name, step in self.generator.preprocessors_.items()}

    def _cells(self, table: Tensor, cache: KVCache, labels: Tensor | None = None) -> Tensor:
        """Column embeddings `(columns, rows, width)`. With labels, the rows are the context, and fill the cache.

        The library also computes four padding columns here, and then overwrites them.
        """
        embedder, storing = self.network.col_embedder, labels is not None
        features = embedder.feature_grouping(table[None]).transpose(1, 2)
        labels = None if labels is None else labels.expand(1, features.shape[1], -1)
        size = len(table) if storing else None
        return embedder._compute_embeddings_with_cache(features, cache, size, labels, not storing, storing)[0]

    def _row_vectors(self, cells: Tensor) -> Tensor:
        tokens = self.interactor.cls_tokens.to(cells.dtype).expand(cells.shape[1], -1, -1)
        return self.interactor._aggregate_embeddings(torch.cat([tokens, cells.transpose(0, 1)], 1))

    def _read_context(self, member: Member) -> tuple[KVCache, Tensor, Tensor]:
        table = self._tensor(self.generator.preprocessors_[member.normalisation].X_transformed_[:, member.columns])
        labels, cache = self._tensor(np.array(member.classes)[self.generator.y_]), KVCache()
        return cache, self._cells(table, cache, labels), labels

    @cached_property
    def _column_caches(self) -> list[KVCache]:
        return side_by_side(self.context, lambda member: self._read_context(member)[0], self.ensemble)

    @cached_property
    def _scoring_caches(self) -> list[tuple[KVCache, KVCache]]:
        def read(member: Member) -> tuple[KVCache, KVCache]:
            column_cache, cells, labels = self._read_context(member)
            icl_cache = KVCache()
            self.network.icl_predictor._icl_predictions_with_cache(
                self._row_vectors(cells)[None], icl_cache, labels[None]
            )
            return column_cache, icl_cache

        return side_by_side(self.context, read, self.ensemble)
