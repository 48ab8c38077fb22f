"""Does the candidate do as well on new entities as on those with a history?"""

from collections.abc import Iterator

from ...evidence.record import Assessment
from ...evidence.record.judgements import Check
from ..analysis import Analysis, AnalysisInputs
from ..rule import Rule
from ._slices import SlicesByColumn, judge_weak, slices_by_column

ENTITIES = Rule(
    "entities.overlap",
    "No entity history is clearly weaker",
    "The model's results depend on an entity's history",
    "If it is meant to find new cases, judge it by the entities with no earlier positive.",
    "medium",
)


def compute(inputs: AnalysisInputs) -> SlicesByColumn:
    return slices_by_column(inputs, "history/")


def read(record: Assessment) -> SlicesByColumn:
    assert record.diagnostics
    return record.diagnostics.entities


def judge(groups: SlicesByColumn, inputs: AnalysisInputs) -> Iterator[Check]:
    lacking = "too few rows or positives to compare" if groups else "no `entities` are named"
    yield judge_weak(ENTITIES, groups, inputs, lacking)


ANALYSIS = Analysis(
    id="entities", version=2, needs="scores", compute=compute, rules=(ENTITIES,), judge=judge, read=read
)
