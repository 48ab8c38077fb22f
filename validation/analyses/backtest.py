"""Does the comparison hold in earlier periods, with both models fitted again at the start of each?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.model_key import ModelKey
from ...core.text import counted, interval
from ...evidence.record.base import Estimate
from ...evidence.record.judgements import Check
from ...evidence.record.results import Backtest, BacktestPeriod, PooledGain, Verdict
from ...tables.dataset import FOLD_VALIDATION_POSITIVES
from ..analysis import Analysis, AnalysisInputs, EvaluationPlan
from ..rule import Rule
from ..score_table import ScoreTable
from ..statistics.intervals import effective_units, subset
from ..statistics.ranking import Resampled
from ..statistics.training_luck import leave_one_out, training_error, training_luck, with_luck
from . import comparison

ORDER: tuple[Verdict, ...] = ("worse", "inconclusive", "better")
BACKTEST = Rule(
    "performance.backtest",
    "The backtest agrees with the holdout",
    "The backtest does not bear out the holdout's verdict",
    "Find what sets the holdout apart from the earlier periods before relying on its verdict.",
    "medium",
    "warning",
)
WORSE = replace(
    BACKTEST, breach="Over all periods, the candidate is worse than the incumbent", severity="high", on_breach="failed"
)
KINDER = replace(BACKTEST, breach="The backtest is kinder to the candidate than the holdout is", severity="low")


@dataclass(frozen=True)
class Periods:
    """Two models' scores, and the periods that have enough positives to be judged."""

    table: ScoreTable
    models: tuple[ModelKey, ModelKey]
    """The candidate, and the incumbent."""

    @cached_property
    def rows(self) -> list[np.ndarray]:
        numbers = self.table.holdout("key/period")
        return [np.flatnonzero(numbers == number) for number in np.unique(numbers)]

    @cached_property
    def judged(self) -> list[int]:
        labels = [self.table.bootstrap.positive[rows] for rows in self.rows]
        return [at for at, each in enumerate(labels) if FOLD_VALIDATION_POSITIVES <= each.sum() < len(each)]

    def compared(self, key: ModelKey, period: int) -> Resampled:
        return self._compared[key, period]

    def gain(self, periods: Sequence[int]) -> PooledGain:
        """Each period is ranked by itself, since each has its own fit, and then counts by its positives."""
        sample, rows = self.table.bootstrap, np.concatenate([self.rows[at] for at in periods])
        sizes = np.array([(sample.weight * sample.positive)[self.rows[at]].sum() for at in periods])
        units = effective_units((sample.weight * sample.positive)[rows], subset(sample.clusterings, rows))

        def pooled(figures: Sequence[Resampled]) -> Resampled:
            value = np.average([each.value for each in figures], weights=sizes)
            return Resampled(float(value), np.average([each.draws for each in figures], 0, sizes), units)

        candidate, incumbent = (pooled([self.compared(key, at) for at in periods]) for key in self.models)
        luck = [
            training_luck([np.average([member[at] for at in periods], weights=sizes) for member in left_out])
            for left_out in self._left_out
        ]
        spread = with_luck((candidate - incumbent).spread, luck)
        return PooledGain(
            periods=len(periods),
            positives=int(sample.positive[rows].sum()),
            difference=spread.symmetric(),
            training_error=training_error(luck),
            detectable_gain=spread.detectable(),
        )

    @cached_property
    def _compared(self) -> dict[tuple[ModelKey, int], Resampled]:
        rank, scores = self.table.bootstrap.rank, self.table.holdout
        return {
            (key, at): self.table.compared(rank(scores(key), self.rows[at]))
            for key in self.models
            for at in self.judged
        }

    @cached_property
    def _left_out(self) -> list[list[dict[int, float]]]:
        """For each bag, with each member left out in turn, in each period."""
        bags = (by_member for key in self.models if len(by_member := self.table.members(key)))
        return [list(map(self._by_period, leave_one_out(each))) for each in bags]

    def _by_period(self, score: np.ndarray) -> dict[int, float]:
        return {at: self.table.figure(score, self.rows[at]) for at in self.judged}


def applies(plan: EvaluationPlan) -> bool:
    """Two supplied scores cannot be fitted again."""
    pair = plan.roles.candidate, plan.roles.incumbent
    return all(pair) and any(key and key.name not in plan.config.supplied for key in pair)


