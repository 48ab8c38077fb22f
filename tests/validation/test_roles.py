"""Which model is under review, against which, and what the reader is told of each."""

import io
import shutil
from types import SimpleNamespace

import pandas as pd
import pytest

import riskdossier
from riskdossier.api.render import render
from riskdossier.core.config import load_config
from riskdossier.evidence.record.base import Estimate
from riskdossier.report import beside_verdict, wording
from riskdossier.validation.roles import choose_roles
from support import (
    COMPACT,
    QUICK,
    checks_of,
    gather,
    payments,
    pdf_text,
    quick_run,
    reseal,
    rewrite,
    settings,
    squeezed,
)

ON_FOLDS = {"raw": 0.9, "raw-all-history": 0.8, "raw+tabicl": 0.5, "raw+tabpfn": 0.7, "raw+tabicl+tabpfn": 0.6}
ON_FOLDS |= {"logistic": 0.99}
RAW, OWN = {"embeddings": {}}, {"scores": {"own": "column"}}
EMBEDDED = QUICK | {"embeddings": {"tabicl": COMPACT["tabicl"]}}
TABLE = payments(5000)


@pytest.mark.parametrize(
    ("options", "candidate", "incumbent"),
    [
        ({}, "raw+tabpfn", "raw"),
        ({"challengers": ["logistic"]}, "raw+tabpfn", "raw"),
        (OWN, "raw+tabpfn", "own"),
        (RAW, "raw", None),
        (RAW | OWN, "raw", "own"),
        (RAW | {"comparison": {"incumbent": "raw"}}, "raw-all-history", "raw"),
        ({"comparison": {"incumbent": "raw+tabpfn"}}, "raw+tabicl+tabpfn", "raw+tabpfn"),
        ({"comparison": {"candidate": "raw+tabicl"}}, "raw+tabicl", "raw"),
        ({"comparison": {"candidate": "raw-all-history"}}, "raw-all-history", None),
        (OWN | {"comparison": {"candidate": "own"}}, "own", "raw"),
        (RAW | {"challengers": ["logistic"], "comparison": {"candidate": "logistic"}}, "logistic", "raw"),
    ],
)
def test_the_default_roles(options, candidate, incumbent):
    config = load_config({"model": {"id": "m"}, "data": {"path": "p", "time": "t", "target": "y"}} | options)
    roles = choose_roles(config, {name: SimpleNamespace(score=score) for name, score in ON_FOLDS.items()})
    assert (roles.candidate.name, roles.incumbent and roles.incumbent.name) == (candidate, incumbent)


def test_raw_arms_alone_have_no_verdict_and_a_challenger_is_still_explored(tmp_path):
    record, _ = gather(settings(tmp_path, challengers=["logistic"], **QUICK))
    assert record.comparison is None and not beside_verdict.lines(record)
    assert "no verdict" in wording.verdict(record)[1] and "performance.comparison" not in [
        f.id for f in record.findings
    ]
    assert [(each.candidate, each.incumbent) for each in record.exploratory] == [("logistic", record.diagnostics.model)]


@pytest.fixture(scope="module")
def _lost(tmp_path_factory):
    """The true probability cannot be beaten. It is given as a third of itself, so that it is miscalibrated."""
    folder = tmp_path_factory.mktemp("lost")
    waiver = {"finding": "calibration.probabilities", "owner": "Model Risk", "reason": "Known", "expires": "2999-01-01"}
    options = EMBEDDED | {"scores": {"own": "new"}, "policy": {"waivers": [waiver]}, "data": {"segments": ["channel"]}}
    return quick_run(settings(folder, TABLE.assign(new=TABLE.new / 3), **options), folder / "out")


@pytest.fixture
def lost(_lost, tmp_path):
    return shutil.copytree(_lost.path, tmp_path / "lost")


def test_page_one_has_the_embeddings_the_backtest_and_the_incumbent(_lost, tmp_path):
    record = _lost.record
    found, arm = record.embedding_gain.over_best_raw, record.models["raw+tabicl"].holdout.average_precision
    assert record.comparison.incumbent == "own" and record.comparison.verdict != "better"
    assert found.incumbent == max(("raw", "raw-all-history"), key=lambda name: record.tuning[name].score)
    assert found.difference.value == pytest.approx(
        arm.value - record.models[found.incumbent].holdout.average_precision.value
    )
    assert checks_of(record)["performance.embeddings"].status == "warning"
    (pdf,) = render(_lost.path, tmp_path / "pdf", to="pdf")
    page, whole = squeezed(pdf_text(pdf, "-l", "1")), squeezed(pdf_text(pdf))
    for words in (
        f"(embeddings) are not shown to help, and add at most {found.difference.high:.3f}",
        f"earlier tests together ({record.backtest.pooled.periods} periods)",
        "The incumbent's own findings: its scores are not accurate probabilities (high)",
        wording.cut(record, "own"),
    ):
        assert squeezed(words) in page.replace("’", "'")
    for sentence in (beside_verdict.embeddings(record), beside_verdict.backtest(record)):
        assert sentence and squeezed(sentence).replace("-", "") in whole.replace("-", "")


