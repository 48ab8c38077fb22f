"""`score` and `load` give what the report judged, from the dossier alone."""

import shutil
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars
import pytest

import riskdossier
from own_models import judged_alone
from riskdossier import InputError
from riskdossier.pipeline.foundation.checkpoints import COMPACT as CHECKPOINTS
from riskdossier.tables import batches
from support import COMPACT, STORED, cli, payments, quick_run, settings

TABLE = payments(2500)
TABLE.loc[2450:, "channel"] = "a new channel"
ARMS = ["raw", "raw-all-history", "raw+tabicl", "raw+tabpfn", "raw+tabicl+tabpfn"]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    own_file = shutil.copy(CHECKPOINTS / "tabpfn.ckpt", folder / "own.ckpt")
    options = {"embeddings": COMPACT | {"tabpfn": COMPACT["tabpfn"] | {"weights": str(own_file)}}, "backtest": False}
    options |= {"tuning": {"candidates": 1, "folds": 1}, "comparison": {"candidate": "raw+tabicl"}}
    run = quick_run(settings(folder, TABLE, **options), folder / "out", cache=False)
    (folder / "table.parquet").unlink()
    own_file.unlink()
    return run


def scored(trained, data, out, **options):
    riskdossier.score(trained.path, data, out, **{"model": "raw"} | options)
    return pd.read_csv(out) if out.suffix == ".csv" else pd.read_parquet(out)


@pytest.mark.parametrize("arm", ARMS)
def test_the_holdout_scores_as_it_was_judged_in_any_order_format_and_batch(trained, tmp_path, arm):
    stored = pd.read_parquet(trained.path / "restricted/scores.parquet").query("window == 'holdout'")
    stored, options = stored.sample(frac=1, random_state=0), {"model": arm, "weights": CHECKPOINTS / "tabpfn.ckpt"}
    rows = TABLE.loc[stored.row, TABLE.columns[::-1]].drop(columns=["fraud", "time"])
    rows.to_parquet(tmp_path / "rows.parquet")
    rows.to_csv(tmp_path / "rows.csv", index=False, sep=";", decimal=",")
    rows[:1].to_csv(tmp_path / "one.csv", index=False)
    for name, out in (("rows.parquet", "a.csv"), ("rows.csv", "b.parquet"), ("one.csv", "c.parquet")):
        found = scored(trained, tmp_path / name, tmp_path / out, **options)
        assert list(found) == ["id", "score", "alert"] and found.id.tolist() == rows.id.tolist()[: len(found)]
        np.testing.assert_array_equal(found.score, stored[arm][: len(found)])
        assert name == "one.csv" or found.alert.sum() == trained.record.models[arm].threshold.alerts
    loaded = riskdossier.load(trained.path, **options)
    np.testing.assert_array_equal([loaded.score(row)[0] for row in rows[:12].to_dict("records")], stored[arm][:12])


def test_weights_are_checked_by_digest(trained, tmp_path):
    with pytest.raises(InputError, match=r"author's own file.*--weights"):
        riskdossier.load(trained.path, model="raw+tabpfn")
    (tmp_path / "other.ckpt").write_bytes((CHECKPOINTS / "tabpfn.ckpt").read_bytes() + b" ")
    with pytest.raises(InputError, match="no such checkpoint"):
        riskdossier.load(trained.path, model="raw+tabpfn", weights=tmp_path / "other.ckpt")


def test_streaming_changes_nothing(trained, tmp_path, monkeypatch):
    rows = TABLE.assign(note='a "quoted"\nline', month=TABLE.time.dt.month)
    rows.loc[7, ["amount", "a", "b", "c", "channel"]] = None
    whole = scored(trained, rows, tmp_path / "whole.parquet")
    rows.to_parquet(tmp_path / "parts", partition_cols=["month"])
    (tmp_path / "rows.csv").write_text("An export\n" + rows.to_csv(index=False) + "\n(2500 rows affected)\n", "utf-16")
    monkeypatch.setattr(batches, "BATCH_CELLS", 2000)
    monkeypatch.setattr(batches, "BLOCK_CHARACTERS", 30_000)
    for at, data in enumerate((tmp_path / "parts", tmp_path / "rows.csv", polars.from_pandas(rows))):
        steps = []
        options = {"read": {"encoding": "utf-16"}, "progress": lambda _, done, __, steps=steps: steps.append(done)}
        pd.testing.assert_frame_equal(scored(trained, data, tmp_path / f"{at}.parquet", **options), whole)
        assert len(set(steps)) > 6 and steps == sorted(steps)


def test_a_fault_late_in_the_file_names_its_row_and_leaves_nothing(trained, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BLOCK_CHARACTERS", 30_000)
    for value, cause in (("oops", "'a', data row 2,401: found 'oops'"), ("inf", "data row 2,401: 'a' is infinite")):
        TABLE.assign(a=TABLE.a.astype(str).mask(TABLE.index == 2400, value)).to_csv(tmp_path / "t.csv", index=False)
        with pytest.raises(InputError, match=cause):
            scored(trained, tmp_path / "t.csv", tmp_path / "out.csv")
        assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]


def test_unseen_and_out_of_range_values_are_counted(trained, tmp_path):
    rows, earlier = TABLE.assign(a=TABLE.a * 2), TABLE[:2000]
    result = riskdossier.score(trained.path, rows, tmp_path / "s.csv", model="raw")
    outside = {name: ((rows[name] < earlier[name].min()) | (rows[name] > earlier[name].max())).sum() for name in "abc"}
    assert result.unseen == {"channel": 50} and result.blank == {"c": TABLE.c.isna().sum()}
    assert {name: result.out_of_range.get(name, 0) for name in "abc"} == outside and outside["a"] > 100


