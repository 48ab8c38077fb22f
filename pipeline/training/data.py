"""What all models of one run share: the data, the workshop, and the account of samples."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from ...core import machine
from ...core.config import Config, Family
from ...evidence.record.inputs import Sample, TuningResult
from ...tables.dataset import Dataset, Split
from ...tables.schema import encode
from ..foundation.context import Checkpoint
from ..models.design import DesignMatrix
from ..runtime.cache import digest
from ..runtime.runner import TaskRunner
from . import sampling


@dataclass(frozen=True)
class TrainedModel:
    """A model's log-odds on the calibration window and the holdout, and what a dossier keeps of it."""

    name: str
    margins: np.ndarray
    seconds: float
    rescore: Callable[[np.ndarray, str], np.ndarray] | None = None
    """Log-odds for other raw feature rows, charged to the named stage."""
    refit: np.ndarray | None = None
    members: np.ndarray | None = None
    """A direct scorer's log-odds, member by member."""
    design: DesignMatrix | None = None
    search: TuningResult | None = None
    model: bytes = b""
    files: dict[str, bytes] = field(default_factory=dict)


class TrainingData:
    """It holds no holdout label, so nothing that is fitted or chosen through it can see one."""

    def __init__(
        self,
        config: Config,
        dataset: Dataset,
        split: Split,
        checkpoints: dict[Family, Checkpoint],
        runner: TaskRunner,
        device: str,
    ) -> None:
        self.config, self.split, self.checkpoints, self.runner, self.device = (
            config,
            split,
            checkpoints,
            runner,
            device,
        )
        self.time, self.versions = dataset.time, machine.packages()
        self.positive = dataset.positive[: split.calibration.stop].copy()
        self.weight = dataset.weight[: split.calibration.stop].copy()
        matrix, self.codebook = encode(dataset.features, slice(0, split.train.stop))
        self.raw = DesignMatrix(matrix, digest(matrix))
        self.samples: dict[str, Sample] = {}
        self.members: dict[str, int] = {}
        self._importance_samples: dict[tuple[int, int, int, int], tuple[np.ndarray, np.ndarray]] = {}

    @cached_property
    def key(self) -> str:
        return digest(self.positive, self.weight, self.split, self.categorical)

    @cached_property
    def categorical(self) -> np.ndarray:
        return np.array([each is not None for each in self.codebook.values()])

    @property
    def float_type(self) -> Literal["float32", "float16"]:
        return "float32" if self.runner.compute.device == "cpu" else self.config.compute.precision

    def random(self, purpose: str) -> np.random.Generator:
        """A stream of its own for each purpose, so that switching one thing on moves nothing else."""
        return np.random.default_rng([self.config.seed, *purpose.encode()])

    def class_capped_sample(self, purpose: str, span: slice, most: int, *, reweighted: bool = False) -> np.ndarray:
        rows = np.r_[span]
        taken = sampling.class_capped_sample(self.positive, rows, most, self.random("enriched"))
        self._note(purpose, rows, taken, reweighted)
        return taken

    def importance_sample(self, purpose: str, span: slice, negatives: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        rows, key = np.r_[span], (span.start, span.stop, negatives, seed)
        if (~self.positive[span]).sum() <= negatives:
            return rows, self.weight[span]
        if key not in self._importance_samples:

            def draw() -> dict[str, np.ndarray]:
                taken, weight = sampling.importance_sample(self.raw, self.positive, self.weight, rows, negatives, seed)
                return {"rows": taken, "weight": weight}

            drawn = self.runner.once("Sampling", digest("sample", self.key, self.raw.key, key), draw)
            self._importance_samples[key] = drawn["rows"], drawn["weight"]
            self._note(purpose, rows, drawn["rows"], True)
        return self._importance_samples[key]

    def _note(self, purpose: str, rows: np.ndarray, taken: np.ndarray, reweighted: bool) -> None:
        positives = int(self.positive[taken].sum())
        self.samples[purpose] = Sample(
            purpose=purpose, available=len(rows), rows=len(taken), positives=positives, reweighted=reweighted
        )
