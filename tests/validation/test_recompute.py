"""A trusted key can sign anything. `--recompute` finds what does not follow from the scores and the policy."""

import json
import shutil

import pytest

import riskdossier
from riskdossier.evidence.dossier import Dossier
from riskdossier.validation.recompute import judgements, recompute
from support import COMPACT, SUPPLIED, cli, payments, quick_run, reseal, rewrite, settings

WAIVER = {"owner": "Model Risk", "reason": "Known", "expires": "2999-01-01"}
FLOOR = "performance.average-precision"


@pytest.mark.parametrize(
    "path",
    [
        "models.new.holdout.average_precision.low",
        "comparison.difference.value",
        "models.old.threshold.alerts",
        "windows.holdout.rows",
        "windows.calibration.positives",
        "windows.holdout.prevalence",
    ],
)
def test_recompute_catches_a_figure_that_a_trusted_key_signed(dossier, path):
    assert riskdossier.verify(dossier, recompute=True).recomputed > 500
    part = record = json.loads((dossier / "evidence.json").read_text())
    *parents, last = path.split(".")
    for key in parents:
        part = part[key]
    part[last] += 1 if isinstance(part[last], int) else 0.01 * part[last]
    (dossier / "evidence.json").write_text(json.dumps(record))
    reseal(dossier)
    assert riskdossier.verify(dossier).ok
    assert [fault.split()[0] for fault in riskdossier.verify(dossier, recompute=True).faults] == [path]


def test_recompute_catches_a_finding_that_was_taken_out(dossier):
    record = json.loads((dossier / "evidence.json").read_text())
    removed = record["findings"].pop()["id"]
    (dossier / "evidence.json").write_text(json.dumps(record))
    reseal(dossier)
    assert removed in riskdossier.verify(dossier, recompute=True).faults[0]


@pytest.fixture(scope="module")
def _breached(tmp_path_factory):
    """A high finding, one that the policy rates low, one that it waives, and one from a gate."""
    folder, table = tmp_path_factory.mktemp("breached"), payments()
    table.loc[2400:, "b"] += 2
    table.loc[2300:, "c"] = float("nan")
    policy = {
        "criteria": {"min_average_precision": 0.99, "min_precision": 0.99},
        "severities": {"threshold.precision": "low"},
        "waivers": [{"finding": "drift.features", **WAIVER}],
    }
    return quick_run(settings(folder, table, policy=policy, **SUPPLIED), folder / "out").path


@pytest.fixture
def breached(_breached, tmp_path):
    return shutil.copytree(_breached, tmp_path / "breached")


def entries(record, name, *lists):
    found = [each for part in lists for each in record[part] if each["id"] == name]
    assert len(found) == len(lists)
    return found


def lower(name, *lists):
    return lambda record: [each.update(severity="low") for each in entries(record, name, *lists)]


def waive(record):
    entries(record, FLOOR, "findings")[0]["waiver"] = WAIVER | {"in_force": True}


def waive_in_the_policy_too(record):
    waive(record)
    record["policy"]["values"]["waivers"].append({"finding": FLOOR, "columns": [], **WAIVER})


def rate_in_the_policy_too(record):
    lower(FLOOR, "findings")(record)
    record["policy"]["values"]["severities"][FLOOR] = "low"


def drop(record):
    for part in ("criteria", "findings"):
        record[part].remove(entries(record, FLOOR, part)[0])


def drop_with_its_analysis(record):
    drop(record)
    record["analyses"].remove(entries(record, "floors", "analyses")[0])


def switch_off(record):
    drop(record)
    record["policy"]["values"]["criteria"]["min_average_precision"] = None


def pass_a_drift(record):
    entries(record, "drift.features", "criteria")[0].update(status="passed", columns=[])
    record["findings"].remove(entries(record, "drift.features", "findings")[0])


def hide_the_results(record):
    record.update(models={}, criteria=[], findings=[], diagnostics=None, comparison=None)


def drop_the_comparison(record):
    record["comparison"] = None
    record["criteria"].remove(entries(record, "performance.comparison", "criteria")[0])


def pass_off_as_carried(record):
    entries(record, FLOOR, "findings")[0].update(since="payments 0", title="All is well")


