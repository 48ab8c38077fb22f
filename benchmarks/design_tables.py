"""Five tables on which methods are chosen. None reaches the card sample's holdout, or is the demo's table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from training import CARD_CUTS, TABLES, data_folder

from riskdossier import simulate

NAMES = ("simulated", "simulated-wide", "handbook", "card", "bank")


@dataclass(frozen=True)
class Table:
    """A context, a few hundred positives to train on, and the later rows, on which a method is judged."""

    features: np.ndarray
    positive: np.ndarray
    weight: np.ndarray
    context: np.ndarray
    train: np.ndarray
    judged: np.ndarray


def load(name: str) -> Table:
    random = np.random.default_rng(0)
    weight = None
    if name.startswith("simulated"):
        wide = name.endswith("wide")
        frame = simulate(160_000, seed=101 + wide, extra_features=12 * wide)
        positive, edges = frame.pop("fraud") == 1, (0.075, 0.265)
        frame = frame.drop(columns=["payment_id", "time", "customer_id", "merchant_id"])
    elif name == "handbook":
        data = TABLES[name]["data"]
        frame = pd.read_parquet(data_folder() / data["path"]).sort_values(data["time"]).iloc[::3]
        positive, edges = frame.pop(data["target"]) == 1, (0.15, 0.5)
        frame = frame.drop(columns=[data["time"], *data["exclude"]])
    elif name == "card":
        frame = pd.read_parquet(data_folder() / TABLES[name]["data"]["path"]).sort_values("Time")
        frame = frame[frame.pop("Time") < CARD_CUTS[-1]]
        positive, weight, edges = frame.pop("Class") == 1, frame.pop("weight").to_numpy(), (0.2, 0.55)
    else:  # its last quarter, shuffled: over time its rate drifts tenfold, and no model has skill
        frame = pd.read_csv(data_folder() / "bank-marketing.csv.gz", sep=";").drop(columns="duration")
        frame = frame.iloc[-len(frame) // 4 :].sample(frac=1, random_state=0)
        frame = frame[(frame["y"] == "no") | (random.random(len(frame)) < 0.3)]
        positive, edges = frame.pop("y") == "yes", (0.15, 0.5)
    numbers = {
        key: column if pd.api.types.is_numeric_dtype(column) else pd.factorize(column)[0]
        for key, column in frame.items()
    }
    positive = positive.to_numpy()
    weight = np.ones(len(frame)) if weight is None else weight.astype(float)
    context, train, later = np.split(np.arange(len(frame)), [int(edge * len(frame)) for edge in edges])
    features = pd.DataFrame(numbers).to_numpy(np.float32)
    return Table(features, positive, weight, context, train, later)
