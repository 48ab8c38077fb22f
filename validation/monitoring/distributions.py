"""The signals of volume, of the score's distribution and of each feature's. None needs an outcome."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from ...core.text import listed
from ...evidence.record.monitoring import LIGHTS, FeatureChange, Light, Signal, worst
from ..statistics.drift import BINS, BLANK, NEW_CATEGORY, DriftReference, stability
from .calendar import A_YEAR
from .sequential import critical_values, light_of, signed_root
from .watch import Watch

OUT_OF_RANGE, ROWS = BINS, BINS + 1
WIDTH = BINS + 2
"""A feature's tally has the weight in each bin, the weight out of range, and the number of rows."""
WEEK_DAYS = 6.5
"""Distributions are judged over a week at least, since a weekend alone has its own."""
SCORE_SHARE, FEATURE_SHARE, VOLUME_SHARE = 0.05, 0.1, 0.05
"""Of the false alarms allowed. The volume is never red, so its share is only of the amber ones."""
COMMON_BLANKS = 0.1
FEATURE_SIGNALS = ("blanks", "new-categories", "out-of-range", "feature-drift")
TOO_SHORT = "under a week of rows so far"
NOT_HELD = {"new-categories": "no feature is text", "out-of-range": "the dossier has no ranges"}


@dataclass(frozen=True)
class WatchedFeature:
    name: str
    reference: DriftReference
    range: Sequence[float] | None


def volume_signals(watch: Watch, design_effect: float) -> list[Signal]:
    calendar, limit, signals = watch.calendar, watch.limits.amber_volume_ratio, []
    critical = critical_values(VOLUME_SHARE / 2, watch.limits.false_alarms, 1)[0]
    typical = float((watch.reference.rows.weight**2).sum() / watch.reference.rows.weight.sum())
    for at, (rows, usual) in enumerate(zip(watch.periods, watch.reference.usual_rows(calendar), strict=True)):
        if not calendar.complete[at]:
            signals.append(Signal(id="volume", status="not_assessed", reason="the period is not complete"))
            continue
        found = float(rows.weight.sum())
        real = 2 * abs(np.sqrt(found) - np.sqrt(usual)) > critical * np.sqrt(typical * design_effect)
        status = "amber" if real and not usual / limit < found < usual * limit else "green"
        signals.append(Signal(id="volume", status=status, value=found, reference=usual, since=calendar.start(at)))
    return signals


def score_signals(watch: Watch, bins: DriftReference, design_effect: float) -> list[Signal]:
    limits, calendar, signals = watch.limits, watch.calendar, []
    filled = np.array([bins.fill(each.score, each.weight) for each in watch.periods])
    critical = critical_values(SCORE_SHARE, limits.false_alarms, A_YEAR[calendar.unit])
    for at in range(len(calendar)):
        first = _a_week_back(watch, at)
        if first is None or not len(watch.periods[at]):
            reason = TOO_SHORT if len(watch.periods[at]) else "the period has no rows"
            signals.append(Signal(id="score-distribution", status="not_assessed", reason=reason))
            continue
        weights, rows = filled[first : at + 1].sum(0), sum(map(len, watch.periods[first : at + 1]))
        psi, light = _drift(
            bins, weights, rows, design_effect, critical, (limits.amber_score_psi, limits.red_score_psi)
        )
        signals.append(Signal(id="score-distribution", status=light, value=psi, since=calendar.start(first)))
    return signals


def _a_week_back(watch: Watch, at: int) -> int | None:
    return (
        at
        if watch.calendar.unit != "day" and watch.calendar.complete[at]
        else watch.calendar.reaching_back(at, WEEK_DAYS)
    )


def _drift(
    bins: DriftReference,
    weights: np.ndarray,
    rows: int,
    design_effect: float,
    critical: Sequence[float],
    limits: Sequence[float],
) -> tuple[float, Light]:
    found = [stability(bins, weights, rows, float(ndtr(-z)), design_effect) for z in critical]
    grades = [at for at, ((psi, real), limit) in enumerate(zip(found, limits, strict=True), 1) if real and psi >= limit]
    return found[0][0], LIGHTS[max(grades, default=0)]


