"""The backtest's fits know nothing from their period on, and its figures are those of its stored scores."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from riskdossier.api.steps.evidence import gather_evidence
from riskdossier.api.steps.inputs import policy_of
from riskdossier.core.config import load_config
from riskdossier.core.progress import silent
from riskdossier.evidence.dossier import BACKTEST
from support import COMPACT, QUICK, checks_of, payments, settings

TABLE = payments(4000)
PAIR = {"candidate": "raw+tabicl", "incumbent": "raw-all-history"}
EMBEDDED = {"embeddings": {"tabicl": COMPACT["tabicl"]}, "tuning": {"candidates": 6, "folds": 3}, "comparison": PAIR}


def backtest(folder, table=TABLE, **options):
    config = load_config(settings(folder, table, **options))
    record, files = gather_evidence(config, policy_of(config), None, None, silent)
    return record, pd.read_parquet(io.BytesIO(files[BACKTEST])).set_index("row") if BACKTEST in files else None


@pytest.fixture(scope="module")
def delayed(tmp_path_factory):
    return backtest(tmp_path_factory.mktemp("delayed"), data={"label_delay": "3d"}, **EMBEDDED)


def test_no_fit_or_choice_uses_a_label_not_known_at_its_origin_or_a_later_row(delayed, tmp_path):
    _, before = delayed
    second = before.index[before["key/period"] == 2]
    unknown = TABLE.time >= TABLE.time[second].min() - pd.Timedelta("3D")
    table = TABLE.copy()
    table.loc[unknown, "fraud"] = np.random.default_rng(0).permutation(table.fraud[unknown].to_numpy())
    table.loc[table.time > TABLE.time[second].max(), ["channel", "b"]] = ["app", np.nan]
    _, after = backtest(tmp_path, table, data={"label_delay": "3d"}, **EMBEDDED)

    scores = [name for name in before if name.startswith(("raw", "member/"))]
    early = before.index[before["key/period"] <= 2]
    assert len(scores) == 8 and (before.label[early] != after.label[early]).any()
    pd.testing.assert_frame_equal(before.loc[early, scores], after.loc[early, scores], check_exact=True)
    third = before.index[before["key/period"] == 3]
    assert (before.loc[third, scores] != after.loc[third, scores]).all(axis=None)


def test_each_period_and_the_pool_are_scikit_learns(delayed):
    record, scores = delayed
    found, gains = record.backtest, []
    assert [each.holdout for each in found.periods] == [False] * 4 + [True]
    for period, (_, rows) in zip(found.periods, scores.groupby("key/period"), strict=True):
        candidate, incumbent = (average_precision_score(TABLE.fraud[rows.index], rows[name]) for name in PAIR.values())
        assert (period.candidate, period.incumbent, period.rows) == pytest.approx((candidate, incumbent, len(rows)))
        assert period.start - period.trained_until >= 3 * 86_400
        gains.append(candidate - incumbent)
    positives = [each.positives for each in found.periods]
    assert found.pooled.difference.value == pytest.approx(np.average(gains, weights=positives))
    assert found.earlier.difference.value == pytest.approx(np.average(gains[:-1], weights=positives[:-1]))
    assert gains[-1] == pytest.approx(record.comparison.difference.value, abs=1e-6)
    assert found.pooled.detectable_gain < record.comparison.detectable_gain


def test_a_supplied_incumbent_is_judged_only_after_its_training_and_where_it_has_scores(tmp_path):
    everywhere, _ = backtest(tmp_path, scores={"old": "old"}, **QUICK)
    starts = [pd.Timestamp(each.start, unit="s") for each in everywhere.backtest.periods]
    assert len(starts) == 4 and everywhere.backtest.verdict == "better"

    stated = {"old": {"column": "old", "trained_until": str(starts[1])}}
    later, _ = backtest(tmp_path, scores=stated, **QUICK)
    assert [each.start for each in later.backtest.periods] == [each.start for each in everywhere.backtest.periods[2:]]

    recent, _ = backtest(
        tmp_path, TABLE.assign(old=TABLE.old.where(TABLE.time > starts[0])), scores={"old": "old"}, **QUICK
    )
    assert [each.start for each in recent.backtest.periods] == [each.start for each in everywhere.backtest.periods[1:]]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"scores": {"old": "old"}, "backtest": False}, "switched off"),
        ({"scores": {"new": "new"}, "comparison": {"candidate": "new"}}, "no `trained_until` is given for new"),
        ({"scores": {"old": {"column": "old", "trained_until": "2024-02-14"}}}, "no earlier period"),
        (
            {
                "embeddings": {"tabicl": COMPACT["tabicl"]},
                "challengers": ["tabicl"],
                "comparison": {"candidate": "tabicl"},
            },
            "tabicl is not a tuned model",
        ),
    ],
)
def test_a_backtest_that_was_not_done_is_not_passed_and_says_why(tmp_path, options, reason):
    record, scores = backtest(tmp_path, **QUICK | options)
    check = checks_of(record)["performance.backtest"]
    assert scores is None and check.status == "not_assessed" and reason in check.observed
