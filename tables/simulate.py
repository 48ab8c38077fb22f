"""Simulated card payments: about 0.5% fraud that is learnable but not easy, with entities, segments and drift."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

from ..core.model_kind import ModelKind, known_kind
from .simulate_loans import simulate_loans

FRAUD_RATE = 0.005
DAYS = 120
CHANNELS = ("shop", "online", "app", "cash machine")
REGIONS = ("north", "south", "east", "west", "islands")
TRADES = ("groceries", "fuel", "restaurants", "clothing", "travel", "electronics", "gaming", "jewellery")


def simulate(
    rows: int = 30_000, *, seed: int = 0, extra_features: int = 0, scores: bool = False, kind: ModelKind = "fraud"
) -> pd.DataFrame:
    """A table in time order with 15 features, and `extra_features` more numeric ones.

    With `scores`, it also has `score_v1` (0 to 999, the weaker) and `score_v2` (a probability).
    With `kind="credit"` it is a book of loans, whose scores are `scorecard` (higher is safer), `pd` and `rating`.
    """
    if known_kind(kind) == "credit":
        return simulate_loans(rows, seed, extra_features, scores)
    random = np.random.default_rng(seed)
    customers, merchants = max(rows // 25, 20), max(rows // 60, 10)
    customer = (customers * random.random(rows) ** 1.4).astype(np.int64)
    merchant = (merchants * random.random(rows) ** 1.6).astype(np.int64)
    hour = (random.normal(14, 4.5, rows) % 24).clip(0, 23.999)
    seconds = random.integers(DAYS, size=rows) * 86_400 + (hour * 3600).astype(np.int64)
    order = np.argsort(seconds, kind="stable")
    seconds, hour = seconds[order], hour[order]
    late = seconds / (DAYS * 86_400)

    trade = random.choice(len(TRADES), merchants, p=[0.28, 0.14, 0.2, 0.14, 0.08, 0.08, 0.05, 0.03])[merchant]
    channel = np.searchsorted([0.5, 0.78, 0.93], random.random(rows) * (1 - 0.07 * late) + 0.07 * late)
    remote = (channel == 1) | (channel == 2)
    surprise = random.normal(0, 0.8, rows)
    amount = np.exp(random.normal(3.2, 0.6, customers)[customer] + surprise + 0.1 * trade + 0.15 * late)
    merchant_risk = random.normal(0, 1, merchants)[merchant]
    new_device = remote & (random.random(rows) < 0.12)
    foreign = random.random(rows) < 0.05 + 0.1 * (trade == 4)
    distance = random.lognormal(1.5 + 3.5 * foreign, 1.1)
    burst, device = random.poisson(1.2 + 3 * (random.random(rows) < 0.04)), random.normal(0, 1, rows)
    failed_logins = random.poisson(0.08 + 0.5 * new_device)
    age = random.gamma(2, 700, customers)[customer] + seconds // 86_400
    extras = random.normal(0, 1, (extra_features, rows)).astype(np.float32)

    risk = 1.5 * np.maximum(surprise, 0) + 1.1 * merchant_risk + 0.55 * burst + 1.3 * (hour < 5) + 1.0 * (trade >= 5)
    risk += new_device * (1.2 + 1.2 * (surprise > 0.5) + 0.8 * late) + 1.6 * foreign * ~remote + 0.9 * failed_logins
    risk += 0.9 * np.maximum(device, 0) * remote + 0.8 * (age < 300) + 0.5 * extras[:2].sum(0)
    risk *= 1.25
    truth = risk + random.normal(0, 0.5, customers)[customer]
    level = brentq(lambda shift: expit(truth + shift).mean() - FRAUD_RATE, -60, 10, xtol=1e-3)

    table = {
        "payment_id": np.arange(rows) + 10_000_000,
        "time": pd.Timestamp("2026-01-05") + pd.to_timedelta(seconds, unit="s"),
        "customer_id": customer + 700_000,
        "merchant_id": merchant + 90_000,
        "amount": amount.round(2),
        "amount_over_usual": np.exp(surprise).round(3),
        "hour": hour.astype(np.int64),
        "distance_km": distance.round(1),
        "payments_last_day": burst,
        "minutes_since_last": random.exponential(1440 / (1 + burst)).round(),
        "account_age_days": age.round(),
        "merchant_risk": (merchant_risk + random.normal(0, 0.3, rows)).round(3),
        "device_score": np.where(remote & (random.random(rows) > 0.05), device.round(3), np.nan),
        "failed_logins": failed_logins,
        "new_device": new_device,
        "foreign": foreign,
        "channel": pd.Categorical.from_codes(channel, pd.Index(CHANNELS)),
        "trade": pd.Categorical.from_codes(trade, pd.Index(TRADES)),
        "region": pd.Categorical.from_codes(
            random.choice(5, customers, p=[0.3, 0.3, 0.2, 0.17, 0.03])[customer], pd.Index(REGIONS)
        ),
        **{f"signal_{at + 1}": values for at, values in enumerate(extras)},
        "fraud": (random.random(rows) < expit(truth + level)).astype(np.int8),
    }
    if scores:
        table["score_v1"] = (999 * expit((risk + level + random.normal(4, 2.2, rows)) / 3)).round()
        table["score_v2"] = expit(risk + level + random.normal(0, 0.3, rows))
    return pd.DataFrame(table)
