"""Each study and the simple challengers, on data whose answer is known."""

import json
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

from riskdossier.pipeline.models.design import DesignMatrix
from riskdossier.pipeline.models.learners import TrainingRows, learner, xgboost
from riskdossier.pipeline.studies import embedding_map
from riskdossier.pipeline.training import arms
from riskdossier.validation.analyses.stress import noise_scale
from support import COMPACT, gather, payments, settings


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    options = {"embeddings": {"tabicl": COMPACT["tabicl"] | {"members": 4}}, "tuning": {"candidates": 1, "folds": 2}}
    options |= {"challengers": ["tabicl", "stack"]}
    options["studies"] = ["stacking", "disagreement", "engineered-features", "learning-curve", "seeds", "embedding-map"]
    options["studies"].append("reference-recipe")
    record, scores = gather(settings(tmp_path_factory.mktemp("studies"), payments(4000), **options))
    return record, {study.id: study for study in record.studies}, scores.query("window == 'holdout'")


def test_the_learning_curve_ends_at_the_models_themselves_and_a_small_size_is_undefined(studied):
    _, studies, holdout = studied
    smallest, *_, largest = studies["learning-curve"].rows
    assert smallest[1] < 10 and smallest[2:] == [None] * 3
    expected = [average_precision_score(holdout.label, holdout[name]) for name in ("raw-all-history", "tabicl")]
    assert [each.value for each in largest[2:4]] == pytest.approx(expected, abs=1e-4)
    assert largest[4] == 2 * COMPACT["tabicl"]["context_rows"] < largest[0]


def test_the_first_seed_is_the_run_itself_and_the_others_differ(studied):
    record, studies, _ = studied
    for name, first, *others in studies["seeds"].rows:
        assert (
            first == pytest.approx(record.models[name].holdout.average_precision.value) and len({first, *others}) == 4
        )


def test_the_reference_recipe_stands_beside_each_arm(studied):
    record, studies, _ = studied
    rows = studies["reference-recipe"].rows
    assert [row[0] for row in rows] == ["raw", "raw-all-history", "raw+tabicl"]
    for name, theirs, ours, difference in rows:
        assert ours.value == pytest.approx(record.models[name].holdout.average_precision.value)
        assert difference.value == pytest.approx(ours.value - theirs.value) != 0 and theirs.value > 0.25


def test_the_reference_recipe_is_one_model_on_all_rows_and_columns_of_swapped_members(tmp_path, monkeypatch):
    fits, contexts, fit, embed = [], [], xgboost.fit, arms.embed
    monkeypatch.setattr(xgboost, "fit", lambda rows, parameters: fits.append(rows) or fit(rows, parameters))
    monkeypatch.setattr(
        arms, "embed", lambda runner, context, *more: contexts.append(context) or embed(runner, context, *more)
    )
    options = {"embeddings": {"tabicl": COMPACT["tabicl"]}, "tuning": {"candidates": 1, "folds": 1}, "backtest": False}
    record, _ = gather(settings(tmp_path, studies=["reference-recipe"], **options))
    whole = [
        rows for rows in fits if len(rows.positive) == record.tuning["raw"].train_rows and rows.features.shape[1] > 6
    ]
    assert [rows.most_derived for rows in whole] == [None]
    assert [each.shuffle_classes for each in contexts] == [False, False, True, True]


def test_both_models_find_the_strongest_feature_and_the_stack_gain_is_the_stacks(studied):
    record, studies, _ = studied
    assert "train window: a," in studies["engineered-features"].method
    assert record.tuning["raw+engineered"].features == 6 + 10 + 10 + 5
    gain = next(pair.difference.value for pair in record.exploratory if pair.candidate == "stack")
    assert f"{gain:+.3f}".replace("-", "−") in studies["stacking"].summary


