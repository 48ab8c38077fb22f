"""A simulated book of personal loans: about 4% default within a year, and the later vintages do worse."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit

DEFAULT_RATE = 0.04
START, DAYS = "2021-01-01", 1461
PURPOSES = ("car", "home improvement", "debt consolidation", "other")
HOUSING = ("owner", "mortgage", "tenant")
CHANNELS = ("branch", "online", "broker")
GRADE_BOUNDS = {"A": 0.005, "B": 0.01, "C": 0.02, "D": 0.04, "E": 0.08, "F": 0.16, "G": 1.0}


def simulate_loans(rows: int, seed: int, extra_features: int, scores: bool) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    day = np.sort(random.integers(DAYS, size=rows))
    downturn = np.clip((day / DAYS - 0.8) / 0.2, 0, 1)
    age = (19 + random.gamma(3.2, 7.5, rows)).clip(max=85).astype(np.int64)
    female = random.random(rows) < 0.47
    income = np.exp(random.normal(10.3 + 0.008 * np.minimum(age, 55) - 0.08 * female, 0.42))
    amount = (income * random.uniform(0.05, 0.45, rows) / 100).round().clip(5) * 100
    history = ((age - 18) * 12 * random.beta(4, 3, rows)).round()
    stretched = random.normal(0, 1, rows)
    utilisation = expit(0.9 * stretched + random.normal(-0.4, 0.8, rows))
    debt = expit(0.35 * stretched + random.normal(-0.8 + 0.25 * downturn, 0.45))
    arrears = random.poisson(np.exp(0.8 * stretched - 1.8))
    searches = random.poisson(np.exp(0.4 * stretched + 0.2))
    employed = (random.exponential(1, rows) * np.minimum(age - 17, 8)).round(1)
    housing = np.where(random.random(rows) < expit((38 - age) / 12), 2, random.random(rows) < 0.65)
    purpose, channel = random.choice(4, rows, p=[0.3, 0.2, 0.35, 0.15]), random.choice(3, rows, p=[0.3, 0.55, 0.15])
    extras = random.normal(0, 1, (extra_features, rows)).astype(np.float32)

    traditional = 2.0 * utilisation + 0.55 * arrears - 0.3 * np.log1p(history) + 0.35 * (housing == 2)
    risk = traditional + 3.2 * debt + 0.17 * searches - 0.6 * np.log(income) - 0.25 * np.log1p(employed)
    risk += 0.35 * (purpose == 2) + 0.3 * (channel == 2) + 0.3 * extras[:2].sum(0)
    level = brentq(lambda shift: expit(risk + shift).mean() - DEFAULT_RATE, -60, 60, xtol=1e-3)

    table = {
        "loan_id": np.arange(rows) + 40_000_000,
        "originated": pd.Timestamp(START) + pd.to_timedelta(day, unit="D"),
        "sex": pd.Categorical.from_codes(female.astype(np.int8), pd.Index(["male", "female"])),
        "age": age,
        "amount": amount,
        "income": income.round(-2),
        "debt_to_income": debt.round(3),
        "card_utilisation": np.where(random.random(rows) < 0.06, np.nan, utilisation.round(3)),
        "arrears_last_year": arrears,
        "credit_searches": searches,
        "credit_history_months": history,
        "years_employed": employed,
        "housing": pd.Categorical.from_codes(housing, pd.Index(HOUSING)),
        "purpose": pd.Categorical.from_codes(purpose, pd.Index(PURPOSES)),
        "channel": pd.Categorical.from_codes(channel, pd.Index(CHANNELS)),
        **{f"signal_{at + 1}": values for at, values in enumerate(extras)},
        "default": (random.random(rows) < expit(risk + level + 0.5 * downturn)).astype(np.int8),
    }
    if scores:
        table["scorecard"] = (620 - 40 * (traditional + random.normal(0, 0.4, rows))).round()
        table["pd"] = expit(risk + level + random.normal(0, 0.15, rows))
        codes = np.searchsorted(list(GRADE_BOUNDS.values()), table["pd"])
        table["rating"] = pd.Categorical.from_codes(codes, pd.Index(list(GRADE_BOUNDS)))
    return pd.DataFrame(table)
