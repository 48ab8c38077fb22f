"""A waiver covers what it names, until the day that it names."""

from datetime import UTC, datetime, timedelta

import pytest

from support import checks_of, gather, payments, settings


def drifted(folder, **policy):
    table = payments()
    table.loc[2400:, ["b", "c"]] += 2
    return gather(settings(folder, table, policy=policy, train=False, scores={"new": "new"}))[0]


def waiver(finding, **more):
    return {"finding": finding, "owner": "Model Risk", "reason": "Known", "expires": "2999-01-01"} | more


def waived(record):
    return [each.id for each in record.findings if each.waived]


def test_findings_are_listed_by_severity_and_a_waiver_moves_only_its_own_to_the_end(tmp_path):
    floors = {"min_average_precision": 0.99, "min_precision": 0.99}
    record = drifted(tmp_path, criteria=floors, waivers=[waiver("drift.features")])
    assert waived(record) == ["drift.features"] == [record.findings[-1].id]
    severities = [each.severity for each in record.findings[:-1]]
    order = ["high", "medium", "low"]
    assert severities == sorted(severities, key=order.index) and set(severities) == set(order)


@pytest.mark.parametrize(("columns", "expected"), [(["b"], []), (["a", "b", "c"], ["drift.features"])])
def test_a_waiver_for_columns_must_name_all_of_the_findings(tmp_path, columns, expected):
    record = drifted(tmp_path, waivers=[waiver("drift.features", columns=columns)])
    assert sorted(checks_of(record)["drift.features"].columns) == ["b", "c"] and waived(record) == expected


@pytest.mark.parametrize("days", [-1, 0])
def test_a_waiver_holds_through_its_last_day_and_no_longer(tmp_path, days):
    last_day = datetime.now(UTC).date() + timedelta(days)
    record = drifted(tmp_path, waivers=[waiver("drift.features", expires=str(last_day))])
    assert waived(record) == (["drift.features"] if record.run.started.date() <= last_day else [])
