"""Simulated weeks of scored payments, for the studies of monitoring. Each has 4,000 rows and about 43 frauds."""

import numpy as np
import pandas as pd
from scipy.special import expit

WEEK_ROWS, FEATURES = 4000, [f"x{at}" for at in range(6)]
SLOPES = np.array([1.5, 1.0, 0.7, 0.4, 0.2, 0.0])
INTERCEPT, THRESHOLD = -6.3, 0.05
START = pd.Timestamp("2023-01-02")
CUSTOMERS, BURST = 3000, 3


def weeks(
    first: int, count: int, seed: int, *, clustered: bool = False, shift: float = 0, rows: int = WEEK_ROWS
) -> pd.DataFrame:
    """The score is the true chance. With `clustered`, rows come in bursts of three that share a customer, most of their
    features and their outcome's luck. `shift` moves the two strongest features, by so many standard deviations."""
    random, size = np.random.default_rng([seed, first]), count * rows
    burst = np.arange(size) // (BURST if clustered else 1)
    customer, values = random.integers(CUSTOMERS, size=size)[burst], random.normal(size=(size, len(SLOPES)))
    if clustered:
        lasting = np.random.default_rng(seed).normal(size=(CUSTOMERS, len(SLOPES)))[customer]
        values = np.sqrt(0.2) * lasting + np.sqrt(0.7) * values[burst] + np.sqrt(0.1) * random.normal(size=values.shape)
    values[:, :2] += shift
    chance = expit(INTERCEPT + values @ SLOPES)
    table = pd.DataFrame(values.astype(np.float32), columns=FEATURES)
    return table.assign(
        id=first * rows + np.arange(size),
        time=START + pd.to_timedelta(first * 7 * 86_400 + np.arange(size) * 7 * 86_400 // rows, "s"),
        customer=customer,
        channel=random.choice(["web", "shop", "app"], size),
        amount=random.lognormal(4, 1, size).round(2),
        score=chance,
        fraud=(random.random(size)[burst] < chance).astype(np.int8),
    )


def with_lower_recall(table: pd.DataFrame, fall: float, seed: int) -> pd.DataFrame:
    """That share of the frauds that alert move to rows that do not, so no score or input changes."""
    random, fraud, alert = (
        np.random.default_rng(seed),
        table.fraud.to_numpy().copy(),
        table.score.to_numpy() >= THRESHOLD,
    )
    moved = np.flatnonzero((fraud == 1) & alert & (random.random(len(fraud)) < fall))
    fraud[moved] = 0
    fraud[random.choice(np.flatnonzero((fraud == 0) & ~alert), len(moved), replace=False)] = 1
    return table.assign(fraud=fraud)


def with_doubled_alerts(table: pd.DataFrame, seed: int) -> pd.DataFrame:
    alert = table.score >= THRESHOLD
    raised = ~alert & (np.random.default_rng(seed).random(len(table)) < alert.mean() / (1 - alert.mean()))
    return table.assign(score=table.score.mask(raised, THRESHOLD))


def validation(table: pd.DataFrame, calibration_weeks: int = 4, **data: object) -> dict:
    roles = {"time": "time", "target": "fraud", "id": "id", "entities": ["customer"], "amount": "amount"}
    return {
        "model": {"id": "payments"},
        "data": {"path": table, "segments": ["channel"]} | roles | data,
        "windows": {
            "calibration_from": str(START.date()),
            "holdout_from": str((START + pd.Timedelta(weeks=calibration_weeks)).date()),
        },
        "train": False,
        "scores": {"model": "score"},
        "threshold": {"value": THRESHOLD},
    }
