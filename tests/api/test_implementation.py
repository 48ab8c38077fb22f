"""Faults that are planted in production's scores are caught, and placed."""

import json

import numpy as np
import pandas as pd
import pytest

import riskdossier
from own_models import TABLE, fitted, judged_alone, oracle
from riskdossier.tables import batches
from riskdossier.validation.implementation import sample
from support import cli, pdf_text, quick_run, squeezed

MODEL = oracle("lightgbm")
TRUTH = MODEL(TABLE)
RANDOM = np.random.default_rng(0).random(len(TABLE))
ROWS = TABLE.assign(region=np.array(["north", "south", "east", "west"])[TABLE.index % 4])


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validated")
    models = {"earlier": fitted("xgboost")[0], "own": fitted("lightgbm")[0]}
    return quick_run(judged_alone(folder, None, ROWS, models=models, data={"segments": ["region"]}), folder / "out")


def against(validated, production, **options):
    return riskdossier.score(validated.path, ROWS.assign(live=production), against="live", **options).agreement


def test_equal_scores_agree(validated):
    for production in (TRUTH, TRUTH.astype(np.float32), TRUTH.round(6)):
        found = against(validated, production)
        assert (found.differing, found.causes, found.gatherings) == (0, [], [])


@pytest.mark.parametrize(
    ("production", "kind", "columns", "place"),
    [
        (TRUTH.round(3), "rounding", [], None),
        (MODEL(TABLE.assign(a=TABLE.c, c=TABLE.a)), "swap", ["c", "a"], None),
        (MODEL(TABLE.fillna({"c": 0})), "blanks", ["c"], ("c", "blank")),
        (MODEL(TABLE.fillna({"c": TABLE.c.median()})), "blanks", ["c"], ("c", "blank")),
        (MODEL(TABLE.assign(channel=None)), "value", ["channel"], None),
        (oracle("xgboost")(TABLE), "model", [], None),
        (np.where(ROWS.region == "east", TRUTH / 2, TRUTH), "factor", [], ("region", "east")),
        (np.where(TABLE.a >= 1, 0, TRUTH), "factor", [], ("a", "1 and over")),
    ],
)
def test_a_planted_fault_is_counted_and_named(validated, production, kind, columns, place):
    found, threshold = against(validated, production), validated.record.models["own"].threshold.value
    ours, theirs = threshold <= TRUTH, production >= threshold
    assert found.differing == (abs(production - TRUTH) > 1e-6).sum() > 0
    assert found.largest_gap == pytest.approx(abs(production - TRUTH).max())
    assert (found.missed_alerts, found.extra_alerts) == ((ours & ~theirs).sum(), (theirs & ~ours).sum())
    assert [(each.kind, each.columns, each.share) for each in found.causes] == [(kind, columns, 1)]
    assert not place or (found.gatherings[0].column, found.gatherings[0].group) == place


def test_a_stale_model_that_the_dossier_lacks_is_placed_in_time(validated, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_CELLS", 3000)
    monkeypatch.setattr(sample, "MOST_ROWS", 800)
    stale = TABLE.time.between("2024-01-20", "2024-02-03", inclusive="left")
    rows = ROWS.assign(live=np.where(stale, oracle("catboost")(TABLE), TRUTH))
    result = riskdossier.score(validated.path, rows, against="live")
    (place,) = result.agreement.gatherings
    assert (place.group, place.share_of_differences) == ("2024-01-20 to 2024-02-02", 1) and place.rate > 0.99
    assert (
        result.agreement.sampled
        and result.agreement.differing == (abs(rows.live - TRUTH) > 1e-6).sum()
        and not result.agreement.causes
    )
    assert not result and "stale" in repr(result)


def test_scattered_differences_gather_nowhere_and_a_blank_is_one(validated):
    found = against(
        validated, np.where(RANDOM < 0.2, TRUTH + RANDOM / 10 + 0.01, np.where(RANDOM > 0.99, np.nan, TRUTH))
    )
    assert found.unscored == (RANDOM > 0.99).sum() and found.differing == found.unscored + (RANDOM < 0.2).sum()
    assert not found.gatherings and not found.causes
    assert against(validated, np.nan).differing == len(TABLE)


def test_a_tolerance_is_honoured_and_flips_are_still_counted(validated):
    found = against(validated, TRUTH + 0.01, tolerance=0.02)
    assert found.differing == 0 and found.extra_alerts > 0
    with pytest.raises(riskdossier.InputError, match="--tolerance nan"):
        against(validated, TRUTH, tolerance=float("nan"))


def test_the_report_is_signed_names_the_dossier_and_approves_nothing(validated, tmp_path, team):
    wrong = ROWS.region == "east"
    ROWS.assign(live=np.where(wrong, TRUTH / 2, TRUTH)).to_csv(tmp_path / "live.csv", index=False)
    out = tmp_path / "tested"
    status, said = cli("score", validated.path, tmp_path / "live.csv", "--against", "live", "--out", out)
    assert status == 1 and "multiplied by 0.5" in said
    text, digest = squeezed(pdf_text(out / "report.pdf")), riskdossier.verify(validated.path).dossier_digest
    assert digest in text and "625of2,500rows" in text and "east" in text
    assert json.loads((out / "evidence.json").read_text())["model"]["dossier_digest"] == digest
    assert pd.read_parquet(out / "restricted/differences.parquet").id.tolist() == ROWS.id[wrong].tolist()
    assert not any(b"PAY7" in path.read_bytes() for path in out.glob("*.*"))

    status, said = cli("verify", out)
    assert status == 0 and "differ from" in said and cli("verify", out, "--require", "approved")[0] == 1
    with pytest.raises(riskdossier.InputError, match="no validation"):
        team.sign(out, "developer", "submit")
    assert cli("diff", validated.path, out)[0] == 2 and cli("bundle", out, "--out", tmp_path / "z.zip")[0] == 0
    (out / "report.html").write_text("agrees")
    assert cli("verify", out)[0] == 1
