"""One dossier's findings register: the tool's findings, those carried in, conditions, and the addenda. No I/O."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from ..core.files import sha256
from .record.register import Carried, Entry, Event
from .signing.addenda import ROLES, Act, Addendum, ModelRun, after
from .signing.signoff import Signoff
from .signing.trust import TrustedKey
from .summary import Summary

CONDITION_SEVERITY = "medium"


@dataclass
class Register:
    summary: Summary
    sealer: TrustedKey | None
    signoffs: Sequence[Signoff]
    steps: list[tuple[Event, Addendum]] = field(default_factory=list)
    """The addenda that hold, each after all that it names."""

    @property
    def run(self) -> ModelRun | None:
        model, started = self.summary.model, self.summary.started
        return started and ModelRun(id=model.id, version=model.version, started=started)

    def acts(self, among: Collection[str] | None = None, *, with_earlier_developers: bool = True) -> list[Act]:
        """Who has acted in which role: in any sign-off, and in these addenda or in all.

        The earlier developers are those of former versions, and one who sealed this.
        """
        sealed = self.sealer.person if self.sealer and "developer" in self.sealer.roles else None
        earlier = (sealed, *self.summary.carried.developers) if with_earlier_developers else ()
        developers = (self.summary.model.developer, *earlier)
        acts: list[Act] = [(person, "developer") for person in developers if person]
        acts.extend((each.person, each.role) for each in self.signoffs)
        acts.extend(
            (each.person, ROLES[each.action]) for each, _ in self.steps if among is None or each.digest in among
        )
        return acts

    def entry(self, finding: str, among: Collection[str], today: date) -> Entry | None:
        """As these addenda leave it."""
        opening = next((each for each in self._opening(today) if each.id == finding), None)
        return after(opening, [pair for pair in self.steps if pair[0].finding == finding and pair[0].digest in among])

    def entries(self, today: date, until: date | None = None) -> list[Entry]:
        """The open ones first, by severity. Nothing that was signed after `until` counts."""
        found: dict[str, Entry | None] = {each.id: each for each in self._opening(today, until)}
        steps: dict[str, list[tuple[Event, Addendum]]] = {}
        for pair in (pair for pair in self.steps if not until or pair[0].time.date() <= until):
            steps.setdefault(pair[0].finding, []).append(pair)
        entries = filter(None, (after(found.get(name), steps.get(name, [])) for name in found | steps))
        judged = [each.on(today) for each in entries]
        return sorted(
            judged, key=lambda each: (not each.is_open, not each.is_high, not each.overdue, each.severity == "low")
        )

    def to_carry(self, today: date) -> Carried:
        """The tool raises its own findings afresh, so those bring only what people have added."""
        kept = [each for each in self.entries(today) if each.state != "closed" and each.history]
        return Carried(
            entries=kept, developers=list(dict.fromkeys(who for who, role in self.acts() if role == "developer"))
        )

    def _opening(self, today: date, until: date | None = None) -> Iterator[Entry]:
        carried = {each.id: each for each in self.summary.carried.entries}
        for finding in self.summary.findings:
            earlier = carried.get(finding.id)
            yield Entry(
                id=finding.id,
                origin="tool",
                severity=finding.severity,
                title=finding.title,
                state="waived" if finding.waived(today) else "open",
                waiver_expires=finding.waiver.expires if finding.waiver else None,
                owner=earlier and earlier.owner,
                due=earlier and earlier.due,
                history=earlier.history if earlier else [],
            )
        yield from (each for each in carried.values() if each.origin != "tool")
        for signoff in (each for each in self.signoffs if not until or each.time.date() <= until):
            yield from (self._condition(signoff, at) for at in range(len(signoff.conditions)))

    def _condition(self, signoff: Signoff, at: int) -> Entry:
        name = f"C-{sha256(f'{signoff.digest} {at}'.encode())[:6]}"
        signed = {"time": signoff.time, "person": signoff.person, "digest": signoff.digest}
        made = Event(action="add", finding=name, version=self.summary.model.version, **signed)
        return Entry(
            id=name, origin="condition", severity=CONDITION_SEVERITY, title=signoff.conditions[at], history=[made]
        )
