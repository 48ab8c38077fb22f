"""Each study and the simple challengers, on data whose answer is known."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from riskdossier.pipeline.models.design import DesignMatrix
from riskdossier.pipeline.models.learners import TrainingRows, learner
from riskdossier.pipeline.studies import embedding_map
from riskdossier.validation.analyses.stress import noise_scale
from support import COMPACT, gather, payments, settings


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    options = {"embeddings": {"tabicl": COMPACT["tabicl"] | {"members": 2}}, "tuning": {"candidates": 1, "folds": 2}}
    options |= {"challengers": ["tabicl", "stack"]}
    options["studies"] = ["stacking", "disagreement", "engineered-features", "learning-curve", "seeds", "embedding-map"]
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


def test_logistic_regression_equals_scikit_learns():
    random = np.random.default_rng(0)
    features, weight = random.normal(3, 2, (2000, 3)).astype(np.float32), random.choice([1.0, 4.0], 2000)
    positive = random.random(2000) < expit(features[:, 0] - 5)
    logistic = learner("logistic")
    model, _ = logistic.prepare(TrainingRows(features, positive, weight, np.zeros(3, bool), "cpu", 1, 0))(
        {"ridge": 5, "balance": 0}
    )
    scaled = np.arcsinh((features - features.mean(0)) / features.std(0)).astype(float)
    expected = LogisticRegression(C=1 / 5, tol=1e-10).fit(scaled, positive, weight).decision_function(scaled)
    assert logistic.load(model, "cpu", 1)(features) == pytest.approx(expected, abs=1e-3)
