"""Stored dossiers outlive changes of method, and a later release's dossiers open here."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from pydantic import ValidationError

import riskdossier
from riskdossier.evidence.dossier import Dossier
from riskdossier.evidence.record.base import Estimate
from riskdossier.evidence.signing.attestation import SIGNOFF_PREDICATE, attest
from riskdossier.evidence.signing.keys import load_signer
from riskdossier.validation import recompute
from riskdossier.validation.analyses import ANALYSES
from riskdossier.validation.claims import claims
from riskdossier.validation.recompute import figures
from riskdossier.validation.rule import Rule
from support import ROOT, STORED, SUPPLIED, cli, payments, python, quick_run, rewrite, settings

NEW = Rule("queue.new", "A criterion of a later release", "It is breached", "Mend it.")


@pytest.mark.parametrize("name", ["approved", "trained"])
def test_a_stored_format_1_dossier_still_opens_whole(tmp_path, stored_trust, name):
    """Never regenerate tests/stored: it stands for what users have kept. `trained` is a shared copy."""
    folder, trust = STORED / name, stored_trust
    result = riskdossier.verify(folder, trust=trust, recompute=name == "approved")
    assert result.problems == [] and result.state == {"approved": "approved", "trained": "unsubmitted"}[name]
    opened = Dossier(folder).record.model_dump(mode="json", exclude_unset=True)
    assert opened == json.loads((folder / "evidence.json").read_text())
    assert riskdossier.diff(folder, folder, trust=trust).changes.none
    assert result.evidence_digest in riskdossier.render(folder, tmp_path, to="html")[0].read_text()


def recomputed_after(monkeypatch, trust, name, **changes):
    """The stored approved dossier, under a release in which one analysis has changed."""
    analyses = [replace(each, **changes) if each.id == name else each for each in ANALYSES]
    for module in (recompute, figures):
        monkeypatch.setattr(module, "ANALYSES", analyses)
    return riskdossier.verify(STORED / "approved", trust=trust, recompute=True)


def today(name):
    return next(each for each in ANALYSES if each.id == name)


@pytest.mark.parametrize("check", [NEW.skip("no data"), NEW.judge(False, "too many")], ids=["skipped", "failed"])
def test_a_criterion_that_is_added_fails_no_stored_dossier(monkeypatch, stored_trust, check):
    floors = today("floors")
    result = recomputed_after(
        monkeypatch,
        stored_trust,
        "floors",
        rules=(*floors.rules, NEW),
        judge=lambda *given: [*floors.judge(*given), check],
    )
    assert result.state == "approved" and result.recomputed > 500
    assert f"{NEW.id}: this release judges it, and the record does not" in result.not_recomputed


def test_a_method_that_changes_is_named_and_the_rest_is_still_derived(monkeypatch, stored_trust):
    def other_figures(inputs):
        half = Estimate(value=0.5, low=0.4, high=0.6)
        return {key: replace(each, roc_auc=half) for key, each in today("ranking").compute(inputs).items()}

    unversioned = recomputed_after(monkeypatch, stored_trust, "ranking", compute=other_figures)
    versioned = recomputed_after(
        monkeypatch, stored_trust, "ranking", compute=other_figures, version=99, same_figures_since=None
    )
    assert "roc_auc" in unversioned.faults[0] and versioned.state == "approved"
    named = [each.partition(":")[0] for each in versioned.not_recomputed]
    assert {"ranking", "performance.skill"} <= set(named) and "calibration" not in named
    assert 0 < versioned.recomputed < unversioned.recomputed


def test_a_change_of_criteria_alone_leaves_the_figures_derived(monkeypatch, stored_trust):
    def stricter(*_):
        return [rule.judge(False, "never good enough") for rule in today("ranking").rules]

    result = recomputed_after(monkeypatch, stored_trust, "ranking", judge=stricter, version=99, same_figures_since=1)
    named = [each.partition(":")[0] for each in result.not_recomputed]
    assert result.state == "approved" and "performance.skill" in named and "ranking" not in named


def test_an_analysis_with_its_own_result_is_derived_again(dossier, monkeypatch):
    ties = today("calibration-ties")
    result = ties.stored(Dossier(dossier).record)
    from_scores = replace(ties, needs="scores", compute=lambda _: result.replace(calibrated_models=99))
    monkeypatch.setattr(figures, "ANALYSES", [from_scores if each is ties else each for each in ANALYSES])
    faults = riskdossier.verify(dossier, recompute=True).faults
    assert [fault.split()[0] for fault in faults] == ["results.calibration-ties.calibrated_models"]


def test_every_analysis_of_the_first_release_is_still_claimed(dossier):
    first, now = (claims(Dossier(each).record) for each in (STORED / "approved", dossier))
    assert first.keys() <= {each.id for each in Dossier(dossier).record.analyses} == now.keys()
    assert all(
        set(first[each.id].criteria) <= {rule.id for rule in each.rules} for each in ANALYSES if each.id in first
    )


def from_a_later_release(record):
    record["migration"] = {"groups": [1, 2]}
    record["models"]["new"]["holdout"]["somers_d"] = {"value": 0.8, "low": 0.7, "high": 0.9}
    record["findings"][0]["owner"] = "Fraud Analytics"
    record["config"]["threshold"]["per_day"] = None
    record["config"]["capital"] = {"floor": 5}
    record["policy"]["values"]["criteria"]["max_disparity"] = 1.2
    record["analyses"].append({"id": "migration", "version": 3, "criteria": ["migration.gap"], "section": True})
    record["criteria"].append(record["criteria"][0] | {"id": "migration.gap", "status": "passed"})


def test_a_later_releases_record_opens_whole(dossier, tmp_path):
    original = shutil.copytree(dossier, tmp_path / "original")
    result = riskdossier.verify(rewrite(dossier, from_a_later_release), recompute=True)
    assert result.ok and {"migration", "migration.gap"} <= {each.partition(":")[0] for each in result.not_recomputed}
    assert json.loads(Dossier(dossier).record.to_bytes()) == json.loads((dossier / "evidence.json").read_text())
    shown = " ".join(riskdossier.render(dossier, tmp_path / "shown", to="html")[0].read_text().split())
    assert "Another release made this analysis" in shown
    assert not riskdossier.diff(original, dossier).changes.bar
    assert quick_run(settings(tmp_path, previous=dossier, **SUPPLIED), tmp_path / "next").record.previous

    looser = shutil.copytree(dossier, tmp_path / "looser")
    rewrite(looser, lambda record: record["policy"]["values"]["criteria"].update(max_disparity=2))
    assert [each.item for each in riskdossier.diff(dossier, looser).changes.bar] == ["criteria.max_disparity"]
    with pytest.raises(riskdossier.InputError, match="Upgrade riskdossier"):
        riskdossier.reproduce(dossier)  # a setting that it passed over could change the scores


@pytest.mark.parametrize(
    ("change", "command"),
    [
        (lambda record: record["criteria"][0].update(status="deferred"), "diff"),
        (lambda record: record.pop("windows"), "diff"),
        (lambda record: record["analyses"][-1].update(version=99), "verify"),
    ],
)
def test_what_cannot_be_read_says_to_upgrade(dossier, change, command):
    status, said = cli(command, rewrite(dossier, change), dossier if command == "diff" else "--recompute")
    assert status == 2 and "Upgrade riskdossier" in said and "again" not in said and "damaged" not in said


@pytest.mark.parametrize(("change", "state"), [({"scope": "cards"}, "submitted"), ({"decision": "withdraw"}, None)])
def test_a_later_releases_signoff(dossier, team, tmp_path, change, state):
    file = team.sign(dossier, "developer", "submit")
    opinion = team.verify(dossier).signoffs[0].model_dump(mode="json", exclude={"person", "keyid", "digest"})
    subject, signer = {"dossier": Dossier(dossier).statement.digest}, load_signer(tmp_path / "developer.pem")
    file.write_bytes(attest(subject, SIGNOFF_PREDICATE, opinion | change | {"person": "Someone else"}, signer))
    result = team.verify(dossier)
    assert result.state == state
    if state:
        assert (result.signoffs[0].scope, result.signoffs[0].person) == ("cards", "developer")
    else:
        assert "Upgrade riskdossier" in result.faults[0]


def test_a_trust_file_with_an_unknown_field_trusts_nobody(dossier, team):
    team.file.write_text(team.file.read_text().replace('"revoked"', '"retired"', 1))
    with pytest.raises(riskdossier.InputError, match=r"unknown field 'retired'.*upgrade"):
        team.verify(dossier)


def test_a_misspelt_field_is_an_error_when_a_record_is_built():
    with pytest.raises(ValidationError, match="hihg"):
        Estimate(value=1, low=0, high=2, hihg=3)
    with pytest.raises(ValueError, match="hihg"):
        Estimate(value=1, low=0, high=2).replace(hihg=3)


def test_a_new_analysis_is_one_file_and_one_line(tmp_path, stored_trust):
    """The example of docs/architecture.md, in a copy of the package."""
    package = tmp_path / "site/riskdossier"
    shutil.copytree(
        ROOT, package, ignore=shutil.ignore_patterns(".*", "tests", "docs", "build", "demo-dossier*", "dossiers")
    )
    name, source = re.search(r"(?ms)^```py\n# (\S+)\n(.*?)^```", (ROOT / "docs/architecture.md").read_text()).groups()
    (package / name).write_text(source)
    listing = package / "validation/analyses/__init__.py"
    listing.write_text(listing.read_text().replace('"studies",', f'"studies", "{(package / name).stem}",'))
    (tmp_path / "c.yml").write_text(json.dumps(settings(tmp_path, train=False, scores={"old": "old"})))
    code = """import json, sys, riskdossier
config, out, stored, trust = sys.argv[1:]
riskdossier.run(config, out)
old = riskdossier.verify(stored + "/approved", trust=trust, recompute=True)
checked = riskdossier.verify(out, recompute=True), old
print(json.dumps([[each.state, each.not_recomputed] for each in checked]))"""
    done = python(code, tmp_path / "c.yml", tmp_path / "out", STORED, stored_trust, PYTHONPATH=str(package.parent))
    assert done.returncode == 0, done.stderr
    (new_state, not_derived), (stored_state, lacking) = json.loads(done.stdout)
    assert (new_state, stored_state) == ("unsubmitted", "approved") and "granularity" not in str(not_derived)
    assert "granularity: this release has it, and the record does not" in lacking
    record, holdout = Dossier(tmp_path / "out").record, payments()[2400:]
    assert record.results["granularity"] == {"distinct_scores": holdout.old.nunique()}
    assert "score.granularity" in [check.id for check in record.criteria]
    assert f"{holdout.old.nunique()} distinct scores" in " ".join((tmp_path / "out/report.html").read_text().split())
