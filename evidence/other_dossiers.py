"""What was signed in a model's other dossiers, and bears on this one: a retirement, or a finding left behind."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property

from .record.register import Entry, Event
from .signing.addenda import ROLES, Addendum, after
from .signing.chain import Signed
from .signing.memory import Memory


@dataclass(frozen=True)
class OtherDossiers:
    memory: Memory
    model: str
    started: datetime
    """When this one was run."""
    until: date | None
    """Nothing that was signed later counts."""

    @cached_property
    def _seen(self) -> list[Signed]:
        return self.memory.about(self.model)

    def retirement(self) -> str | None:
        """Who retired the model in this dossier or a later one, when and why."""
        for each in self._seen:
            said = each.opinion
            covers = said and said.retires and self.started <= said.retires.up_to and self._counts(said.time)
            if said and covers and "approver" in each.key.roles:
                where = (
                    f"{each.key.person} retired the model on {said.time.date()}, in dossier {each.dossier_digest[:12]}"
                )
                return f"{where}: {said.reason}" if said.reason else where
        return None

    def left_open(self, known: Collection[str], today: date) -> Iterator[Entry]:
        """People's findings that are open in earlier dossiers, other than those known here."""
        steps: dict[str, dict[str, list[tuple[Event, Addendum]]]] = {}
        signed = [(step, each) for each in self._seen if (step := each.addendum) and step.finding not in known]
        for step, each in sorted(signed, key=lambda pair: (pair[0].model.started, len(pair[0].earlier), pair[0].time)):
            if step.model.started <= self.started and self._counts(step.time) and ROLES[step.action] in each.key.roles:
                event = step.event(each.key.person, each.statement.digest)
                steps.setdefault(step.finding, {}).setdefault(each.dossier_digest, []).append((event, step))
        for by_dossier in steps.values():
            raised = [pairs for pairs in by_dossier.values() if pairs[0][0].action == "add"]
            entry = after(None, raised[0]) if raised else None
            for digest, pairs in by_dossier.items():
                if entry and pairs is not raised[0] and not self._rejected(digest):
                    entry = after(entry.replace(state="open"), pairs)
            if entry and entry.is_open:
                yield entry.on(today)

    def _counts(self, signed: datetime) -> bool:
        return not self.until or signed.date() <= self.until

    def _rejected(self, dossier_digest: str) -> bool:
        """A fix that was turned down closes nothing in other versions."""
        said = [opinion for each in self.memory.recall(dossier_digest) if (opinion := each.signed.opinion)]
        return bool(said) and max(said, key=lambda each: len(each.earlier)).decision == "reject"
