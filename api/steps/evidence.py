"""From a config to the record and the restricted files."""

import platform
import time
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ...core import machine
from ...core.config import Config
from ...core.progress import Progress
from ...evidence.dossier import BACKTEST, MODELS, POLICY, SCORES, Dossier
from ...evidence.record import Record
from ...evidence.record.inputs import Environment, Run, Stage
from ...evidence.record.judgements import Check
from ...evidence.record.register import Carried
from ...evidence.writing import run_id
from ...pipeline.runtime import devices
from ...pipeline.runtime.cache import Cache
from ...pipeline.runtime.compute import Compute, Local
from ...pipeline.runtime.estimate import require_room
from ...pipeline.runtime.runner import TaskRunner
from ...validation.evaluation import Evaluation
from ...validation.gates.environment import check_devices
from ...validation.policy_file import LoadedPolicy
from ...validation.recording import TrainingFacts, build_record
from .artifacts import freeze_models
from .inputs import RunInputs, load_and_gate
from .judging import judge_models
from .training import no_training, train_models


@dataclass(frozen=True)
class _Modelling:
    """All that follows the first gates. If a later gate blocks, it has no evaluation and no files."""

    training: TrainingFacts
    checks: list[Check] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    evaluation: Evaluation = field(default_factory=Evaluation)
    files: dict[str, bytes] = field(default_factory=dict)


def gather_evidence(
    config: Config,
    policy: LoadedPolicy,
    quarto: str | None,
    store: Cache | None,
    progress: Progress,
    *,
    previous: Dossier | None = None,
    carried: Carried | None = None,
    config_folder: str = ".",
) -> tuple[Record, dict[str, bytes]]:
    """`config_folder` is the way from the dossier to the config."""
    started, clock = datetime.now(UTC).replace(microsecond=0), time.perf_counter()
    inputs, gates = load_and_gate(config, policy, progress)
    commit, dirty = machine.git_state(config.folder)
    if any(check.blocks for check in gates):
        runner, modelling = TaskRunner(), _Modelling(TrainingFacts(inputs.checkpoints, [], {}))
    else:
        require_room(inputs.workload)
        with closing(_compute(inputs)) as compute:
            runner = TaskRunner(compute, store, progress, device=inputs.device, remember=True)
            modelling = _model(inputs, runner)
    run = Run(
        id=run_id(started),
        started=started,
        seconds=round(time.perf_counter() - clock, 1),
        folder=config_folder,
        git_commit=commit,
        git_dirty=dirty,
        stages=[
            Stage(name=each.label, seconds=round(each.seconds, 3), tasks=each.tasks, cached=each.cached)
            for each in runner.accounts
        ],
        model_seconds=modelling.seconds,
        workers=runner.compute.workers,
    )
    record = build_record(
        inputs,
        run=run,
        environment=_environment(inputs, runner, quarto),
        gates=gates + modelling.checks,
        training=modelling.training,
        evaluation=modelling.evaluation,
        scores=modelling.files.get(SCORES),
        previous=previous,
        carried=carried or Carried(),
    )
    return record, modelling.files


def _compute(inputs: RunInputs) -> Compute:
    settings = inputs.config.compute
    if not (inputs.config.train and settings.scheduler):
        return Local(inputs.device)
    from ...pipeline.runtime.cluster import Cluster

    return Cluster(settings.scheduler, settings.device)


def _model(inputs: RunInputs, runner: TaskRunner) -> _Modelling:
    config = inputs.config
    training = train_models(inputs, runner) if config.train else no_training(inputs)
    seconds = {name: round(model.seconds, 3) for name, model in training.models.items()}
    evaluation, files = Evaluation(), {}
    if roles := training.roles:
        frozen = freeze_models(inputs, training.models, roles.candidate)
        judged, evaluation = judge_models(inputs, training, frozen, roles, runner)
        files = {SCORES: judged.scores.to_bytes()} | {MODELS + name: content for name, content in frozen.files.items()}
        if judged.backtest:
            files[BACKTEST] = judged.backtest.to_bytes()
        if inputs.policy.content:
            files[POLICY] = inputs.policy.content
    used = {each.label: each.device for each in runner.accounts if each.device and not each.cpu_only}
    checks = [*training.checks, check_devices(config.compute.device, used)] if used else training.checks
    if any(check.blocks for check in checks):
        return _Modelling(TrainingFacts(training.facts.checkpoints, [], {}), checks, seconds)
    return _Modelling(training.facts, checks, seconds, evaluation, files)


def _environment(inputs: RunInputs, runner: TaskRunner, quarto: str | None) -> Environment:
    gpu = devices.gpu() if inputs.device == "cuda" else None
    return Environment(
        riskdossier=machine.release(),
        python=platform.python_version(),
        platform=f"{platform.system()} {platform.machine()}",
        hardware=f"{machine.hardware()}, {gpu[0]}" if gpu else machine.hardware(),
        quarto=quarto,
        packages=inputs.packages,
        devices={each.label: each.device for each in runner.accounts if each.device},
        precision=runner.float_type(inputs.config.compute.precision),
    )
