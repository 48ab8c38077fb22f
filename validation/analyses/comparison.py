"""Is the candidate better than the incumbent?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...core.config import RAW_ARMS
from ...core.model_key import ModelKey
from ...core.text import fixed, interval
from ...evidence.record import Assessment
from ...evidence.record.base import Estimate
from ...evidence.record.judgements import Check
from ...evidence.record.results import Comparison, Pair, Verdict
from ..analysis import Analysis, AnalysisInputs
from ..rule import Rule
from ..score_table import ScoreTable
from ..statistics.intervals import ALPHA, Spread
from ..statistics.training_luck import training_error, with_luck
from . import ranking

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


def gain(candidate: ModelKey, incumbent: ModelKey, scores: ScoreTable) -> Spread:
    """In the compared figure, with the luck of the holdout and that of training."""
    paired = scores.compared(scores.ranking(candidate)) - scores.compared(scores.ranking(incumbent))
    return with_luck(paired.spread, scores.luck(candidate, incumbent))


def pair(candidate: ModelKey, incumbent: ModelKey, inputs: AnalysisInputs, alpha: float = ALPHA) -> Pair:
    difference, luck = (
        gain(candidate, incumbent, inputs.scores).symmetric(alpha),
        inputs.scores.luck(candidate, incumbent),
    )
    return Pair(
        candidate=str(candidate),
        incumbent=str(incumbent),
        difference=difference,
        verdict=fair_verdict(difference, candidate, incumbent, inputs),
        training_error=training_error(luck) if luck else None,
    )


def fair_verdict(difference: Estimate, candidate: ModelKey, incumbent: ModelKey, inputs: AnalysisInputs) -> Verdict:
    decided = verdict(difference, inputs.limits.min_gain)
    if not inputs.result(ranking.ANALYSIS)[candidate if decided == "better" else incumbent].skilled:
        return "inconclusive"  # one useless model is never named the winner over another
    if decided == "better" and ranking.ranks_backwards(incumbent, inputs):
        return "inconclusive"  # nor is any model over a score that is read upside down
    return decided


def compute(inputs: AnalysisInputs) -> Comparisons:
    """With no incumbent there is no verdict, and any challengers are explored against the model under review."""
    roles, scores, minimum = inputs.plan.roles, inputs.scores, inputs.limits.min_gain
    planned, left_out = None, {roles.candidate, *map(ModelKey, RAW_ARMS)}
    if roles.incumbent:
        left_out = {roles.candidate, roles.incumbent}
        planned = Comparison(
            **dict(pair(roles.candidate, roles.incumbent, inputs)),
            chosen=roles.chosen,
            minimum_gain=minimum,
            detectable_gain=max(gain(roles.candidate, roles.incumbent, scores).detectable(), minimum),
        )
    others, base = (
        [key for key in scores.models if key.view == "headline" and key not in left_out],
        roles.incumbent or roles.candidate,
    )
    return Comparisons(planned, [pair(key, base, inputs, ALPHA / len(others)) for key in others])  # Bonferroni


def read(record: Assessment) -> Comparisons:
    return Comparisons(record.comparison, record.exploratory)


def judge(comparisons: Comparisons, inputs: AnalysisInputs) -> Iterator[Check]:
    found, incumbent, limits = comparisons.planned, inputs.plan.roles.incumbent, inputs.limits
    if not found or not incumbent:
        yield COMPARISON.skip("there is no incumbent")
        return
    one, other = (inputs.scores.compared(inputs.scores.ranking(key)).value for key in (inputs.candidate, incumbent))
    observed = (
        f"{inputs.words('average precision')} is {fixed(one)} for {found.candidate} against {fixed(other)} for "
        f"{found.incumbent}, a difference of {interval(found.difference, signed=True)}"
    )
    limit = f"a gain above {limits.min_gain:g}, with an interval above zero, by a model that has useful skill"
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
    id="comparison",
    version=1,
    needs="scores",
    compute=compute,
    rules=(COMPARISON,),
    judge=judge,
    read=read,
    counts_training_luck=True,
)
