"""The signals that are proportions: the alert rate, and those that need outcomes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ...core.model_kind import ModelKind
from ...evidence.record.monitoring import Figures, Signal
from ..calendar_periods import as_date, days_of
from ..statistics.ranking import auc_spread
from .calendar import A_YEAR, DAY_KINDS, day_kinds
from .reference import Level, Proportion
from .rows import Rows
from .sequential import Counts, critical_values, scan
from .watch import Watch

MOST_GAIN = 4
"""Three is what useless scores give."""
CONCENTRATION = 0.25
"""A segment is named if its share of the change exceeds its share of the rows by this."""


@dataclass(frozen=True)
class Rate:
    id: str
    figure: str
    """Its name among the figures."""
    proportion: Proportion
    needs: Literal["nothing", "alerts", "all"]
    """Whose outcomes."""
    share: float
    """Of the false alarms allowed. With those of the distributions, the shares add up to 1."""
    two_sided: bool = False


CAUGHT = Proportion(lambda rows: rows.alert, lambda rows: rows.weight * rows.positive)
ALERTED = Proportion(lambda rows: rows.alert, lambda rows: rows.weight, by_day_kind=True)
REAL = Proportion(lambda rows: rows.positive, lambda rows: rows.weight * (rows.settled & rows.alert))
OBSERVED = Proportion(
    lambda rows: rows.positive, lambda rows: rows.weight * rows.settled, lambda rows: rows.probability
)
RATES = (
    Rate("alert-rate", "alert_rate", ALERTED, "nothing", 0.15, two_sided=True),
    Rate("recall", "recall", CAUGHT, "all", 0.35),
    Rate("precision", "precision", REAL, "alerts", 0.1),
    Rate("average-precision", "average_precision", CAUGHT, "all", 0.1),
    Rate("value-caught", "value_caught", replace(CAUGHT, trial=lambda rows: rows.value * rows.positive), "all", 0.05),
    Rate("observed-over-expected", "observed_over_expected", OBSERVED, "all", 0.1, two_sided=True),
)
GINI = Rate("gini", "gini", CAUGHT, "all", 0.35)
_FOR_CREDIT = {"average-precision": GINI, "recall": replace(RATES[1], share=0.1)}


def rates_of(kind: ModelKind) -> list[Rate]:
    """Gini takes the place of average precision, and recall's larger share."""
    return [_FOR_CREDIT.get(rate.id, rate) if kind == "credit" else rate for rate in RATES]