def blame_another_column(*lists):
    return lambda record: [each.update(columns=["a"]) for each in entries(record, "drift.features", *lists)]


FORGERIES = {
    "a lowered finding": (lower(FLOOR, "findings"), f"findings.{FLOOR}.severity is low"),
    "its criterion too": (lower(FLOOR, "findings", "criteria"), f"criteria.{FLOOR} is failed (low)"),
    "a gate's warning": (lower("schema.empty-columns", "findings", "checks"), "checks.schema.empty-columns.severity"),
    "a waiver": (waive, f"findings.{FLOOR}.waiver is present"),
    "a longer waiver": (
        lambda record: entries(record, "drift.features", "findings")[0]["waiver"].update(expires="3000-01-01"),
        "findings.drift.features.waiver.expires",
    ),
    "a waiver in the policy": (waive_in_the_policy_too, "policy.values.waivers"),
    "a rating in the policy": (rate_in_the_policy_too, f"policy.values.severities.{FLOOR}"),
    "a limit switched off": (switch_off, "policy.values.criteria.min_average_precision"),
    "a limit that the file leaves alone": (
        lambda record: record["policy"]["values"]["criteria"].update(score_psi=9.0),
        "policy.values.criteria.score_psi",
    ),
    "a dropped criterion": (drop, f"criteria.{FLOOR} is absent"),
    "a dropped analysis": (drop_with_its_analysis, f"criteria.{FLOOR} is absent"),
    "a passed drift": (pass_a_drift, "criteria.drift.features is passed"),
    "another column": (blame_another_column("findings"), "findings.drift.features.columns"),
    "its criterion's column too": (blame_another_column("findings", "criteria"), "criteria.drift.features is failed"),
    "a finding passed off as carried": (pass_off_as_carried, f"findings.{FLOOR}.title"),
    "another holdout": (lambda record: record["data"].update(holdout_digest="0" * 64), "data.holdout_digest"),
    "a kinder title": (lambda record: record["findings"][0].update(title="All is well"), ".title is All is well"),
    "another order": (lambda record: record["findings"].reverse(), "not in their order"),
    "no results": (hide_the_results, "name different models"),
    "another incumbent": (lambda record: record["comparison"].update(incumbent="nobody"), "other models than it has"),
    "no comparison": (drop_the_comparison, "comparison.incumbent is absent"),
    "the default policy's name": (lambda record: record["config"].update(policy=None), "config.policy"),
    "a dropped gate": (lambda record: record["checks"].pop(1), "the gate schema.labels"),
    "no drift figures": (lambda record: record["drift"].update(features=[]), "drift.features is 0 entries"),
    "an earlier day": (lambda record: record["run"].update(started="2020-01-01T00:00:00Z"), "run.started"),
}


@pytest.mark.parametrize("forgery", FORGERIES)
def test_a_resealed_judgement_is_caught(breached, forgery):
    change, fault = FORGERIES[forgery]
    assert riskdossier.verify(rewrite(breached, change)).ok
    result = riskdossier.verify(breached, recompute=True)
    assert any(fault in each for each in result.faults) and result.state is None, result.faults


def test_honest_ratings_and_waivers_pass_and_what_was_not_derived_is_named(breached):
    status, said = cli("verify", rewrite(breached, lambda _: None), "--recompute")
    assert status == 0 and "base-rate, feature-drift" in said and "not derived again: gates" in said
    assert "not derived again: policy" not in said and "not derived again: ranking" not in said


def test_the_default_policy_has_no_waivers(dossier):
    def waive_the_first(record):
        record["findings"][-1]["waiver"] = WAIVER | {"in_force": True}
        record["policy"]["values"]["waivers"] = [{"finding": record["findings"][-1]["id"], **WAIVER}]

    assert "policy.values.waivers" in riskdossier.verify(rewrite(dossier, waive_the_first), recompute=True).faults[0]


def test_compact_weights_cannot_pass_as_published(tmp_path):
    def publish(record):
        record["weights"]["tabicl"]["kind"] = "published"

    config = settings(tmp_path, embeddings={"tabicl": COMPACT["tabicl"]}, tuning={"candidates": 1, "folds": 1})
    folder = rewrite(quick_run(config, tmp_path / "out").path, publish)
    assert "weights.tabicl.kind is published" in riskdossier.verify(folder, recompute=True).faults[0]


