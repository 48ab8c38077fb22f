"""What the frozen threshold delivered, on tables small enough to count by hand."""

import numpy as np
import pandas as pd
import pytest

from support import checks_of, gather, settings

CALIBRATION, HOLDOUT = slice(3500, 4000), slice(4000, 5000)
ALERT = 3


def queue(caught=40, false_alarms=60):
    """Each window has 50 positives. In calibration, the top score takes 10% of the rows and 80% of the positives."""
    fraud, score = (np.arange(5000) % 20 == 0).astype(int), np.zeros(5000)
    fraud[CALIBRATION] = np.arange(500) % 10 == 0
    score[fraud == 1] = 2
    for window, hits, misses in ((CALIBRATION, 40, 10), (HOLDOUT, caught, false_alarms)):
        score[window][np.flatnonzero(fraud[window] == 1)[:hits]] = ALERT
        score[window][np.flatnonzero(fraud[window] == 0)[:misses]] = ALERT
    return pd.DataFrame({"time": pd.date_range("2024-01-01", periods=5000, freq="h"), "fraud": fraud, "new": score})


def judged(folder, table, data=None, **more):
    roles = {"id": None, "entities": []} | (data or {})
    return gather(settings(folder, table, data=roles, train=False, scores={"new": "new"}, **more))[0]


def outcome(record):
    severities = [each.severity for each in record.findings if each.id == "threshold.target"]
    return [checks_of(record)["threshold.target"].status, *severities]


@pytest.mark.parametrize(
    ("alerts", "expected"),
    [(60, ["passed"]), (109, ["passed"]), (111, ["warning", "low"]), (150, ["failed", "medium"])],
)
def test_an_alert_budget_may_be_exceeded_by_a_tenth(tmp_path, alerts, expected):
    record = judged(tmp_path, queue(false_alarms=alerts - 40), threshold={"alert_rate": 0.1})
    frozen = record.subject.threshold
    assert (frozen.value, frozen.alerts, frozen.alert_rate.value) == pytest.approx((ALERT, alerts, alerts / 1000))
    assert outcome(record) == expected


@pytest.mark.parametrize(
    ("caught", "expected"), [(37, ["passed"]), (35, ["warning", "low"]), (25, ["failed", "medium"])]
)
def test_a_recall_target_may_be_missed_by_a_tenth(tmp_path, caught, expected):
    record = judged(tmp_path, queue(caught), threshold={"recall": 0.8})
    assert (record.subject.threshold.value, record.subject.threshold.recall.value) == pytest.approx(
        (ALERT, caught / 50)
    )
    assert outcome(record) == expected


@pytest.mark.parametrize(("margin", "status"), [(-0.001, "passed"), (0.001, "failed")])
def test_the_banks_floors_apply_to_the_estimates(tmp_path, margin, status):
    precision = 40 / 100
    average_precision = 0.8 * precision + 0.2 * 50 / 110
    floors = {"min_precision": precision + margin, "min_average_precision": average_precision + margin}
    checks = checks_of(judged(tmp_path, queue(), policy={"criteria": floors}))
    assert (checks["threshold.precision"].status, checks["performance.average-precision"].status) == (status, status)


def test_a_refund_counts_by_its_size_in_the_value_caught(tmp_path):
    table = queue().assign(amount=10.0)
    table.loc[(table.index >= HOLDOUT.start) & (table.new == 2), "amount"] = -20.0
    caught = judged(tmp_path, table, {"amount": "amount"}).subject.threshold.value_caught
    assert caught.value == pytest.approx(40 * 10 / (40 * 10 + 10 * 20))
