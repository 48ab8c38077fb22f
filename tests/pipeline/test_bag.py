"""A bag is one model: the mean of members that each had their own rows and columns."""

import json

import numpy as np
import pandas as pd
import pytest
import xgboost

import riskdossier
from riskdossier.core.text import listed
from riskdossier.evidence.dossier import Dossier
from riskdossier.pipeline.models.blanks import filled, fit_fills
from riskdossier.pipeline.models.learners import TrainingRows, learner
from riskdossier.pipeline.models.learners import xgboost as our_xgboost
from riskdossier.pipeline.training import data
from support import COMPACT, QUICK, gather, payments, quick_run, settings

RAW, WIDTH = 4, 40
RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.normal(size=(900, WIDTH)).astype(np.float32)
POSITIVE = FEATURES[:, 0] + FEATURES[:, RAW:].mean(1) * 6 + RANDOM.normal(size=900) > 1.5
FEATURES[RANDOM.random(FEATURES.shape) < 0.03] = np.nan


def member(name, at, width=WIDTH, most_derived=None):
    rows, library = slice(at, None, 3), learner(name)
    parameters = library.draw(np.random.default_rng(at))
    if "trees" in parameters:
        parameters["trees"] = 20 + 10 * at
    known = FEATURES[rows, :width], POSITIVE[rows], np.ones(300), np.zeros(RAW, bool)
    return library.fit(TrainingRows(*known, "cpu", 1, at, most_derived), parameters)[0]


def columns_used(model):
    return {int(name[1:]) for name in xgboost.Booster(model_file=bytearray(model)).get_score()}


@pytest.mark.parametrize(
    ("name", "width"), [("xgboost", WIDTH), ("xgboost", RAW), ("lightgbm", RAW), ("catboost", RAW), ("logistic", RAW)]
)
def test_a_joined_model_gives_the_mean_of_its_members(name, width):
    library, members = learner(name), [member(name, at, width, 5) for at in range(3)]
    each = np.array([library.load(model, "cpu", 1)(FEATURES[:, :width]) for model in members])
    assert each.std(0).mean() > 0.1
    assert library.load(library.join(members), "cpu", 1)(FEATURES[:, :width]) == pytest.approx(each.mean(0), abs=1e-4)


def test_each_member_keeps_every_raw_feature_and_its_own_few_derived_columns():
    used = [columns_used(our_xgboost.join([member("xgboost", at, most_derived=5)])) for at in range(3)]
    derived = [frozenset(each - set(range(RAW))) for each in used]
    assert all(0 in each for each in used) and all(0 < len(each) <= 5 for each in derived) and len(set(derived)) == 3
    assert len(columns_used(member("xgboost", 2))) > RAW + 5


def test_the_members_of_a_run_have_their_own_samples_and_few_embedding_columns(tmp_path, monkeypatch):
    seen, fit = [], our_xgboost.fit
    monkeypatch.setattr(our_xgboost, "fit", lambda rows, parameters: seen.append(rows) or fit(rows, parameters))
    options = {"embeddings": {"tabicl": COMPACT["tabicl"]}, "tuning": {"candidates": 6, "folds": 1}, "backtest": False}
    outcome = quick_run(settings(tmp_path, payments(5000), **options), tmp_path / "out", cache=False)
    positives = sum(outcome.record.windows[name].positives for name in ("train", "validation"))
    final = [rows for rows in seen if rows.positive.sum() == positives and rows.features.shape[1] > 6]
    assert len(final) == len({rows.features[:, :6].tobytes() for rows in final}) == 3
    used = columns_used((outcome.path / "restricted/models/raw+tabicl.ubj").read_bytes())
    assert 8 < len(used - set(range(6))) <= 24


def test_a_blank_is_filled_unless_training_could_learn_what_it_means():
    positive = np.arange(1000) < 100
    raw = np.tile(np.arange(1000, dtype=np.float32)[:, None], 6)
    raw[:, 1] = np.r_[np.zeros(300), np.ones(300), np.full(400, 2)]
    raw[-49:, 2] = raw[-50:, 3] = raw[:4, 4] = raw[:5, 5] = np.nan
    fills = fit_fills(raw, positive, np.arange(6) == 1)
    assert fills == {0: 499.5, 1: 2, 2: 475, 4: 501.5}
    later = np.array([[np.nan] * 6, [7] * 6], np.float32)
    np.testing.assert_array_equal(filled(later, fills), [[499.5, 2, 475, np.nan, 501.5, np.nan], [7] * 6])


def test_blanks_that_training_never_saw_cost_little(tmp_path, monkeypatch):
    """With no fills, a blank goes down the side of the high values, where the risk is."""

    def share_lost():
        record, _ = gather(settings(tmp_path, payments(8000), **QUICK))
        return -record.stress[-1].change.value / record.subject.holdout.average_precision.value

    gentle = share_lost()
    monkeypatch.setattr(data, "fit_fills", lambda *_: {})
    assert gentle < 0.2 and share_lost() > 0.35


def test_the_report_names_the_features_whose_blanks_are_filled(tmp_path):
    table = payments()
    table.loc[::3, "a"] = np.nan
    out = riskdossier.run(settings(tmp_path, table, **QUICK), tmp_path / "out").path
    record = Dossier(out).record
    filled = record.tuning[record.diagnostics.model].filled
    assert "b" in filled and "a" not in filled
    assert f"too few blanks to learn from in {listed(filled)}." in " ".join((out / "report.html").read_text().split())


def test_a_blank_scores_as_its_fill_for_every_learner(tmp_path):
    table = payments()
    table.loc[2900:2949, ["a", "channel"]] = None
    options = QUICK | {"challengers": ["logistic", "lightgbm", "catboost"]}
    outcome = quick_run(settings(tmp_path / "a", table, **options), tmp_path / "out")
    fills = json.loads((outcome.path / "restricted/models/artifacts.json").read_text())["raw"]["scorer"]["fills"]
    assert fills["a"] == pytest.approx(table.a[600:2100].median(), abs=0.01) and "c" not in fills

    names = ["raw-all-history", "logistic", "lightgbm", "catboost"]
    table.loc[2900:2949, ["a", "channel"]] = [np.median(table.a[:2100].astype(np.float32)), "web"]
    blank, given = (
        pd.read_parquet(outcome.path / "restricted/scores.parquet"),
        gather(settings(tmp_path / "b", table, **options))[1],
    )
    pd.testing.assert_frame_equal(*(each.set_index("row").sort_index()[names] for each in (blank, given)))
