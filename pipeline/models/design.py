"""A model's input: the raw features, and blocks of further columns that wait on disk."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..runtime.blocks import ColumnBlock, arrays, on_host
from .blanks import Fills, filled


@dataclass(frozen=True)
class DesignMatrix:
    raw: np.ndarray
    key: str
    blocks: tuple[ColumnBlock, ...] = ()
    fills: Fills = field(default_factory=dict)

    @property
    def width(self) -> int:
        return self.raw.shape[1] + sum(block.width for block in self.blocks)

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.key, self.fills, *(block.key for block in self.blocks))

    @property
    def block_columns(self) -> list[slice]:
        edges = np.cumsum([self.raw.shape[1], *(block.width for block in self.blocks)]).tolist()
        return [slice(edges[at], edges[at + 1]) for at in range(len(self.blocks))]

    def take(self, rows: np.ndarray, device: str = "cpu") -> Any:
        """Sorted rows as one matrix on `device`."""
        module = arrays(device)
        if device != "cpu":
            module.get_default_memory_pool().free_all_blocks()  # XGBoost cannot use what CuPy keeps in reserve
        matrix = module.empty((len(rows), self.width), np.float32)
        matrix[:, : self.raw.shape[1]] = module.asarray(filled(self.raw[rows], self.fills))
        for block, columns in zip(self.blocks, self.block_columns, strict=True):
            for at, values in block.take(rows):
                matrix[at, columns] = on_host(values) if device == "cpu" else module.asarray(values)
        return matrix
