import json
import re

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import riskdossier
from riskdossier.core import machine
from riskdossier.evidence.dossier import Dossier
from support import QUICK, SUPPLIED, cli, payments, pdf_text, quick_run, settings

DATA = {"segments": ["channel"], "amount": "amount"}
WORSE = payments().assign(new=lambda frame: frame.new * np.random.default_rng(0).random(3000) ** 4)


def second(tmp_path, table=None, data=DATA, name="second", **more):
    return quick_run(settings(tmp_path, table, data=data, **SUPPLIED | more), tmp_path / name).path


def rules(result):
    return [trigger.rule for trigger in result.changes.review]


def test_two_runs_of_one_config_give_one_line(tmp_path):
    one, other = (quick_run(settings(tmp_path / name, **QUICK), tmp_path / name / "out").path for name in "ab")
    status, said = cli("diff", one, other)
    assert status == 0 and said.startswith("No change") and said.count("\n") == 1


def test_a_fall_is_paired_in_any_file_order(dossier, tmp_path):
    new = second(tmp_path, WORSE.sample(frac=1, random_state=0))
    result = riskdossier.diff(dossier, new, out=tmp_path / "shown")
    before, after = payments()[2400:], WORSE[2400:]
    fall = average_precision_score(after.fraud, after.new) - average_precision_score(before.fraud, before.new)
    assert (
        result.changes.comparable
        and "fall" in rules(result)
        and result.changes.cause.endswith("only this changed: data.")
    )
    assert result.changes.results[0].paired.value == pytest.approx(fall)
    cuts = [
        json.loads((each / "evidence.json").read_text())["models"]["new"]["threshold"]["value"]
        for each in (dossier, new)
    ]
    was, now, turnover = before.new >= cuts[0], after.new >= cuts[1], result.changes.turnover
    assert (turnover.alerts_gained, turnover.positives_lost) == ((now & ~was).sum(), before.fraud[was & ~now].sum())
    status, said = cli("diff", dossier, new)
    assert status == 1 and re.findall(r"^(\d)\. ", said, re.M) == list("1234567")
    assert json.loads(cli("diff", dossier, new, "--json")[1])["needs_review"]
    assert "Was the bar moved?" in pdf_text(tmp_path / "shown/diff.pdf") and "alerts gained" in (
        tmp_path / "shown/diff.html"
    ).read_text().replace("\n", " ")

    shared = riskdossier.diff(riskdossier.bundle(dossier, tmp_path / "old.zip"), new).changes
    assert (
        shared.comparable
        and shared.results[0].paired is None
        and shared.turnover is None
        and shared.review == result.changes.review
    )


def test_rows_are_matched_without_an_id(tmp_path):
    daily, data = (lambda table: table.drop(columns="id").assign(time=table.time.dt.floor("D"))), {"id": None}
    old = second(tmp_path, daily(payments()), data, "old")
    shuffled = riskdossier.diff(
        old, second(tmp_path, daily(WORSE).sample(frac=1, random_state=0), data, "shuffled")
    ).changes
    narrower = riskdossier.diff(old, second(tmp_path, daily(WORSE).drop(columns="b"), data, "narrower")).changes
    both = riskdossier.diff(
        old, second(tmp_path, daily(WORSE).drop(columns="b").sample(frac=1, random_state=0), data, "both")
    ).changes
    assert (
        shuffled.results[0].paired == narrower.results[0].paired is not None and shuffled.turnover == narrower.turnover
    )
    assert both.results[0].paired is None and "cannot be matched" in both.comparability
    assert "Several inputs changed" in narrower.cause and "a change of features: b" in [
        each.reason for each in narrower.review
    ]


def test_rows_that_only_their_place_tells_apart(tmp_path):
    table, data = payments()[["time", "fraud", "old", "new"]], {"id": None, "entities": []}
    table = table.assign(time=table.time.dt.floor("D"))
    old, new = (second(tmp_path, table.assign(new=table.new * f), data, f"by{f}") for f in (1, 0.9))
    changes = riskdossier.diff(old, new).changes
    assert changes.results and set(changes.turnover.model_dump().values()) == {0}


def test_another_holdout_gets_no_paired_claim(dossier, tmp_path):
    table = WORSE.copy()
    table.loc[2999, "fraud"] ^= 1
    changes = riskdossier.diff(dossier, second(tmp_path, table)).changes
    assert (
        not changes.comparable
        and changes.results
        and not any(each.paired for each in changes.results)
        and changes.turnover is None
    )


