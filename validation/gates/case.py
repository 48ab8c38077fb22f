"""What the gates are given."""

from dataclasses import dataclass

from ...evidence.config import Config
from ...evidence.record.inputs import Environment, Weights
from ..dataset import Dataset, Split
from ..policy import LoadedPolicy


@dataclass(frozen=True)
class Case:
    config: Config
    policy: LoadedPolicy
    dataset: Dataset
    split: Split
    environment: Environment
    weights: dict[str, Weights]
    lock: dict[str, str] | None
    """The user's own pinned versions."""
    first_rows: dict[str, int]
    """The first training row of each arm."""
