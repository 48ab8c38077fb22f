"""Planted weaknesses become findings, and noise does not."""

from datetime import date, timedelta

import numpy as np
import pytest
from scipy.special import logit
from sklearn.metrics import average_precision_score

from riskdossier.report import wording
from support import SUPPLIED, checks_of, gather, payments, quick_run, settings

LONE = {"train": False, "scores": {"new": "new"}}
ROWS = 30_000
NOISE = np.random.default_rng(9).normal(size=ROWS)


def judged(tmp_path, table, options=LONE, **more):
    record, _ = gather(settings(tmp_path, table, data={"segments": ["channel"], "amount": "amount"}, **options, **more))
    return record, {
        name: check
        for name, check in checks_of(record).items()
        if check.status in ("failed", "warning") and name != "environment.lock"
    }


def test_a_sound_model_with_a_real_gain_fails_nothing(tmp_path):
    table = payments(ROWS)
    record, breaches = judged(tmp_path, table, SUPPLIED)
    # Even the true probability catches less in a channel where risk is lower, and that gap is reported.
    assert {name: (each.status, each.severity) for name, each in breaches.items()} == {
        "segments.weak": ("warning", "low")
    }
    assert (record.comparison.candidate, record.comparison.verdict) == ("new", "better")
    assert (
        wording.probabilities(record).startswith("Yes")
        and checks_of(record)["robustness.stress"].status == "not_assessed"
    )
    holdout, frozen = table[-record.windows["holdout"].rows :], record.subject.threshold
    alerts, frauds = holdout[holdout.new >= frozen.value], holdout[holdout.fraud == 1]
    assert (frozen.alerts, frozen.precision.value, frozen.recall.value) == pytest.approx(
        (len(alerts), alerts.fraud.mean(), alerts.fraud.sum() / len(frauds))
    )
    assert frozen.value_caught.value == pytest.approx((alerts.amount * alerts.fraud).sum() / frauds.amount.sum())
    assert frozen.alerts_per_day == pytest.approx(len(alerts) / 12, rel=0.03)
    seen = set(table[: -len(holdout)].query("fraud == 1").customer)
    histories = {each.name: each.rows for each in record.diagnostics.entities["customer"]}
    assert histories["positive before"] == holdout.customer.isin(seen).sum()


def test_a_gain_of_0_003_on_75_positives_is_inconclusive(tmp_path):
    table = payments(ROWS)
    holdout = table.index >= 24_000
    table.loc[table.index[holdout & (table.fraud == 1)][75:], "fraud"] = 0
    table["new"] = NOISE + 3 * table.fraud
    best = average_precision_score(table.fraud[holdout], table.new[holdout])
    rivals = (table.new + np.random.default_rng(seed).normal(0, 0.1, ROWS) for seed in range(500))
    table["old"] = next(
        each
        for each in rivals
        if abs(best - average_precision_score(table.fraud[holdout], each[holdout]) - 0.003) < 3e-4
    )
    found = judged(tmp_path, table, SUPPLIED)[0].comparison
    assert (
        found.difference.value == pytest.approx(0.003, abs=5e-4)
        and found.verdict == "inconclusive"
        and found.detectable_gain > 0.01
    )


@pytest.mark.parametrize("scale", [lambda p: (999 * p**0.2).round(), logit], ids=["0-999", "log-odds"])
def test_other_scales_are_never_read_as_probabilities(tmp_path, scale):
    record, _ = judged(tmp_path, payments(ROWS).assign(new=lambda frame: scale(frame.new.clip(1e-6))))
    given, mapped = record.models["new"], record.models["new:calibrated"]
    assert (given.holdout.brier, given.holdout.log_loss, given.calibration, record.comparison) == (None,) * 4
    assert mapped.holdout.average_precision == given.holdout.average_precision
    assert mapped.calibration.observed_over_expected.value == pytest.approx(1, abs=0.2) and wording.probabilities(
        record
    ).startswith("No")


def test_one_useless_model_is_never_preferred_to_another(tmp_path):
    table = payments(ROWS)
    record, breaches = judged(tmp_path, table.assign(old=NOISE, new=NOISE + 0.4 * table.fraud), SUPPLIED)
    assert record.comparison.difference.low > 0.005 and record.comparison.verdict == "inconclusive"
    assert record.findings[0].id == "performance.skill" and "performance.comparison" not in breaches


def test_no_win_is_claimed_over_a_score_where_higher_is_safer(tmp_path):
    table = payments(ROWS)
    plain, _ = judged(tmp_path, table, SUPPLIED)
    unsaid, _ = judged(tmp_path, table.assign(old=999 - table.old), SUPPLIED)
    said, _ = judged(tmp_path, table.assign(old=999 - table.old), SUPPLIED, higher_is_safer="old")
    assert (unsaid.comparison.verdict, unsaid.findings[0].id) == ("inconclusive", "performance.direction")
    assert "old ranks backwards" in wording.verdict(unsaid)[0]
    assert said.comparison.difference.value == plain.comparison.difference.value and said.findings == plain.findings


