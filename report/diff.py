"""The comparison of two dossiers, as a record and as terminal lines."""

from collections.abc import Iterator

from pydantic import computed_field

from ..evidence.record.base import RecordPart
from ..evidence.record.judgements import Change, Changes
from ..evidence.verification import Verification
from .wording import ABSENT, earlier_threshold_sentence, movement, review_sentence, turnover_sentence


class Side(RecordPart):
    label: str
    verification: Verification

    @property
    def standing(self) -> str:
        found = self.verification
        if not found.ok:
            return f"DOES NOT VERIFY ({'; '.join(found.problems)})"
        signed = "".join(f"; {each.role} {each.person}: {each.decision}" for each in found.signoffs)
        return f"intact, sealed by {found.signer}{signed}"


class Diff(RecordPart):
    old: Side
    new: Side
    changes: Changes | None
    """Null if either dossier is altered: its contents then say nothing."""

    @computed_field
    @property
    def needs_review(self) -> bool:
        return not (self.old.verification.ok and self.new.verification.ok and self.changes and not self.changes.review)

    @property
    def headline(self) -> str:
        if not (self.old.verification.ok and self.new.verification.ok and self.changes):
            return "Review is needed: a dossier does not verify."
        if self.changes.none:
            stopped = " Both were stopped by a gate." if self.new.verification.gate_failed else ""
            return f"No change between {self.old.label} and {self.new.label}: both are intact.{stopped}"
        return review_sentence(self.changes)

    def lines(self) -> Iterator[str]:
        if self.changes and self.changes.none and not self.needs_review:
            yield self.headline
            return
        yield from (
            "1. Integrity",
            f"  old  {self.old.label}: {self.old.standing}",
            f"  new  {self.new.label}: {self.new.standing}",
        )
        if changes := self.changes:
            yield from ("2. Comparability", f"  {changes.comparability}", "3. Review, by the older policy")
            yield from [f"  {each.reason} [review.{each.rule}]" for each in changes.review] or [
                "  No rule calls for review."
            ]
            yield from ("4. The bar", *(list(map(_change, changes.bar)) or ["  Not moved."]))
            yield from ("5. Inputs", *(list(map(_change, changes.inputs)) or ["  No change."]))
            if changes.cause:
                yield f"  {changes.cause}"
            yield from ("6. Results", *([f"  {movement(each)}" for each in changes.results] or ["  No change."]))
            if changes.earlier_threshold:
                yield f"  {earlier_threshold_sentence(changes)}"
            if changes.turnover:
                yield f"  {turnover_sentence(changes)}"
            yield from ("7. Findings", *(list(map(_change, changes.findings)) or ["  No change."]))
        yield self.headline


def _change(change: Change) -> str:
    return f"  {change.topic}: {change.item}: {change.old or ABSENT} -> {change.new or ABSENT}"
