"""Everything that a run reads, and the gates that it must pass before any training."""

from dataclasses import dataclass

from ...core import machine
from ...core.config import ALL_HISTORY, Config, Family
from ...core.errors import InputError
from ...core.progress import Progress
from ...core.text import folded, suggestion
from ...evidence.record.judgements import Check
from ...pipeline.foundation.checkpoints import find_checkpoint
from ...pipeline.foundation.context import Checkpoint
from ...pipeline.models.learners import require_installed
from ...pipeline.own.opening import open_model
from ...pipeline.runtime import devices
from ...pipeline.runtime.estimate import Workload
from ...tables.loading import load_dataset
from ...tables.windows import cut_windows
from ...validation import expectations
from ...validation.gates import run_gates
from ...validation.gates.environment import read_lock
from ...validation.gates.inputs import GateInputs
from ...validation.policy_file import LoadedPolicy, load_policy
from ...validation.policy_ids import require_known_ids
from ...validation.roles import choose_roles
from ...validation.suite import views
from ...validation.supplied import fit_scale, training_ends
from .own_models import OwnModel, artifact_files, bind_models, model_files, require_known_directions, run_models


@dataclass(frozen=True)
class RunInputs(GateInputs):
    checkpoint_files: dict[Family, Checkpoint]
    own_models: dict[str, OwnModel]
    device: str
    """Of this machine."""

    @property
    def workload(self) -> Workload:
        return Workload(self.config, self.dataset, self.split, self.checkpoint_files)


def policy_of(config: Config) -> LoadedPolicy:
    policy = load_policy(config.locate(config.policy) if config.policy else None)
    require_known_ids(policy)
    tier, tiers = config.model.tier or "", policy.rules.tiers
    if tiers and folded(tier) not in map(folded, tiers):
        found = f"is '{tier}'" if tier else "is not given"
        raise InputError(f"model.tier {found}, and {policy.facts.name} sets limits by tier. {suggestion(tier, tiers)}")
    return policy


def load_inputs(config: Config, policy: LoadedPolicy) -> RunInputs:
    """What can fail quickly is tried first."""
    lock = read_lock(config.locate(config.lock)) if config.lock else None
    for challenger in config.challengers:
        require_installed(challenger)
    device = devices.local_device(config.compute.device) if config.train else "cpu"
    found = [find_checkpoint(family, config.embeddings[family], config.folder) for family in config.families]
    opened, artifacts = {name: open_model(name, config) for name in config.models}, artifact_files(config)
    dataset = load_dataset(
        config,
        [view for view, _ in views(policy.suite)],
        {name: model.inputs for name, model in opened.items()},
        only_model_inputs=not config.train and choose_roles(config, {}).candidate.name in opened,
    )
    require_known_directions(config, dataset)
    split = cut_windows(
        dataset.time,
        dataset.clock,
        config.windows,
        folds=config.tuning.folds,
        delay=dataset.label_delay,
        train=config.train,
    )
    own_models = bind_models(config, opened, dataset)
    dataset, trials = run_models(own_models, dataset, split)
    return RunInputs(
        config=config,
        policy=policy,
        dataset=dataset,
        split=split,
        packages=machine.packages(),
        checkpoints={family: facts for family, (_, facts) in zip(config.families, found, strict=True)},
        lock=lock,
        first_rows={name: 0 if name == ALL_HISTORY else split.train.start for name in config.arms},
        scales={name: fit_scale(config, name, values[split.calibration]) for name, values in dataset.scores.items()},
        trained_until=training_ends(config, dataset.clock),
        checkpoint_files={family: file for family, (file, _) in zip(config.families, found, strict=True)},
        model_files=artifacts | model_files(own_models),
        model_trials=trials,
        own_models=own_models,
        device=device,
    )


def load_and_gate(config: Config, policy: LoadedPolicy, progress: Progress) -> tuple[RunInputs, list[Check]]:
    progress("Reading and gates", 0, 2)
    with expectations.worker_running():
        machine.software()  # the code as it is at the start, digested while Great Expectations loads
        inputs = load_inputs(config, policy)
        machine.release_freed_memory()
        progress("Reading and gates", 1, 2)
        checks = run_gates(inputs)
    machine.release_freed_memory()
    progress("Reading and gates", 2, 2)
    return inputs, checks