def test_disagreement_covers_the_holdout_from_the_widest_spread_down(studied):
    record, studies, holdout = studied
    rows = studies["disagreement"].rows
    assert [row[3] for row in rows] == sorted((row[3] for row in rows), reverse=True)
    mistakes = ((holdout.tabicl >= record.models["tabicl"].threshold.value) != holdout.label).sum()
    assert [row[1] for row in rows] == ["top 10%", "next 40%", "lowest 50%"]  # the top 1% is only eight rows
    assert (sum(row[2] for row in rows), round(sum(row[2] * row[4].value for row in rows))) == (len(holdout), mistakes)


def test_the_map_shows_no_cell_of_few_rows(studied):
    record, studies, _ = studied
    positives = sum(record.windows[name].positives for name in ("train", "validation", "calibration"))
    for density in studies["embedding-map"].densities:
        counts = (np.array(density.positives) * positives).round()
        assert counts[counts > 0].min(initial=5) >= 5 and 0 < density.explained <= 1


def test_noise_overlaps_as_much_as_chance_and_a_signal_less():
    random = np.random.default_rng(0)
    noise, rows = random.normal(size=(20_000, 2)).astype(np.float32), np.arange(20_000)
    positive = rows < 75
    (_, found, by_chance), (_, apart, chance_too) = (
        embedding_map._density("", DesignMatrix(each, ""), slice(0, 2), rows, rows, positive, random)
        for each in (noise, noise + np.float32(3) * positive[:, None])
    )
    assert found == pytest.approx(by_chance, abs=0.1) and by_chance < 0.7 and apart < chance_too - 0.3


def test_a_mostly_zero_measurement_gets_noise_and_a_flag_none():
    refunds = np.r_[np.zeros(900), np.arange(1, 101)]
    assert noise_scale(refunds) == pytest.approx(50 / 1.349) and noise_scale(refunds % 2) == 0


def logistic_rows():
    random = np.random.default_rng(0)
    features, weight = random.normal(3, 2, (2000, 3)).astype(np.float32), random.choice([1.0, 4.0], 2000)
    positive = random.random(2000) < expit(features[:, 0] - 5)
    return TrainingRows(features, positive, weight, np.zeros(3, bool), "cpu", 1, 0)


@pytest.mark.parametrize(("ridge", "balance"), [(0.01, 1), (5, 0), (1000, 0.5)])
def test_logistic_regression_ends_where_the_gradient_is_zero(ridge, balance):
    rows, logistic = logistic_rows(), learner("logistic")
    model, _ = logistic.fit(rows, {"ridge": ridge, "balance": balance})
    features, coefficients = rows.features.astype(float), np.array(json.loads(model)[0]["coefficients"])
    design = np.c_[np.ones(2000), np.arcsinh((features - features.mean(0)) / features.std(0))]
    odds = rows.weight[~rows.positive].sum() / rows.weight[rows.positive].sum()
    residual = rows.weight * np.where(rows.positive, odds**balance, 1) * (expit(design @ coefficients) - rows.positive)
    assert design.T @ residual + ridge * np.r_[0, coefficients[1:]] == pytest.approx(0, abs=1e-7)
    assert logistic.load(model, "cpu", 1)(rows.features) == pytest.approx(design @ coefficients)


def test_logistic_fits_that_fail_in_threads_are_constant_and_silent(monkeypatch):
    logistic = learner("logistic")
    fit = partial(logistic.fit, logistic_rows())
    monkeypatch.setattr(logistic, "MAX_ITERATIONS", 2)
    with warnings.catch_warnings(action="error"), ThreadPoolExecutor(4) as pool:
        filters = list(warnings.filters)
        models = [model for model, _ in pool.map(fit, [{"ridge": 1, "balance": 0}] * 60)]
        assert warnings.filters == filters
    assert not np.any([json.loads(model)[0]["coefficients"] for model in models])


def test_logistic_regression_on_one_class_is_constant():
    rows = logistic_rows()
    rows.positive[:] = True
    model, _ = learner("logistic").fit(rows, {"ridge": 1, "balance": 0})
    assert not any(json.loads(model)[0]["coefficients"])