def feature_signals(
    watch: Watch, features: Sequence[WatchedFeature], tallies: np.ndarray, design_effect: float
) -> tuple[list[list[Signal]], list[FeatureChange]]:
    """Each period's signals, and each feature in the latest rows. `tallies` is `(periods, features, WIDTH)`."""
    calendar, by_period, changes = watch.calendar, [], []
    critical = critical_values(FEATURE_SHARE / 3 / len(features), watch.limits.false_alarms, A_YEAR[calendar.unit])
    for at in range(len(calendar)):
        if not len(watch.periods[at]):
            by_period.append(
                [Signal(id=name, status="not_assessed", reason="the period has no rows") for name in FEATURE_SIGNALS]
            )
            continue
        first, graded, changes = _a_week_back(watch, at), {}, []
        for feature, own, pooled in zip(features, tallies[at], tallies[first or 0 : at + 1].sum(0), strict=True):
            if own[ROWS]:
                graded[feature.name], change = _grade(feature, pooled, watch, design_effect, critical)
                changes.append(change)
                if first != at:  # a feed that has failed must not wait for a week of rows
                    alone = _grade(feature, own, watch, design_effect, critical)[0]
                    graded[feature.name] = {} if first is None else graded[feature.name]
                    graded[feature.name] |= {name: each for name, each in alone.items() if each[0] == "red"}
        absent = [each.name for each in features if each.name not in graded]
        by_period.append([_over_features(name, graded, absent, watch, at, first) for name in FEATURE_SIGNALS])
    return by_period, changes


Grades = dict[str, tuple[Light, float, float | None]]
"""By signal: its light, its value and its reference."""


def _grade(
    feature: WatchedFeature, tally: np.ndarray, watch: Watch, design_effect: float, critical: Sequence[float]
) -> tuple[Grades, FeatureChange]:
    limits, bins, rows = watch.limits, feature.reference, int(tally[ROWS])
    shares, before = tally / tally[:BINS].sum(), bins.weights[BLANK] / sum(bins.weights)

    def grade(share: float, earlier: float, moved: float, *, may_be_red: bool = True) -> tuple[Light, float, float]:
        z = signed_root(min(share, 1), rows / design_effect, earlier, bins.rows / design_effect)
        material = moved >= limits.amber_share, may_be_red and moved >= limits.red_share
        return light_of(z, critical, material), share, earlier

    blank = float(shares[BLANK])
    # Blanks that vanish were most likely filled with a value that the model has never seen there.
    vanished = (before - blank) / max(before, COMMON_BLANKS) if before >= COMMON_BLANKS else 0
    psi, drift = _drift(bins, tally[:BINS], rows, design_effect, critical, (limits.amber_feature_psi, np.inf))
    grades: Grades = {
        "blanks": grade(blank, before, max((blank - before) / max(1 - before, COMMON_BLANKS), vanished)),
        "feature-drift": (drift, psi, None),
    }
    new = float(shares[NEW_CATEGORY]) if bins.categories is not None else None
    outside = float(shares[OUT_OF_RANGE]) if feature.range else None
    if new is not None:
        usual = bins.weights[NEW_CATEGORY] / sum(bins.weights)
        grades["new-categories"] = grade(new, usual, (new - usual) / max(1 - blank - usual, COMMON_BLANKS))
    if outside is not None:
        grades["out-of-range"] = grade(outside, 0, outside, may_be_red=False)
    change = FeatureChange(
        name=feature.name, psi=psi, blank_before=before, blank=blank, new_categories=new, out_of_range=outside
    )
    return grades, change


def _over_features(
    name: str, graded: Mapping[str, Grades], absent: list[str], watch: Watch, at: int, first: int | None
) -> Signal:
    found = {feature: grades[name] for feature, grades in graded.items() if name in grades}
    light = worst(each[0] for each in found.values())
    if light != "green":
        columns = [feature for feature, each in found.items() if each[0] == light]
        _, value, reference = found[columns[0]]
        return Signal(
            id=name, status=light, value=value, reference=reference, since=watch.calendar.start(at), columns=columns
        )
    if absent:
        return Signal(id=name, status="not_assessed", reason=f"the table lacks {listed(absent, 4)}", due=True)
    if not found:
        return Signal(id=name, status="not_assessed", reason=TOO_SHORT if first is None else NOT_HELD[name])
    largest = max(found.values(), key=lambda each: each[1] - (each[2] or 0))
    return Signal(id=name, status="green", value=largest[1], reference=largest[2], since=watch.calendar.start(at))
