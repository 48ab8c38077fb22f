"""The leak and repeat gates against each kind of leak, and against the honest data that looks most like it."""

import leaks
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from riskdossier.api.steps.inputs import load_inputs, policy_of
from riskdossier.core.config import load_config
from riskdossier.tables.simulate import simulate
from riskdossier.validation.gates import duplicates, later_outcomes, repeats, score_leaks, target_exclusion
from riskdossier.validation.statistics.leakage import single_feature_auc
from support import settings

ROWS = 12_000
RANDOM = np.random.default_rng(3)
FRAUD = RANDOM.random(ROWS) < 0.025
SOME = FRAUD & (RANDOM.random(ROWS) < 0.6)
NOISE, OTHER = RANDOM.normal(size=(2, ROWS))
UNIFORM, CODE = RANDOM.random(ROWS), RANDOM.integers(12, size=ROWS)
TABLE = pd.DataFrame(
    {
        "time": pd.date_range("2025-01-01", periods=ROWS, freq="30min"),
        "customer": RANDOM.integers(900, size=ROWS),
        "amount": RANDOM.lognormal(4, 1, ROWS).round(2),
        "a": RANDOM.normal(size=ROWS) + FRAUD,
        "channel": RANDOM.choice(["web", "shop", "app"], ROWS),
        "score": (999 * expit(RANDOM.normal(-2, 0.8, ROWS) + FRAUD)).round(),
        "fraud": FRAUD.astype(int),
    }
)
BY_CUSTOMER = TABLE.groupby("customer").fraud
POCKET, COMBINED = "target-exclusion.pure-pocket", "target-exclusion.combination"
SCORES, LATER = "target-exclusion.scores", "target-exclusion.later-outcomes"
REPEATS, TWINS = "duplicates.repeats", "duplicates.twins"


@pytest.fixture
def gates(tmp_path):
    def run(table, policy=None, **data):
        options = {"train": False, "scores": {"model": "score"}} if "score" in table else {"embeddings": {}}
        config = load_config(settings(tmp_path, table, data={"id": None} | data, policy=policy, **options))
        inputs = load_inputs(config, policy_of(config))
        modules = (target_exclusion, score_leaks, later_outcomes, duplicates, repeats)
        return {check.id: check for gate in modules for check in gate.check(inputs)}

    return run


def alarms(checks):
    return {each.id: (each.status, each.columns) for each in leaks.alarms(list(checks.values()))}


def with_honest_rows(marked, count):
    return marked | np.isin(np.arange(ROWS), np.flatnonzero(~FRAUD)[:count])


def test_the_honest_table_passes_every_check(gates):
    checks = gates(TABLE)
    assert {name for name, check in checks.items() if check.status != "passed"} == {"duplicates.ids"}


FEW = SOME & (OTHER > 0)
POCKETS = {
    "a flag with an honest row": with_honest_rows(FEW, 1),
    "codes or blank": np.where(SOME, np.char.add("SECRET", CODE.astype(str)), None),
    "codes among others": np.char.add("SECRET", np.where(SOME, CODE, 20 + CODE).astype(str)),
    "a status": np.where(FEW, 5, np.array([1, 2, 9])[CODE % 3]),
    "odd codes": 2 * CODE + SOME,
    "blanked": np.where(with_honest_rows(FEW, 1), np.nan, NOISE),
    "an inner range": np.where(FEW, UNIFORM, NOISE + np.where(NOISE > 0, 1, 0)),
}


@pytest.mark.parametrize("kind", POCKETS)
def test_a_partial_leak_is_rated_high_and_no_cell_is_quoted(gates, kind):
    checks = gates(TABLE.assign(leak=POCKETS[kind]))
    assert alarms(checks) == {POCKET: ("warning", ["leak"])} and "SECRET" not in str(checks)


def test_a_flag_that_is_only_mostly_positive_must_be_large_and_rare_among_negatives(gates):
    table = simulate(60_000).rename(columns={"customer_id": "customer"})[["time", "customer", "amount", "fraud"]]
    marked, at = (table.fraud == 1) & (table.index % 5 < 3), table.index
    assert alarms(gates(table.assign(leak=marked | (at % 1200 == 0)))) == {POCKET: ("warning", ["leak"])}
    assert not alarms(gates(table.assign(rule=marked | (at % 200 == 0))))


def test_the_policy_says_what_share_is_rated_high(gates):
    check = gates(TABLE.assign(leak=FEW), policy={"gates": {"pocket_share": 0.45}})[POCKET]
    assert (check.status, check.severity) == ("warning", "low")


