"""What a committee is told, and the shape of the report behind it."""

import json
import re
import subprocess

import numpy as np
import pytest
from scipy.special import expit, logit

import riskdossier
from riskdossier.core.text import fixed
from riskdossier.report import page_one, wording
from riskdossier.report.figures.charts import labels
from riskdossier.report.markdown import prose
from riskdossier.report.page_one.findings import TITLES
from riskdossier.report.page_one.unchecked import QUESTIONS
from riskdossier.report.quarto import find_quarto
from support import ROOT, SUPPLIED, cli, gather, lending, loans, payments, pdf_text, program, settings

BOOK = loans()
BIASED = BOOK.assign(pd=expit(logit(BOOK.pd) + 1.2 * (BOOK.sex == "female")))


@pytest.fixture(scope="module")
def credit(tmp_path_factory):
    config = lending(
        BIASED.assign(band=BIASED.age // 10 * 10 - 15),
        data={"grade": "rating", "protected": "sex", "segments": "band"},
        threshold={"value": 0.06},
        costs={"review": 10, "missed": 500},
        prose={"purpose": "First paragraph\nruns on.\n\nUses:\n1. grading\n2. **pricing**\n\nLast."},
    )
    return riskdossier.run(config, tmp_path_factory.mktemp("credit") / "out").path


def flat(text):
    return " ".join(text.split())


def status_of(record):
    return {each.area: each.status for each in page_one.statuses(record)}


def test_a_high_finding_comes_first_and_the_counts_are_right(credit):
    page = flat(pdf_text(credit / "report.pdf", "-l", "1", "-layout"))
    assert re.search(r"loans, version 1 ■ ?\d open high finding", page)
    holdout = BIASED[BIASED.start >= "2023-01-01"]
    declined = holdout[holdout.pd >= 0.06]
    for line in (
        "It declines at a score of at least 0.06",
        f"Loans declined {len(declined):,} (",
        f"Good loans among them {len(declined) - declined.bad.sum():,} (",
        f"Defaults stopped {declined.bad.sum()} (",
        f"Defaults let through {holdout.bad.sum() - declined.bad.sum()} (",
    ):
        assert line in page
    assert not re.search(r"\b[a-z-]{4,}\.[a-z-]{3,}\b|alert|PSI|AUC|holdout", page.replace("evidence.json", ""))


def test_the_body_is_in_order_with_its_terms_lists_and_bands(credit):
    page = (credit / "report.html").read_text()
    parts = re.findall(r'id="part-([\w-]+)"', page)
    wanted = ["findings", "results", "calibration", "stability", "segments", "fairness", "data", "gates", "formulas"]
    assert [each for each in parts if each in wanted] == wanted and "Annex B. Gates" in page
    text = flat(re.sub(r"<[^>]*>", "", page.partition('id="part-findings"')[2]))
    for term in ("Gini", "PSI", "Adverse-impact ratio", "KS"):
        assert text.count(f"{term}: ") >= 1 and page.count(f"<strong>{term}:</strong>") == 1
    assert re.search(r"(?s)<p>First paragraph runs on.</p>.*?<ol.*?<li>grading</li>\s*<li>\*\*pricing\*\*</li>", page)
    assert re.findall(r'<td style="text-align: left;">(\d+)</td>', page.partition('id="part-segments"')[2])[:3] == [
        "5",
        "15",
        "25",
    ]


def test_in_a_browser_a_finding_leads_to_its_evidence_and_a_long_table_unfolds(credit):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        page = driver.chromium.launch(
            executable_path=program("chromium"), args=["--disable-background-networking"]
        ).new_page()
        page.goto((credit / "report.html").as_uri())
        raised = json.loads((credit / "evidence.json").read_text())["findings"]
        assert page.locator(".finding a").count() == len(raised)
        page.locator(".finding", has_text="fairness.adverse-impact").locator("a").click()
        assert "Fairness" in page.locator(":target").inner_text()[:20]
        folded = page.locator("details").first
        assert not folded.locator("table").is_visible()
        folded.locator("summary").click()
        assert folded.locator("table").is_visible()


def test_plain_quarto_builds_the_working_copy_with_a_teams_chapter(credit, tmp_path):
    assert cli("render", credit, "--to", "quarto", "--out", tmp_path / "own")[0] == 0
    with (tmp_path / "own/report.qmd").open("a") as source:
        source.write("\n# Our own chapter\n\nMore.\n")
    subprocess.run([find_quarto().program, "render"], cwd=tmp_path / "own", check=True, capture_output=True)
    text = pdf_text(tmp_path / "own/report.pdf")
    assert "Our own chapter" in text and "Working copy, not sealed" in text and "■" in text
    assert (tmp_path / "own/report.docx").exists() and "Our own chapter" in (tmp_path / "own/report.html").read_text()
    assert cli("render", credit, "--to", "quarto", "--out", tmp_path / "own")[0] == 2


def test_a_teams_own_design_needs_to_know_nothing_of_the_statuses(dossier, tmp_path):
    (tmp_path / "own").mkdir()
    design = (ROOT / "templates/page.typ").read_text().replace("$body$", "House design\n\n$body$")
    assert "status" not in design
    (tmp_path / "own/page.typ").write_text(design)
    (pdf,) = riskdossier.render(dossier, tmp_path / "out", to="pdf", templates=tmp_path / "own")
    assert "House design" in pdf_text(pdf) and "No finding" in pdf_text(pdf)


def test_an_area_is_clear_only_if_all_its_checks_ran_and_passed(tmp_path):
    record = gather(settings(tmp_path, payments(9000), data={"segments": "channel"}, **SUPPLIED))[0]
    assert {area: status_of(record)[area] for area in ("ranking", "robustness", "fairness")} == {
        "ranking": "clear",
        "robustness": "partial",
        "fairness": "unchecked",
    }
    assert "whether it withstands faulty inputs" in page_one.unchecked(record)
    stopped = gather(settings(tmp_path, payments().assign(leak=lambda table: table.fraud), **SUPPLIED))[0]
    assert list(status_of(stopped).values()) == ["high", *["unchecked"] * 5]


def test_a_waiver_is_shown_and_never_as_no_finding(tmp_path):
    waiver = {"finding": "drift.features", "owner": "Model Risk", "reason": "Known.", "expires": "2999-01-01"}
    table = payments(9000).assign(b=lambda table: table.b + 3 * (table.index > 7200))
    record = gather(settings(tmp_path, table, policy={"waivers": [waiver]}, **SUPPLIED))[0]
    stability = page_one.statuses(record)[3]
    assert stability.status == "waived" and re.search(r"b is over 1\.\d+ in 9\d.*against 10.*2999", stability.sentence)


def test_a_range_that_is_far_off_is_never_hidden_under_yes(tmp_path):
    table = payments(60_000)
    band = table.new.between(*table.new.quantile([0.9, 0.95]))
    table["fraud"] |= band & (np.random.default_rng(0).random(len(table)) < 0.2)
    record = gather(settings(tmp_path, table, **SUPPLIED))[0]
    (off,) = (each for each in record.subject.calibration.bins if each.off)
    assert record.subject.calibration.reading == "yes" and status_of(record)["calibration"] == "medium"
    assert (
        f"had {off.positives} frauds, where their scores expect {off.rows * off.predicted:.0f}"
        in wording.probabilities(record)
    )


def test_the_plain_words_are_for_checks_that_exist():
    assert {*TITLES, *QUESTIONS} <= set(re.findall(r"`([a-z-]+\.[a-z-]+)`", (ROOT / "docs/checks.md").read_text()))


def test_a_bound_just_off_zero_shows_its_side():
    assert [fixed(each, signed=True) for each in (-0.0002, 0.00004, 0.0, -0.05)] == [
        "−0.0002",
        "+0.00004",
        "+0.000",
        "−0.050",
    ]


def test_long_names_that_differ_in_the_middle_stay_apart():
    names = [f"{'customer_account_' * 3}{part}{'_rolling_window' * 3}" for part in ("mean_07d", "mean_30d", "most_30d")]
    shown = labels(names)
    assert all(part in each for part, each in zip(("mean_07d", "mean_30d", "most_30d"), shown, strict=True))
    assert max(map(len, shown)) < 45 and len(set(labels(["a" * 99, "a" * 98, "a" * 99]))) == 3


def test_prose_keeps_its_shape_and_nothing_else():
    assert prose("a\nb\n\n- # c\n  d\n* <e>\n\n    f") == "a b\n\n- \\# c d\n- \\<e\\>\n\nf"
    assert prose("- 5% is the limit") == "\\- 5\\% is the limit"
