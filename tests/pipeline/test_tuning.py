"""The search and the choice of an arm, with a learner whose settings are of known quality."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.metrics import average_precision_score

from riskdossier.pipeline.models.learners import xgboost
from riskdossier.pipeline.training.surrogate import Trial, best_first
from support import gather, settings

ROWS, CONTEXT_END, VALIDATION_END, HOLDOUT_START = 4000, 800, 2800, 3200
SIGNAL, NOISE, EARLY = range(3)


def signal_and_noise():
    random = np.random.default_rng(0)
    fraud = (random.random(ROWS) < 0.15).astype(int)
    signal, noise, old = random.normal(size=(3, ROWS)).astype(np.float32)
    return pd.DataFrame(
        {
            "signal": (signal + 2 * fraud).astype(np.float32),
            "noise": noise,
            "early": (np.arange(ROWS) < CONTEXT_END).astype(float),
            "time": pd.date_range("2024-01-01", periods=ROWS, freq="h"),
            "fraud": fraud,
            "old": old + fraud,
        }
    )


def use_learner(monkeypatch, noise_levels, noise_level_of):
    """A model is the signal plus some multiple of the noise, so the lower multiple is the better model."""
    drawn = itertools.cycle(noise_levels)

    def fit(training, parameters):
        return json.dumps(noise_level_of(training, parameters)).encode(), "cpu"

    def load(model, *_):
        return lambda features: np.nan_to_num(features[:, SIGNAL] + json.loads(model) * features[:, NOISE])

    monkeypatch.setattr(xgboost, "draw", lambda _: {"noise_level": next(drawn)})
    monkeypatch.setattr(xgboost, "fit", fit)
    monkeypatch.setattr(xgboost, "join", lambda models: json.dumps(np.mean([*map(json.loads, models)])).encode())
    monkeypatch.setattr(xgboost, "explainer", lambda *_: np.zeros_like)
    monkeypatch.setattr(xgboost, "load", load)


def trained(tmp_path, table, **more):
    return gather(settings(tmp_path, table, data={"id": None, "entities": []}, embeddings={}, **more))


def test_the_search_finds_settings_better_than_any_that_it_began_with(tmp_path, monkeypatch):
    table, others = signal_and_noise(), np.random.default_rng(0).uniform(0, 4, 9 * 15)
    first = [2.0, 3.5, 0.75, 4.0, 3.0, 1.0, 2.5, 1.5, 3.25]
    use_learner(monkeypatch, [*first, *others.tolist()], lambda _, parameters: parameters.get("noise_level", 0.0))
    record, scores = trained(tmp_path, table, tuning={"candidates": 9, "folds": 3})

    sizes = [fold.validation_rows for fold in record.folds]
    folds = [slice(*ends) for ends in itertools.pairwise(VALIDATION_END - sum(sizes) + np.cumsum([0, *sizes]))]
    best = np.sort(others)[:4]
    # The first fold judges a bag that no fold had chosen, and the later ones the bag that it pointed to.
    bagged = [table.signal + np.mean(levels) * table.noise for levels in (first[:4], best, best)]
    expected = [average_precision_score(table.fraud[at], each[at]) for at, each in zip(folds, bagged, strict=True)]
    for arm in ("raw", "raw-all-history"):
        assert [each["noise_level"] for each in record.tuning[arm].bag] == best.tolist()
        assert record.tuning[arm].parameters == {"noise_level": best[0]}
        assert record.tuning[arm].fold_scores == pytest.approx(expected)
        assert scores[arm].corr(bagged[-1][scores.row].set_axis(scores.index), method="spearman") == pytest.approx(1)


def test_later_folds_overturn_a_misleading_first_one(tmp_path, monkeypatch):
    """The first fold prefers high settings, and every later one low settings, which the leaders alone never show."""
    spans = []

    def noise_level_of(training, parameters):
        if "noise_level" not in parameters:
            return 0.0
        spans.append(training.positive.sum())
        high = parameters["noise_level"] > 2
        return 0.0 if high == (spans[-1] == spans[0]) else 3.0

    use_learner(monkeypatch, np.random.default_rng(0).uniform(0, 4, 256).tolist(), noise_level_of)
    record, _ = trained(tmp_path, signal_and_noise(), tuning={"candidates": 16})
    assert all(each["noise_level"] < 2 for arm in record.tuning.values() for each in arm.bag)


def test_the_bag_holds_only_settings_that_were_tried(tmp_path, monkeypatch):
    first = [2.0, 3.5, 0.75, 4.0]
    use_learner(monkeypatch, [*first, *[0.0] * 60], lambda _, parameters: parameters.get("noise_level", 0.0))
    table = signal_and_noise()
    table.loc[CONTEXT_END + 700 : CONTEXT_END + 1400, "fraud"] = 0
    record, _ = trained(tmp_path, table, tuning={"candidates": 4, "folds": 2})
    assert [fold.valid for fold in record.folds] == [False, True]
    assert [each["noise_level"] for each in record.tuning["raw"].bag] == [0.75, 2.0]


def test_settings_are_ordered_as_by_scikit_learns_gaussian_process_however_easy_a_fold_is():
    random = np.random.default_rng(0)
    drawn = pd.DataFrame({"depth": random.integers(2, 7, 60), "rate": random.lognormal(size=60)})
    places = drawn.rank(pct=True).to_numpy()
    figures = 0.4 - np.square(places[:20] - 0.3).sum(1) + random.normal(0, 0.05, 20)
    process = GaussianProcessRegressor(2 * RBF(1.0) + ConstantKernel(100), alpha=0.5, optimizer=None)
    expected = np.argsort(-process.fit(places[:20], figures - figures.mean()).predict(places))
    trials = [Trial(number, 0, figure) for number, figure in enumerate(figures)]
    assert best_first(drawn.to_dict("records"), trials) == expected.tolist()

    # The worst settings alone are tried on an easy fold.
    easy = [Trial(number, 1, figures[number] + 0.9) for number in np.argsort(figures)[:4]]
    assert len({*best_first(drawn.to_dict("records"), trials + easy)[:8]} & {*expected[:8]}) >= 7


@pytest.mark.parametrize(("best", "other"), [("raw", "raw-all-history"), ("raw-all-history", "raw")])
def test_the_candidate_is_the_best_arm_on_the_folds_whatever_the_holdout_says(tmp_path, monkeypatch, best, other):
    def noise_level_of(training, _):
        arm = "raw-all-history" if training.features[:, EARLY].any() else "raw"
        return 0.0 if arm == best else 3.0

    table = signal_and_noise()
    table.loc[HOLDOUT_START:, ["signal", "noise"]] = table.loc[HOLDOUT_START:, ["noise", "signal"]].to_numpy(copy=True)
    use_learner(monkeypatch, [0.0], noise_level_of)
    record, _ = trained(tmp_path, table, tuning={"candidates": 1, "folds": 2}, scores={"old": "old"})

    assert (record.comparison.candidate, record.comparison.incumbent) == (best, "old")
    assert record.diagnostics.model == best
    assert record.models[best].holdout.average_precision.value < record.models[other].holdout.average_precision.value
