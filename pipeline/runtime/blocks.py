"""Columns that may not fit in memory, and arrays on either device."""

import importlib
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.files import results_cache

CHUNK_ROWS = 16_384
GPU_SHARE = 0.25


def arrays(device: str) -> Any:
    """CuPy or NumPy."""
    return np if device == "cpu" else importlib.import_module("cupy")


def on_host(values: Any) -> np.ndarray:
    return values if isinstance(values, np.ndarray) else values.get()


def chunks(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + CHUNK_ROWS] for start in range(0, len(rows), CHUNK_ROWS))


class ColumnBlock:
    """float32 columns by row. They stay on the GPU where they fit, and otherwise in a file that has no name."""

    def __init__(self, name: str, key: str, rows: int, width: int, device: str = "cpu") -> None:
        self.name, self.key, self.width = name, key, width
        self.extremes = np.array([np.full(width, np.inf), np.full(width, -np.inf)])
        self._resident = None
        if device != "cpu" and rows * width * 4 < GPU_SHARE * arrays(device).cuda.Device().mem_info[0]:
            self._resident = arrays(device).empty((rows, width), np.float32)
        self._file = tempfile.TemporaryFile(dir=results_cache())  # noqa: SIM115

    def __del__(self) -> None:
        self._file.close()

    def write(self, start: int, values: np.ndarray) -> None:
        self.extremes = np.array(
            [np.minimum(self.extremes[0], values.min(0)), np.maximum(self.extremes[1], values.max(0))]
        )
        if self._resident is not None:
            self._resident[start : start + len(values)] = arrays("cuda").asarray(values)
            return
        self._file.seek(start * self.width * 4)
        self._file.write(np.ascontiguousarray(values, np.float32).data)
        self._file.flush()

    def take(self, rows: np.ndarray) -> Iterator[tuple[slice, Any]]:
        """The values of sorted rows, piece by piece, so that little of the file is in memory at once."""
        if self._resident is not None:
            yield slice(None), self._resident[arrays("cuda").asarray(rows)]
            return
        starts = np.flatnonzero(np.diff(rows // CHUNK_ROWS, prepend=-1))
        for start, stop in zip(starts, [*starts[1:], len(rows)], strict=True):
            first, span = int(rows[start]), int(rows[stop - 1] - rows[start]) + 1
            mapped = np.memmap(self._file, np.float32, "r", first * self.width * 4, (span, self.width))
            yield slice(start, stop), mapped[rows[start:stop] - first]
