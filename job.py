"""The main job, for the command line and the Python API: table, gates, scores, record, documents, signature."""

import os
import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from .evidence.config import Config, ConfigSource, Family, load_config
from .evidence.dossier import EVIDENCE, SCORES, Dossier
from .evidence.errors import InputError, OutsideError
from .evidence.files import home, results_cache, sha256, write_whole
from .evidence.keys import AskPassphrase
from .evidence.pades import pdf_signer
from .evidence.progress import Progress, silent
from .evidence.record import Record
from .evidence.record.inputs import Run
from .evidence.record.judgements import Check, Previous
from .evidence.sealing import require_vacant, seal, sealing_key, write_folder
from .evidence.verification import open_verified
from .pipeline import machine
from .pipeline.cache import Cache
from .pipeline.estimate import Cost, estimate, require_room
from .pipeline.foundation.context import Checkpoint
from .pipeline.intake import take_in
from .pipeline.scoring import choose, make_scores
from .report.documents import Look, report_documents
from .report.quarto import find_quarto
from .validation import expectations
from .validation.assessment import Brief, assess
from .validation.changes import compare
from .validation.criteria import apply_criteria
from .validation.findings import findings
from .validation.gates import run_gates
from .validation.gates.case import Case
from .validation.policy import LoadedPolicy, load_policy
from .validation.recording import opening_record
from .validation.scoresheet import Scoresheet
from .validation.shortcomings import shortcomings
from .validation.statistics.drift import data_drift

DEMO_ROWS = 60_000
DEMO = Path(__file__).parent / "templates" / "demo.yml"


@dataclass(frozen=True)
class Outcome:
    """A dossier was written. If a gate stopped the run, `passed` is false and the report shows why."""

    path: Path
    record: Record

    @property
    def passed(self) -> bool:
        return not self.record.blocked

    def __bool__(self) -> bool:
        return self.passed


@dataclass(frozen=True)
class Checked:
    checks: list[Check]
    cost: Cost | None
    """None if a gate blocks."""

    @property
    def passed(self) -> bool:
        return not any(check.blocks for check in self.checks)

    def __bool__(self) -> bool:
        return self.passed


def run(
    config: ConfigSource, out: Path | str, *, cache: bool = True, progress: Progress = silent, ask: AskPassphrase = None
) -> Outcome:
    """Write a signed dossier to `out`, which must not exist. `config` is a path, or a mapping of the same shape."""
    config, out = load_config(config), Path(out)
    # Whatever could refuse the finished work is asked first.
    require_vacant(out)
    policy, look, signer = _policy(config), Look.of(config), sealing_key(config, ask)
    sign_pdf = pdf_signer(config.locate(config.signing.certificate), ask) if config.signing.certificate else None
    previous = open_verified(config.locate(config.previous))[0] if config.previous else None
    quarto = find_quarto(progress)

    store = Cache(results_cache()) if cache else None
    record, files = gather_evidence(config, policy, quarto.version, store, progress, previous)
    way_back = record.run.model_copy(update={"folder": os.path.relpath(config.folder, out.resolve())})
    record = record.model_copy(update={"run": way_back})
    files[EVIDENCE] = record.to_bytes()
    machine.release_freed_memory()  # Quarto needs 400 MB of its own
    progress("Rendering", 0, 1)
    try:
        documents = report_documents(record, sha256(files[EVIDENCE]), ("html", "pdf"), look, quarto)
        if sign_pdf:
            documents["report.pdf"] = sign_pdf(documents["report.pdf"])
    except Exception as error:  # whatever went wrong, the finished work is kept
        kept = out.with_name(f"{out.name}-unrendered-{record.run.id}")
        write_folder(kept, files, record.run.id)
        again = " A new run takes the models from the cache." * cache
        kind = InputError if isinstance(error, InputError) else OutsideError
        raise kind(f"{error}\nThe record, scores and models are kept, unsigned, in {kept}.{again}") from error
    progress("Rendering", 1, 1)
    seal(out, record, files | documents, signer)
    return Outcome(out, record)


def check(config: ConfigSource, *, progress: Progress = silent) -> Checked:
    """The gates alone, and what the run would cost. Nothing is written."""
    config = load_config(config)
    case, checkpoints, checks = _gated(config, _policy(config), None, progress)
    if any(each.blocks for each in checks):
        return Checked(checks, None)
    require_room(case)
    return Checked(checks, estimate(case, checkpoints))


def demo(out: Path | str = "demo-dossier", *, progress: Progress = silent) -> Outcome:
    """The whole job on simulated payments and the compact weights."""
    from .pipeline.simulate import simulate

    folder = home() / "demo"  # kept, so that `reproduce` finds the table
    write_whole(folder / "simulated-payments.parquet", simulate(DEMO_ROWS).to_parquet(), replace=True)
    write_whole(folder / DEMO.name, DEMO.read_bytes(), replace=True)
    return run(folder / DEMO.name, out, progress=progress)


def _leave_gates() -> None:
    expectations.stop()
    machine.release_freed_memory()


def _policy(config: Config) -> LoadedPolicy:
    return load_policy(config.locate(config.policy) if config.policy else None)


def _gated(
    config: Config, policy: LoadedPolicy, quarto: str | None, progress: Progress
) -> tuple[Case, dict[Family, Checkpoint], list[Check]]:
    progress("Reading and gates", 0, 2)
    expectations.start()
    case, checkpoints = take_in(config, policy, quarto)
    machine.release_freed_memory()
    progress("Reading and gates", 1, 2)
    checks = run_gates(case)
    _leave_gates()
    progress("Reading and gates", 2, 2)
    return case, checkpoints, checks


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
    case, checkpoints, checks = _gated(config, policy, quarto, progress)
    commit, dirty = machine.git_state(config.folder)
    run_id = f"{started:%Y%m%d}-{secrets.token_hex(3)}"
    facts = Run(id=run_id, started=started, seconds=0, folder=".", git_commit=commit, git_dirty=dirty)
    record, files = opening_record(case, checks, facts), {}
    if not record.blocked:
        require_room(case)
        record, files = _with_models(record, case, checkpoints, store, progress)
    facts = record.run.model_copy(update={"seconds": round(time.perf_counter() - clock, 1)})
    return _conclude(record.model_copy(update={"run": facts}), config, policy, files, previous), files


def _with_models(
    record: Record, case: Case, checkpoints: dict[Family, Checkpoint], store: Cache | None, progress: Progress
) -> tuple[Record, dict[str, bytes]]:
    config, rules = case.config, case.policy.rules
    sheet = Scoresheet.blank(case.dataset, case.split, config.seed)
    made = make_scores(case, checkpoints, sheet, store, progress)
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
    sheet = sheet.with_scores(made.scores)
    brief = Brief(*choose(config, made.tuning), config.scores, config.threshold, case.dataset.clock, rules)
    parts = {name: getattr(made, name) for name in ("samples", "tuning", "drivers", "stress", "studies")}
    record = record.model_copy(
        update=parts | vars(assess(sheet, brief)) | {"drift": data_drift(case.dataset, case.split)}
    )
    record = record.model_copy(update={"criteria": apply_criteria(record, rules.criteria) + made.criteria})
    progress("Judging the scores", 1, 1)
    return record, {SCORES: sheet.to_bytes()} | {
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
