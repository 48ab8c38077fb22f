"""A map from a dossier's evidence to the topics of supervisory texts. It never says that a text is met."""

from collections.abc import Iterator
from dataclasses import dataclass

from ..evidence.record import Record

CHECKED_ON = "2027-01-04"
AFTER_SEALING = "it can only follow this report"


@dataclass(frozen=True)
class Text:
    name: str
    standing: str
    second_hand: bool
    """Its clause numbers come from others' accounts of it."""


TEXTS = {
    "sr-26-2": Text(
        "SR 26-2",
        "US interagency guidance on model risk (also OCC 2026-13), from 17 April 2026. It is not binding",
        True,
    ),
    "ss1-23": Text(
        "SS1/23",
        "The Prudential Regulation Authority's statement for UK banks with approved internal models, from 17 May 2024",
        True,
    ),
    "e-23": Text("E-23", "OSFI's guideline for Canada, from 1 May 2027", False),
}
# Each topic's clauses, in the order of TEXTS.
CLAUSES = {
    "Purpose, use and tier": ("III, IV", "1.3, 3.1", "2.2, 3.3"),
    "The data and its lineage": ("IV", "3.2", "3.2"),
    "Design and conceptual soundness": ("V", "3.1, 4.2", "3.3, 3.4"),
    "Outcomes, benchmarks and sensitivity": ("IV, V", "3.3, 4.4", "3.3, 3.4"),
    "Explanation and bias": ("V", "", "3.2 to 3.4"),
    "Third parties' models and libraries": ("VII", "2.6", "3.4"),
    "Enough to repeat the work": ("VI", "3.5", "3.3"),
    "Testing the implementation": ("", "4.3", "3.5"),
    "Independent review": ("V", "4.1, 4.2", "3.4"),
    "Findings, limits and exceptions": ("VI", "5.2, 5.3", "3.4"),
    "Monitoring and revalidation": ("V", "4.4, 4.5", "3.6"),
    "The inventory": ("VI", "1.2", "2.1, Appendix 1"),
}


@dataclass(frozen=True)
class Item:
    name: str
    present: object
    part: str = ""
    """Of the report."""
    remedy: str = ""


@dataclass(frozen=True)
class Topic:
    name: str
    clauses: str
    items: list[Item]

    @property
    def evidence(self) -> list[Item]:
        return [each for each in self.items if each.present]

    @property
    def gaps(self) -> list[Item]:
        return [each for each in self.items if not each.present]


def topics(record: Record, text: str) -> list[Topic]:
    at = list(TEXTS).index(text)
    return [
        Topic(name, clauses[at], items)
        for (name, clauses), items in zip(CLAUSES.items(), _items(record), strict=True)
        if clauses[at]
    ]


def _items(record: Record) -> Iterator[list[Item]]:
    """For each topic of CLAUSES in turn."""
    model, checks = record.model, {each.id: each.status for each in (*record.checks, *record.criteria)}

    def stated(name: str, key: str) -> Item:
        block, _, field = key.partition(".")
        return Item(name, getattr(model, field), "purpose" if block == "prose" else "", f"`{key}`")

    def assessed(check: str) -> bool:
        return checks.get(check, "not_assessed") not in ("not_assessed", "errored")

    yield [stated("The purpose", "prose.purpose"), stated("The use", "model.use"), stated("The tier", "model.tier")]
    unassessed = sum(each.status == "not_assessed" for each in record.checks)
    yield [
        Item("Sources and windows", True, "data"),
        Item("Checks of quality and leakage", True, "gates"),
        *([Item(f"An answer from {unassessed} of the gates", False)] if unassessed else []),
        stated("The lineage", "prose.lineage"),
    ]
    yield [
        *([Item("How it was tuned", True, "design")] if record.tuning else []),
        stated("The rationale", "prose.rationale"),
        stated("The alternatives", "prose.alternatives"),
        stated("The assumptions", "prose.assumptions"),
        Item("The validator's view of its soundness", False, remedy=AFTER_SEALING),
    ]
    yield [
        Item("Results on later rows", record.subject, "results"),
        Item("A comparison with an incumbent", record.comparison, "results", "`comparison.incumbent`"),
        Item(
            "A test of calibration",
            assessed("calibration.probabilities") or assessed("grades.default-rate"),
            "calibration",
        ),
        Item("Stress tests", record.stress, "stress", "it needs a model that can be run"),
    ]
    yield [
        Item("What drives the score", record.drivers, "drivers", "it needs a model that can be run"),
        Item("Results by protected group", record.fairness, "fairness", "`data.protected`"),
    ]
    yield [
        Item("The libraries' versions", True, "environment"),
        *([Item("The foundation models and their licences", True, "third-party")] if record.weights else []),
        stated("Whether it is a vendor's model", "model.origin"),
        *([Item("The vendor's own evidence", False, remedy="no dossier holds it")] if model.origin == "vendor" else []),
    ]
    name = record.diagnostics.model if record.diagnostics else ""
    file = record.model_files.get(name)
    yield [
        Item("The config, seed and digests", True, "environment"),
        Item(
            "The model itself",
            name in record.tuning or (file and file.sha256),
            "own-models" if file else "design",
            "`models`",
        ),
    ]
    agreed = checks.get("models.agreement") == "passed"
    yield [
        *([Item("A model's file gives the scores in its column", True, "gates")] if agreed else []),
        Item("A test of production's scores", False, remedy="`score` makes it, as a dossier of its own"),
    ]
    yield [Item("The validator's opinion and conclusion", False, remedy=f"{AFTER_SEALING}, in the pack")]
    entries = {each.id: each for each in record.carried.entries}
    unowned = [
        each for each in record.findings if not each.waived and not (each.id in entries and entries[each.id].owner)
    ]
    yield [
        Item("The findings, with any waivers", True, "findings"),
        stated("The limits of use", "prose.limits"),
        *(
            [Item(f"Owners and responses for {len(unowned)} of them", False, remedy="the register takes them")]
            if unowned
            else []
        ),
    ]
    yield [
        stated("A monitoring plan", "prose.monitoring"),
        *([Item("Changes since the previous version", True, "previous")] if record.previous else []),
        Item("Monitoring results", False, remedy="`monitor` makes them, as dossiers of their own"),
    ]
    yield [stated(f"The {field}", f"model.{field}") for field in ("name", "version", "owner", "developer", "origin")]
