"""Which changes call for review again, and that their opposites do not."""

import json

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import riskdossier
from support import SUPPLIED, payments, quick_run, settings

FLOOR = "performance.average-precision"
UNMET = {"criteria": {"min_average_precision": 0.99}}


def version(folder, table=None, **more):
    return quick_run(settings(folder, table, **SUPPLIED | more), folder / "dossier").path


def pair(tmp_path, old, new):
    return version(tmp_path / "old", **old), version(tmp_path / "new", **new)


def rules(old, new):
    return [trigger.rule for trigger in riskdossier.diff(old, new).changes.review]


def moved(old, new):
    return [change.item for change in riskdossier.diff(old, new).changes.bar]


def waiver(expires):
    return {"waivers": [{"finding": FLOOR, "owner": "Model Risk", "reason": "A pilot", "expires": expires}]}


@pytest.mark.parametrize(("factor", "expected"), [(0.98, ["fall"]), (1.02, [])])
def test_a_fall_beyond_the_older_policys_limit_needs_review_and_a_rise_never(tmp_path, factor, expected):
    before = payments()
    after = before.assign(new=before.new * np.random.default_rng(0).uniform(0.2, 1, len(before)))
    was, now = (average_precision_score(each.fraud[2400:], each.new[2400:]) for each in (before, after))
    policy = {
        "review": {"fall": factor * (was - now), "new_finding": None, "alert_ratio": None, "operating_fall": None}
    }
    old, new = pair(tmp_path, {"table": before, "policy": policy}, {"table": after, "policy": policy})
    assert (rules(old, new), rules(new, old)) == (expected, [])


def test_a_severe_finding_needs_review_once_its_waiver_is_gone(tmp_path):
    old, new = pair(tmp_path, {"policy": UNMET | waiver("2999-01-01")}, {"policy": UNMET})
    assert rules(old, new) == ["new_finding"]


def test_a_known_finding_needs_review_once_it_is_rated_severe(tmp_path):
    old, new = pair(tmp_path, {"policy": UNMET | {"severities": {FLOOR: "medium"}}}, {"policy": UNMET})
    assert rules(old, new) == ["new_finding"]


def test_a_severe_finding_that_was_known_needs_no_second_review(tmp_path):
    old, new = pair(tmp_path, {"policy": UNMET}, {"policy": UNMET, "prose": {"purpose": "Reworded."}})
    assert rules(old, new) == []


@pytest.mark.parametrize(("level", "expected"), [("high", []), ("medium", ["new_finding"]), ("low", ["new_finding"])])
def test_the_policy_says_whether_a_new_medium_finding_needs_review(tmp_path, level, expected):
    policy = {"review": {"new_finding": level}}
    old, new = pair(tmp_path, {"policy": policy}, {"policy": policy | {"criteria": {"min_precision": 0.99}}})
    assert rules(old, new) == expected


def test_a_finding_is_closed_only_by_passing_its_check(tmp_path):
    old, unchecked = pair(tmp_path, {"policy": UNMET}, {})
    met = version(tmp_path / "met", policy={"criteria": {"min_average_precision": 0.01}})
    for new, topic in ((unchecked, "no longer assessed"), (met, "closed")):
        assert [(each.item, each.topic) for each in riskdossier.diff(old, new).changes.findings] == [(FLOOR, topic)]


@pytest.mark.parametrize(
    ("strict", "loose", "item"),
    [
        ({"threshold": {"alert_rate": 0.05}}, {"threshold": {"alert_rate": 0.06}}, "threshold"),
        ({}, {"policy": {"review": {"fall": None}}}, "review.fall"),
        ({}, {"policy": {"review": {"changes": ["features", "candidate"]}}}, "review.changes"),
    ],
    ids=["a larger alert budget", "a limit switched off", "fewer topics for review"],
)
def test_loosening_moves_the_bar_and_tightening_does_not(tmp_path, strict, loose, item):
    old, new = pair(tmp_path, strict, loose)
    assert (moved(old, new), moved(new, old)) == ([item], [])
    assert "moved_bar" in rules(old, new)


def test_another_kind_of_threshold_moves_the_bar_either_way(tmp_path):
    old, new = pair(tmp_path, {"threshold": {"recall": 0.8}}, {"threshold": {"alert_rate": 0.05}})
    assert moved(old, new) == moved(new, old) == ["threshold"]


def test_extending_a_waiver_moves_the_bar(tmp_path):
    old, new = pair(tmp_path, {"policy": UNMET | waiver("2998-01-01")}, {"policy": UNMET | waiver("2999-01-01")})
    assert (moved(old, new), rules(old, new)) == ([FLOOR], ["moved_bar"])


def test_easing_one_of_the_banks_own_expectations_moves_the_bar(tmp_path):
    def suite(most):
        bounded = {"type": "expect_column_values_to_be_between", "kwargs": {"column": "a", "max_value": most}}
        (tmp_path / f"{most}.json").write_text(json.dumps({"expectations": [bounded]}))
        return {"policy": {"expectations": str(tmp_path / f"{most}.json")}}

    old, new = pair(tmp_path, suite(10), suite(1000))
    assert (moved(old, new), rules(old, new)) == (["expectations.column-values-to-be-between.a"], ["moved_bar"])
