"""NannyML at its defaults, in its own environment. It imports nothing of riskdossier's.

`calculators REFERENCE NEW` is the work that is timed. `alarms YEARS` repeats the trials of alarms.py.
"""

import os
import sys
import time
import warnings

os.environ["NML_DISABLE_USAGE_LOGGING"] = "1"
warnings.simplefilter("ignore")

import nannyml  # noqa: E402
import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402

import weekly  # noqa: E402

METRICS = ["precision", "recall", "average_precision"]
CHUNKS = {"timestamp_column_name": "time", "chunk_period": "W"}
ROLES = {"y_pred_proba": "score", "y_pred": "alert", "y_true": "fraud", "problem_type": "classification_binary"}


def with_alerts(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(alert=(table.score >= weekly.THRESHOLD).astype(int)).reset_index(drop=True)


def performance(reference: pd.DataFrame, new: pd.DataFrame, *, estimated: bool = False) -> pd.DataFrame:
    kind = nannyml.CBPE if estimated else nannyml.PerformanceCalculator
    fitted = kind(metrics=METRICS, **ROLES, **CHUNKS).fit(with_alerts(reference))
    return (fitted.estimate if estimated else fitted.calculate)(with_alerts(new)).filter(period="analysis").to_df()


def calculators(reference_file: str, new_file: str) -> None:
    reference, new = pd.read_parquet(reference_file), pd.read_parquet(new_file)
    started = time.perf_counter()
    performance(reference, new, estimated=True)
    performance(reference, new)
    drift = nannyml.UnivariateDriftCalculator(column_names=[*weekly.FEATURES, "amount", "channel", "score"], **CHUNKS)
    drift.fit(reference).calculate(new)
    print(f'figures: {{"seconds": {time.perf_counter() - started}}}')


def alarms(years: int) -> None:
    def alarmed(found: pd.DataFrame) -> np.ndarray:
        return found.xs("alert", axis=1, level=1).any(axis=1).to_numpy()

    quiet = [alarmed(performance(weekly.weeks(0, 12, seed), weekly.weeks(12, 52, seed))).any() for seed in range(years)]
    print(f"a performance alarm in {np.mean(quiet):.0%} of {years} years", flush=True)
    for fall in (0.3, 0.5):
        delays = []
        for seed in range(200, 200 + years):
            found = performance(
                weekly.weeks(0, 12, seed), weekly.with_lower_recall(weekly.weeks(16, 16, seed), fall, seed)
            )
            delays.append(next(iter(np.flatnonzero(alarmed(found)) + 1), np.inf))
        print(f"recall falls by {fall:.0%}: an alarm after a median of {np.median(delays):g} weeks", flush=True)
    errors = []
    for seed in range(years):
        later = pd.concat([weekly.weeks(12 + at, 1, seed, shift=0.05 * (at - 3)) for at in range(10)])
        found = performance(weekly.weeks(0, 12, seed), later, estimated=True)
        errors.append({name: (found[name, "value"] - found[name, "realized"]).abs().mean() for name in METRICS[:2]})
    print("mean error of estimates:", pd.DataFrame(errors).mean().round(4).to_dict())


if __name__ == "__main__":
    if sys.argv[1] == "alarms":
        alarms(int(sys.argv[2]))
    else:
        calculators(*sys.argv[2:])
