"""The sections that analyses bring with them."""

from contextlib import suppress
from dataclasses import dataclass

from ..evidence.record import Record


@dataclass(frozen=True)
class OwnSection:
    id: str
    source: str | None = None
    """None where this release cannot show the result: it lacks the analysis, or has another version's fields."""
    result: object = None

    @property
    def template(self) -> str:
        """A team's template of this name replaces it, like any other."""
        return f"sections/{self.id}.qmd.j2"


def own_sections(record: Record) -> list[OwnSection]:
    sections = {used.id: OwnSection(used.id) for used in record.analyses if used.section}
    if sections:
        from ..validation.analyses import ANALYSES  # it imports pandas, which rendering does not otherwise need
        from ..validation.analysis import Unavailable

        for analysis in (each for each in ANALYSES if each.id in sections):
            with suppress(Unavailable):
                sections[analysis.id] = OwnSection(analysis.id, analysis.section, analysis.stored(record))
    return list(sections.values())
