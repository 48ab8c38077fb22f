"""The user's own models are run as their own libraries run them."""

import json
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest

import riskdossier
from own_models import FEATURES, KNOWN, NUMBERS, TABLE, TRAIN, coded, fitted, hand_over, judged_alone, oracle
from riskdossier import InputError
from riskdossier.core.files import sha256
from support import checks_of, cli, gather, quick_run

KINDS = [
    *("xgboost json", "lightgbm txt", "catboost cbm", "onnx onnx", "onnx bin", "sklearn skops", "sklearn joblib"),
    *("xgboost mlflow", "lightgbm mlflow", "sklearn mlflow"),
]


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_scores_as_its_library_does_in_the_run_and_after(tmp_path, kind):
    given, expected = hand_over(kind, tmp_path / "handed")
    run = quick_run(judged_alone(tmp_path, given), tmp_path / "out")
    stored, truth = pd.read_parquet(run.path / "restricted/scores.parquet"), expected(TABLE)
    np.testing.assert_allclose(stored.own, truth[stored.row], atol=3e-7)
    assert run.record.drivers[0].name == "a" and len(run.record.stress) == 2
    assert riskdossier.verify(run.path, recompute=True, artifact=given["path"]).ok
    (tmp_path / "handed").rename(tmp_path / "gone")

    rows, allowed = TABLE.sample(frac=1, random_state=0)[TABLE.columns[::-1]], {"allow_pickle": "joblib" in kind}
    rows.to_parquet(tmp_path / "all.parquet")
    rows.astype({"terms": float}).to_csv(tmp_path / "all.csv", index=False)
    rows[rows.channel.isna() & rows.c.isna()][:1].to_csv(tmp_path / "one.csv", index=False)
    for name in ("all.parquet", "all.csv", "one.csv"):
        result = riskdossier.score(run.path, tmp_path / name, tmp_path / f"{name}.parquet", **allowed)
        found = pd.read_parquet(result.path).merge(TABLE.id.reset_index(), on="id")
        assert len(found) == result.rows == (1 if name == "one.csv" else len(TABLE))
        np.testing.assert_allclose(found.score, truth[found["index"]], atol=3e-7, err_msg=name)
        assert found.alert.equals(found.score >= run.record.models["own"].threshold.value)
        assert result.unseen == ({} if name == "one.csv" or kind == "onnx bin" else {"channel": 30})
    loaded = riskdossier.load(run.path, **allowed)
    np.testing.assert_allclose(loaded.predict_proba(TABLE.iloc[17].to_dict())[0, 1], truth[17], atol=3e-7)


@pytest.mark.parametrize("kind", ["xgboost", "lightgbm", "catboost", "sklearn", "function"])
def test_an_object_from_python(tmp_path, kind):
    def function(frame):
        assert "fraud" not in frame and "customer" not in frame
        return oracle("sklearn")(frame)

    run = quick_run(judged_alone(tmp_path, function if kind == "function" else fitted(kind)[0]), tmp_path / "out")
    stored, truth = pd.read_parquet(run.path / "restricted/scores.parquet"), oracle(kind)(TABLE)
    np.testing.assert_allclose(stored.own, truth[stored.row], atol=3e-7)
    if kind in ("sklearn", "function"):
        assert "no-model-file" in [each.id for each in run.record.shortcomings]
        for command in (riskdossier.load, riskdossier.reproduce):
            with pytest.raises(InputError, match="no copy"):
                command(run.path)
    else:
        np.testing.assert_allclose(riskdossier.load(run.path).score(TABLE), truth, atol=3e-7)


def test_the_record_has_the_models_features_and_its_copy_is_restricted(tmp_path):
    given, _ = hand_over("xgboost json", tmp_path)
    run = quick_run(judged_alone(tmp_path, given, TABLE.assign(refund=TABLE.fraud)), tmp_path / "out")
    file, content = run.record.model_files["own"], (tmp_path / "xgboost.json").read_bytes()
    assert (file.sha256, file.features) == (sha256(content), FEATURES)
    assert {each.name for each in run.record.data.features} == set(FEATURES)
    assert [path.read_bytes() for path in run.path.glob("restricted/models/own-*")] == [content]
    (tmp_path / "xgboost.json").unlink()
    assert riskdossier.reproduce(run.path).ok