def rate_signals(rate: Rate, watch: Watch, figures: Sequence[Figures], reference: Figures) -> list[Signal] | None:
    """One for each period. None for a rate that the validation lacks too, as with no amount."""
    level, before = watch.reference.level(rate.proportion), getattr(reference, rate.figure)
    if level is None or before is None:
        return None
    calendar, limits = watch.calendar, watch.limits
    usable = {"nothing": np.ones(len(calendar), bool), "alerts": watch.alerts_known, "all": watch.all_known}[rate.needs]
    trial = rate.proportion.trial(watch.rows) * usable[watch.places]
    counts = _counts(rate, watch, level, trial)
    if rate.figure == "average_precision":
        counts, level = _as_mean_over_positives(counts, level, [each.average_precision for each in figures], before)
    elif rate is GINI:
        counts, level = _as_auc(counts, level, figures, watch.reference.rows)

    def of_figure(ratio: float) -> float:
        """From the ratio of the proportions that are tested."""
        return ratio * (before + 1) - 1 if rate is GINI else ratio * before

    sides = 2 if rate.two_sided else 1
    critical = critical_values(rate.share / sides, limits.false_alarms, A_YEAR[calendar.unit])

    def material(ratio: float) -> list[bool]:
        if rate.two_sided:
            return [ratio >= each or ratio <= 1 / each for each in (limits.amber_ratio, limits.red_ratio)]
        return [ratio < 1 and of_figure(ratio) <= (1 - each) * before for each in (limits.amber_fall, limits.red_fall)]

    def signal(at: int) -> Signal:
        if missing := _unassessable(rate, watch, at, usable[at]):
            return Signal(id=rate.id, status="not_assessed", reason=missing[0], due=missing[1])
        shortest = 2 if rate.needs == "nothing" and at and not calendar.complete[at] else 1
        lengths = range(shortest, max(A_YEAR[calendar.unit] // 2, 4) + 1)
        if not (found := scan(counts, level.precision, at, lengths, critical, material)):
            return Signal(id=rate.id, status="not_assessed", reason="too few cases so far")
        pool, alarm = slice(found.first, at + 1), found.light != "green"
        usual = counts.expected[pool].sum() / counts.trials[pool].sum() if rate.needs == "nothing" else before
        return Signal(
            id=rate.id,
            status=found.light,
            value=found.ratio * usual if rate.needs == "nothing" else of_figure(found.ratio),
            reference=usual,
            since=calendar.start(found.first),
            until=as_date(calendar.edges[at + 1] - 1),
            segment=_concentration(rate, watch, trial, watch.rows_of(pool)) if alarm else None,
        )

    return [signal(at) for at in range(len(calendar))]


def _unassessable(rate: Rate, watch: Watch, at: int, usable: bool) -> tuple[str, bool] | None:
    """The reason, and whether it should have been assessed by now."""
    rows = watch.periods[at]
    if not len(rows):
        return "the period has no rows", False  # that is for the volume to judge
    if rate.needs == "nothing":
        short = not watch.calendar.complete[at] and watch.calendar.reaching_back(at, 1) is None
        return ("under a day of rows so far", False) if short else None
    if not rows.matured.any():
        return "the outcomes are not yet mature", False
    if not rows.settled.any():
        return "no outcomes were given", True
    if not usable:
        only_alerts = watch.alerts_known[at]
        return "only alerts have outcomes, so it is unknown" if only_alerts else "too many outcomes are missing", True
    return ("no amounts were given", True) if rate.id == "value-caught" and np.isnan(rows.amount).all() else None


def _counts(rate: Rate, watch: Watch, level: Level, trial: np.ndarray) -> Counts:
    rows, places, periods = watch.rows, watch.places, len(watch.calendar)
    if np.count_nonzero(trial) < len(trial) / 10:  # most rates are of the few positives or alerts
        among = np.flatnonzero(trial)
        rows, places, trial = rows.take(among), places[among], trial[among]
    kind = level.kinds[day_kinds(days_of(rows.time))] if rate.proportion.by_day_kind else 0
    exposure = np.bincount(DAY_KINDS * places + kind, trial * rate.proportion.offset(rows), DAY_KINDS * periods)
    hits, trials, squares = (
        np.bincount(places, each, periods) for each in (trial * rate.proportion.hit(rows), trial, trial**2)
    )
    return Counts(hits, trials, squares, exposure.reshape(periods, DAY_KINDS) * level.rates)


def _as_mean_over_positives(
    recall: Counts, level: Level, by_period: Sequence[float | None], before: float
) -> tuple[Counts, Level]:
    """Average precision is a mean over the positives, and varies about as a proportion of them."""
    factor, values = before / level.rates[0], np.array([before if each is None else each for each in by_period])
    counts = replace(recall, hits=values * recall.trials, expected=recall.expected * factor)
    precision = replace(level.precision, reference_hits=level.precision.reference_hits * factor)
    return counts, replace(level, precision=precision)


def _as_auc(recall: Counts, level: Level, figures: Sequence[Figures], reference: Rows) -> tuple[Counts, Level]:
    """Gini is tested as its AUC, a mean over the positives that varies less than a proportion of as many would."""
    known = reference.take(np.flatnonzero(reference.settled))
    auc = auc_spread(known.positive, known.score, known.weight, [None])
    by_period = [None if each.gini is None else (each.gini + 1) / 2 for each in figures]
    counts, level = _as_mean_over_positives(recall, level, by_period, auc.value)
    variance = auc.errors[0] ** 2 * auc.units[0]
    gain = float(np.clip(auc.value * (1 - auc.value) / variance, 1, MOST_GAIN)) if variance else 1.0
    precision = replace(level.precision, reference_hits=level.precision.reference_hits * gain)
    return replace(counts, squares=counts.squares / gain), replace(level, precision=precision)


def _concentration(rate: Rate, watch: Watch, trial: np.ndarray, span: slice) -> str | None:
    """The segment whose own rate has moved most, if it explains clearly more of the change than its size would."""
    earlier, later, best = watch.reference.rows, watch.rows.take(span), (CONCENTRATION, None)
    for column, groups in later.segments.items():
        if column not in earlier.segments or rate.figure in ("average_precision", "gini"):
            continue
        size, totals = len(groups.categories) + 1, []
        for rows, weights in ((earlier, rate.proportion.trial(earlier)), (later, trial[span])):
            codes = rows.segments[column].codes.astype(np.int64) + 1
            parts = (rate.proportion.hit(rows), rate.proportion.offset(rows))
            totals.append([np.bincount(codes, weights * each, size) for each in parts])
        (hits_before, exposed_before), (hits, exposed) = totals
        overall = hits_before.sum() / exposed_before.sum()
        excess = hits - exposed * np.divide(
            hits_before, exposed_before, np.full(size, overall), where=exposed_before > 0
        )
        if not (change := hits.sum() - overall * exposed.sum()):
            continue
        for code, name in enumerate(groups.categories, 1):
            if (beyond := min(excess[code] / change, 1) - exposed[code] / exposed.sum()) > best[0]:
                best = beyond, f"{column} {name}"
    return best[1]
