"""One row a model, with nothing skipped."""

import json
import shutil
import zipfile
from datetime import date, timedelta

import openpyxl
import pytest

import riskdossier
from inventories import sealed_copy
from support import cli, program

TODAY = date.today()
FORMULA = '=HYPERLINK("x")</td><script>alert(1)</script>'


def day(offset):
    return TODAY + timedelta(days=offset)


@pytest.fixture
def held(tmp_path):
    return tmp_path / "held #1"


@pytest.fixture
def make(dossier, held):
    def validation(model, version="1", **fields):
        run = {"started": f"{day(int(version) - 100)}T00:00:00Z"}
        changes = {"model": {"id": model, "version": version} | fields, "run": run, "findings": []}
        return sealed_copy(dossier, held / f"{len(model)}{model[:1].isalpha() and model}/{version}", changes)

    return validation


def watch(validated, status, until, ran=0):
    """A monitoring dossier, as far as the inventory reads one."""
    digest = {"dossier_digest": riskdossier.verify(validated).dossier_digest}
    changes = {
        "model": digest,
        "run": {"started": f"{day(ran)}T00:00:00Z"},
        "status": status,
        "periods": [{"end": str(day(until))}],
    }
    return sealed_copy(validated, validated.with_name(f"{validated.name}-{status}{until}"), changes, kind="monitoring")


def rows_of(team, held, **more):
    return {each.model: each for each in riskdossier.inventory(held, trust=team.file, **more)}


def needs(row):
    return [(each.text.partition(":")[0], each.urgent) for each in row.attention]


def test_the_version_in_force_the_pending_one_and_their_findings(make, team, held):
    first, second, third = (make("cards", version, tier="high", use="Ranking") for version in "123")
    team.approve(first, day(400))
    forgotten = team.raise_finding(first, severity="medium", due=day(-1))
    team.approve(second, day(80), conditions=["Check weekly"])
    team.sign(third, "developer", "submit")
    watch(second, "red", -40, ran=-1), watch(second, "amber", -10, ran=-5), watch(first, "green", 0)
    status, said = cli("inventory", held, "--json", "--trust", team.file)
    (row,) = json.loads(said)
    expected = {
        "model": "cards",
        "version": "2",
        "state": "approved",
        "approved_until": str(day(80)),
        "pending_version": "3",
    }
    expected |= {"open_findings": 2, "overdue_findings": 1, "monitoring": "amber", "monitoring_age_days": 10}
    expected |= {"reviewer": "validator", "approved_uses": ["Ranking"], "limitations": ["Check weekly"]}
    assert status == 0 and {key: row[key] for key in expected} == expected
    red, overdue, *coming = (each["text"] for each in row["attention"])
    assert "report is red, and no one has signed it" in red and forgotten in overdue and "The approval ends" in coming
    team.sign(held / "5cards/2-red-40", "developer", "submit")
    assert forgotten in rows_of(team, held)["cards"].attention[0].text
    assert rows_of(team, held, as_of=day(81))["cards"].state == "lapsed"  # and the older approval does not come back


def test_a_damaged_or_untrusted_dossier_is_shown_as_such(make, team, held, tmp_path):
    altered, unsigned, cut, fine = map(make, ("altered", "unsigned", "cut", "fine"))
    for each in (altered, cut):
        team.approve(each, day(400))
    (altered / "report.pdf").write_bytes(b"")
    (unsigned / "attestation.json").unlink()
    (cut / "signoffs/003.json").unlink()
    (held / "torn.zip").write_bytes(riskdossier.bundle(fine, tmp_path / "whole.zip").read_bytes()[:5000])
    with zipfile.ZipFile(held / "photos.zip", "w") as other:
        other.writestr("a.txt", "")
    (held / "loop").symlink_to(held)
    rows = rows_of(team, held)
    assert {name[:8]: each.state for name, each in rows.items()} == {
        "(unknown": "damaged",
        "altered": "damaged",
        "unsigned": "damaged",
        "cut": "untrusted",
        "fine": "unsubmitted",
    }
    assert rows["altered"].approved_until is rows["altered"].dossier is None and rows["cut"].attention[0].urgent
    (tmp_path / "nobody.json").write_text("{}")
    assert riskdossier.inventory(fine, trust=tmp_path / "nobody.json")[0].state == "untrusted"