def test_a_gate_that_was_made_to_pass_does_not_reproduce(breached, _breached):
    def pass_a_gate(record):
        entries(record, "schema.empty-columns", "checks")[0]["status"] = "passed"
        record["findings"].remove(entries(record, "schema.empty-columns", "findings")[0])

    table = _breached.parent / "table.parquet"
    assert riskdossier.reproduce(breached, data=table).ok
    result = riskdossier.reproduce(rewrite(breached, pass_a_gate), data=table)
    assert result.faults == ["schema.empty-columns is warning (medium), not passed (medium)"]


def test_a_finding_that_closes_under_another_method_moves_the_bar(breached, tmp_path):
    def by_a_later_method(name):
        def change(record):
            entries(record, name, "analyses")[0]["version"] += 1
            entries(record, FLOOR, "criteria")[0]["status"] = "passed"
            record["findings"].remove(entries(record, FLOOR, "findings")[0])

        return riskdossier.diff(breached, rewrite(shutil.copytree(breached, tmp_path / name), change)).changes

    own, other = by_a_later_method("floors"), by_a_later_method("studies")
    assert [each.item for each in own.bar] == ["floors"] and own.review
    assert not other.bar and [(each.topic, each.item) for each in other.inputs] == [("method", "studies")]


def test_findings_by_an_earlier_method_are_named_and_not_derived(breached, monkeypatch):
    monkeypatch.setattr(judgements, "FINDINGS", judgements.FINDINGS.replace(version=99))
    result = riskdossier.verify(rewrite(breached, lambda record: record["findings"].reverse()), recompute=True)
    assert result.ok and any(each.startswith("findings: they are by version") for each in result.not_recomputed)


def test_new_defaults_excuse_only_the_limits_that_the_file_leaves_alone(breached, monkeypatch):
    def change(record):
        record["policy"]["values"]["criteria"].update(stress_fall=0.3)
        switch_off(record)
        record["policy"]["values"]["severities"]["robustness.stress"] = "low"

    monkeypatch.setattr(judgements, "DEFAULT_POLICY", judgements.DEFAULT_POLICY.replace(version=99))
    result = riskdossier.verify(rewrite(breached, change), recompute=True)
    assert {fault.split()[0] for fault in result.faults} == {
        "policy.values.criteria.min_average_precision",
        "policy.values.severities.robustness.stress",
    }
    assert "policy: criteria.stress_fall has the default of an earlier release" in result.not_recomputed


def test_another_policy_file_is_caught(breached):
    with (breached / "restricted/policy.yml").open("a") as file:
        file.write("\n# changed")
    reseal(breached)
    assert "policy.sha256" in riskdossier.verify(breached, recompute=True).faults[0]


def test_results_need_the_scores_that_they_came_from(dossier):
    faults = recompute(Dossier(dossier).record, None, None).faults
    assert len(faults) == 1 and "it has no scores" in faults[0]


def test_a_stopped_runs_findings_are_checked_too(tmp_path):
    config = settings(tmp_path, payments().assign(leak=lambda frame: frame.fraud), **SUPPLIED)
    stopped, name = quick_run(config, tmp_path / "out").path, "target-exclusion.single-feature"
    assert riskdossier.verify(stopped, recompute=True).ok
    assert name in riskdossier.verify(rewrite(stopped, lower(name, "findings", "checks")), recompute=True).faults[0]


def test_a_finding_is_carried_through_versions_and_says_so_once(breached, tmp_path):
    previous, original = breached, json.loads((breached / "evidence.json").read_text())
    for version in "23":
        made = quick_run(settings(tmp_path, previous=previous, **SUPPLIED), tmp_path / version)
        (carried,), previous = (each for each in made.record.findings if each.id == FLOOR), made.path
        assert (
            carried.evidence
            == "Not assessed in this run. Earlier: " + entries(original, FLOOR, "findings")[0]["evidence"]
        )
        result = riskdossier.verify(previous, recompute=True)
        assert result.ok and any(FLOOR in each and "previous version" in each for each in result.not_recomputed)
    assert f"findings.{FLOOR}.waiver" in riskdossier.verify(rewrite(previous, waive), recompute=True).faults[0]