@pytest.mark.parametrize(
    ("more", "item"),
    [
        ({"policy": {"criteria": {"feature_psi": 0.9}}}, "criteria.feature_psi"),
        ({"policy": {"criteria": {"min_roc_auc": 0.55}}}, "criteria.min_roc_auc"),
        ({"policy": {"criteria": {"score_psi": None}}}, "drift.score"),
        ({"policy": {"gates": {"min_positives": {"holdout": 3}}}}, "gates.min_positives.holdout"),
        ({"policy": {"severities": {"performance.skill": "low"}}}, "severities.performance.skill"),
        ({"policy": {"review": {"moved_bar": False, "changes": []}}}, "review.moved_bar"),
        (
            {"policy": {"waivers": [{"finding": "drift.score", "owner": "o", "reason": "r", "expires": "2999-01-01"}]}},
            "drift.score",
        ),
        ({"threshold": {"recall": 0.5}}, "threshold"),
        ({"scores": {"old": "a", "new": "new"}}, "incumbent"),
        ({"data": {"amount": "amount"}}, "segments.weak"),
        ({"data": {"segments": ["flag"], "amount": "amount"}}, "results by channel"),
        ({"data": DATA | {"entities": ["old_customer"], "exclude": ["customer"]}}, "intervals that allow for customer"),
    ],
)
def test_a_moved_bar_needs_review_by_the_older_policy(dossier, tmp_path, more, item):
    table = payments().assign(old_customer=lambda frame: frame.customer.str[:-1])
    result = riskdossier.diff(dossier, second(tmp_path, table, **more))
    assert "moved_bar" in rules(result) and item in [change.item for change in result.changes.bar]


def test_weaker_scores_under_the_incumbents_name_move_the_bar(dossier, tmp_path):
    table = payments()
    weaker = second(tmp_path, table.assign(old=table.old * np.random.default_rng(0).random(3000) ** 4))
    assert [each.item for each in riskdossier.diff(dossier, weaker).changes.bar] == ["incumbent's average precision"]
    assert not riskdossier.diff(weaker, dossier).changes.bar


def test_a_tighter_policy_and_new_prose_need_no_review(dossier, tmp_path):
    policy = {
        "criteria": {"feature_psi": 0.2, "min_precision": 0.01},
        "review": {"new_finding": "medium"},
        "severities": {"drift.score": "high"},
    }
    result = riskdossier.diff(dossier, second(tmp_path, policy=policy, prose={"purpose": "New."}))
    assert (
        not result.needs_review
        and not result.changes.bar
        and {"policy", "description"} <= {each.topic for each in result.changes.inputs}
    )


def test_nothing_on_one_side_only_is_dropped(dossier, tmp_path):
    changes = riskdossier.diff(dossier, second(tmp_path, scores={"old": "old", "other": "new"})).changes
    moved = {each.model: (each.old is None, each.new is None) for each in changes.results}
    assert (moved["new"], moved["other"]) == (
        (False, True),
        (True, False),
    ) and "a change of candidate" in changes.review[-1].reason


def test_a_stopped_run_changes_no_candidate(dossier, tmp_path):
    stopped = second(tmp_path, policy={"gates": {"min_positives": {"holdout": 500}}})
    for pair in ((dossier, stopped), (stopped, dossier)):
        changes = riskdossier.diff(*pair).changes
        assert "A gate stopped" in changes.cause and "candidate" not in [each.topic for each in changes.inputs]


def test_other_code_a_new_verdict_and_a_reversed_threshold_show(dossier, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "software", lambda: {"riskdossier": "patched"})
    table = payments().assign(new=lambda frame: 999 - frame.old)
    other = second(tmp_path, table, higher_is_safer=["new"])
    changes, old = riskdossier.diff(dossier, other).changes, Dossier(dossier).record
    assert [each.item for each in changes.inputs if each.topic == "packages"] == ["riskdossier"]
    moved = {each.figure: each for each in changes.results}
    assert moved["threshold"].new == 999 - old.models["old"].threshold.value
    assert moved["gain, lower bound"].model == "verdict, better to inconclusive"


def test_a_failed_gate_and_an_altered_dossier(dossier, tmp_path):
    stopped = second(tmp_path, payments().assign(leak=lambda frame: frame.fraud))
    assert rules(riskdossier.diff(dossier, stopped))[:2] == ["failed_gate", "new_finding"]
    (stopped / "report.pdf").write_text("")
    status, said = cli("diff", dossier, stopped)
    assert status == 1 and "altered: report.pdf" in said and "2." not in said.replace(str(tmp_path), "")


def test_a_version_carries_findings_forward(tmp_path):
    table = payments()
    table.loc[2400:, "b"] += 2
    first = second(
        tmp_path, table, name="first", policy={"criteria": {"min_average_precision": 0.99, "min_precision": 0.99}}
    )
    config = settings(
        tmp_path, table, data=DATA, previous=first, policy={"criteria": {"min_precision": 0.01}}, **SUPPLIED
    )
    record = riskdossier.run(config | {"model": {"id": "payments", "version": "2"}}, tmp_path / "next").record
    found = {each.id: each for each in record.findings}
    assert (
        found["drift.features"].since == "payments 1"
        and "Not assessed in this run" in found["performance.average-precision"].evidence
    )
    assert [(each.topic, each.item) for each in record.previous.changes.findings] == [("closed", "threshold.precision")]
    assert record.previous.dossier_digest == riskdossier.verify(first).dossier_digest
    assert "Changes since the previous version" in pdf_text(tmp_path / "next/report.pdf")
