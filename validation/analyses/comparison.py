"""Is the candidate better than the incumbent?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...core.model_key import ModelKey
from ...core.text import fixed, interval
from ...evidence.record import Assessment
from ...evidence.record.base import Estimate
from ...evidence.record.judgements import Check
from ...evidence.record.results import Comparison, Pair, Verdict
from ..analysis import Analysis, AnalysisInputs
from ..rule import Rule
from ..statistics.intervals import ALPHA, Spread
from . import ranking

POWER = 0.8
COMPARISON = Rule(
    "performance.comparison",
    "The candidate beats the incumbent",
    "The candidate is worse than the incumbent",
    "Keep the incumbent, unless the candidate has other merits that outweigh this.",
)


@dataclass(frozen=True)
class Comparisons:
    planned: Comparison | None
    exploratory: list[Pair]


def verdict(difference: Estimate, minimum: float) -> Verdict:
    if difference.low > 0 and difference.value > minimum:
        return "better"
    return "worse" if difference.high < 0 and difference.value < -minimum else "inconclusive"


def compute(inputs: AnalysisInputs) -> Comparisons:
    roles, scores, minimum = inputs.plan.roles, inputs.scores, inputs.limits.min_gain
    rankings, incumbent = inputs.result(ranking.ANALYSIS), roles.incumbent
    if incumbent is None:
        return Comparisons(None, [])

    def gain(key: ModelKey) -> Spread:
        return (scores.ranking(key)[0] - scores.ranking(incumbent)[0]).spread

    def pair(key: ModelKey, alpha: float) -> Pair:
        difference = gain(key).symmetric(alpha)
        decided = verdict(difference, minimum)
        if not rankings[key if decided == "better" else incumbent].skilled:
            decided = "inconclusive"  # one useless model is never named the winner over another
        if decided == "better" and ranking.ranks_backwards(incumbent, inputs):
            decided = "inconclusive"  # nor is any model over a score that is read upside down
        return Pair(candidate=str(key), incumbent=str(incumbent), difference=difference, verdict=decided)

    spread = gain(roles.candidate)
    detectable = float(((spread.quantile(1 - ALPHA / 2) + spread.quantile(POWER)) * spread.errors).max())
    planned = Comparison(
        **dict(pair(roles.candidate, ALPHA)),
        chosen=roles.chosen,
        minimum_gain=minimum,
        detectable_gain=max(detectable, minimum),
    )
    others = [key for key in scores.models if key.view == "headline" and key not in (roles.candidate, incumbent)]
    return Comparisons(planned, [pair(key, ALPHA / len(others)) for key in others])  # Bonferroni's correction


def read(record: Assessment) -> Comparisons:
    return Comparisons(record.comparison, record.exploratory)


def judge(comparisons: Comparisons, inputs: AnalysisInputs) -> Iterator[Check]:
    found, incumbent, limits = comparisons.planned, inputs.plan.roles.incumbent, inputs.limits
    if not found or not incumbent:
        yield COMPARISON.skip("there is only one model")
        return
    observed = (
        f"{found.candidate} against {found.incumbent}: {interval(found.difference, signed=True)} in average precision"
    )
    limit = f"above {limits.min_gain:g}, with an interval above zero, by a model that has useful skill"
    if found.verdict != "inconclusive":
        yield COMPARISON.judge(found.verdict == "better", observed, limit)
    elif ranking.ranks_backwards(incumbent, inputs):
        yield COMPARISON.skip("the incumbent ranks backwards")
    elif not any(inputs.result(ranking.ANALYSIS)[key].skilled for key in (inputs.candidate, incumbent)):
        yield COMPARISON.skip("neither model clears the policy's floor")
    else:
        remedy = (
            "Decide on cost and simplicity, or gather more positives: this holdout detects gains from "
            f"{fixed(found.detectable_gain)}."
        )
        unproven = replace(
            COMPARISON, breach="The candidate is not shown to beat the incumbent", remedy=remedy, severity="medium"
        )
        yield unproven.result("warning", observed, limit)


ANALYSIS = Analysis(
    id="comparison", version=1, needs="scores", compute=compute, rules=(COMPARISON,), judge=judge, read=read
)
