"""What all models of one run are trained on, and the account of the samples that they took."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ...core.config import Config, Family
from ...core.seeds import random_stream
from ...evidence.record.inputs import Sample
from ...tables.dataset import Dataset, Split
from ...tables.schema import FeatureSchema
from ..foundation.context import Checkpoint, Context
from ..models.blanks import Fills, fit_fills
from ..models.design import DesignMatrix
from ..runtime.cache import Arrays, digest
from ..runtime.runner import TaskRunner
from . import sampling


def fit_schema(config: Config, dataset: Dataset, split: Split) -> FeatureSchema:
    """No code that a tuning fold or a backtest's origin trains on depends on later rows."""
    first_judged = split.folds[0].start if split.folds else None
    return FeatureSchema.fit(dataset.features.iloc[: split.train.stop], config.data.read, first_judged)


class TrainingData:
    """It holds no holdout label, so nothing that is fitted or chosen through it can see one."""

    def __init__(
        self,
        config: Config,
        dataset: Dataset,
        split: Split,
        checkpoints: Mapping[Family, Checkpoint],
        runner: TaskRunner,
    ) -> None:
        self.config, self.split, self.checkpoints, self.runner = config, split, checkpoints, runner
        known = slice(0, split.calibration.stop)
        self.frame = dataset.raw_rows(known, {})
        """The rows up to the end of the calibration window. `raw`, `positive` and `weight` are of these."""
        self.holdout = dataset.raw_rows(split.holdout, {})
        """To be scored, and nothing else."""
        self.schema = fit_schema(config, dataset, split)
        self.categorical = self.schema.categorical
        matrix = self.schema.encode(self.frame)
        self.raw = DesignMatrix(matrix, digest(matrix))
        self.positive, self.weight = dataset.positive[known].copy(), dataset.weight[known].copy()
        self.first_time = float(dataset.time[0])
        self.samples: dict[str, Sample] = {}
        self._importance_samples: dict[tuple[int, ...], list[sampling.WeightedRows]] = {}
        self._fills: dict[tuple[int, int], Fills] = {}

    @cached_property
    def key(self) -> str:
        return digest(self.positive, self.weight, self.split, self.categorical)

    def random(self, purpose: str) -> np.random.Generator:
        return random_stream(self.config.seed, purpose)

    def context(self, family: Family, purpose: str, span: slice) -> Context:
        """A foundation model, with labelled rows from `span` as its context."""
        settings = self.config.embeddings[family]
        rows = self.class_capped_sample(purpose, span, settings.context_rows)
        return Context(
            family,
            self.checkpoints[family],
            self.raw.take(rows),
            self.positive[rows],
            settings.members,
            self.config.seed,
            self.runner.compute.device,
            self.runner.float_type(self.config.compute.precision),
        )

    def class_capped_sample(self, purpose: str, span: slice, most: int, *, reweighted: bool = False) -> np.ndarray:
        rows = np.r_[span]
        taken = sampling.class_capped_sample(self.positive, rows, most, self.random("enriched"))
        self._note(purpose, rows, taken, reweighted)
        return taken

    def importance_samples(
        self, purpose: str, span: slice, negatives: int, seed: int, count: int
    ) -> list[sampling.WeightedRows]:
        """Arms that train on the same span share their samples."""
        rows, key = np.r_[span], (span.start, span.stop, negatives, seed, count)
        if (~self.positive[span]).sum() <= negatives:
            return [(rows, self.weight[span])] * count
        if key not in self._importance_samples:

            def draw() -> Arrays:
                found = sampling.importance_samples(self.raw, self.positive, self.weight, rows, negatives, seed, count)
                taken, weights = zip(*found, strict=True)
                ends = np.cumsum([len(each) for each in taken])
                return {"rows": np.concatenate(taken), "weight": np.concatenate(weights), "ends": ends}

            with self.runner.stage("Sampling", cpu_only=True):
                drawn = self.runner.once(digest("sample", self.key, self.raw.key, key), draw)
            taken, weights = (np.split(drawn[name], drawn["ends"][:-1]) for name in ("rows", "weight"))
            self._importance_samples[key] = list(zip(taken, weights, strict=True))
            self._note(purpose, rows, taken[0], True, count)
        return self._importance_samples[key]

    def fills(self, span: slice) -> Fills:
        if (key := (span.start, span.stop)) not in self._fills:
            self._fills[key] = fit_fills(self.raw.raw[span], self.positive[span], self.categorical)
        return self._fills[key]

    def _note(self, purpose: str, rows: np.ndarray, taken: np.ndarray, reweighted: bool, count: int = 1) -> None:
        self.samples[purpose] = Sample(
            purpose=purpose,
            available=len(rows),
            rows=len(taken),
            positives=int(self.positive[taken].sum()),
            reweighted=reweighted,
            draws=count,
        )
