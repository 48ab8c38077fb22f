"""`score`: rows through exactly the dossier's model, or production's scores against it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..core.config import Config
from ..core.data_config import OptionReadConfig
from ..core.errors import InputError
from ..core.model_config import TOLERANCE
from ..core.progress import Progress, silent
from ..core.settings import read_stored, validated
from ..core.text import count, counted, listed, percent, visible
from ..evidence.record.implementation import Agreement
from ..evidence.signing.keys import AskPassphrase
from ..evidence.writing import require_outside, require_vacant
from ..pipeline.models.in_use import ModelInUse
from ..report import implementation as in_words
from ..tables.batches import Batches, open_batches
from ..tables.writing import SUFFIXES, require_writable, table_writer
from .steps.saved_models import Weights, open_models
from .steps.scored_batches import Counts, ScoredBatch, scored_batches

MOST_REASONS = 20


@dataclass(frozen=True, repr=False)
class ScoreResult:
    model: str
    caution: str | None
    """Why the model is not an approved one."""
    rows: int
    alerts: int | None
    """None for a credit model with no cut-off."""
    unseen: dict[str, int]
    """By feature: the rows with a category that the model has no code for."""
    out_of_range: dict[str, int] | None
    """By feature: the rows outside the range that it had before the holdout. None if the dossier lacks the ranges."""
    blank: dict[str, int]
    notes: list[str]
    path: Path | None
    agreement: Agreement | None = None

    @property
    def approved(self) -> bool:
        return self.caution is None

    @property
    def ok(self) -> bool:
        return not (self.agreement and self.agreement.differing)

    def __bool__(self) -> bool:
        return self.ok

    @property
    def summary(self) -> list[str]:
        alerts = "it has no cut-off"
        if self.alerts is not None:
            alerts = f"{counted(self.alerts, 'alert')} ({percent(self.alerts / self.rows)})"
        lines = [f"Scored {counted(self.rows, 'row')} with {self.model}: {alerts}."]
        kinds = {"Unseen categories": self.unseen, "Out of range": self.out_of_range, "Blank": self.blank}
        for kind, found in kinds.items():
            cells = listed([f"{name} {count(rows)}" for name, rows in (found or {}).items()], 8) or "none"
            lines.append(f"  {kind}: {'not counted, as this dossier has no ranges' if found is None else cells}.")
        lines += [f"  Read as: {'; '.join(self.notes)}."] if self.notes else []
        lines += in_words.lines(self.agreement) if self.agreement else []
        return [*lines, *([f"Wrote {self.path}"] if self.path else []), *([self.caution] if self.caution else [])]

    def __repr__(self) -> str:
        return "\n".join(map(visible, self.summary))


def score(
    path: Path | str,
    data: Any,
    out: Path | str | None = None,
    *,
    model: str | None = None,
    reasons: int = 0,
    against: str | None = None,
    tolerance: float | None = None,
    read: Mapping[str, Any] | None = None,
    weights: Weights = (),
    allow_pickle: bool = False,
    key: Path | str | None = None,
    trust: Path | str | None = None,
    progress: Progress = silent,
    ask: AskPassphrase = None,
) -> ScoreResult:
    """Score `data`, a path or a table, into the file `out`.

    With `against`, compare the scores with that column instead. `out` is then the folder of a signed report, if any.
    """
    out = None if out is None else Path(out)
    _require_sound_options(out, reasons, against, tolerance, key)
    saved = open_models(path, trust, weights, allow_pickle)
    name = model or saved.under_review
    in_use, config = saved.load(name), read_stored(Config, saved.record.config, "the dossier's config")
    if reasons and not in_use.explains:
        raise InputError(
            f"--reasons: they are SHAP values, which only XGBoost, LightGBM and CatBoost give, not '{name}'."
        )
    # What a cell means carries over from the validation. How this file is laid out does not.
    meaning = {"blanks": config.data.read.blanks}
    settings = validated(OptionReadConfig, meaning | dict(read or {}), "--read")
    wanted, counts = [*(each.column for each in in_use.inputs), *filter(None, [config.data.id])], Counts()

    def result() -> ScoreResult:
        unseen, out_of_range, blank = (
            dict((+each).most_common()) for each in (counts.unseen, counts.out_of_range, counts.blank)
        )
        ranges = out_of_range if in_use.domain else None
        alerts = counts.alerts if in_use.has_threshold else None
        return ScoreResult(name, saved.caution(name), counts.rows, alerts, unseen, ranges, blank, counts.notes, out)

    if against is None:
        assert out
        _write_scores(out, in_use, open_batches(data, settings, wanted), config.data.id, reasons, counts, progress)
        return result()

    from .steps.follow_up import Sealer
    from .steps.implementation import ImplementationTest

    test = ImplementationTest(saved, config, in_use, against, TOLERANCE if tolerance is None else tolerance, bool(out))
    sealer = out and Sealer.ready(key, trust, progress, ask)
    batches = open_batches(data, settings, [*wanted, against, *test.context_columns])
    for batch in scored_batches(in_use, batches, counts, progress):
        test.add(batch)
    progress("Comparing", 0, 1)
    agreement = test.result()
    if out and sealer:
        from .steps.implementation_report import write_report

        write_report(out, test, agreement, batches, counts, sealer)
    progress("Comparing", 1, 1)
    return replace(result(), agreement=agreement)


def _require_sound_options(
    out: Path | None, reasons: int, against: str | None, tolerance: float | None, key: Path | str | None
) -> None:
    if not 0 <= reasons <= MOST_REASONS:
        raise InputError(f"--reasons {reasons}: give a number up to {MOST_REASONS}.")
    if against is None:
        if out is None or tolerance is not None or key:
            raise InputError(
                "Give --out for a file of scores, or --against to test production's. --tolerance needs that."
            )
        require_writable(out)
        require_outside(out)
        return
    if reasons:
        raise InputError("--reasons go into a file of scores, and --against writes none. Run the two apart.")
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise InputError(f"--tolerance {tolerance}: give a number, zero or more.")
    if out and out.suffix.lower() in SUFFIXES:
        raise InputError(f"--out {out}: with --against, it names a new folder for the signed report.")
    if out:
        require_vacant(out)


def _write_scores(
    out: Path,
    model: ModelInUse,
    batches: Batches,
    id_column: str | None,
    reasons: int,
    counts: Counts,
    progress: Progress,
) -> None:
    with table_writer(out) as write:
        for batch in scored_batches(model, batches, counts, progress):
            ids, own = batch.ids(id_column), {"score": batch.score}
            own |= ({"alert": batch.alert} if model.has_threshold else {}) | _reasons(model, batch, reasons)
            write(pa.table({f"{name}_id" if name in own else name: each for name, each in ids.items()} | own))


def _reasons(model: ModelInUse, batch: ScoredBatch, count: int) -> dict[str, Any]:
    """For the alerts or, where there is no threshold, for every row."""
    names, rows = np.full((len(batch.alert), count), None, object), batch.alert | (not model.has_threshold)
    if count and rows.any():
        names[rows] = model.reasons(batch.frame.loc[rows], count)
    return {f"reason_{at}": pa.array(each, pa.string()) for at, each in enumerate(names.T, 1)}
