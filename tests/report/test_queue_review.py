"""Changes that leave average precision as it was, and still need a person to look."""

import json

import pytest

import riskdossier
from support import cli, payments, pdf_text, quick_run, settings

TABLE = payments(12_000).assign(easy=lambda frame: frame.fraud * (frame.new > 0.15))
TABLE["new"] = (999 * TABLE.new**0.3).round()
CUTS = ["2024-01-10", "2024-01-20", "2024-01-30", "2024-02-10"]
DATA = {"label_delay": "2d", "exclude": ["old", "easy"]}


def config_of(folder, table=TABLE, data=None, **more):
    options = {"train": False, "scores": {"new": "new"}, "windows": {"cuts": CUTS}} | more
    return settings(folder, table, data=DATA | (data or {}), **options)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    return quick_run(config_of(folder), folder / "out")


def changes_from(first, tmp_path, *given, **more):
    return riskdossier.diff(first.path, quick_run(config_of(tmp_path, *given, **more), tmp_path / "out").path).changes


@pytest.mark.parametrize(
    ("shift", "rules"),
    [(300, {"alert_ratio", "operating_fall", "new_finding"}), (-150, {"alert_ratio", "operating_fall"}), (5, set())],
)
def test_a_shift_in_the_holdouts_scores(first, tmp_path, shift, rules):
    changes = changes_from(first, tmp_path, TABLE.assign(new=TABLE.new + shift * (TABLE.time >= CUTS[3])))
    assert {each.rule for each in changes.review} == rules


def test_a_refitted_threshold_hides_nothing(first, tmp_path):
    table = TABLE.assign(new=TABLE.new + 150)
    second = riskdossier.run(config_of(tmp_path, table, previous=first.path), tmp_path / "out")
    record, earlier = second.record, first.record.subject.threshold.value
    holdout = table[table.time >= CUTS[3]][: record.windows["holdout"].rows]
    alerts, changes = (holdout.new >= earlier).sum(), record.previous.changes
    assert record.subject.threshold.alerts == first.record.subject.threshold.alerts
    assert (changes.earlier_threshold.value, changes.earlier_threshold.delivered.alerts) == (earlier, alerts)
    assert [each.rule for each in changes.review] == ["alert_ratio"]
    assert f"at least {earlier:g}, gives {alerts:,} alerts" in " ".join(
        pdf_text(second.path / "report.pdf", "-l", "1").split()
    )
    zips = [riskdossier.bundle(each.path, tmp_path / f"{at}.zip") for at, each in enumerate((first, second))]
    for pair in ((first.path, second.path), zips):
        status, said = cli("diff", *pair)
        assert status == 1 and f"gives {alerts:,} alerts" in said


def test_run_says_in_the_terminal_that_review_is_needed(first, tmp_path):
    config = config_of(tmp_path, TABLE.assign(new=TABLE.new + 150), previous=str(first.path))
    (tmp_path / "c.yml").write_text(json.dumps(config))
    assert "calls for review again" in cli("run", tmp_path / "c.yml", "--out", tmp_path / "out")[1]


def test_a_moved_threshold_whose_effect_cannot_be_seen_needs_review(first, tmp_path):
    second = quick_run(config_of(tmp_path, TABLE.assign(new=TABLE.new + 150)), tmp_path / "out")
    (trigger,) = riskdossier.diff(first.path, riskdossier.bundle(second.path, tmp_path / "new.zip")).changes.review
    assert "cannot be seen without" in trigger.reason


@pytest.mark.parametrize(
    ("table", "more", "item"),
    [
        (TABLE, {"data": {"target": "easy", "exclude": ["old", "fraud"]}}, "data.target"),
        (TABLE.assign(fraud=TABLE.fraud * (TABLE.new > 450)), {}, "labels of the same period"),
        (TABLE, {"data": {"label_delay": "36h"}}, "data.label_delay"),
        (TABLE, {"data": {"label_delay": None}}, "data.label_delay"),
        (TABLE, {"data": {"labels_as_of": "2024-06-01"}}, "data.labels_as_of"),
        (TABLE, {"windows": {"cuts": [*CUTS[:3], "2024-02-19"]}}, "holdout"),
        (TABLE[TABLE.time < "2024-02-21"], {}, "holdout"),
    ],
)
def test_an_easier_exam_moves_the_bar(first, tmp_path, table, more, item):
    changes = changes_from(first, tmp_path, table, **more)
    assert item in [each.item for each in changes.bar] and "moved_bar" in [each.rule for each in changes.review]


@pytest.mark.parametrize(
    ("table", "more"),
    [
        (TABLE.rename(columns={"fraud": "is_fraud"}), {"data": {"target": "is_fraud"}}),
        (TABLE, {"data": {"label_delay": "48h"}}),
        (TABLE, {"data": {"label_delay": "3d"}}),
    ],
)
def test_another_name_or_a_longer_delay_moves_no_bar(first, tmp_path, table, more):
    assert not changes_from(first, tmp_path, table, **more).bar


ROLLED = {"windows": {"cuts": ["2024-01-13", "2024-01-23", "2024-02-02", "2024-02-13"]}}


@pytest.mark.parametrize(
    ("table", "items"),
    [
        (TABLE, []),
        (TABLE[TABLE.time >= "2024-01-04"], []),
        (TABLE.assign(fraud=TABLE.fraud * (TABLE.new > 450)), ["labels of the same period"]),
        (
            TABLE.assign(fraud=TABLE.fraud * (TABLE.new > 450))[TABLE.time >= "2024-01-04"],
            ["labels of the same period"],
        ),
    ],
)
def test_rolled_cuts_hide_no_easier_labels(first, tmp_path, table, items):
    assert [each.item for each in changes_from(first, tmp_path, table, **ROLLED).bar] == items


@pytest.mark.parametrize("cuts", [{}, ROLLED])
@pytest.mark.parametrize(("weight", "items"), [(5, ["weight of a negative"]), (10, [])])
def test_lighter_negatives_move_the_bar(tmp_path, cuts, weight, items):
    def weighted(name, each, **more):
        (folder := tmp_path / name).mkdir()
        table = TABLE.assign(w=TABLE.fraud + (1 - TABLE.fraud) * each)
        return quick_run(config_of(folder, table, {"weight": "w"}, **more), folder / "out").path

    changes = riskdossier.diff(weighted("old", 10), weighted("new", weight, **cuts)).changes
    assert [each.item for each in changes.bar] == items
