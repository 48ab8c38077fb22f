"""The search and the choice of an arm, with a learner whose settings are of known quality."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from riskdossier.pipeline.models.learners import xgboost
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
    monkeypatch.setattr(xgboost, "load", load)


def trained(tmp_path, table, **more):
    return gather(settings(tmp_path, table, data={"id": None, "entities": []}, embeddings={}, **more))


@pytest.mark.parametrize("place", [0, 4, 8])
def test_the_best_four_of_nine_settings_are_the_bag_wherever_they_are_drawn(tmp_path, monkeypatch, place):
    levels, table = [2.0, 5.0, 0.5, 8.0, 3.0, 1.0, 16.0, 4.0], signal_and_noise()
    levels.insert(place, 0.0)
    use_learner(monkeypatch, levels, lambda _, parameters: parameters.get("noise_level", 0.0))
    record, scores = trained(tmp_path, table, tuning={"candidates": 9, "folds": 3})

    sizes = [fold.validation_rows for fold in record.folds]
    edges = VALIDATION_END - sum(sizes) + np.cumsum([0, *sizes])
    bagged = table.signal + np.mean([0, 0.5, 1, 2]) * table.noise
    expected = [average_precision_score(table.fraud[a:b], bagged[a:b]) for a, b in itertools.pairwise(edges)]
    for arm in ("raw", "raw-all-history"):
        assert record.tuning[arm].parameters == {"noise_level": 0.0}
        assert [each["noise_level"] for each in record.tuning[arm].bag] == [0, 0.5, 1, 2]
        assert record.tuning[arm].fold_scores == pytest.approx(expected)
        assert scores[arm].corr(bagged[scores.row].set_axis(scores.index), method="spearman") == pytest.approx(1)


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
