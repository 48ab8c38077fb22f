"""May the weights be relied on, and used?"""

from collections.abc import Iterator

from ...core.text import listed
from ...evidence.record import Record
from ...evidence.record.judgements import Check
from ..policy import Criteria
from ..rule import Rule

COMPACT = Rule(
    "weights.compact",
    "The foundation models are not stand-ins",
    "Compact weights stood in for the published models",
    "Run again with `weights: published` before concluding anything about TabICL or TabPFN.",
    "medium",
)
LICENCE = Rule(
    "weights.licence",
    "The weights are known to allow commercial use",
    "The weights may not allow commercial use",
    "Have the licence confirmed, and record that as a waiver. TabPFN 2.5 and later forbid commercial use of "
    "their outputs.",
)


def weights(record: Record, _: Criteria) -> Iterator[Check]:
    if not record.weights:
        return
    compact = [name for name, each in record.weights.items() if each.kind == "compact"]
    yield COMPACT.judge(not compact, f"compact weights for {listed(compact)}" if compact else "none is compact", "none")
    unknown = any(not each.commercial_use for each in record.weights.values())
    told = [
        f"{name}: {each.licence or 'unknown'}" + ", as the author states" * bool(each.kind == "file" and each.licence)
        for name, each in record.weights.items()
    ]
    yield LICENCE.judge(not unknown, "; ".join(told), "published or compact weights")
