"""Sentences that must not say more than the record shows."""

from datetime import date

import numpy as np
import pytest

import riskdossier
from riskdossier.report import wording
from support import SUPPLIED, gather, payments, pdf_text, settings

MARKERS = ["+ 65", "- 18", "03. High", "= x // y", "/ other"]


def report_text(config, out):
    return " ".join(pdf_text(riskdossier.run(config, out).path / "report.pdf", "-raw").split())


def test_labels_skipped_checks_pooled_groups_and_weights_read_truly(tmp_path):
    table = payments(4000)
    repeaters = table.index[table.fraud == 1]
    table.customer = table.id
    table.loc[[*repeaters[:10], *repeaters[-10:]], "customer"] = "repeater"
    table = table.assign(channel=np.resize(MARKERS, 4000), weight=np.resize([1.0, 4.0], 4000))
    table.loc[3200:, "b"] += 5
    data, policy = {"segments": ["channel"], "weight": "weight"}, {"criteria": {"feature_psi": None}}
    text = report_text(settings(tmp_path, table, data=data, policy=policy, **SUPPLIED), tmp_path / "out")
    assert all(each in text for each in MARKERS)
    assert "rows of smaller groups" in text and "with an earlier one" not in text
    assert "Drift in the features was not assessed" in text and "drifted beyond" not in text
    assert "recall by weight" in text and "By weight, the scores" in text


def test_a_stopped_run_does_not_claim_that_all_was_assessed(tmp_path):
    table = payments().assign(leak=lambda frame: frame.fraud)
    text = report_text(settings(tmp_path, table, data={"label_delay": "1d"}, embeddings={}), tmp_path / "out")
    assert "Everything about the model itself, since the run was stopped" in text and "No finding" not in text


@pytest.mark.parametrize(
    ("scale", "safer"),
    [
        (lambda p: 850 - (500 * p).round(), True),
        (lambda p: (1 - p).round(4), True),
        (lambda p: 1 - (1 - p).round(4) / 1e6, False),
    ],
)
def test_the_printed_threshold_gives_the_printed_alerts_on_the_users_column(tmp_path, scale, safer):
    table = payments().assign(new=lambda frame: scale(frame.new).round(10))
    record, scores = gather(settings(tmp_path, table, higher_is_safer=["new"] * safer, **SUPPLIED))
    _, side, value = wording.cut(record, "new").split()
    column = table.new[scores.row[scores.window == "holdout"]]
    alerts = column <= float(value) if side == "most" else column >= float(value)
    assert alerts.sum() == record.subject.threshold.alerts


def test_a_wide_interval_is_not_called_chance_and_a_waiver_ends(tmp_path):
    table = payments()
    table.new = 0.6 * table.fraud + np.random.default_rng(1).normal(size=len(table))
    waiver = {"finding": "performance.skill", "owner": "Model Risk", "reason": "a pilot", "expires": "2999-01-01"}
    config = settings(tmp_path, table, train=False, scores={"new": "new"}, policy={"waivers": [waiver]})
    record, _ = gather(config)
    assert record.subject.holdout.roc_auc.high > 0.7
    assert wording.verdict(record)[0] == "new is possibly below the policy's floor."
    assert wording.waiver(record.findings[-1], date(2999, 1, 1)) == ", waived until 2999-01-01"
    assert wording.waiver(record.findings[-1], date(2999, 1, 2)) == ", waiver expired on 2999-01-01"
