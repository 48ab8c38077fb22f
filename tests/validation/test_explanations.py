"""SHAP values, the shape of effects, and expected directions. The oracles are closed forms and the libraries."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import riskdossier
from own_models import FEATURES, TABLE, coded, fitted, judged_alone, with_text
from support import SUPPLIED, checks_of, gather, quick_run, settings

DIRECTION = "explanation.direction"


def by_formula(tmp_path, log_odds, **more):
    model = {"path": lambda frame: expit(log_odds(frame) - 4), "features": ["a", "amount", "channel"]}
    return gather(judged_alone(tmp_path, model, **more))[0]


def test_effects_are_those_of_the_formula_and_show_no_rows_value(tmp_path):
    record = by_formula(tmp_path, lambda rows: 2 * rows.a + np.log(rows.amount) / 3 + 0.7 * (rows.channel == "web"))
    effects = {each.feature: each for each in record.explanations.effects}
    shapes = {"a": lambda x: 2 * x, "amount": lambda x: np.log(x) / 3, "channel": lambda x: 0.7 * (x == "web")}
    for name, shape in shapes.items():
        expected = shape(np.array(effects[name].values))
        np.testing.assert_allclose(effects[name].effects, expected - expected.mean(), atol=1e-6)
    assert not set(effects["amount"].values) & set(TABLE.amount[TABLE.amount % 1 > 0])
    assert "kiosk" not in effects["channel"].values and record.explanations.importance == []


def test_a_category_that_is_one_customers_is_not_named(tmp_path):
    table = TABLE.assign(customer=TABLE.index % 20, channel=TABLE.channel.mask(TABLE.index % 20 == 0, "Holder 0"))
    record = by_formula(tmp_path, lambda rows: rows.a + (rows.channel == "web"), table=table)
    assert [set(each.values) for each in record.explanations.effects if each.feature == "channel"] == [
        {"web", "shop", "app"}
    ]


@pytest.mark.parametrize(
    ("log_odds", "status", "words"),
    [
        (lambda rows: np.log(rows.amount) / 3, "passed", "as expected for amount"),
        (lambda rows: -np.log(rows.amount) / 300, "failed", "the risk falls"),
        (lambda rows: np.log(rows.amount) / 3 - 2 * (rows.amount > 5000), "failed", "the risk falls"),
        (lambda rows: np.log(rows.amount) / 3 * np.where(rows.channel == "app", -1, 1), "failed", "the other way in"),
        (lambda rows: 0 * rows.amount, "not_assessed", "no effect of AMOUNT"),
    ],
)
def test_an_expected_direction(tmp_path, log_odds, status, words):
    record = by_formula(tmp_path, lambda rows: rows.a + log_odds(rows), directions={"AMOUNT": "increasing"})
    check = checks_of(record)[DIRECTION]
    assert check.status == status and words in check.observed
    assert [each.columns for each in record.findings if each.id == DIRECTION] == [["amount"]] * (status == "failed")


def test_a_direction_is_that_of_risk_also_where_higher_is_safer(tmp_path):
    model = {"path": lambda frame: 600 - 40 * frame.a, "features": ["a"]}
    config = judged_alone(tmp_path, model, higher_is_safer=["own"])
    for expected, status in (("increasing", "passed"), ("decreasing", "failed")):
        assert checks_of(gather(config | {"directions": {"a": expected}})[0])[DIRECTION].status == status


def test_a_direction_that_cannot_be_tested_never_passes(tmp_path):
    record, _ = gather(settings(tmp_path, directions={"a": "increasing"}, **SUPPLIED))
    assert checks_of(record)[DIRECTION].status == "not_assessed"
    for name, cause in (("amonut", "amount"), ("channel", "not a number")):
        with pytest.raises(riskdossier.InputError, match=cause):
            gather(settings(tmp_path, directions={name: "increasing"}, **SUPPLIED))


def test_dropping_a_direction_moves_the_bar(tmp_path):
    both, model = {"a": "increasing", "b value": "increasing"}, fitted("sklearn")[0]
    old = quick_run(judged_alone(tmp_path, model, directions=both), tmp_path / "old")
    new = quick_run(judged_alone(tmp_path, model, directions={"a": "increasing"}), tmp_path / "new")
    assert "the bar was moved: b value" in "".join(riskdossier.diff(old.path, new.path).lines())


def shap_of(kind, rows):
    model = fitted(kind)[0]
    if kind == "xgboost":
        import xgboost

        matrix, trees = xgboost.DMatrix(coded(rows), enable_categorical=True), (0, model.best_iteration + 1)
        return model.get_booster().predict(matrix, pred_contribs=True, iteration_range=trees)[:, :-1]
    if kind == "lightgbm":
        return model.predict(coded(rows), pred_contrib=True)[:, :-1]
    import catboost

    pool = catboost.Pool(with_text(rows), cat_features=["channel", "terms"])
    return model.get_feature_importance(pool, type="ShapValues")[:, :-1]


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "catboost"])
def test_importance_and_reasons_are_the_librarys_shap_values(tmp_path, kind):
    run = quick_run(judged_alone(tmp_path, fitted(kind)[0]), tmp_path / "out")
    values = pd.DataFrame(shap_of(kind, TABLE), columns=FEATURES)
    importance = {each.name: each.mean_absolute for each in run.record.explanations.importance}
    assert importance == pytest.approx(values[2000:].abs().mean().to_dict(), rel=0.2, abs=0.01)
    found = pd.read_parquet(riskdossier.score(run.path, TABLE, tmp_path / "s.parquet", reasons=7).path)
    reasons = found.filter(like="reason_")
    assert reasons.shape[1] == 7 and reasons[~found.alert].isna().all(axis=None) and found.alert.any()
    for row in found.index[found.alert]:
        raising = values.loc[row].sort_values(ascending=False, kind="stable")
        assert reasons.loc[row].dropna().tolist() == raising[raising > 0].index.tolist()
