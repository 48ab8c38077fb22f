"""How many planted leaks the gates catch, and how many honest tables they stop: `python benchmarks/leaks.py SEED`.

Every table is written to a file and goes through the real gates, under the default policy. With
RISKDOSSIER_TEST_DATA, the three public tables are among the honest ones.
"""

import argparse
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtri

from riskdossier.api.steps.inputs import load_and_gate, policy_of
from riskdossier.core.config import load_config
from riskdossier.core.progress import silent
from riskdossier.evidence.record.judgements import Check
from riskdossier.tables.simulate import simulate
from riskdossier.validation import expectations

Random = np.random.Generator
DAY = 86_400


@dataclass(frozen=True)
class Table:
    """The frame has `fraud`, `score`, `customer` and `amount`, and is in time order."""

    frame: pd.DataFrame
    roles: dict[str, Any] = field(default_factory=dict)
    traits: str = ""

    @property
    def fraud(self) -> np.ndarray:
        return self.frame["fraud"].to_numpy() == 1

    def with_columns(self, **columns: Any) -> Table:
        return replace(self, frame=self.frame.assign(**columns))


def leak_checks(table: Table, folder: Path) -> list[Check]:
    table.frame.to_parquet(folder / "table.parquet")
    data = {"path": folder / "table.parquet", "time": "time", "target": "fraud"} | table.roles
    scores = {"model": {"column": "score", "scale": "other"}}  # an override may leave the range of a probability
    settings = {"train": False, "scores": scores} if "score" in table.frame else {"embeddings": {}}
    config = load_config({"model": {"id": "benchmark"}, "data": data, **settings})
    checks = load_and_gate(config, policy_of(config), silent)[1]
    return [check for check in checks if check.id.startswith(("target-exclusion.", "duplicates."))]


def alarms(checks: list[Check]) -> list[Check]:
    return [each for each in checks if each.blocks or (each.status == "warning" and each.severity == "high")]


def payments(rows: int, seed: int) -> Table:
    frame = simulate(rows, seed=seed, scores=True).rename(columns={"customer_id": "customer", "score_v1": "score"})
    roles = {"entities": ["customer", "merchant_id"], "amount": "amount", "exclude": ["payment_id", "score_v2"]}
    return Table(frame, roles, f"simulate({rows})")


