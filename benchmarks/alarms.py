"""How often monitoring alarms on simulated weeks, and how soon: `python benchmarks/alarms.py [YEARS]`.

Each trial has its own 12 reference weeks. It runs the product's own tests on rows in memory, with no dossier.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import pandas as pd

import weekly
from riskdossier.api.steps.history import History
from riskdossier.evidence.record.monitoring import Period
from riskdossier.validation.monitoring.assessment import assess
from riskdossier.validation.monitoring.distributions import WatchedFeature
from riskdossier.validation.monitoring.reference import Reference
from riskdossier.validation.monitoring.rows import Rows
from riskdossier.validation.monitoring.watch import Watch
from riskdossier.validation.policy import policy_from
from riskdossier.validation.statistics.drift import SCORE_QUANTILES, DriftReference

REFERENCE_WEEKS, QUIET_WEEKS, CHANGED_WEEKS = 12, 4, 16
Fault = Callable[[pd.DataFrame, int], pd.DataFrame]
FAULTS: dict[str, tuple[Fault, int]] = {
    "alert rate doubles": (weekly.with_doubled_alerts, 2),
    "a feature goes blank": (lambda table, _: table.assign(x1=np.float32("nan")), 2),
    "recall falls by 30%": (lambda table, seed: weekly.with_lower_recall(table, 0.3, seed), CHANGED_WEEKS),
    "recall falls by half": (lambda table, seed: weekly.with_lower_recall(table, 0.5, seed), CHANGED_WEEKS // 2),
}


def as_rows(table: pd.DataFrame) -> Rows:
    score, time = table.score.to_numpy(), (table.time - pd.Timestamp(0)).dt.total_seconds().to_numpy()
    every, label = np.ones(len(table)), table.fraud.to_numpy(np.float32)
    return Rows(time, score, score, score >= weekly.THRESHOLD, every, table.amount.to_numpy(), label, every > 0)


def monitored(earlier: pd.DataFrame, later: pd.DataFrame) -> list[Period]:
    reference, rows = Reference(as_rows(earlier), [earlier.customer.to_numpy()], "week"), as_rows(later)
    weight = reference.rows.weight
    features = [
        WatchedFeature(name, DriftReference.fit(earlier[name].to_numpy(), weight), None) for name in weekly.FEATURES
    ]
    bins = {each.name: each.reference.bins(later[each.name].to_numpy()) for each in features}
    history = History().with_rows(pd.DataFrame({"time": rows.time, "weight": rows.weight}), bins, features, "week")
    watch = Watch(reference, rows, policy_from({}).monitoring)
    score_bins = DriftReference.fit(reference.rows.score, weight, SCORE_QUANTILES)
    return assess(watch, score_bins, features, history.tallies_for(watch.calendar, len(features))).periods


def quiet_year(clustered: bool, seed: int) -> list[str]:
    make = partial(weekly.weeks, seed=seed, clustered=clustered)
    return [each.status for each in monitored(make(0, REFERENCE_WEEKS), make(REFERENCE_WEEKS, 52))]


def weeks_to_red(name: str, clustered: bool, seed: int) -> float:
    (fault, length), make = FAULTS[name], partial(weekly.weeks, seed=seed, clustered=clustered)
    later = [make(REFERENCE_WEEKS, QUIET_WEEKS), fault(make(REFERENCE_WEEKS + QUIET_WEEKS, length), seed)]
    periods = monitored(make(0, REFERENCE_WEEKS), pd.concat(later))[QUIET_WEEKS:]
    return next((week for week, each in enumerate(periods, 1) if each.status == "red"), np.inf)


def estimates(seed: int) -> list[dict[str, float]]:
    """Only the inputs shift."""
    later = pd.concat([weekly.weeks(REFERENCE_WEEKS + at, 1, seed, shift=0.05 * (at - 3)) for at in range(10)])
    found = []
    for period in monitored(weekly.weeks(0, REFERENCE_WEEKS, seed), later):
        for name in ("positives", "precision", "recall"):
            expected, real = getattr(period.expected, name), getattr(period, name)
            found.append(
                {"figure": name, "covered": expected.low <= real <= expected.high, "error": abs(expected.value - real)}
            )
    return found


if __name__ == "__main__":
    years = int(sys.argv[1]) if sys.argv[1:] else 200
    with ProcessPoolExecutor() as pool:
        for clustered in (False, True):
            kind = "clustered" if clustered else "independent"
            statuses = np.array(list(pool.map(partial(quiet_year, clustered), range(years))))
            red, amber = (statuses == "red").any(1).mean(), (statuses == "amber").mean()
            print(f"{kind}: red in {red:.1%} of {years} years, amber in {amber:.1%} of weeks", flush=True)
            for name in FAULTS:
                delays = np.array(
                    list(pool.map(partial(weeks_to_red, name, clustered), range(years, years + years // 2)))
                )
                print(
                    f"  {name}: a median of {np.median(delays):g} weeks, {(delays == 1).mean():.0%} in the first",
                    flush=True,
                )
        found = pd.DataFrame([row for rows in pool.map(estimates, range(years // 2)) for row in rows])
        print(found.groupby("figure").mean().round(3))