def test_the_fading_tail_of_a_strong_feature_is_rated_low(gates):
    checks = gates(TABLE.assign(strong=NOISE + 2.7 * FRAUD))
    assert checks[POCKET].status == "warning" and not alarms(checks)


def test_in_a_down_sampled_table_each_negative_counts_by_its_weight(gates):
    table = TABLE.assign(rule=with_honest_rows(FEW, 3), w=np.where(FRAUD, 1, 50))
    assert POCKET in alarms(gates(table, exclude=["w"])) and gates(table, weight="w")[POCKET].status == "passed"


def test_noise_is_not_scored_on_its_own_rows_when_a_half_is_all_positive():
    positive = np.isin(np.arange(1600), [*range(0, 1400, 20), *range(1400, 1600)])
    assert single_feature_auc(pd.Series(NOISE[:1600]), positive) < 0.6


LEVEL = np.exp(6 + NOISE)
COMBINATIONS = {
    "both flags": (SOME | (CODE < 4), SOME | (CODE > 7)),
    "exclusive-or": (CODE < 6, (CODE < 6) ^ SOME),
    "categories that agree": (np.char.add("c", CODE.astype(str)), np.char.add("c", ((CODE + FRAUD) % 12).astype(str))),
    "a difference": (LEVEL, LEVEL + OTHER + 10 * SOME),
    "a ratio": (LEVEL, LEVEL * np.where(SOME, 0.9, 1 + UNIFORM / 20)),
    "a balance": (LEVEL, LEVEL - TABLE.amount * ~SOME),
}


@pytest.mark.parametrize("kind", COMBINATIONS)
def test_a_leak_over_several_columns(gates, kind):
    one, other = COMBINATIONS[kind]
    raised = alarms(gates(TABLE.assign(one=one, other=other)))
    assert list(raised) == [COMBINED] and {"one", "other"} <= set(raised[COMBINED][1])


def test_an_exclusive_or_is_found_among_many_columns(gates):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 60))).add_prefix("noise")
    table = TABLE.join(noise).assign(one=NOISE, other=np.abs(OTHER) * np.sign(NOISE) * np.where(FRAUD, -1, 1))
    assert {"one", "other"} <= set(alarms(gates(table))[COMBINED][1])


LATE = np.arange(ROWS) >= 0.8 * ROWS
OVERRIDES = {
    "every fraud": (FRAUD, 999, "failed"),
    "every fraud, reversed": (FRAUD, -1, "failed"),
    "only in the holdout": (FRAUD & LATE, 999, "failed"),
    "some": (SOME, 999, "warning"),
    "some, with jitter": (SOME, 999 - 5 * UNIFORM, "warning"),
    "some, at the bottom": (SOME, 0, "warning"),
    "some, in the middle": (SOME, 200.5, "warning"),
    "every fraud and honest rows too": (FRAUD | (UNIFORM < 0.01), 999, "warning"),
}


@pytest.mark.parametrize("kind", OVERRIDES)
def test_a_score_set_from_the_outcome(gates, kind):
    rows, value, status = OVERRIDES[kind]
    assert alarms(gates(TABLE.assign(score=np.where(rows, value, TABLE.score)))) == {SCORES: (status, ["score"])}


@pytest.mark.parametrize("form", [lambda p: p, lambda p: (999 * p).round(), lambda p: -p])
def test_a_strong_honest_score_passes_though_it_is_blank_before_calibration(gates, form):
    score = form(expit(3.3 * (NOISE + 3.3 * (FRAUD - 0.5)) - 3.7))
    assert gates(TABLE.assign(score=np.where(np.arange(ROWS) < 5000, np.nan, score)))[SCORES].status == "passed"


NEXT_FRAUD = TABLE.time.where(FRAUD).groupby(TABLE.customer).shift(-1).groupby(TABLE.customer).bfill()
TOTAL, SIZE = BY_CUSTOMER.transform("sum"), BY_CUSTOMER.transform("size")
LOOKS_AHEAD = {
    "smoothed": (TOTAL + 0.5) / (SIZE + 20),
    "leave-one-out": (TOTAL - FRAUD) / (SIZE - 1),
    "next 30 days": (NEXT_FRAUD - TABLE.time).dt.days < 30,
    "account status": np.where(TOTAL > 0, "closed", "open"),
}


@pytest.mark.parametrize("kind", LOOKS_AHEAD)
def test_a_feature_that_knows_later_outcomes(gates, kind):
    assert alarms(gates(TABLE.assign(leak=LOOKS_AHEAD[kind]))) == {LATER: ("warning", ["leak"])}


