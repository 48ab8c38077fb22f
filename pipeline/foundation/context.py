"""A foundation model and its labelled context: all that a worker needs to embed or score rows."""

import importlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from ...core.config import Family
from ...core.errors import InputError

SELF_CHECK_CONTEXT = 600
SELF_CHECK_ROWS = 32
SELF_CHECK_MEMBERS = 3
"""TabICL's first two differ only in their normalisation."""


class FoundationModel(Protocol):
    """What each family's module provides, as its class `Model`."""

    members: int
    device: str

    def embed_by_member(self, rows: np.ndarray) -> np.ndarray:
        """`(rows, members, width)`, by the fast path."""
        ...

    def embed(self, rows: np.ndarray) -> np.ndarray:
        """The members' mean embedding."""
        return self.embed_by_member(rows).mean(1)

    def embed_plainly(self, rows: np.ndarray) -> np.ndarray:
        """`embed_by_member` by the library's own path, which computes the context again."""
        ...

    def margins(self, rows: np.ndarray) -> np.ndarray:
        """Each member's log-odds: one column a member."""
        ...


@dataclass(frozen=True)
class SelfCheck:
    gap: float
    """The largest difference between the fast path and the library's own."""
    agreement: float | None
    """The least cosine between two members' directions from the negatives to the positives. None for one member."""


@dataclass(frozen=True)
class Checkpoint:
    """The bytes that were hashed are the bytes that are loaded, here or on a worker."""

    file_name: str
    sha256: str
    content: bytes = field(repr=False)
    source: Literal["published", "compact", "file"] = "file"


@dataclass(frozen=True)
class Context:
    family: Family
    checkpoint: Checkpoint
    features: np.ndarray
    positive: np.ndarray
    members: int
    seed: int
    device: str = "cpu"
    float_type: Literal["float32", "float16"] = "float32"
    shuffle_classes: bool = True
    """Members swap the class codes, as in the libraries. Their log-odds allow for that, and their embeddings do not."""
    shuffle_columns: bool = True

    @cached_property
    def varying(self) -> np.ndarray:
        """Columns that vary in the context. The libraries treat the others differently from batch to batch."""
        highest, lowest = np.fmax.reduce(self.features), np.fmin.reduce(self.features)
        if not (highest > lowest).any():
            raise InputError(f"No feature varies in the context of {self.family}. Widen the context window.")
        return highest > lowest

    def fit(self) -> FoundationModel:
        return importlib.import_module(f".{self.family}", __package__).Model(self)

    @contextmanager
    def checkpoint_file(self) -> Iterator[Path]:
        """The libraries load only from a path."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, self.checkpoint.file_name)
            path.write_bytes(self.checkpoint.content)
            yield path

    def load(self) -> FoundationModel:
        """`fit`, with a checkpoint that does not load blamed on its file."""
        try:
            return self.fit()
        except MemoryError, ImportError, InputError:
            raise
        except Exception as error:  # torch and both libraries raise many kinds for a file that is not theirs
            raise InputError(
                f"embeddings.{self.family}.weights: {self.checkpoint.file_name} does not load as a {self.family} "
                f"classifier ({type(error).__name__}). Is it damaged, or another model's?"
            ) from error

    def part(self, size: int) -> Context:
        """About `size` rows from across the context, with both classes."""
        rows = np.linspace(0, len(self.positive) - 1, size).astype(int)
        rows = np.union1d(rows, [self.positive.argmax(), self.positive.argmin()])
        return replace(self, features=self.features[rows], positive=self.positive[rows])

    def self_check(self) -> SelfCheck:
        """On a part of the context, member by member: a mean would hide members that cancel each other."""
        model = replace(self.part(SELF_CHECK_CONTEXT), members=min(self.members, SELF_CHECK_MEMBERS)).load()
        positives, negatives = (self.features[rows][:SELF_CHECK_ROWS] for rows in (self.positive, ~self.positive))
        probe = np.concatenate([positives, negatives])
        fast = model.embed_by_member(probe)
        directions = fast[: len(positives)].mean(0) - fast[len(positives) :].mean(0)
        directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-30)
        cosines = (directions @ directions.T)[np.triu_indices(len(directions), 1)]
        return SelfCheck(
            float(np.abs(fast - model.embed_plainly(probe)).max()), float(cosines.min()) if len(cosines) else None
        )
