"""Deriving a record's claims again, by the versions of the methods that it names.

What this release can no longer derive is named, and never counts against the record.
"""

from ...core.errors import InputError
from ...core.text import listed
from ...evidence.record import Record
from ..analyses import ANALYSES
from ..claims import OTHER_METHODS, claims
from .figures import recompute_figures
from .judgements import recompute_judgements
from .result import Recomputation


def recompute(
    record: Record, scores: bytes | None, policy_file: bytes | None, backtest: bytes | None = None
) -> Recomputation:
    claimed, result = claims(record), Recomputation()
    ours = {each.id: each.version for each in (*OTHER_METHODS, *ANALYSES)}
    if newer := [name for name, used in claimed.items() if used.version > ours.get(name, used.version)]:
        raise InputError(f"The record uses a later version of {listed(newer)}. Upgrade riskdossier to recompute it.")
    if scores is not None:
        recompute_figures(record, scores, backtest, claimed, result)
    elif record.models or record.criteria or not record.blocked:
        result.faults.append("no gate stopped the run, or it has results, and yet it has no scores")
    recompute_judgements(record, policy_file, claimed, result)
    result.not_derived += [f"{name}: this release has no such analysis" for name in claimed if name not in ours]
    return result
