"""Every signal in every period, and what they come to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ...evidence.record.monitoring import LIGHTS, FeatureChange, Figures, Light, Period, SegmentFigures, Signal, worst
from ..calendar_periods import as_date
from ..statistics.drift import DriftReference
from .distributions import FEATURE_SIGNALS, WatchedFeature, feature_signals, score_signals, volume_signals
from .estimates import Estimator
from .rates import ALERTED, GINI, RATES, rate_signals, rates_of
from .rows import figures_of
from .watch import Watch

WITH_OUTCOMES = tuple(rate.id for rate in (*RATES, GINI) if rate.needs != "nothing")


@dataclass(frozen=True)
class Assessed:
    periods: list[Period]
    features: list[FeatureChange]


def assess(
    watch: Watch, score_bins: DriftReference, features: Sequence[WatchedFeature], tallies: np.ndarray
) -> Assessed:
    calendar, reference = watch.calendar, figures_of(watch.reference.rows, True, True)
    known = zip(watch.periods, watch.alerts_known, watch.all_known, strict=True)
    figures = [figures_of(rows, for_precision, for_all) for rows, for_precision, for_all in known]
    alerted = watch.reference.level(ALERTED)
    design_effect = alerted.precision.design_effects[1] if alerted else 1
    alert_rate, *others = (rate_signals(rate, watch, figures, reference) for rate in rates_of(watch.reference.kind))
    series = [
        volume_signals(watch, design_effect),
        alert_rate,
        score_signals(watch, score_bins, design_effect),
        *others,
    ]
    unheld = [
        Signal(id=name, status="not_assessed", reason="the dossier has no bins of features") for name in FEATURE_SIGNALS
    ]
    of_features, changes = (
        feature_signals(watch, features, tallies, design_effect) if features else ([unheld] * len(calendar), [])
    )

    def moved_at(since: date | None, last: int) -> list[str]:
        """The features that were flagged when a change began."""
        first = next(at for at in range(last + 1) if calendar.start(at) == since)
        flagged = (signal for signals in of_features[first : min(first + 2, last + 1)] for signal in signals)
        return list(dict.fromkeys(name for signal in flagged for name in signal.columns))

    estimator, periods = Estimator.of(watch.reference), []
    for at, rows in enumerate(watch.periods):
        signals = [each[at] for each in series if each]
        signals = [
            each.replace(columns=moved_at(each.since, at)) if each.status in ("amber", "red") else each
            for each in signals
        ]
        signals = [_from_its_start(each, periods[-1] if periods else None) for each in (*signals, *of_features[at])]
        periods.append(
            Period(
                **dict(figures[at]),
                start=calendar.start(at),
                end=as_date(calendar.edges[at + 1] - 1),
                complete=bool(calendar.complete[at]),
                status=worst(each.light for each in signals),
                matured=int(rows.matured.sum()),
                expected=estimator.expect(rows),
                signals=signals,
            )
        )
    return Assessed(periods, changes)


def _from_its_start(signal: Signal, earlier: Period | None) -> Signal:
    """A distribution is judged period by period, so a change began where its run of alarms did."""
    before = next((each for each in earlier.signals if each.id == signal.id), None) if earlier else None
    pooled = signal.id in (rate.id for rate in (*RATES, GINI))
    if pooled or not before or signal.status not in ("amber", "red") or before.status != signal.status:
        return signal
    return signal.replace(since=before.since)


def overall_signals(periods: Sequence[Period], reviewed: Mapping[date, Light]) -> list[Signal]:
    """Each signal at its worst. An earlier period stops counting once people have signed a report that showed it so."""
    unreviewed = [
        each for each in periods if LIGHTS.index(each.status) > LIGHTS.index(reviewed.get(each.start, "green"))
    ]
    found = []
    for at, last in enumerate(periods[-1].signals if periods else ()):
        series = [period.signals[at] for period in periods]
        latest = next((each for each in reversed(series) if each.status != "not_assessed" or each.due), last)
        if latest.status == "not_assessed" and latest.id in WITH_OUTCOMES:
            latest = latest.replace(due=True)  # a model whose performance was never seen is not green
        counted = [latest, *(period.signals[at] for period in reversed(unreviewed))]
        found.append(max(counted, key=lambda each: (LIGHTS.index(each.light), each.status == "amber")))
    return found


def segment_figures(watch: Watch) -> list[SegmentFigures]:
    earlier, found = watch.reference.rows, []
    for_precision, for_all = watch.alerts_known[watch.places], watch.all_known[watch.places]
    for column, groups in watch.rows.segments.items():
        for code, name in enumerate(groups.categories):
            if len(rows := np.flatnonzero(groups.codes == code)):
                before: Figures = figures_of(earlier.take(earlier.segments[column].codes == code), True, True)
                since = figures_of(watch.rows.take(rows), for_precision[rows], for_all[rows])
                found.append(SegmentFigures(column=column, name=str(name), reference=before, since_validation=since))
    return found