def test_a_score_that_knows_later_outcomes(gates):
    assert alarms(gates(TABLE.assign(score=LOOKS_AHEAD["smoothed"])))[LATER] == ("warning", ["score"])


def test_a_lagged_rate_and_a_customers_size_know_nothing(gates):
    lagged = (BY_CUSTOMER.cumsum() - FRAUD + 0.025) / (BY_CUSTOMER.cumcount() + 1)
    assert gates(TABLE.assign(lagged=lagged, size=SIZE))[LATER].status == "passed"


@pytest.mark.parametrize("rate", [TOTAL / SIZE, (100 * TOTAL / SIZE).round(1)], ids=["fraction", "percentage"])
def test_without_entities_a_plain_rate_shows_and_nothing_is_passed(gates, rate):
    unnamed = {"entities": [], "exclude": ["customer"]}
    assert alarms(gates(TABLE.assign(rate=rate), **unnamed)) == {LATER: ("warning", ["rate"])}
    assert gates(TABLE, **unnamed)[LATER].status == "not_assessed"


def test_too_few_positives_are_not_passed(gates):
    checks = gates(TABLE.assign(fraud=(np.arange(ROWS) % 700 == 0).astype(int)))
    assert {checks[name].status for name in (POCKET, COMBINED, SCORES, LATER)} == {"not_assessed"}


JOINED = TABLE.loc[TABLE.index.repeat(np.where(FRAUD, 4, 1))]
LINE = JOINED.groupby(level=0).cumcount().to_numpy()
COARSE = TABLE.assign(amount=TABLE.amount.round(-2), a=TABLE.a.round(), time=TABLE.time.dt.floor("D"))
COARSE = COARSE.drop(columns="score").assign(weekday=COARSE.time.dt.day_of_week)
JOINS = {
    "plain": (JOINED, {}),
    "row numbers": (JOINED.assign(number=np.arange(len(JOINED))), {}),
    "line numbers": (JOINED.assign(line=LINE), {}),
    "seconds apart": (JOINED.assign(time=JOINED.time + pd.to_timedelta(LINE, unit="s")), {}),
    "file order": (JOINED.assign(line=LINE), {"time": None, "exclude": ["time"]}),
    "coarse": (COARSE.loc[JOINED.index], {}),
    "negatives": (pd.concat([TABLE, TABLE[~FRAUD]]).assign(number=lambda each: np.arange(len(each))), {}),
}


@pytest.mark.parametrize("kind", JOINS)
def test_rows_repeated_within_a_window_are_rated_high(gates, kind):
    table, data = JOINS[kind]
    assert alarms(gates(table.reset_index(drop=True), **data))[REPEATS] == ("warning", [])


def test_coarse_rows_that_agree_by_chance_are_no_repeats(gates):
    checks = gates(COARSE, entities=[], exclude=["customer"])
    assert not alarms(checks) and checks[REPEATS].observed.endswith("repeats, within the limit")


def test_repeated_ids_are_rated_high_when_they_are_many(gates):
    table = TABLE.assign(id=np.arange(ROWS))
    first = np.flatnonzero(FRAUD & LATE)
    for count, severity in ((1, "low"), (5, "high")):
        table.loc[first[1 : count + 1], "id"] = first[0]
        check = gates(table, id="id")["duplicates.ids"]
        assert (check.status, check.severity) == ("warning", severity)


def copied_into_the_holdout(table, rows):
    copies = table[rows & (np.arange(ROWS) < 2000)].assign(time=lambda each: each.time + pd.Timedelta(days=205))
    return pd.concat([table, copies], ignore_index=True).assign(number=lambda each: np.arange(len(each)))


def test_a_row_number_hides_no_twins(gates):
    found = alarms(gates(copied_into_the_holdout(TABLE, FRAUD)))
    assert found == {TWINS: ("failed", []), POCKET: ("warning", ["number"])}  # the copies have the highest numbers


@pytest.mark.parametrize("table", [TABLE, COARSE.drop(columns="weekday").assign(score=TABLE.score)])
def test_overlapping_extracts_are_rated_high(gates, table):
    assert alarms(gates(copied_into_the_holdout(table, UNIFORM < 0.3))) == {TWINS: ("warning", [])}


@pytest.mark.parametrize("seed", [3, 5, 7])
def test_chance_twins_do_not_block(gates, seed):
    """With these seeds, a window of under 50 positives has a twin."""
    table = simulate(30_000, seed=seed)[["time", "amount", "distance_km", "channel", "fraud"]]
    assert not alarms(gates(table, entities=[]))


