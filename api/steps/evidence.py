"""From a config to the record and the restricted files."""

import secrets
import time
from datetime import UTC, datetime

from ...core import machine
from ...core.config import Config, Family
from ...core.progress import Progress
from ...evidence.dossier import SCORES, Dossier
from ...evidence.record import Record
from ...evidence.record.inputs import Run
from ...evidence.record.judgements import Check, Previous
from ...pipeline.foundation.context import Checkpoint
from ...pipeline.runtime.cache import Cache
from ...pipeline.runtime.estimate import require_room
from ...pipeline.scoring import choose, make_scores
from ...validation import expectations
from ...validation.assessment import EvaluationPlan, assess
from ...validation.changes import compare
from ...validation.criteria import apply_criteria
from ...validation.findings import findings
from ...validation.gates import run_gates
from ...validation.gates.inputs import GateInputs
from ...validation.policy_file import LoadedPolicy, load_policy
from ...validation.recording import opening_record
from ...validation.score_table import ScoreTable
from ...validation.shortcomings import shortcomings
from ...validation.statistics.drift import data_drift
from .inputs import load_inputs


def policy_of(config: Config) -> LoadedPolicy:
    return load_policy(config.locate(config.policy) if config.policy else None)


def gated(
    config: Config, policy: LoadedPolicy, quarto: str | None, progress: Progress
) -> tuple[GateInputs, dict[Family, Checkpoint], list[Check]]:
    progress("Reading and gates", 0, 2)
    with expectations.worker_running():
        inputs, checkpoints = load_inputs(config, policy, quarto)
        machine.release_freed_memory()
        progress("Reading and gates", 1, 2)
        checks = run_gates(inputs)
    machine.release_freed_memory()
    progress("Reading and gates", 2, 2)
    return inputs, checkpoints, checks


def gather_evidence(
    config: Config,
    policy: LoadedPolicy,
    quarto: str | None,
    store: Cache | None,
    progress: Progress,
    previous: Dossier | None = None,
) -> tuple[Record, dict[str, bytes]]:
    """The record, and the restricted files."""
    started, clock = datetime.now(UTC).replace(microsecond=0), time.perf_counter()
    inputs, checkpoints, checks = gated(config, policy, quarto, progress)
    commit, dirty = machine.git_state(config.folder)
    run_id = f"{started:%Y%m%d}-{secrets.token_hex(3)}"
    facts = Run(id=run_id, started=started, seconds=0, folder=".", git_commit=commit, git_dirty=dirty)
    record, files = opening_record(inputs, checks, facts), {}
    if not record.blocked:
        require_room(inputs)
        record, files = _with_models(record, inputs, checkpoints, store, progress)
    facts = record.run.model_copy(update={"seconds": round(time.perf_counter() - clock, 1)})
    return _conclude(record.model_copy(update={"run": facts}), config, policy, files, previous), files


def _with_models(
    record: Record, inputs: GateInputs, checkpoints: dict[Family, Checkpoint], store: Cache | None, progress: Progress
) -> tuple[Record, dict[str, bytes]]:
    config, rules = inputs.config, inputs.policy.rules
    score_table = ScoreTable.blank(inputs.dataset, inputs.split, config.seed)
    made = make_scores(inputs, checkpoints, score_table, store, progress)
    accounts = {"stages": made.stages, "model_seconds": made.seconds, "workers": made.workers}
    used = {
        name: each.model_copy(update={"members": made.members.get(name, each.members)})
        for name, each in record.weights.items()
    }
    record = record.model_copy(
        update={
            "run": record.run.model_copy(update=accounts),
            "environment": record.environment.model_copy(update={"devices": made.devices, "precision": made.precision}),
            "weights": used,
            "checks": record.checks + made.checks,
        }
    )
    if record.blocked:
        return record, {}
    progress("Judging the scores", 0, 1)
    score_table = score_table.with_scores(made.scores)
    plan = EvaluationPlan(*choose(config, made.tuning), config.scores, config.threshold, inputs.dataset.clock, rules)
    parts = {name: getattr(made, name) for name in ("samples", "tuning", "drivers", "stress", "studies")}
    record = record.model_copy(
        update=parts | vars(assess(score_table, plan)) | {"drift": data_drift(inputs.dataset, inputs.split)}
    )
    record = record.model_copy(update={"criteria": apply_criteria(record, rules.criteria) + made.criteria})
    progress("Judging the scores", 1, 1)
    return record, {SCORES: score_table.to_bytes()} | {
        f"restricted/models/{name}": content for name, content in made.files.items()
    }


def _conclude(
    record: Record, config: Config, policy: LoadedPolicy, files: dict[str, bytes], previous: Dossier | None
) -> Record:
    today = record.run.started.date()
    record = record.model_copy(update={"findings": findings(record, policy.rules, today, previous and previous.record)})
    if previous:
        link = Previous(
            label=previous.record.model.label,
            report_id=previous.record.run.id,
            evidence_digest=previous.evidence_digest,
            dossier_digest=previous.statement.digest,
            changes=compare(previous.record, record, previous.scores, (lambda: files[SCORES]) if files else None),
        )
        record = record.model_copy(update={"previous": link})
    return record.model_copy(update={"shortcomings": shortcomings(record, config)})
