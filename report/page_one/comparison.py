"""The comparison with the incumbent in words, with its uncertainty."""

from ...core.text import count, counted, duration, fixed, listed, lower_first
from ...evidence.record import Record
from ...evidence.record.base import Estimate
from ..wording import reading
from . import findings

HEADLINES = {
    "better": "It beat the incumbent.",
    "worse": "It did worse than the incumbent.",
    "inconclusive": "It is not shown to beat the incumbent.",
    "the incumbent ranks backwards": "No fair comparison was made: the incumbent's score runs backwards.",
    "neither clears the policy's floor": "Neither it nor the incumbent ranks well enough to be preferred.",
}
OVER_ALL_PERIODS = {
    "better": "it did better",
    "worse": "it did worse",
    "inconclusive": "neither is clearly better",
}


def comparison(record: Record) -> tuple[str, str]:
    """A headline, and what it rests on."""
    if not (found := record.comparison):
        return "There is no comparison.", "No incumbent, or model to beat, was given."
    one, other = (fixed(record.compared(name).value) for name in (found.candidate, found.incumbent))
    return (
        HEADLINES[reading(record, found)],
        f"On a ranking score where 1 is perfect ({record.model.words('average precision')}), it gets {one}, and the "
        f"incumbent, or model to beat, gets {other}. The sample is limited: it is {_likely(found.difference)}.",
    )


def _likely(gain: Estimate) -> str:
    low, high = (fixed(each, signed=True)[1:] for each in (gain.low, gain.high))
    if gain.low > 0:
        return f"likely between {low} and {high} ahead"
    return f"likely between {high} and {low} behind" if gain.high < 0 else f"anywhere from {low} behind to {high} ahead"


def beside_comparison(record: Record) -> list[str]:
    """Sentences on the earlier periods, the money, the embeddings and the incumbent's own findings."""
    said = []
    if (backtest := record.backtest) and backtest.pooled and backtest.verdict:
        periods = counted(backtest.pooled.periods, "period")
        said.append(f"Taking this and earlier tests together ({periods}), {OVER_ALL_PERIODS[backtest.verdict]}.")
    if record.costs and (gain := record.costs.over_incumbent):
        sure = "" if gain.low > 0 or gain.high < 0 else ", which may be luck"
        said.append(
            f"It saves about {count(abs(gain.value))} {'more' if gain.value >= 0 else 'less'} than the incumbent{sure}."
        )
    if embeddings := record.embedding_gain:
        pair = embeddings.over_best_raw
        answer = {"better": "helped", "worse": "did harm", "inconclusive": "are not shown to help"}[pair.verdict]
        most = f", and add at most {fixed(pair.difference.high)}" if pair.difference.high > 0 else ""
        times = (duration(record.run.model_seconds[name]) for name in (pair.candidate, pair.incumbent))
        said.append(
            f"Extra inputs from third-party models (embeddings) {answer}{most}. Building with them took "
            f"{', against '.join(times)}."
        )
    if review := record.incumbent_review:
        titles = [f"{lower_first(findings.title(record, each))} ({each.severity})" for each in review.findings]
        said.append(f"The incumbent's own findings: {listed(titles, 2) or 'none'}.")
    return said
