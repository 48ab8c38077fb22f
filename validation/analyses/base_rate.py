"""Did the share of positives hold from the earlier rows to the holdout?"""

from collections.abc import Iterator
from dataclasses import dataclass

from ...core.text import interval, percent
from ...evidence.record import Assessment
from ...evidence.record.base import Estimate
from ...evidence.record.inputs import RatePoint
from ...evidence.record.judgements import Check
from ..analysis import Analysis, AnalysisInputs, Unavailable
from ..calendar_periods import cut_periods
from ..rule import OFF, Rule
from ..statistics.intervals import share

PERIODS = 26
MIN_PERIOD_ROWS = 50
BASE_RATE = Rule(
    "drift.base-rate",
    "The base rate held",
    "The base rate drifted",
    "Find the cause. Thresholds and probabilities set on earlier rows will not hold at the new rate.",
)


@dataclass(frozen=True)
class BaseRates:
    before: Estimate
    holdout: Estimate
    by_period: list[RatePoint]


def compute(inputs: AnalysisInputs) -> BaseRates:
    dataset, split = inputs.run.dataset, inputs.run.split

    def point(rows: slice) -> RatePoint:
        positive = dataset.positive[rows]
        rate = share(positive, dataset.weight[rows], [None])
        assert rate
        return RatePoint(start=float(dataset.time[rows.start]), rows=len(positive), positives=positive.sum(), rate=rate)

    by_period = list(map(point, cut_periods(dataset.time, dataset.clock, PERIODS, min_rows=MIN_PERIOD_ROWS).values()))
    return BaseRates(point(split.drift_reference).rate, point(split.holdout).rate, by_period)


def read(record: Assessment) -> BaseRates:
    if not record.drift:
        raise Unavailable
    return BaseRates(record.drift.rate_before, record.drift.rate_holdout, record.drift.rates)


def judge(rates: BaseRates, inputs: AnalysisInputs) -> Iterator[Check]:
    before, after, most = rates.before, rates.holdout, inputs.limits.base_rate_ratio
    if most is None or not before.value:
        yield BASE_RATE.skip(OFF if most is None else "no positives in the earlier rows")
        return
    moved = not 1 / most <= after.value / before.value <= most and (after.low > before.high or after.high < before.low)
    observed = (
        f"{interval(after, form=percent)} in the holdout, against {interval(before, form=percent)} in the earlier rows"
    )
    yield BASE_RATE.judge(not moved, observed, f"a factor of {most:g}, beyond noise")


ANALYSIS = Analysis(id="base-rate", version=2, needs="run", compute=compute, rules=(BASE_RATE,), judge=judge, read=read)
