"""`monitor`: a signed report on a model's later rows, against what was validated."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from ..core import machine
from ..core.data_config import OptionReadConfig
from ..core.errors import InputError
from ..core.progress import Progress, silent
from ..core.settings import validated as parsed
from ..core.text import visible
from ..evidence.record.monitoring import MonitoringRecord
from ..evidence.signing.keys import AskPassphrase
from ..evidence.verification import open_verified
from ..evidence.writing import require_vacant
from ..report import monitoring as in_words
from ..tables.batches import open_batches
from ..validation import expectations
from .steps.follow_up import Sealer
from .steps.intake import take_in
from .steps.monitoring import monitoring_record
from .steps.new_rows import wanted_columns
from .steps.previous_monitoring import open_previous
from .steps.saved_models import Weights
from .steps.score_source import ScoreSource
from .steps.validated import Validated


@dataclass(frozen=True, repr=False)
class MonitorResult:
    path: Path
    record: MonitoringRecord

    @property
    def status(self) -> str:
        return self.record.status

    def __bool__(self) -> bool:
        return self.status != "red"

    @property
    def summary(self) -> list[str]:
        return [*in_words.lines(self.record), f"Report: {self.path / 'report.html'} (and report.pdf)"]

    def __repr__(self) -> str:
        return "\n".join(map(visible, self.summary))


def monitor(
    path: Path | str,
    data: Any,
    out: Path | str,
    *,
    labels: Any = None,
    labels_as_of: date | str | None = None,
    period: str | None = None,
    previous: Path | str | None = None,
    column: str | None = None,
    read: Mapping[str, Any] | None = None,
    weights: Weights = (),
    allow_pickle: bool = False,
    key: Path | str | None = None,
    trust: Path | str | None = None,
    progress: Progress = silent,
    ask: AskPassphrase = None,
) -> MonitorResult:
    """Write a signed monitoring dossier for `data` to `out`. `data` and `labels` are paths or tables."""
    require_vacant(out := Path(out))
    with expectations.worker_running():
        validated = Validated(*open_verified(path, trust))
        earlier, config = open_previous(previous, validated, period, trust), validated.config.data
        if labels is not None and not config.id:
            raise InputError("--labels are matched by id, and the validation had none. Give them in the data itself.")
        sealer = Sealer.ready(key, trust, progress, ask)
        meaning = {"blanks": config.read.blanks, "time_format": config.read.time_format}
        settings = parsed(OptionReadConfig, meaning | dict(read or {}), "--read")
        source = ScoreSource(validated, column, weights, allow_pickle)
        batches = open_batches(data, settings, wanted_columns(validated, source.column, source.inputs))
        label_batches = None if labels is None else open_batches(labels, settings, [config.id or "", config.target])
        stated = None if labels_as_of is None else str(labels_as_of)
        intake = take_in(validated, earlier, source, batches, label_batches, stated, progress)
    progress("Judging and rendering", 0, 1)
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(intake.history.files)
        record, files = monitoring_record(validated, earlier, intake), saving.result()
    del intake, validated, source
    machine.release_freed_memory()  # Quarto needs 400 MB of its own
    sealer.write(out, record, files, failed=any(each.blocks for each in record.checks))
    progress("Judging and rendering", 1, 1)
    return MonitorResult(out, record)
