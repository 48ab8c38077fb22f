"""The comparison of two dossiers, as a record and as terminal lines."""

from collections.abc import Iterator

from pydantic import computed_field

from ..evidence.record.base import RecordPart
from ..evidence.record.judgements import Change, Changes
from ..evidence.record.register import Entry
from ..evidence.signing.signoff import Signoff
from ..evidence.verification import Verification
from . import register
from .wording import ABSENT, earlier_threshold_sentence, movement, review_sentence, turnover_sentence

ADVERSE = ("object", "reject", "retire")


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

    @property
    def same_dossier(self) -> bool:
        digest = self.old.verification.dossier_digest
        return digest is not None and digest == self.new.verification.dossier_digest

    @property
    def verified(self) -> bool:
        return self.old.verification.ok and self.new.verification.ok

    @computed_field
    @property
    def signoffs_added(self) -> list[Signoff]:
        """Between two copies of one dossier. Two dossiers never share a sign-off."""
        return _only_in(self.new, self.old) if self.same_dossier else []

    @computed_field
    @property
    def signoffs_lacking(self) -> list[Signoff]:
        return _only_in(self.old, self.new) if self.same_dossier else []

    @computed_field
    @property
    def signoff_review(self) -> list[str]:
        """Why the sign-offs call for review, whatever the policy says."""
        old, new = self.old.verification, self.new.verification
        if self.same_dossier:
            reasons = [f"the newer copy lacks a sign-off ({_said(each)})" for each in self.signoffs_lacking]
            adverse = [each for each in self.signoffs_added if each.decision in ADVERSE]
            reasons += [f"the newer copy adds a sign-off against it ({_said(each)})" for each in adverse]
            if not reasons and self.signoffs_added and old.state == "approved" and new.state != "approved":
                reasons.append(f"the newer copy sets the approval aside ({_said(self.signoffs_added[-1])})")
            return reasons
        # Running a rejected model again does not answer the rejection.
        sides = {"older": old, "newer": new} if new.state != "approved" else {}
        return [
            f"the {name} dossier has a sign-off against it ({_said(each)})"
            for name, side in sides.items()
            for each in _unanswered(side.signoffs)
        ]

    @computed_field
    @property
    def register_changes(self) -> list[Change]:
        """In what people have raised or written on. The tool's own findings are among `changes`."""
        old, new = ({e.id: e for e in side.verification.findings if e.history} for side in (self.old, self.new))
        found = []
        for name in old | new:
            one, other = old.get(name), new.get(name)
            if other is None and one and (one.origin == "tool" or one.state == "closed") and not self.same_dossier:
                continue
            if not (one and other) or (one.state, one.history) != (other.state, other.history):
                topic = (
                    "raised"
                    if not one
                    else "not carried"
                    if not other
                    else "closed"
                    if other.state == "closed"
                    else "updated"
                )
                found.append(Change(topic=topic, item=name, old=_entry(one), new=_entry(other)))
        return found

    @computed_field
    @property
    def register_review(self) -> list[str]:
        """Why the register calls for review, whatever the policy says."""
        old, new = ({each.id: each for each in side.verification.findings} for side in (self.old, self.new))
        reasons = []
        for name, now in new.items():
            was = old.get(name)
            if now.is_open and now.is_high and now.origin != "tool" and not (was and was.is_open and was.is_high):
                reasons.append(f"{name} is a new high finding")
        for name, was in old.items():
            now = new.get(name)
            if was.is_open and was.origin != "tool" and not now:
                reasons.append(f"the open finding {name} is not in the newer one")
            elif was.state != "closed" and now and {e.digest for e in was.history} - {e.digest for e in now.history}:
                reasons.append(f"the newer one lacks part of the history of {name}")
        return reasons

    @computed_field
    @property
    def needs_review(self) -> bool:
        return not (self.verified and self.changes) or bool(
            self.changes.review or self.signoff_review or self.register_review
        )

    @property
    def unchanged(self) -> bool:
        return bool(self.changes and self.changes.none) and not (
            self.needs_review or self.signoffs_added or self.register_changes
        )

    @property
    def still_open(self) -> list[Entry]:
        """What people have raised or written on, and is as it was."""
        changed = {each.item for each in self.register_changes}
        return [each for each in self.new.verification.open_findings if each.history and each.id not in changed]

    @property
    def signoff_lines(self) -> list[str]:
        kinds = {"added": self.signoffs_added, "lacking": self.signoffs_lacking}
        return [f"Sign-off {kind}: {_said(each)}" for kind, signoffs in kinds.items() for each in signoffs]

    @property
    def headline(self) -> str:
        if not (self.verified and self.changes):
            return f"Review is needed: {'; '.join(['a dossier does not verify', *self.signoff_review])}."
        if self.signoff_review:
            by_policy = f" {review_sentence(self.changes)}" if self.changes.review else ""
            return f"The sign-offs call for review: {'; '.join(self.signoff_review)}.{by_policy}"
        if self.register_review:
            by_policy = f" {review_sentence(self.changes)}" if self.changes.review else ""
            return f"The findings register calls for review: {'; '.join(self.register_review)}.{by_policy}"
        if self.signoffs_added:
            added = "; ".join(map(_said, self.signoffs_added))
            return f"Two copies of {self.new.label}. The newer is signed further ({added})."
        if self.changes.none and self.register_changes:
            return f"Only the findings register differs between {self.old.label} and {self.new.label}."
        if self.changes.none:
            stopped = " Both were stopped by a gate." if self.new.verification.gate_failed else ""
            against = "".join(f" Both hold: {_said(each)}." for each in _unanswered(self.new.verification.signoffs))
            return f"No change between {self.old.label} and {self.new.label}: both are intact.{stopped}{against}"
        return review_sentence(self.changes)

    def lines(self) -> Iterator[str]:
        if self.unchanged:
            yield self.headline
            return
        yield from (
            "1. Integrity",
            f"  old  {self.old.label}: {self.old.standing}",
            f"  new  {self.new.label}: {self.new.standing}",
            *(f"  {line}" for line in self.signoff_lines),
        )
        if (changes := self.changes) and not changes.none:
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
        if self.verified and (self.register_changes or self.still_open):
            yield from ("8. The register", *map(_change, self.register_changes))
            yield from (f"  still open: {register.line(each)}" for each in self.still_open)
        yield self.headline


def _entry(entry: Entry | None) -> str | None:
    if entry is None:
        return None
    return f"{entry.severity}: {entry.title} ({register.terms(entry)}; last: {register.happened(entry.history[-1])})"


def _only_in(side: Side, other: Side) -> list[Signoff]:
    known = {each.digest for each in other.verification.signoffs}
    return [each for each in side.verification.signoffs if each.digest not in known]


def _unanswered(signoffs: list[Signoff]) -> list[Signoff]:
    """The last objection or rejection, unless a recommendation or an approval came after it."""
    last = [each for each in signoffs if each.decision != "submit"][-1:]
    return [each for each in last if each.decision in ADVERSE]


def _said(signoff: Signoff) -> str:
    return f"{signoff.role} {signoff.person}: {signoff.decision} on {signoff.time.date()}"


def _change(change: Change) -> str:
    return f"  {change.topic}: {change.item}: {change.old or ABSENT} -> {change.new or ABSENT}"