def test_a_damaged_later_dossier_is_not_hidden_behind_an_approval(make, team, held):
    team.approve(make("cards"), day(400))
    (make("cards", "2") / "report.html").unlink()
    row = rows_of(team, held)["cards"]
    assert (row.state, row.open_findings, row.overdue_findings) == ("damaged", None, None)


def test_an_older_zip_beside_its_folder_is_no_fault_and_no_approval(make, team, held):
    team.approve(folder := make("cards"), day(400))
    riskdossier.bundle(folder, held / "0-older.zip", trust=team.file)
    team.sign(folder, "validator", "object")
    for trust in (team.file, shutil.copy(team.file, team.file.with_name("fresh.json"))):
        (row,) = riskdossier.inventory(held, trust=trust)
        assert row.state == "objected" and needs(row) == [
            ("A later sign-off has set the approval aside", True),
            ("Version 1 awaits the approver", False),
        ]
    assert riskdossier.inventory(held / "0-older.zip", trust=team.file)[0].state == "untrusted"


def test_a_retired_model_stays_listed_and_a_rejected_version_is_not_pending(make, team, held):
    for model in ("gone", "kept"):
        team.approve(make(model), day(400))
    team.sign(make("gone", "2"), "approver", "retire")
    rejected = make("kept", "2")
    for role, decision in (("developer", "submit"), ("validator", "object"), ("approver", "reject")):
        team.sign(rejected, role, decision)
    found = {name: (each.state, each.version, each.pending_version) for name, each in rows_of(team, held).items()}
    assert found == {"gone": ("retired", "2", None), "kept": ("approved", "1", None)}


def test_the_policy_sets_the_review_and_the_monitoring_interval(make, team, held, tmp_path):
    for model, tier in (("late", "High"), ("odd", "1")):
        team.approve(make(model, tier=tier), day(400))
    watch(held / "4late/1", "green", -32)
    (policy := tmp_path / "policy.yml").write_text("tiers: {high: {approval_months: 2, monitoring_days: 31}}")
    rows = rows_of(team, held, policy=policy)
    assert needs(rows["late"]) == [("Monitoring is overdue", True), ("Its tier calls for a review", False)]
    assert ("The policy has no limits for its tier", True) in needs(rows["odd"])
    assert needs(rows_of(team, held)["late"]) == []


def test_the_workbook_and_the_page_keep_text_as_text_and_the_page_sorts_and_filters(make, team, held, tmp_path):
    from playwright.sync_api import sync_playwright

    team.approve(make("cards", owner="+1"), day(10))
    team.approve(make("loans", owner="@risk"), day(400))
    team.raise_finding(make(FORMULA, use="-2+3"), due=day(-1), title=FORMULA)
    assert cli("inventory", held, "--out", tmp_path / "out", "--trust", team.file)[0] == 0
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "out/inventory.xlsx") for row in sheet for cell in row]
    assert {FORMULA, "+1", "@risk", "-2+3"} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)

    events = []
    with sync_playwright() as driver:
        page = driver.chromium.launch(
            executable_path=program("chromium"), args=["--disable-background-networking"]
        ).new_page()
        for event in ("request", "console", "pageerror", "dialog"):
            page.on(event, lambda happened: events.append(happened))
        page.goto((tmp_path / "out/inventory.html").as_uri())

        def shown():
            return page.locator("#models tbody tr:visible td:first-child b").all_inner_texts()

        assert "overdue" in page.locator(".items li").first.inner_text() and len(events) == 1
        for width in (400, 1400):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        for expected in (["cards", "loans", FORMULA], ["loans", "cards", FORMULA]):
            page.get_by_role("button", name="Approved until").click()
            assert shown() == expected
        page.select_option("#status", "approved")
        page.fill("#search", "@RISK")
        assert shown() == ["loans"] and len(events) == 1
        page.locator("#models tbody tr:visible a").click()
        assert "Model validation report" in page.content()