def unnamed(tmp_path, **options):
    import xgboost

    matrix = np.c_[TRAIN.a, pd.Categorical(TRAIN.channel, KNOWN["channel"]).codes]
    booster = xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(matrix, TRAIN.fraud, **options), 9)
    booster.save_model(tmp_path / "m.ubj")
    return booster, {"path": str(tmp_path / "m.ubj")}


def test_names_and_codes_that_the_file_lacks_come_from_the_config(tmp_path):
    booster, given = unnamed(tmp_path)
    with pytest.raises(InputError, match="takes 2 features and does not name them"):
        gather(judged_alone(tmp_path, given))
    given["features"] = ["a", "channel"]
    with pytest.raises(InputError, match=r"among numbers.*models\.own\.categories"):
        gather(judged_alone(tmp_path, given))
    _, scores = gather(judged_alone(tmp_path, given | {"categories": {"channel": KNOWN["channel"]}}))
    matrix = np.c_[TABLE.a, TABLE.channel.map({"web": 0, "shop": 1, "app": 2})]
    np.testing.assert_array_equal(scores.own, booster.inplace_predict(matrix)[scores.row])


def test_lightgbm_does_not_say_whose_an_ordered_category_is(tmp_path):
    import lightgbm

    def prepare(frame):
        return coded(frame).assign(terms=lambda rows: rows.terms.cat.as_ordered())

    model = lightgbm.LGBMClassifier(n_estimators=9, verbose=-1).fit(prepare(TRAIN), TRAIN.fraud)
    with pytest.raises(InputError, match="does not say which feature has the categories"):
        gather(judged_alone(tmp_path, model))
    _, scores = gather(judged_alone(tmp_path, {"path": model, "categories": KNOWN}))
    np.testing.assert_allclose(scores.own, model.predict_proba(prepare(TABLE))[scores.row, 1])


@pytest.mark.parametrize(
    ("change", "table", "data", "cause"),
    [
        ({}, TABLE.drop(columns=["a", "terms"]), {}, "needs 'a' and 'terms'"),
        ({}, TABLE, {"exclude": ["a"]}, "hides from the gates"),
        ({}, TABLE, {"target": "flag"}, "the outcome itself"),
        ({"categories": {"channel": ["app", "shop", "web"]}}, TABLE, {}, "its own codes for 'channel'"),
        ({"features": NUMBERS}, TABLE, {}, "names other features"),
        ({"format": "onnx"}, TABLE, {}, "cannot be loaded"),
        ({"format": "lightgbm"}, TABLE, {}, "cut short"),
    ],
)
def test_what_cannot_be_run_as_it_was_trained_is_refused(tmp_path, change, table, data, cause):
    with pytest.raises(InputError, match=cause):
        gather(judged_alone(tmp_path, hand_over("xgboost json", tmp_path)[0] | change, table, data=data))


def test_a_lightgbm_file_with_windows_line_ends(tmp_path):
    given, expected = hand_over("lightgbm txt", tmp_path)
    (path := tmp_path / "lightgbm.txt").write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    _, scores = gather(judged_alone(tmp_path, given))
    np.testing.assert_allclose(scores.own, expected(TABLE)[scores.row])


def test_the_event_is_found_among_the_models_classes(tmp_path):
    from sklearn.linear_model import LogisticRegression

    table = TABLE.assign(fraud=TABLE.fraud.map({1: "bad", 0: "good"}))
    model = LogisticRegression().fit(table[["a"]], table.fraud)
    record, scores = gather(judged_alone(tmp_path, model, table, data={"positive": "bad"}))
    np.testing.assert_allclose(scores.own, model.predict_proba(table[["a"]])[scores.row, 0])
    assert "refuses to score" in record.stress[-1].name and record.stress[-1].change.value < 0


