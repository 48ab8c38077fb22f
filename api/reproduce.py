"""`reproduce`: a dossier's scores again, from its config and the data."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.machine import software
from ..core.progress import Progress, silent
from ..evidence.dossier import SCORES
from ..evidence.verification import open_verified

SCORE_TOLERANCE = 1e-6
"""For every score, with the same numerical packages on the same kind of machine."""
METRIC_TOLERANCE = 0.02
"""For average precision and ROC AUC, anywhere else: another processor can change which split a tree takes."""
NOT_IN_THE_DOSSIER = ("expectations.", "environment.lock")
"""Checks against a file of the bank's own."""


@dataclass(frozen=True)
class Gap:
    model: str
    score: float | None
    """The largest difference in any row's score, where both runs' rows are at hand."""
    average_precision: float
    roc_auc: float


@dataclass(frozen=True)
class Reproduction:
    differences: list[str]
    """In what went in."""
    gaps: list[Gap]
    tolerance: str
    faults: list[str]

    @property
    def ok(self) -> bool:
        return not self.faults

    def __bool__(self) -> bool:
        return self.ok


def reproduce(
    path: Path | str,
    *,
    data: Any = None,
    joins: Sequence[Any] = (),
    connection: str | None = None,
    allow_pickle: bool = False,
    trust: Path | str | None = None,
    progress: Progress = silent,
) -> Reproduction:
    """Refit from the recorded config, on this machine and without the cache, and compare.

    `data` and `joins` are paths or tables, in place of the recorded sources. A recorded query runs only if
    `connection` names the environment variable to run it on.
    """
    import numpy as np

    from ..validation.changes.inputs import CAUSES, changed_inputs
    from ..validation.policy import recorded_policy
    from ..validation.policy_file import LoadedPolicy
    from ..validation.score_table import ScoreTable
    from .steps.evidence import gather_evidence
    from .steps.recorded_config import recorded_config, recorded_models

    dossier, _ = open_verified(path, trust)
    old = dossier.record
    if own := [check.id for check in old.blocked if check.id.startswith(NOT_IN_THE_DOSSIER)]:
        raise InputError(
            f"{path} was stopped by {own[0]}, whose file is not in the dossier. Use `check` with the config."
        )
    policy = LoadedPolicy(recorded_policy(old.policy), old.policy)
    with tempfile.TemporaryDirectory() as scratch:
        folder = dossier.path.resolve() / old.run.folder
        models = recorded_models(dossier, folder, Path(scratch), allow_pickle)
        config = recorded_config(old, folder, [data, *joins], connection, models)
        new, files = gather_evidence(config, policy, old.environment.quarto, None, progress)
    # A file that was never run has no part in the scores, so it is not asked for again.
    new = new.replace(model_files=new.model_files | {n: f for n, f in old.model_files.items() if not f.was_run})
    used = {*software(), *(file.package for file in old.model_files.values() if file.package)}
    changes = [each for each in changed_inputs(old, new) if each.topic != "packages" or each.item in used]
    alike = not any(each.topic in ("packages", "hardware") for each in changes)
    same_rows = old.data.holdout_digest == new.data.holdout_digest
    faults = [] if same_rows else ["the holdout is not the recorded one"]
    faults += [f"the {each.item} weights are not the recorded ones" for each in changes if each.topic == "weights"]
    stopped = [{check.id for check in each.blocked} for each in (old, new)]
    faults += [f"{name} fails in only one of the two runs" for name in sorted(stopped[0] ^ stopped[1])]
    if alike:  # other code may judge otherwise
        was, now = (
            {each.id: f"{each.status} ({each.severity})" for each in (*record.checks, *record.criteria)}
            for record in (old, new)
        )
        faults += [
            f"{name} is {now.get(name, 'absent')}, not {was.get(name, 'absent')}"
            for name in was | now
            if was.get(name) != now.get(name) and not name.startswith(NOT_IN_THE_DOSSIER)
        ]
    if old.comparison and new.comparison and old.comparison.verdict != new.comparison.verdict:
        faults.append(f"the verdict is {new.comparison.verdict}, not {old.comparison.verdict}")
    frames = (
        [ScoreTable.from_bytes(each, 0).frame for each in (dossier.scores(), files[SCORES])]
        if dossier.scores and files
        else []
    )
    gaps = []
    for name in (name for name in old.models if name in new.models):
        before, after = old.models[name].holdout, new.models[name].holdout
        aligned = same_rows and frames and len(frames[0]) == len(frames[1])
        gap = Gap(
            name,
            float(np.abs(frames[0][name].to_numpy() - frames[1][name].to_numpy()).max()) if aligned else None,
            after.average_precision.value - before.average_precision.value,
            after.roc_auc.value - before.roc_auc.value,
        )
        gaps.append(gap)
        figures = max(abs(gap.average_precision), abs(gap.roc_auc))
        if max(gap.score or 0, figures) > SCORE_TOLERANCE if alike else figures > METRIC_TOLERANCE:
            faults.append(f"{name} is beyond the tolerance")
    tolerance = (
        f"{SCORE_TOLERANCE:g} in every score" if alike else f"{METRIC_TOLERANCE:g} in average precision and ROC AUC"
    )
    differences = [
        f"{c.topic}, {c.item}: {c.old} then {c.new}"
        for c in changes
        if c.topic in CAUSES or c.topic == "chosen candidate"
    ]
    return Reproduction(differences, gaps, tolerance, faults)
