"""Every dossier that was found, verified, with its copies told apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from ...core.errors import InputError, Refusal
from ...evidence.dossier import EVIDENCE, Dossier
from ...evidence.signing.memory import Memory
from ...evidence.summary import Summary, read_summary
from ...evidence.verification import Verification, verify_dossier


@dataclass(frozen=True)
class Holding:
    path: Path
    verification: Verification
    summary: Summary | None
    """Only a claim, unless the dossier verifies."""

    @property
    def sound(self) -> bool:
        return self.verification.ok and self.summary is not None

    @property
    def started(self) -> datetime:
        return (self.summary and self.summary.started) or datetime.min.replace(tzinfo=UTC)

    @property
    def fault(self) -> str:
        """`untrusted` is whole, but with a seal or a signature that does not hold."""
        found = self.verification
        return "unreadable" if found.ok else "damaged" if found.damage or not found.dossier_digest else "untrusted"


def verify_all(paths: Sequence[Path], memory: Memory, as_of: date | None) -> list[Holding]:
    """Of several copies of a dossier, the fullest stands for those that it only adds to."""
    copies: dict[object, list[Holding]] = {}
    for path in paths:
        holding = _holding(path, memory, as_of)
        copies.setdefault(holding.verification.dossier_digest or path, []).append(holding)
    kept = []
    for same in copies.values():
        best = max(same, key=lambda each: (each.sound, len(each.verification.statements), each.path.is_dir()))
        kept.append(best)
        for other in (each for each in same if each is not best and not each.sound):
            whole = verify_dossier(Dossier(best.path), memory).statements if best.sound else ()
            if not (whole and verify_dossier(Dossier(other.path), memory, as_of=as_of, may_lack=whole).ok):
                kept.append(other)
    judged_later: dict[str | None, list[Holding]] = {}
    found = []
    for each in reversed(kept):
        others = judged_later.setdefault(each.verification.model, [])
        again = each.sound and any(_bears_on(other, each) for other in others)
        others.append(each)
        if not (as_of and each.sound and each.started.date() > as_of):
            found.append(_holding(each.path, memory, as_of) if again else each)
    return found[::-1]


def _bears_on(one: Holding, other: Holding) -> bool:
    """A retirement or a finding may have been seen only after the dossier that it reaches was judged."""
    return one.verification.state == "retired" or (bool(one.verification.addenda) and one.started <= other.started)


def _holding(path: Path, memory: Memory, as_of: date | None) -> Holding:
    try:
        dossier = Dossier(path)
        verification = verify_dossier(dossier, memory, as_of=as_of)
        claimed = dossier.summary or (read_summary(dossier.unchecked(EVIDENCE)) if EVIDENCE in dossier.names else None)
    except (InputError, Refusal, OSError) as error:
        return Holding(path, Verification(path=str(path), faults=[str(error)]), None)
    return Holding(path, verification, claimed)
