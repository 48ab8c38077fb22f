"""From a table that passed the gates to calibrated scores, for our models and the user's own."""

import json
from contextlib import closing
from dataclasses import asdict, dataclass, field

import numpy as np
from scipy.special import expit

from ..core.config import ALL_HISTORY, Config, Family
from ..core.progress import Progress
from ..core.text import counted, listed
from ..evidence.record.inputs import Sample, Stage, TuningResult
from ..evidence.record.judgements import Check
from ..evidence.record.results import Probe, Study
from ..validation.gates.environment import check_devices
from ..validation.gates.inputs import GateInputs
from ..validation.rule import Rule
from ..validation.score_table import ScoreTable
from ..validation.statistics.logistic import Sigmoid, are_probabilities, fit_sigmoid, log_odds
from ..validation.statistics.ranking import Bootstrap
from . import probes
from .foundation.context import Checkpoint
from .runtime import devices
from .runtime.cache import Cache
from .runtime.compute import Compute, Local
from .runtime.runner import TaskRunner
from .studies import run_studies
from .training.arms import embed_windows, train_arms
from .training.challengers import CHALLENGERS
from .training.data import TrainedModel, TrainingData

KEPT_RANKING = Rule(
    "calibration.ranking",
    "Calibration kept each model's ranking",
    "Calibration merged scores that differed",
    "Look for extreme scores, which a calibrated probability cannot tell apart.",
    "low",
    "warning",
)


@dataclass
class Scoring:
    """With a check that blocks, only the checks and the accounts are filled."""

    checks: list[Check] = field(default_factory=list)
    criteria: list[Check] = field(default_factory=list)
    scores: dict[str, np.ndarray] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    tuning: dict[str, TuningResult] = field(default_factory=dict)
    samples: list[Sample] = field(default_factory=list)
    drivers: list[Probe] = field(default_factory=list)
    stress: list[Probe] = field(default_factory=list)
    studies: list[Study] = field(default_factory=list)
    stages: list[Stage] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    devices: dict[str, str] = field(default_factory=dict)
    precision: str = "float32"
    members: dict[str, int] = field(default_factory=dict)
    workers: list[str] = field(default_factory=list)


def choose(config: Config, tuning: dict[str, TuningResult]) -> tuple[str, str | None, str]:
    """The candidate, the incumbent, and how the candidate was chosen. No holdout figure is at hand here."""
    candidate, supplied = config.comparison.candidate, list(config.scores)
    rivals = [name for name in (*supplied, *[ALL_HISTORY, "raw"] * config.train) if name != candidate]
    incumbent = config.comparison.incumbent or (rivals[0] if config.train or len(supplied) > 1 else None)
    if candidate:
        return candidate, incumbent, "declared in the config"
    if config.train:
        best = max((name for name in config.arms if name != incumbent), key=lambda name: tuning[name].score)
        return best, incumbent, "chosen on the tuning folds, before the holdout was read"
    others = [name for name in supplied if name != incumbent]
    return (
        (others[-1], incumbent, "the last of the supplied scores") if others else (supplied[0], None, "the only score")
    )


def make_scores(
    inputs: GateInputs,
    checkpoints: dict[Family, Checkpoint],
    score_table: ScoreTable,
    store: Cache | None,
    progress: Progress,
) -> Scoring:
    scoring, trained = Scoring(), {}
    if inputs.config.train:
        device = devices.local_device(inputs.config.compute.device)
        with closing(_compute(inputs.config, device)) as compute:
            training = TrainingData(
                inputs.config, inputs.dataset, inputs.split, checkpoints, TaskRunner(compute, store, progress), device
            )
            trained = _train(inputs, training, score_table.bootstrap, scoring)
            scoring.samples, scoring.members = list(training.samples.values()), training.members
            scoring.precision = training.float_type
            scoring.stages, scoring.devices, scoring.workers = (
                training.runner.stages,
                training.runner.devices,
                compute.workers,
            )
        on_cpu = [name for name in inputs.config.challengers if name not in inputs.config.families]
        judged = {stage: used for stage, used in scoring.devices.items() if stage.split()[-1] not in on_cpu}
        scoring.checks += [check_devices(inputs.config.compute.device, judged)] if judged else []
    if not any(check.blocks for check in scoring.checks):
        _calibrate(inputs, trained, score_table, scoring)
    return scoring


def _compute(config: Config, device: str) -> Compute:
    if not config.compute.scheduler:
        return Local(device)
    from .runtime.cluster import Cluster

    return Cluster(config.compute.scheduler, config.compute.device)


def _train(inputs: GateInputs, training: TrainingData, holdout: Bootstrap, scoring: Scoring) -> dict[str, TrainedModel]:
    blocks, scoring.checks = embed_windows(training)
    if any(check.blocks for check in scoring.checks):
        return {}
    trained = train_arms(training, blocks, inputs.first_rows)
    for name, challenger in CHALLENGERS.items():
        if name in inputs.config.challengers:
            trained[name] = challenger(training, trained)
    scoring.studies, from_studies = run_studies(training, holdout, trained)
    trained |= from_studies
    scoring.tuning = {name: model.search for name, model in trained.items() if model.search}
    if subject := trained.get(choose(inputs.config, scoring.tuning)[0]):
        scoring.drivers, scoring.stress = (
            probes.drivers(training, holdout, subject),
            probes.stress(training, holdout, subject),
        )
    scoring.seconds = {name: round(model.seconds, 3) for name, model in trained.items()}
    scoring.files = {name: content for model in trained.values() for name, content in model.files.items()}
    scoring.files["features.json"] = json.dumps(training.codebook, indent=1).encode()
    return trained


def _calibrate(inputs: GateInputs, trained: dict[str, TrainedModel], score_table: ScoreTable, scoring: Scoring) -> None:
    maps: dict[str, Sigmoid] = {}
    merged = []

    def calibrated(name: str, margins: np.ndarray) -> np.ndarray:
        maps[name] = fit_sigmoid(
            margins[: score_table.first_holdout],
            score_table.calibration("label") == 1,
            score_table.calibration("weight"),
        )
        ordered = np.unique(margins)
        if (np.diff(maps[name](ordered)) <= 0)[np.diff(ordered) > 1e-9].any():
            merged.append(name)
        return maps[name](margins)

    for name, model in trained.items():
        scoring.scores[name] = calibrated(name, model.margins)
        for view, margins in (("base", model.margins), ("refit", model.refit)):
            if margins is not None:
                scoring.scores[f"{name}:{view}"] = expit(margins.astype(np.float64))
    for name, column in inputs.dataset.scores.items():
        given = column[inputs.split.judged]
        if name in inputs.config.higher_is_safer:
            given = 1 - given if are_probabilities(given) else -given
        margins = log_odds(given) if are_probabilities(given) else given
        scoring.scores |= {name: given, f"{name}:calibrated": calibrated(f"{name}:calibrated", margins)}
    scoring.files["calibration.json"] = json.dumps(
        {name: asdict(each) for name, each in maps.items()}, indent=1
    ).encode()
    observed = f"not so for {listed(merged)}" if merged else f"{counted(len(maps), 'model')} checked"
    scoring.criteria.append(KEPT_RANKING.judge(not merged, observed, "no new ties"))
