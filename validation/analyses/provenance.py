"""May the foundation models' checkpoints be relied on, and used?"""

from collections.abc import Iterator

from ...core.text import listed
from ...evidence.record.judgements import Check
from ..analysis import Analysis, AnalysisInputs, nothing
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


def judge(_: None, inputs: AnalysisInputs) -> Iterator[Check]:
    if not (checkpoints := inputs.plan.checkpoints):
        return
    compact = [name for name, each in checkpoints.items() if each.kind == "compact"]
    yield COMPACT.judge(not compact, f"compact weights for {listed(compact)}" if compact else "none is compact", "none")
    licences = []
    for name, each in checkpoints.items():
        stated = ", as the author states" if each.kind == "file" and each.licence else ""
        licences.append(f"{name}: {each.licence or 'unknown'}{stated}")
    allowed = all(each.commercial_use for each in checkpoints.values())
    yield LICENCE.judge(allowed, "; ".join(licences), "published or compact weights")


ANALYSIS = Analysis(
    id="provenance", version=1, needs="scores", compute=nothing, rules=(COMPACT, LICENCE), judge=judge, read=nothing
)
