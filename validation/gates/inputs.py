"""What the gates are given."""

from dataclasses import dataclass

import numpy as np

from ...core.config import Config
from ...evidence.record.inputs import CheckpointFacts, ModelFile
from ...tables.dataset import Dataset, Split
from ..policy_file import LoadedPolicy
from ..supplied import SuppliedScale


@dataclass(frozen=True)
class ModelTrial:
    """What running one of the user's own models showed. Its scores are among the dataset's."""

    column: np.ndarray | None
    """The scores that are said to be its own."""
    repeatable: bool | None
    """None if it scored no row, so that none could be tried."""
    reads_text: bool
    unknown: dict[str, float]
    """For each text feature whose categories the model states: the share of judged rows that have another."""
    without_effect: list[str]
    """Its other text features, if no row's score changes when they are given a made-up category."""


@dataclass(frozen=True)
class GateInputs:
    config: Config
    policy: LoadedPolicy
    dataset: Dataset
    split: Split
    packages: dict[str, str]
    """The installed versions."""
    checkpoints: dict[str, CheckpointFacts]
    lock: dict[str, str] | None
    """The user's own pinned versions."""
    first_rows: dict[str, int]
    """The first training row of each arm."""
    scales: dict[str, SuppliedScale]
    """Of each supplied score."""
    trained_until: dict[str, float]
    """The last time that each supplied model trained on, where the author states it."""
    model_files: dict[str, ModelFile]
    model_trials: dict[str, ModelTrial]
