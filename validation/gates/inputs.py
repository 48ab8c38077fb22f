"""What the gates are given."""

from dataclasses import dataclass

from ...core.config import Config
from ...evidence.record.inputs import CheckpointFacts
from ...tables.dataset import Dataset, Split
from ..policy_file import LoadedPolicy
from ..supplied import SuppliedScale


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