def compute(inputs: AnalysisInputs) -> Backtest | None:
    candidate, incumbent, planned = (
        inputs.candidate,
        inputs.plan.roles.incumbent,
        inputs.result(comparison.ANALYSIS).planned,
    )
    if not (applies(inputs.plan) and incumbent and planned):
        return None
    if inputs.backtest is None:
        return Backtest()
    periods = Periods(inputs.backtest, (candidate, incumbent))
    shown = [_period(periods, at, planned.difference) for at in range(len(periods.rows))]
    if not (before := [at for at in periods.judged if not shown[at].holdout]):
        return Backtest(periods=shown)
    pooled, earlier = periods.gain(periods.judged), periods.gain(before)
    verdict, of_earlier = _verdict(pooled, periods, inputs), _verdict(earlier, periods, inputs)
    # The holdout is in the pool, and must not bear itself out.
    if earlier.difference.value * (ORDER.index(verdict) - 1) <= inputs.limits.min_gain:
        verdict = "inconclusive"
    # Nor may it cancel, in the pool, what the earlier periods show.
    agrees = verdict == planned.verdict and of_earlier in ("inconclusive", planned.verdict)
    return Backtest(periods=shown, pooled=pooled, earlier=earlier, verdict=verdict, agrees=agrees)


def _verdict(gain: PooledGain, periods: Periods, inputs: AnalysisInputs) -> Verdict:
    """Skill is judged on the holdout. A loss over other periods stands even if the incumbent has none left there."""
    if comparison.verdict(gain.difference, inputs.limits.min_gain) == "worse":
        return "worse"
    return comparison.fair_verdict(gain.difference, *periods.models, inputs)


def _period(periods: Periods, at: int, headline: Estimate) -> BacktestPeriod:
    table, rows = periods.table, periods.rows[at]
    time, trained_until = table.holdout("time")[rows], table.holdout("key/trained_until")[rows]
    counts = BacktestPeriod(
        start=time[0],
        end=time[-1],
        trained_until=trained_until[0],
        holdout=at == len(periods.rows) - 1,
        rows=len(rows),
        positives=int(table.bootstrap.positive[rows].sum()),
    )
    if at not in periods.judged:
        return counts
    candidate, incumbent = (periods.compared(key, at).value for key in periods.models)
    difference = headline if counts.holdout else periods.gain([at]).difference
    return counts.replace(candidate=candidate, incumbent=incumbent, difference=difference)


def judge(backtest: Backtest | None, inputs: AnalysisInputs) -> Iterator[Check]:
    planned = inputs.result(comparison.ANALYSIS).planned
    if not (backtest and planned):
        return
    if not (backtest.pooled and backtest.earlier and backtest.verdict):
        yield BACKTEST.skip(_why_not(inputs.plan))
        return
    observed = (
        f"{backtest.verdict} over {counted(backtest.pooled.periods, 'period')}: "
        f"{interval(backtest.pooled.difference, signed=True)} in {inputs.words('average precision')}, and "
        f"{interval(backtest.earlier.difference, signed=True)} without the holdout"
    )
    if backtest.agrees:
        rule = BACKTEST
    elif backtest.verdict == "worse":
        rule = WORSE
    elif planned.verdict == "worse" or (planned.verdict == "inconclusive" and backtest.earlier.difference.value > 0):
        rule = KINDER
    else:
        rule = BACKTEST
    yield rule.judge(bool(backtest.agrees), observed, f"the holdout's verdict, {planned.verdict}")


def _why_not(plan: EvaluationPlan) -> str:
    config, candidate = plan.config, plan.roles.candidate.name
    if not config.backtest:
        return "switched off in the config"
    for key in (plan.roles.candidate, plan.roles.incumbent):
        if key and key.name not in (*plan.tuning, *config.supplied):
            return f"{key} is not a tuned model, and is not fitted again"
    if candidate in config.supplied and config.supplied[candidate].trained_until is None:
        return f"no `trained_until` is given for {candidate}, which may have trained on the earlier periods"
    return "no earlier period has enough positives in it and known before it, and out-of-sample scores of both models"


ANALYSIS = Analysis(
    id="backtest",
    version=2,
    needs="scores",
    compute=compute,
    rules=(BACKTEST,),
    judge=judge,
    result_type=Backtest,
    counts_training_luck=True,
)
