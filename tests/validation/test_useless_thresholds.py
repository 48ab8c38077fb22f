"""Thresholds that deliver nothing, stated ones, and what a threshold gives away."""

import numpy as np
import pandas as pd
import pytest

import riskdossier
from riskdossier.report import wording
from support import SUPPLIED, checks_of, gather, payments, quick_run, settings

TABLE = payments(12_000)
GRADES = pd.qcut(TABLE.new, 10, labels=False) + 1


def lone(tmp_path, score, **more):
    return settings(tmp_path, TABLE.assign(new=score), train=False, scores={"new": "new"}, **more)


@pytest.mark.parametrize(
    ("score", "plan", "breach"),
    [
        (GRADES, {"alert_rate": 0.05}, "catches nothing"),
        (TABLE.new > 0.5, {"recall": 0.8}, "no better than chance"),
        (TABLE.new, {"value": 500}, "catches nothing"),
        (TABLE.new, {"value": 0}, "no better than chance"),
    ],
)
def test_no_alerts_or_nothing_but_alerts_is_a_high_finding(tmp_path, score, plan, breach):
    check = checks_of(gather(lone(tmp_path, score, threshold=plan))[0])["threshold.target"]
    assert (check.status, check.severity) == ("failed", "high") and breach in check.breach


@pytest.mark.parametrize(("top", "status"), [(0.01, "failed"), (0.04, "passed")])
def test_a_budget_that_is_mostly_unused_was_not_delivered(tmp_path, top, status):
    grades = np.searchsorted(TABLE.new.quantile([0.5, 0.8, 1 - top]), TABLE.new) + 1
    assert (
        checks_of(gather(lone(tmp_path, grades, threshold={"alert_rate": 0.05}))[0])["threshold.target"].status
        == status
    )


@pytest.mark.parametrize(("shift", "status"), [(0, "passed"), (400, "failed"), (-400, "failed")])
def test_a_queue_that_swells_or_dries_up_is_a_finding(tmp_path, shift, status):
    record, _ = gather(lone(tmp_path, TABLE.old + shift * (TABLE.index >= 9600), threshold={"recall": 0.5}))
    assert checks_of(record)["threshold.workload"].status == status


@pytest.mark.parametrize(
    ("safer", "score", "value"), [(False, TABLE.new, 0.2), (True, 1 - TABLE.new, 0.8), (True, 999 - TABLE.old, 300)]
)
def test_a_stated_cut_off_is_applied_on_the_scores_own_scale(tmp_path, safer, score, value):
    more = {"higher_is_safer": ["new"]} if safer else {}
    config = settings(tmp_path, TABLE.assign(new=score), threshold={"value": value}, **SUPPLIED | more)
    outcome = quick_run(config, tmp_path / "out")
    record, alert = outcome.record, score <= value if safer else score >= value
    assert record.subject.threshold.alerts == alert[9600:].sum() and record.own_threshold("new") == pytest.approx(value)
    rival = (TABLE.old[8400:9600] >= record.models["old"].threshold.value).sum()
    assert alert[8400:9600].sum() - 5 <= rival <= alert[8400:9600].sum()
    assert wording.threshold(record).startswith(f"At a stated cut-off of {value},")
    assert riskdossier.verify(outcome.path, recompute=True).ok


@pytest.mark.parametrize("plan", [{"recall": 0.1}, {"recall": 0.8}, {"alert_rate": 0.01}, {"alert_rate": 1e-6}])
@pytest.mark.parametrize("safer", [False, True])
def test_a_threshold_is_no_rows_exact_amount(tmp_path, plan, safer):
    amount = (10_000.01 + 1e6 * (1 - TABLE.new if safer else TABLE.new) + TABLE.amount).round(2)
    record, scores = gather(lone(tmp_path, amount, threshold=plan, higher_is_safer=["new"] if safer else []))
    assert np.abs(amount - record.own_threshold("new")).min() > 1e-4
    earlier = scores.query("window == 'calibration'")
    alerts = [earlier[name] >= record.models[name].threshold.value for name in ("new", "new:calibrated")]
    assert alerts[0].equals(alerts[1])