def test_a_weak_segment_and_a_burdened_one(tmp_path):
    table = payments(ROWS)
    app = table.channel == "app"
    table.loc[app, "new"] = np.random.default_rng(0).permutation(table.new[app].to_numpy())
    table.loc[table.channel == "shop", "new"] **= 0.4
    record, breaches = judged(tmp_path, table)
    flags = {each.name: (each.weak, each.burdened) for each in record.diagnostics.segments["channel"]}
    assert flags == {"web": (False, False), "shop": (False, True), "app": (True, False)}
    assert breaches["segments.weak"].columns == breaches["segments.false-alarms"].columns == ["channel"]


def test_a_segment_with_one_class_is_undefined(tmp_path):
    table = payments(ROWS)
    table.loc[table.index[table.fraud == 0][-200:], "channel"] = "branch"
    branch = next(each for each in judged(tmp_path, table)[0].diagnostics.segments["channel"] if each.name == "branch")
    assert (branch.average_precision, branch.roc_auc, branch.recall, branch.weak) == (None, None, None, False)


def test_decay_and_drift(tmp_path):
    table = payments(ROWS)
    table.loc[28_500:, "new"] = table.new[28_500:].to_numpy()[::-1]
    table.loc[24_000:, "b"] += 1
    table.loc[24_000:, "new"] /= 5
    table.loc[table.index[(table.index < 21_000) & (NOISE > 0)], "fraud"] = 0
    _, breaches = judged(tmp_path, table)
    assert {
        "stability.periods",
        "drift.score",
        "drift.base-rate",
        "threshold.target",
        "calibration.probabilities",
    } <= set(breaches)
    assert breaches["drift.features"].columns == ["b"]


@pytest.mark.parametrize(
    ("days", "columns", "waived"), [(1, [], True), (-2, [], False), (1, ["b"], True), (1, ["a"], False)]
)
def test_a_waiver_stays_visible_and_has_limits(tmp_path, days, columns, waived):
    table = payments()
    table.loc[2400:, "b"] += 2
    waiver = {
        "finding": "drift.features",
        "owner": "Model Risk",
        "reason": "Known",
        "expires": str(date.today() + timedelta(days)),
        "columns": columns,
    }
    policy = {
        "waivers": [waiver],
        "severities": {"drift.features": "high"},
        "criteria": {"min_average_precision": 0.99},
    }
    found = {
        each.id: each
        for each in quick_run(settings(tmp_path, table, policy=policy, **LONE), tmp_path / "out").record.findings
    }
    assert (found["drift.features"].severity, found["drift.features"].waived) == ("high", waived)
    assert "performance.average-precision" in found


def test_a_waiver_for_columns_covers_no_finding_without_them(tmp_path):
    waiver = {"finding": "performance.skill", "owner": "o", "reason": "r", "expires": "2999-01-01", "columns": ["a"]}
    record, _ = judged(tmp_path, payments().assign(new=NOISE[:3000]), policy={"waivers": [waiver]})
    assert (record.findings[0].id, record.findings[0].waived) == ("performance.skill", False)


def test_an_entity_column_with_one_value_groups_nothing(tmp_path):
    record, _ = judged(tmp_path, payments().assign(customer="one"))
    assert record.subject.skilled and "no-entities" in [each.id for each in record.shortcomings]


def test_a_waiver_never_lifts_a_gate(tmp_path):
    name = "target-exclusion.single-feature"
    policy = {
        "waivers": [{"finding": name, "owner": "o", "reason": "r", "expires": "2999-01-01"}],
        "severities": {name: "low"},
    }
    outcome = quick_run(
        settings(tmp_path, payments().assign(leak=lambda frame: frame.fraud), policy=policy, **LONE), tmp_path / "out"
    )
    assert not outcome.passed and (outcome.record.findings[0].severity, outcome.record.findings[0].waiver) == (
        "high",
        None,
    )


def test_shortcomings_follow_the_run(tmp_path):
    def ids(name, table, **more):
        return {
            each.id
            for each in quick_run(settings(tmp_path, table, **LONE, **more), tmp_path / name).record.shortcomings
        }

    bare = ids("a", payments(), data={"entities": []}, prose={"shortcomings": ["Ours."]})
    full = ids("b", payments(ROWS), data={"label_delay": "1d"})
    assert bare - full == {"few-positives", "few-calibration-positives", "no-entities", "no-label-delay", "author-1"}