def varied(random: Random, *, least_positives: int = 60) -> Table:
    """An honest table whose size, prevalence, columns, clock, bursts, weights and score are all drawn."""
    prevalence = random.choice([0.003, 0.01, 0.02, 0.05, 0.12, 0.3])
    rows = int(max(np.exp(random.uniform(np.log(2000), np.log(50_000))), least_positives / prevalence))
    customers = int(rows / random.choice([2, 8, 25, 60]))
    customer = (customers * random.random(rows) ** random.uniform(1, 2)).astype(np.int64)
    seconds = np.sort(random.integers(720 * DAY, size=rows))
    trait, traits = random.normal(size=customers)[customer], [f"{rows} rows", f"prevalence {prevalence}"]

    def has(name: str, chance: float) -> bool:
        if drawn := random.random() < chance:
            traits.append(name)
        return drawn

    coarse = has("few coarse columns", 0.25)
    causes = random.normal(size=(random.integers(2, 5 if coarse else 25), rows))
    shop = (random.choice([30, 300, 900]) * random.random(rows) ** 2).astype(np.int64)
    slopes = random.normal(size=len(causes))
    risk = slopes @ causes / np.linalg.norm(slopes) * random.uniform(0.5, 3) + trait * random.uniform(0, 1.5)
    risk += random.normal(0, 0.7, 900)[shop] + random.uniform(0, 2) * (causes[0] > 1) * (causes[1] > 0)
    level = brentq(lambda shift: expit(risk + shift).mean() - prevalence, -60, 20)
    fraud = random.random(rows) < expit(risk + level)
    if has("bursts", 0.3):
        first = np.flatnonzero(fraud[:-3] & (random.random(rows - 3) < 0.25))
        for step in (1, 2):
            fraud[first + step], customer[first + step], trait[first + step] = True, customer[first], trait[first]
            causes[:, first + step] = 0.8 * causes[:, first] + 0.6 * causes[:, first + step]

    columns: dict[str, Any] = {"amount": np.exp(3 + causes[0]).round(random.choice([0, 2]))}
    if has("round amounts on frauds", 0.25):
        usual = random.choice([1.0, 50, 100, 200], rows)
        columns["amount"] = np.where(random.random(rows) < np.where(fraud, 0.5, 0.1), usual, columns["amount"])
    for at, cause in enumerate(causes[1:]):
        forms = [cause > 1, cause.round(), np.array(list("abcd"))[np.digitize(cause, [-1, 0, 1])]]
        if not coarse:
            forms += [cause, cause.round(1), np.exp(cause), np.where(random.random(rows) < 0.3, np.nan, cause)]
        columns[f"x{at}"] = forms[random.integers(len(forms))]
    if not coarse and has("many categories", 0.4):
        columns["shop"] = np.char.add("s", shop.astype(str))
    if has("customer's trait", 0.4):
        columns["trait"] = trait.round(0 if coarse else 3)
    if has("calendar", 0.3):
        columns |= {"weekday": seconds // DAY % 7, "month": seconds // (30 * DAY)}
    if not coarse and has("balances", 0.25):
        before = random.lognormal(7, 1, rows).round(2)
        columns |= {"before": before, "after": before - columns["amount"]}
    if has("lagged rate", 0.35):
        earlier = pd.Series(fraud).groupby(customer)
        columns["past_rate"] = (earlier.cumsum() - fraud + prevalence) / (earlier.cumcount() + 1)
    if has("strong feature", 0.25):
        columns["strong"] = random.normal(size=rows) + separation(random.uniform(0.88, 0.97)) * fraud
    if has("row number", 0.2):
        columns["number"] = np.arange(rows)

    log_odds = risk + level + random.normal(0, random.uniform(0.2, 2), rows)
    if has("strong score", 0.35):
        apart = separation(random.uniform(0.95, 0.993))
        log_odds = apart * (random.normal(size=rows) + apart * (fraud - 0.5)) + np.log(prevalence)
    scores = {
        "probability": expit(log_odds),
        "overconfident": expit(2.5 * log_odds),
        "points": (999 * expit(log_odds)).round(),
        "reversed": (600 - 20 * log_odds).round(),
        "grades": np.ceil(10 * expit(log_odds / 2)),
    }
    scale = random.choice(list(scores))
    clock = random.choice(["seconds", "seconds", "daily", "monthly", "file order"])
    step = {"daily": DAY, "monthly": 30 * DAY}.get(clock, 1)
    frame = pd.DataFrame(columns).assign(score=scores[scale], customer=customer, fraud=fraud.astype(np.int8))
    frame["time"] = pd.to_datetime(seconds // step * step, unit="s")
    roles: dict[str, Any] = {"amount": "amount", "entities": [], "exclude": ["customer"]}
    if has("entities", 0.75):
        roles |= {"entities": ["customer"], "exclude": []}
    if clock == "file order":
        roles |= {"time": None, "exclude": [*roles["exclude"], "time"]}
    if prevalence <= 0.02 and has("down-sampled", 0.3):
        frame = frame.assign(weight=np.where(fraud, 1, 10))[fraud | (random.random(rows) < 0.1)]
        roles["weight"] = "weight"
    return Table(frame.reset_index(drop=True), roles, ", ".join([*traits, scale, clock]))


def separation(auc: float) -> float:
    """The distance between two normal distributions of unit variance that gives this AUC."""
    return float(2**0.5 * ndtri(auc))


def public_tables() -> Iterator[Table]:
    if not (folder := os.environ.get("RISKDOSSIER_TEST_DATA")):
        return
    cards = pd.read_parquet(Path(folder, "ulb-card-fraud-sample.parquet"))
    yield Table(cards, {"time": "Time", "target": "Class", "weight": "weight"}, "public: card fraud")
    roles = {"time": "TX_DATETIME", "target": "TX_FRAUD", "id": "TRANSACTION_ID", "exclude": ["TX_FRAUD_SCENARIO"]}
    handbook = pd.read_parquet(Path(folder, "handbook-transactions.parquet"))
    yield Table(handbook, roles | {"entities": ["CUSTOMER_ID", "TERMINAL_ID"]}, "public: handbook")
    bank = pd.read_csv(Path(folder, "bank-marketing.csv.gz"), sep=";")
    yield Table(bank, {"time": None, "target": "y", "exclude": ["duration"]}, "public: bank marketing")


def honest_tables(random: Random, count: int) -> Iterator[Table]:
    for at in range(count):
        if at % 20 == 0:
            yield payments(random.choice([20_000, 60_000]), random.integers(2**31))
        elif at % 20 == 1:
            frame = payments(30_000, random.integers(2**31)).frame
            yield Table(frame[["time", "amount", "distance_km", "channel", "fraud"]], {}, "three columns")
        else:
            yield varied(random)
    yield from public_tables()


def some_frauds(table: Table, random: Random) -> np.ndarray:
    """Between 40% and 80% of them."""
    return table.fraud & (random.random(len(table.frame)) < random.uniform(0.4, 0.8))


def flag(table: Table, random: Random) -> Table:
    marked = some_frauds(table, random)
    marked[random.choice(np.flatnonzero(~table.fraud), random.integers(1, 4))] = True
    return table.with_columns(leak=marked)


def on_frauds(leaked: Callable[[Random, int], Any], usual: Callable[[Random, int], Any]) -> Plant:
    def plant(table: Table, random: Random) -> Table:
        rows = len(table.frame)
        return table.with_columns(leak=np.where(some_frauds(table, random), leaked(random, rows), usual(random, rows)))

    return plant


def overridden(*, every: bool = False, jitter: float = 0, lowest: bool = False, late: bool = False) -> Plant:
    def plant(table: Table, random: Random) -> Table:
        score, rows = table.frame["score"].to_numpy(), len(table.frame)
        marked = table.fraud if every else some_frauds(table, random)
        if late:
            marked = marked & (np.arange(rows) >= 0.8 * rows)
        low, high = score.min(), score.max()
        noise = jitter * (high - low) * random.random(rows)
        end = low - 0.02 * (high - low) + noise if lowest else high + 0.02 * (high - low) - noise
        return table.with_columns(score=np.where(marked, end, score))

    return plant


def capped(table: Table, _: Random) -> Table:
    """3% of the honest rows stand at the cap too."""
    rank = table.frame["score"].rank(pct=True).to_numpy()
    rank = rank if rank[table.fraud].mean() > 0.5 else 1 - rank
    cap = np.quantile(rank[~table.fraud], 0.97)
    return table.with_columns(score=np.where(table.fraud, 999, (999 * rank / cap).clip(0, 999).round()))


def late_flag(table: Table, random: Random) -> Table:
    rows = len(table.frame)
    return table.with_columns(leak=some_frauds(table, random) & (np.arange(rows) > random.uniform(0.5, 0.7) * rows))


def customer_rate(form: str) -> Plant:
    def plant(table: Table, _: Random) -> Table:
        fraud, customer = table.frame["fraud"].astype(int), table.frame["customer"]
        total, rows = fraud.groupby(customer).transform("sum"), fraud.groupby(customer).transform("size")
        others = [name for name in table.roles["exclude"] if name != "customer"]
        roles = {"entities": sorted({"customer", *table.roles["entities"]}), "exclude": others}
        if form == "unnamed":
            roles = {"entities": [], "exclude": [*others, "customer", *set(table.roles["entities"]) - {"customer"}]}
        next_fraud = table.frame["time"].where(fraud == 1).groupby(customer).shift(-1).groupby(customer).bfill()
        forms = {
            "smoothed": (total + 20 * fraud.mean()) / (rows + 20),
            "leave-one-out": (total - fraud) / (rows - 1),
            "ahead": (next_fraud - table.frame["time"]).dt.days <= 30,
        }
        return replace(table, roles=table.roles | roles).with_columns(leak=forms.get(form, total / rows))

    return plant


def two_columns(form: str) -> Plant:
    def plant(table: Table, random: Random) -> Table:
        marked, rows = some_frauds(table, random), len(table.frame)
        side, level, coin = random.integers(3, size=rows), random.lognormal(6, 1, rows), random.random(rows) < 0.5
        one, other = random.random((2, rows))
        inside = (one > 0.7) & (other > 0.7)
        forms = {
            "both": (marked | (side == 0), marked | (side == 1)),
            "corner": (
                np.where(marked, 0.7 + 0.3 * one, one - 0.5 * inside),
                np.where(marked, 0.7 + 0.3 * other, other),
            ),
            "exclusive-or": (coin, coin ^ marked),
            "difference": (level, level + random.normal(size=rows) + 10 * marked),
            "ratio": (level, level * np.where(marked, 0.9, 1 + 0.05 * one)),
            "identity": (level, level - table.frame["amount"] * ~marked),
        }
        return table.with_columns(one=forms[form][0], other=forms[form][1])

    return plant


def joined(*, numbered: str = "", every_row: bool = False) -> Plant:
    def plant(table: Table, random: Random) -> Table:
        times = 2 if every_row else np.where(table.fraud, random.integers(2, 5), 1)
        frame = table.frame.loc[table.frame.index.repeat(times)]
        numbers = {"row": np.arange(len(frame)), "line": frame.groupby(level=0).cumcount().to_numpy()}
        if numbered:
            frame = frame.assign(counter=numbers[numbered])
        return replace(table, frame=frame.reset_index(drop=True))

    return plant


def copied_forward(*, both_classes: bool) -> Plant:
    def plant(table: Table, random: Random) -> Table:
        frame, rows = table.frame, len(table.frame)
        early = frame[: rows // 2]
        copies = early.sample(frac=0.1, random_state=random) if both_classes else early[early["fraud"] == 1][::4]
        places = random.integers(0.9 * rows, rows, len(copies))
        copies = copies.assign(time=frame["time"].to_numpy()[places]).set_axis(places)
        frame = pd.concat([frame, copies]).sort_index(kind="stable").reset_index(drop=True)
        return replace(table, frame=frame.assign(counter=np.arange(len(frame))))

    return plant


Plant = Callable[[Table, Random], Table]
CODES = [f"R{at}" for at in range(12)]
LEAKS: dict[str, Plant] = {
    "noisy copy of the label": lambda t, r: t.with_columns(leak=t.fraud + r.normal(0, 0.2, len(t.frame))),
    "flag, also on a few honest rows": flag,
    "flag that began late": late_flag,
    "reason codes, blank otherwise": on_frauds(lambda r, n: r.choice(CODES, n), lambda r, n: None),
    "reason codes among others": on_frauds(lambda r, n: r.choice(CODES, n), lambda r, n: r.choice(list("abc"), n)),
    "numeric status": on_frauds(lambda r, n: 5, lambda r, n: r.choice([1, 2, 9], n)),
    "odd numeric codes": on_frauds(lambda r, n: 2 * r.integers(9, size=n) + 1, lambda r, n: 2 * r.integers(9, size=n)),
    "blanked": on_frauds(lambda r, n: np.nan, lambda r, n: r.random(n)),
    "amount recovered": on_frauds(lambda r, n: r.lognormal(size=n), lambda r, n: 0),
    "inner range": on_frauds(lambda r, n: r.uniform(4, 5, n), lambda r, n: (5 + 9 * r.random(n)) % 10),
    "score: top on every fraud": overridden(every=True),
    "score: cap on every fraud, and on honest rows": capped,
    "score: top on some": overridden(),
    "score: top with jitter": overridden(jitter=0.005),
    "score: bottom on some": overridden(lowest=True),
    "score: holdout only": overridden(every=True, late=True),
    "customer's rate": customer_rate("plain"),
    "customer's rate, smoothed": customer_rate("smoothed"),
    "customer's rate, leave-one-out": customer_rate("leave-one-out"),
    "customer's rate, no entities named": customer_rate("unnamed"),
    "customer's fraud in the next 30 days": customer_rate("ahead"),
    **{
        f"columns: {form}": two_columns(form)
        for form in ("both", "corner", "exclusive-or", "difference", "ratio", "identity")
    },
    "frauds repeated": joined(),
    "frauds repeated, with row numbers": joined(numbered="row"),
    "frauds repeated, with line numbers": joined(numbered="line"),
    "every row doubled": joined(numbered="row", every_row=True),
    "frauds copied into the holdout": copied_forward(both_classes=False),
    "overlapping extracts": copied_forward(both_classes=True),
}


def main(seed: int, honest: int, repeats: int, folder: Path) -> None:
    random, outcomes = np.random.default_rng([seed, 0]), Counter[str]()
    for table in honest_tables(random, honest) if honest else ():
        raised = alarms(leak_checks(table, folder))
        outcomes["blocked" if any(each.blocks for each in raised) else "rated high" if raised else "clear"] += 1
        for each in raised:
            print(f"  {table.traits}\n    {each.status} {each.id}: {each.observed}", flush=True)
    print(f"Honest tables: {dict(outcomes)}")

    random, caught = np.random.default_rng([seed, 1]), defaultdict[str, list[bool]](list)
    for repeat in range(repeats):
        for kind, plant in LEAKS.items():
            # The base table raises no alarm by itself, so that none is credited to the leak.
            while True:
                rows, base_seed = random.choice([40_000, 60_000, 90_000]), random.integers(2**31)
                base = varied(random, least_positives=200) if repeat % 4 else payments(rows, base_seed)
                if not alarms(leak_checks(base, folder)):
                    break
            raised = alarms(leak_checks(plant(base, random), folder))
            caught[kind].append(any(each.status != "errored" for each in raised))
            if not caught[kind][-1]:
                print(f"  missed {kind}: {base.traits}", flush=True)
    for kind, each in caught.items():
        print(f"{kind}: {sum(each)} of {len(each)}")
    print(f"Leaks blocked or rated high: {sum(map(sum, caught.values()))} of {sum(map(len, caught.values()))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("--honest", type=int, default=300, help="simulated honest tables")
    parser.add_argument("--repeats", type=int, default=8, help="tables for each kind of leak")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, expectations.worker_running():
        main(arguments.seed, arguments.honest, arguments.repeats, Path(scratch))
