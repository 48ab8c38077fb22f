"""The main job, for the command line and the Python API: table, gates, scores, record, documents, signature."""

import os
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from ..core import machine
from ..core.config import Config, ConfigSource, load_config
from ..core.errors import InputError, OutsideError
from ..core.files import results_cache, sha256
from ..core.progress import Progress, silent
from ..core.text import visible
from ..evidence.dossier import EVIDENCE, Dossier
from ..evidence.record import Record
from ..evidence.record.register import Carried
from ..evidence.signing.keys import AskPassphrase
from ..evidence.signing.pades import pdf_signer
from ..evidence.signing.trust import load_trust
from ..evidence.verification import chain_of, open_verified, remember
from ..evidence.writing import require_in_use, require_vacant, seal, sealing_key, write_folder
from ..pipeline.runtime.cache import Cache
from ..report.documents import Theme, report_documents
from ..report.quarto import find_quarto
from ..report.summary import as_html, summary_lines
from .steps.evidence import gather_evidence
from .steps.inputs import policy_of


@dataclass(frozen=True, repr=False)
class RunResult:
    """A dossier was written. If a gate stopped the run, `passed` is false and the report shows why."""

    path: Path
    record: Record

    @property
    def passed(self) -> bool:
        return not self.record.blocked

    def __bool__(self) -> bool:
        return self.passed

    @property
    def summary(self) -> list[str]:
        return [*summary_lines(self.record), f"Report: {self.path / 'report.html'} (and report.pdf)"]

    def __repr__(self) -> str:
        return "\n".join(map(visible, [self.record.model.label, *self.summary]))

    def _repr_html_(self) -> str:
        return as_html(self.record.model.label, self.summary)


def run(
    config: ConfigSource,
    out: Path | str,
    *,
    cache: bool = True,
    trust: Path | str | None = None,
    progress: Progress = silent,
    ask: AskPassphrase = None,
) -> RunResult:
    """Write a signed dossier to `out`, which must not exist. `config` is a path, or a mapping of the same shape."""
    config, out = load_config(config), Path(out)
    # Whatever could refuse the finished work is asked first.
    require_vacant(out)
    policy, theme, signer = policy_of(config), Theme.of(config), sealing_key(config, ask)
    sign_pdf = pdf_signer(config.locate(config.signing.certificate), ask) if config.signing.certificate else None
    previous = _previous(config, trust)
    carried = previous and _carried(previous, trust)
    require_in_use(signer, trust)
    quarto = find_quarto(progress)

    store = Cache(results_cache()) if cache else None
    way_back = os.path.relpath(config.folder, out.resolve())
    record, files = gather_evidence(
        config, policy, quarto.version, store, progress, previous=previous, carried=carried, config_folder=way_back
    )
    files[EVIDENCE] = record.to_bytes()
    machine.release_freed_memory()  # Quarto needs 400 MB of its own
    progress("Rendering", 0, 1)
    try:
        documents = report_documents(record, sha256(files[EVIDENCE]), ("html", "pdf"), theme, quarto)
        if sign_pdf:
            documents["report.pdf"] = sign_pdf(documents["report.pdf"])
    except Exception as error:  # whatever went wrong, the finished work is kept
        kept = out.with_name(f"{out.name}-unrendered-{record.run.id}")
        write_folder(kept, files, record.run.id)
        again = " A new run takes the models from the cache." if cache else ""
        kind = InputError if isinstance(error, InputError) else OutsideError
        raise kind(f"{error}\nThe record, scores and models are kept, unsigned, in {kept}.{again}") from error
    progress("Rendering", 1, 1)
    seal(out, record, files | documents, signer)
    remember(out, trust)
    return RunResult(out, record)


def _previous(config: Config, trust: Path | str | None) -> Dossier | None:
    """It lends its findings and figures, and no approval, so a key that has merely expired does not bar it."""
    if not config.previous:
        return None
    dossier, _ = open_verified(config.locate(config.previous), trust, allow_expired=True)
    if (found := dossier.record.model.id) != config.model.id:
        raise InputError(
            f"previous: {dossier.path} is for the model '{found}', not '{config.model.id}'. Name an earlier dossier "
            "of this model. To compare two models, use `riskdossier diff`."
        )
    return dossier


def _carried(previous: Dossier, trust: Path | str | None) -> Carried:
    if not (register := chain_of(previous, load_trust(trust), date.min).register):
        raise InputError(f"previous: this release cannot read the findings of {previous.path}. Upgrade riskdossier.")
    return register.to_carry(date.today())
