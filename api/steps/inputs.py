"""Everything that a run reads before the gates: weights, the table, its windows and the environment."""

import platform
from importlib import metadata

from ...core import machine
from ...core.config import ALL_HISTORY, Config, Family
from ...evidence.record.inputs import CheckpointFacts, Environment
from ...pipeline.foundation.checkpoints import find_checkpoint
from ...pipeline.foundation.context import Checkpoint
from ...pipeline.models.learners import require_installed
from ...pipeline.runtime import devices
from ...pipeline.runtime.runner import software
from ...tables.loading import load_dataset
from ...tables.windows import cut_windows
from ...validation.gates.environment import read_lock
from ...validation.gates.inputs import GateInputs
from ...validation.policy_file import LoadedPolicy


def load_inputs(
    config: Config, policy: LoadedPolicy, quarto: str | None
) -> tuple[GateInputs, dict[Family, Checkpoint]]:
    """What can fail quickly is tried first."""
    lock = read_lock(config.locate(config.lock)) if config.lock else None
    for challenger in config.challengers:
        require_installed(challenger)
    gpu = devices.gpu() if config.train and devices.local_device(config.compute.device) == "cuda" else None
    found: dict[Family, tuple[Checkpoint, CheckpointFacts]] = {
        family: find_checkpoint(family, config.embeddings[family], config.folder) for family in config.families
    }
    dataset = load_dataset(config, [column for expected in policy.suite for column in expected.columns])
    split = cut_windows(
        dataset.time, dataset.clock, config.windows, folds=config.tuning.folds, delay=dataset.label_delay
    )
    environment = Environment(
        riskdossier=f"{metadata.version('riskdossier')}+{software()['riskdossier']}",
        python=platform.python_version(),
        platform=f"{platform.system()} {platform.machine()}",
        hardware=machine.hardware() + (f", {gpu[0]}" if gpu else ""),
        quarto=quarto,
        packages=machine.packages(),
        precision="float32",
    )
    first_rows = {name: 0 if name == ALL_HISTORY else split.train.start for name in config.arms}
    weights = {str(family): facts for family, (_, facts) in found.items()}
    inputs = GateInputs(config, policy, dataset, split, environment, weights, lock, first_rows)
    return inputs, {family: checkpoint for family, (checkpoint, _) in found.items()}