def test_a_served_model_warns_once_of_an_unseen_category_and_refuses_a_lost_key(trained, caplog):
    model, rows = riskdossier.load(trained.path, model="raw"), TABLE[-2:].to_dict("records")
    assert (model.score(rows) == model.score(TABLE[-2:].to_dict("list"))).all()
    assert caplog.text.count("a category of 'channel'") == 1
    with pytest.raises(InputError, match="Only one of rows 1 and 2 has 'a'"):
        model.score([rows[0], {name: value for name, value in rows[1].items() if name != "a"}])


def test_shap_values_add_up_to_the_score_with_an_embedding_as_one_group(trained, tmp_path):
    scorer = riskdossier.load(trained.path)._model.artifact.scorer
    values = scorer.contributions(TABLE[:40])
    assert [name for name in values if name not in TABLE] == [
        each.name for each in trained.record.explanations.importance if "tabicl embedding" in each.name
    ]
    assert len(values) == 7 and np.ptp(sum(values.values()) - scorer.score(TABLE[:40])) < 1e-4


def test_it_says_what_is_approved(trained, tmp_path, team, caplog):
    folder = shutil.copytree(trained.path, tmp_path / "d")
    TABLE[:9].to_csv(tmp_path / "t.csv", index=False)

    def said(out, *more):
        status, text = cli("score", folder, tmp_path / "t.csv", "--out", tmp_path / out, "--trust", team.file, *more)
        assert status == 0
        return text

    assert "not approved. Not yet submitted" in said("a.csv")
    assert not riskdossier.load(folder, trust=team.file).approved and "not approved" in caplog.text
    for role, decision in (("developer", "submit"), ("validator", "recommend")):
        team.sign(folder, role, decision)
    team.sign(folder, "approver", "approve", until=date.today() + timedelta(days=30), reason="Our own weights")
    assert "not approved" not in said("b.csv") and riskdossier.load(folder, trust=team.file).approved
    assert "the approval is for raw+tabicl, not raw" in said("c.csv", "--model", "raw")


def test_what_it_refuses(trained, dossier, tmp_path, stored_trust):
    (out := tmp_path / "s.csv").write_text("mine")
    TABLE.to_parquet(data := tmp_path / "t.parquet")
    TABLE.drop(columns=["a", "channel"]).to_parquet(tmp_path / "less.parquet")
    new, altered = tmp_path / "new.csv", shutil.copytree(trained.path, tmp_path / "altered")
    (altered / "restricted/models/calibration.json").write_text("{}")
    for arguments, status, cause in [
        ([trained.path, data, "--out", out], 2, "never overwritten"),
        ([trained.path, data, "--out", trained.path / "s.csv"], 2, "lies in the dossier"),
        ([trained.path, data, "--out", tmp_path / "s.xlsx"], 2, ".parquet or .csv"),
        ([trained.path, data], 2, "Give --out"),
        ([trained.path, tmp_path / "less.parquet", "--out", new], 2, "needs 'a' and 'channel'"),
        ([trained.path, data, "--out", new, "--model", "rwa"], 2, "no model 'rwa'"),
        ([trained.path, data, "--against", "live", "--model", "raw"], 2, "no column 'live'"),
        ([altered, data, "--out", new], 1, "altered: restricted/models/calibration.json"),
        ([riskdossier.bundle(trained.path, tmp_path / "z.zip"), data, "--out", new], 2, "without restricted/"),
        ([dossier, data, "--against", "new"], 2, "no model to run"),
        ([STORED / "trained", data, "--out", new, "--trust", stored_trust], 2, "run its config again"),
    ]:
        found, said = cli("score", *arguments)
        assert found == status and cause in said, said
    assert out.read_text() == "mine" and not new.exists()


def test_ids_stay_text_in_a_spreadsheet(trained, tmp_path):
    ids = ["=1+1", "@a", "-5", "007", "+cmd"]
    riskdossier.score(trained.path, TABLE[:5].assign(id=ids), tmp_path / "s.csv", model="raw")
    assert pd.read_csv(tmp_path / "s.csv", dtype=str).id.tolist() == ["'=1+1", "'@a", "-5", "007", "'+cmd"]
    assert scored(trained, TABLE[:5].assign(id=ids), tmp_path / "s.parquet").id.tolist() == ids


def test_a_score_that_is_higher_where_safer_keeps_its_own_scale(tmp_path):
    import xgboost

    model = xgboost.train({}, xgboost.DMatrix(TABLE[["a", "b"]], 600 - 40 * TABLE.a), 20)
    config = judged_alone(tmp_path, model, TABLE, higher_is_safer=["own"], threshold={"value": 540})
    run, points = quick_run(config, tmp_path / "out"), model.inplace_predict(TABLE[["a", "b"]])
    found = scored(run, TABLE, tmp_path / "s.parquet", model="own", reasons=1)
    assert (found.score == points).all() and (found.alert == (points <= 540)).all()
    assert set(found.reason_1[found.alert]) == {"a"} and riskdossier.load(run.path).threshold == 540
    tested = riskdossier.score(run.path, TABLE.assign(live=points), against="live")
    assert tested and (tested.agreement.missed_alerts, tested.agreement.extra_alerts) == (0, 0)
    with pytest.raises(InputError, match="no probabilities"):
        riskdossier.load(run.path).predict_proba(TABLE)