@pytest.mark.parametrize("kind", ["catboost", "pipeline", "none for a blank", "lightgbm"])
def test_types_and_spellings_are_those_of_training(tmp_path, kind):
    import catboost
    import joblib
    import lightgbm
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

    grade = (TABLE.a.round().clip(-1, 2) * 10 + 10).mask(TABLE.a.between(1, 1.3))
    table = TABLE.assign(grade=grade, high=TABLE.a > 1.5, band=TABLE.a.round().astype(int), **{"a (EUR)": TABLE.a})
    encoder, given = OneHotEncoder(handle_unknown="ignore"), table[["grade", "high", "band"]]
    if kind == "catboost":
        options = {"iterations": 30, "verbose": 0, "allow_writing_files": False}
        given = given[["grade", "high"]].assign(grade=grade.map(str))
        model = catboost.CatBoostClassifier(cat_features=list(given), **options)
    elif kind == "pipeline":
        model = make_pipeline(
            FunctionTransformer(pd.DataFrame.map, kw_args={"func": str}), encoder, LogisticRegression()
        )
    elif kind == "lightgbm":
        model, given = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1), table[["a (EUR)"]]
    else:
        given = pd.DataFrame({"channel": table.channel.astype(object).where(table.channel.notna(), None)}, dtype=object)
        model = make_pipeline(make_column_transformer((encoder, ["channel"])), LogisticRegression())
    joblib.dump(model.fit(given, table.fraud), tmp_path / "m.joblib")
    config = judged_alone(tmp_path, {"path": str(tmp_path / "m.joblib"), "allow_pickle": True}, table)
    run, expected = quick_run(config, tmp_path / "out"), model.predict_proba(given)[:, 1]
    table.assign(band=table.band.mask(table.index == 0)).to_csv(tmp_path / "t.csv", index=False)
    riskdossier.score(run.path, tmp_path / "t.csv", tmp_path / "s.csv", allow_pickle=True)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "s.csv").score[1:], expected[1:])