def test_round_amounts_that_frauds_favour_are_no_copies(gates):
    amount = np.where(np.where(FRAUD, 0.5, 0.02) > UNIFORM, 50 * (1 + CODE), TABLE.amount + OTHER / 1000)
    assert not alarms(gates(TABLE[["time", "customer", "channel", "fraud"]].assign(amount=amount)))


def test_the_benchmark_runs_through_the_gates(tmp_path):
    random = np.random.default_rng(0)
    table = leaks.payments(20_000, 0)
    assert not leaks.alarms(leaks.leak_checks(table, tmp_path))
    assert leaks.alarms(leaks.leak_checks(leaks.LEAKS["numeric status"](table, random), tmp_path))


RISK = NOISE + 1.1 * FRAUD


@pytest.mark.parametrize(
    ("score", "marked"),
    [
        ((700 + 170 * RISK).round().clip(0, 999), FRAUD),
        ((700 + 125 * RISK).round().clip(0, 999), FRAUD & (UNIFORM < 0.9)),
        (np.digitize(RISK, [-1.2, -0.8, -0.4, 0, 0.3, 0.6, 0.9, 1.3, 1.8]), FRAUD),
    ],
    ids=["capped", "capped, on most", "grades"],
)
@pytest.mark.parametrize("way_up", [1, -1])
def test_honest_rows_at_the_cap_hide_no_override(gates, score, marked, way_up):
    assert not alarms(gates(TABLE.assign(score=way_up * score)))
    overridden = way_up * np.where(marked, score.max(), score)
    assert alarms(gates(TABLE.assign(score=overridden)))[SCORES] == ("warning", ["score"])


@pytest.mark.parametrize("start", [0.65, 0.8])
def test_a_flag_that_began_late(gates, start):
    flag = (FRAUD & (UNIFORM < 0.8) & (np.arange(ROWS) > start * ROWS)).astype(int)
    assert alarms(gates(TABLE.assign(flag=flag))) == {POCKET: ("warning", ["flag"])}


def test_special_codes_hide_no_perfect_score(tmp_path):
    table = TABLE.assign(score=np.where(UNIFORM < 0.1, -1, FRAUD + UNIFORM / 2))
    config = settings(tmp_path, table, data={"id": None}, train=False, scores={"model": "score"})
    config = load_config(config | {"scores": {"model": {"column": "score", "scale": "other", "special": [-1]}}})
    assert score_leaks.check(load_inputs(config, policy_of(config)))[0].blocks


JOINED = TABLE.loc[TABLE.index.repeat(np.where(FRAUD, 4, 1))].reset_index(drop=True)
PLACE, DRAW = np.arange(len(JOINED)), np.random.default_rng(5).random(len(JOINED))


@pytest.mark.parametrize(
    ("columns", "data"),
    [
        ({"amount": (JOINED.amount * DRAW).round(2)}, {"amount": "amount"}),
        ({"score": JOINED.score + DRAW / 1000}, {}),
        ({"handler": (200 * DRAW).astype(int)}, {"entities": ["customer", "handler"]}),
        ({"number": np.where(PLACE == 5, np.nan, PLACE), "line": (8 * DRAW).astype(int)}, {}),
        ({"in_batch": PLACE % 5000, "of_day": JOINED.groupby(JOINED.time.dt.date).cumcount()}, {}),
    ],
    ids=["amount", "score", "a second entity", "a row number with a blank", "counters that restart"],
)
def test_copies_that_differ_in_what_the_join_brought(gates, columns, data):
    assert REPEATS in alarms(gates(JOINED.assign(**columns), **data))


def test_one_random_column_hides_no_twins(gates):
    copies = TABLE[:6000][FRAUD[:6000]][::3]
    table = pd.concat([TABLE, copies.assign(time=TABLE.time[-len(copies) :].to_numpy())], ignore_index=True)
    assert TWINS in alarms(gates(table.assign(draw=np.random.default_rng(5).random(len(table)))))


def test_a_pass_says_when_the_late_rows_were_too_few_to_show_a_pocket(gates):
    assert gates(TABLE)[POCKET].observed == "none"
    few_late = TABLE.assign(fraud=(FRAUD & ((np.arange(ROWS) < 0.7 * ROWS) | (UNIFORM < 0.1))).astype(int))
    assert "too few positives to show one that began late" in gates(few_late)[POCKET].observed