@pytest.mark.parametrize(
    ("verdict", "low", "value", "high", "words"),
    [
        ("better", 0.01, 0.04, 0.07, "They helped. raw+tabicl gains 0.040|at least 0.010 and at most 0.070; against"),
        ("inconclusive", -0.05, -0.01, 0.03, "not shown to help. raw+tabicl loses 0.010|gain is at most 0.030"),
        ("worse", -0.09, -0.05, -0.01, "did not help. raw+tabicl loses 0.050|loss is at least 0.010"),
    ],
)
def test_the_embeddings_answer_has_its_bound_and_its_cost(_lost, verdict, low, value, high, words):
    found = _lost.record.embedding_gain
    pair = found.over_best_raw.replace(verdict=verdict, difference=Estimate(value=value, low=low, high=high))
    seconds = {"raw+tabicl": 3 * 3600, pair.incumbent: 150}
    results = {"embeddings": found.replace(over_best_raw=pair).model_dump(mode="json")}
    said = beside_verdict.embeddings(
        _lost.record.replace(results=results, run=_lost.record.run.replace(model_seconds=seconds))
    )
    assert all(part in said for part in words.split("|")) and "took 3 hours, against 2 minutes" in said


def test_the_incumbent_of_a_losing_candidate_is_judged_as_if_under_review(tmp_path):
    options = QUICK | {"scores": {"old": "old"}, "data": {"segments": ["channel"]}, "backtest": False}
    options["tuning"] = {"candidates": 8, "folds": 2}  # two members say too little of their luck for a clear verdict
    table = TABLE.assign(old=TABLE.a.abs().round(2) + TABLE.b.abs())
    lost, _ = gather(settings(tmp_path, table, comparison={"candidate": "old", "incumbent": "raw"}, **options))
    won, _ = gather(settings(tmp_path, table, comparison={"candidate": "raw", "incumbent": "old"}, **options))
    review = lost.incumbent_review
    assert (lost.comparison.verdict, won.comparison.verdict, won.incumbent_review) == ("worse", "better", None)
    assert review.diagnostics == won.diagnostics and all(check in won.criteria for check in review.criteria)
    assert {"robustness.stress", "segments.weak", "threshold.target"} <= {
        check.id for check in review.criteria if check.status != "not_assessed"
    }
    assert review.findings == [each for each in won.findings if each.id in {check.id for check in review.criteria}]


def test_a_lost_comparison_is_settled_by_keeping_the_raw_arm_and_not_by_dropping_the_incumbent(_lost, tmp_path):
    def findings_after(earlier, name, **options):
        config = settings(tmp_path, TABLE, previous=str(earlier.path), **QUICK | options)
        return {each.id for each in quick_run(config, tmp_path / name).record.findings if each.id.startswith("perf")}

    assert findings_after(_lost, "without-own-score") >= {"performance.comparison"}
    assert "performance.embeddings" not in findings_after(_lost, "without-embeddings")
    against_raw = quick_run(settings(tmp_path, TABLE, **EMBEDDED), tmp_path / "against-raw")
    assert "performance.comparison" in [each.id for each in against_raw.record.findings]
    assert not findings_after(against_raw, "raw-arm")


def test_the_candidates_waiver_does_not_cover_the_incumbent(_lost):
    finding = _lost.record.incumbent_review.findings[0]
    assert (finding.id, finding.severity, finding.waiver) == ("calibration.probabilities", "high", None)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (
            lambda record: record["results"]["backtest"]["pooled"]["difference"].update(low=0.2),
            "results.backtest.pooled",
        ),
        (lambda record: record["results"].pop("backtest"), "results.backtest is absent"),
        (
            lambda record: record["results"]["embeddings"]["over_best_raw"].update(verdict="better"),
            "results.embeddings",
        ),
        (lambda record: record["results"]["incumbent"]["findings"].pop(0), "results.incumbent.findings"),
        (lambda record: record["results"].pop("incumbent-probes"), "lacks a result that incumbent"),
        (lambda record: record["tuning"]["raw+tabicl"].update(bag=[]), "tuning.raw+tabicl.bag"),
    ],
)
def test_recompute_catches_an_edited_answer(lost, change, fault):
    assert fault in " ".join(riskdossier.verify(rewrite(lost, change), recompute=True).faults)


def test_luck_of_training_by_an_earlier_method_is_named_and_no_fault(lost):
    def as_earlier(record):
        record["analyses"] = [each for each in record["analyses"] if each["id"] != "training-luck"]
        record["comparison"]["training_error"] /= 2

    found = riskdossier.verify(rewrite(lost, as_earlier), recompute=True)
    assert not found.faults and "comparison: its luck of training is by a method since" in str(found.model_dump())


@pytest.mark.parametrize(
    ("file", "change", "fault"),
    [
        ("scores", lambda frame: frame, None),
        ("scores", lambda frame: frame.drop(columns=frame.filter(like="member/raw+")), "by the stored members"),
        ("scores", lambda frame: frame.assign(**{"member/raw/1": frame["member/raw/2"]}), "stored members of raw do"),
        ("backtest", lambda frame: frame.assign(own=frame.own[::-1].to_numpy()), "last period is not the holdout"),
        ("backtest", lambda frame: frame[frame["key/period"] > 1], "results.backtest.periods"),
    ],
)
def test_recompute_catches_edited_members_and_periods(lost, file, change, fault):
    path = lost / f"restricted/{file}.parquet"
    change(pd.read_parquet(io.BytesIO(path.read_bytes()))).to_parquet(path, index=False)
    reseal(lost)
    faults = riskdossier.verify(lost, recompute=True).faults
    assert fault in " ".join(faults) if fault else not faults