class Marker:
    """Unpickling it leaves a trace."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_runs_only_when_the_person_says_so(tmp_path):
    trace, model = tmp_path / "trace", pickle.loads(pickle.dumps(fitted("sklearn")[0]))
    model.marker = Marker(trace)
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(model))
    with pytest.raises(InputError, match=r"models\.own\.allow_pickle: true"):
        gather(judged_alone(tmp_path, str(tmp_path / "m.pkl")))
    with pytest.raises(InputError, match="cannot be loaded"):
        gather(judged_alone(tmp_path, {"path": str(tmp_path / "m.pkl"), "format": "skops"}))
    assert not trace.exists()
    run = quick_run(judged_alone(tmp_path, {"path": str(tmp_path / "m.pkl"), "allow_pickle": True}), tmp_path / "out")
    trace.unlink()
    for command in (["reproduce", run.path], ["score", run.path, tmp_path / "table.parquet", "--against", "new"]):
        status, said = cli(*command)
        assert status == 2 and "--allow-pickle" in said
    assert cli("verify", run.path, "--recompute", "--artifact", tmp_path / "m.pkl")[0] == 0 and not trace.exists()
    assert cli("reproduce", run.path, "--allow-pickle")[0] == 0 and trace.exists()


def test_a_skops_file_that_names_a_function_counts_as_a_pickle(tmp_path):
    import skops.io
    from sklearn.preprocessing import FunctionTransformer

    skops.io.dump(FunctionTransformer(json.dumps), tmp_path / "m.skops")
    with pytest.raises(InputError, match=r"json\.dumps.*allow_pickle"):
        gather(judged_alone(tmp_path, str(tmp_path / "m.skops")))


@pytest.mark.filterwarnings("ignore:::mlflow", "ignore:::pydantic")
def test_an_mlflow_python_function(tmp_path):
    (tmp_path / "model.py").write_text(
        "import mlflow, pandas\n"
        "class Model(mlflow.pyfunc.PythonModel):\n"
        "    def predict(self, context, model_input: pandas.DataFrame, params=None):\n"
        "        return 1 / (1 + 2 ** (5 - 2 * model_input.a + model_input.terms / 60))\n"
        "mlflow.models.set_model(Model())\n"
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import mlflow

        options = {"signature": mlflow.models.infer_signature(TABLE[["terms", "a"]]), "pip_requirements": []}
        mlflow.pyfunc.save_model(str(tmp_path / "m"), python_model=str(tmp_path / "model.py"), **options)
    with pytest.raises(InputError, match="a Python function"):
        gather(judged_alone(tmp_path, str(tmp_path / "m")))
    _, scores = gather(judged_alone(tmp_path, {"path": str(tmp_path / "m"), "allow_pickle": True}))
    np.testing.assert_allclose(scores.own, (1 / (1 + 2 ** (5 - 2 * TABLE.a + TABLE.terms / 60)))[scores.row])


@pytest.mark.parametrize(
    ("change", "status", "words"),
    [
        (lambda score: score.round(6), "passed", "agrees in 750 rows"),
        (lambda score: score.where(score.index != 2400, -1), "passed", "agrees in 749 rows"),
        (lambda score: score.round(4), "warning", "rounded to 4 decimals"),
        (lambda score: score.round(2), "failed", "differ in"),
        (lambda score: score.where(score.index != 2400, score + 1e-4), "failed", "1 of 750 rows"),
        (lambda score: score.where(score.index != 2400), "failed", "first at data row 2,401"),
    ],
)
def test_a_model_and_its_column_must_agree(tmp_path, change, status, words):
    table = TABLE.assign(theirs=change(pd.Series(oracle("lightgbm")(TABLE))))
    scores = {"own": {"column": "theirs", "special": -1}}
    run = quick_run(judged_alone(tmp_path, fitted("lightgbm")[0], table, scores=scores), tmp_path / "out")
    check = checks_of(run.record)["models.agreement"]
    assert (check.status, run.passed) == (status, status != "failed") and words in check.observed
    assert not run.passed or riskdossier.verify(run.path, recompute=True).ok


def test_a_score_that_depends_on_the_other_rows_stops_the_run(tmp_path):
    record, _ = gather(judged_alone(tmp_path, lambda frame: frame.a.rank(pct=True)))
    assert [check.id for check in record.blocked] == ["models.repeatable"]


def test_a_model_that_scores_no_row_is_not_called_repeatable(tmp_path):
    record, _ = gather(judged_alone(tmp_path, lambda frame: frame.a * np.nan))
    assert record.blocked and checks_of(record)["models.repeatable"].status == "not_assessed"


@pytest.mark.parametrize(("kind", "severity"), [("xgboost", "high"), ("sklearn", "high"), ("catboost", "low")])
def test_categories_in_another_spelling_raise_a_finding(tmp_path, kind, severity):
    assert checks_of(gather(judged_alone(tmp_path, fitted(kind)[0]))[0])["models.categories"].status == "passed"
    table = TABLE.assign(channel=TABLE.channel.fillna("none").str.upper())
    check = checks_of(gather(judged_alone(tmp_path, fitted(kind)[0], table))[0])["models.categories"]
    assert (check.status, check.severity, check.columns) == ("warning", severity, ["channel"])


def test_a_model_that_trained_on_the_holdout_stops_the_run(tmp_path):
    record, _ = gather(judged_alone(tmp_path, {"path": fitted("lightgbm")[0], "trained_until": "2024-02-25"}))
    assert [check.id for check in record.blocked] == ["time-order.label-delay"]


def test_the_file_under_review_is_tied_to_the_dossier_and_a_changed_one_needs_review(tmp_path):
    old, new, other = (tmp_path / name for name in ("old.pmml", "new.pmml", "other.pmml"))
    for path in (old, new, other):
        path.write_text(path.name)

    def run(name, file):
        scores = {"old": {"column": "old", "artifact": str(old)}, "new": {"column": "new", "artifact": str(file)}}
        return quick_run(judged_alone(tmp_path, None, models={}, scores=scores, data={"exclude": []}), tmp_path / name)

    first, moved = run("first", new).path, new.copy(tmp_path / "moved.pmml")
    assert [cli("verify", first, "--artifact", each)[0] for each in (new, moved, old, other, "")] == [0, 0, 1, 1, 2]
    assert riskdossier.verify(first, artifact=other).state is None
    assert not riskdossier.diff(first, run("moved", moved).path).needs_review
    changed = riskdossier.diff(first, run("other", other).path)
    assert changed.needs_review and sha256(b"other.pmml") in "".join(changed.lines())
    new.unlink()
    assert riskdossier.reproduce(first).ok


def test_a_dossier_with_no_file_ties_no_deployment(dossier):
    status, said = cli("verify", dossier, "--artifact", dossier / "restricted/models/calibration.json")
    assert status == 1 and "records no file" in said
