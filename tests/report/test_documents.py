"""What readers see: the PDF's words and their places, the HTML in a browser, and the DOCX."""

import html
import json
import os
import re
import shutil
import subprocess
import zipfile
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskdossier
from riskdossier.report.markdown import inert
from support import QUICK, SUPPLIED, cli, payments, pdf_text, program, settings, squeezed

TRICKS = [
    "{{< env HOME >}}",
    "{{< include /etc/passwd >}}",
    "<script>alert(1)</script>",
    '#read("page.typ") ] #panic()',
    "**b** [l](x) @c `d` | \\ :::",
    "{{ 7*7 }} {% raw %}",
    "$\\frac{a}{$ -- ...",
]
ESCAPE = "\x1b[31mred"


def text_of_html(path):
    return html.unescape(re.sub(r"<[^>]*>", "", path.read_text()))


def text_of_docx(path):
    return html.unescape(re.sub(r"<[^>]*>", "", zipfile.ZipFile(path).read("word/document.xml").decode()))


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """150 drifting features and every name 60 characters long."""
    folder, table = tmp_path_factory.mktemp("crowded"), payments(4000)
    random = np.random.default_rng(1)
    wide = {
        f"feature_{at:03}_".ljust(60, "W" if at % 2 else "x"): random.normal(np.arange(4000) // 3200 * 2)
        for at in range(144)
    }
    names = {name: f"{name}_".ljust(60, "m") for name in ("a", "b", "channel")}
    table = (
        pd.concat([table, pd.DataFrame(wide)], axis=1)
        .assign(channel=table.channel.str.ljust(60, "N"))
        .rename(columns=names)
    )
    table.loc[3990:, names["channel"]] = "TINYSEGMENT"
    data = {"segments": [names["channel"]], "amount": "amount"}
    config = settings(
        folder, table, data=data, scores={"old".ljust(60, "M"): "old", "new".ljust(60, "e"): "new"}, **QUICK
    )
    config["model"] = {"id": "M" * 60, "version": "9" * 60, "owner": "o" * 60, "use": "use " * 75}
    riskdossier.run(config, folder / "out")
    return folder / "out", table


def test_no_pdf_text_overlaps_or_leaves_the_page(crowded):
    pages = pdf_text(crowded[0] / "report.pdf", "-bbox").split("<page ")[1:]
    assert len(pages) > 12
    for number, page in enumerate(pages, 1):
        words = re.findall(r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)<', page)
        left, top, right, bottom = np.array([word[:4] for word in words], float).T
        assert left.min() > 55 and right.max() < 595 - 55 and top.min() > 20 and bottom.max() < 842 - 20, number
        across = np.minimum.outer(right, right) - np.maximum.outer(left, left)
        down = np.minimum.outer(bottom, bottom) - np.maximum.outer(top, top)
        # A word's box includes the font's leading, so boxes on adjacent lines may touch.
        clashes = np.argwhere(np.triu((across > 1) & (down > 0.45 * np.minimum.outer(bottom - top, bottom - top)), 1))
        assert [(number, words[a][4], words[b][4]) for a, b in clashes] == []


def test_pages_have_headers_and_a_long_table_repeats_its_own(crowded):
    record = json.loads((crowded[0] / "evidence.json").read_text())
    pages = pdf_text(crowded[0] / "report.pdf", "-layout").split("\f")[:-1]
    assert all(record["run"]["id"] in page and f"{at} of {len(pages)}" in page for at, page in enumerate(pages, 1))
    assert (
        "riskdossier verify FOLDER" in pages[0]
        and sum("PSI" in page and "Before" in page and "feature_" in page for page in pages) > 2
    )
    assert len(set(re.findall(r"feature_\d{3}", "".join(pages)))) == 144
    assert (crowded[0] / "report.html").stat().st_size < 2e6 and (crowded[0] / "report.pdf").stat().st_size < 1.5e6


def test_nothing_shareable_holds_an_id_an_entity_a_tiny_segment_or_a_row(crowded):
    folder, table = crowded
    shared = pdf_text(folder / "report.pdf") + "".join(
        (folder / name).read_text() for name in ("report.html", "evidence.json")
    )
    assert not re.search(r"PAY7\d{6}|CUST8\d{4}|TINYSEGMENT", shared)
    numbers = set(re.findall(r"\d+\.\d+", shared))
    assert (
        not {str(amount) for amount in table.amount if amount > 200 and len(str(amount).partition(".")[2]) == 2}
        & numbers
    )


def test_the_html_in_a_browser(crowded):
    from playwright.sync_api import sync_playwright

    events = defaultdict(list)
    with sync_playwright() as driver:
        page = driver.chromium.launch(
            executable_path=program("chromium"), args=["--disable-background-networking"]
        ).new_page()
        for event in ("request", "console", "pageerror"):
            page.on(event, lambda happened, event=event: events[event].append(happened))
        page.goto((crowded[0] / "report.html").as_uri())
        for width in (400, 1400):
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(
            "document.images.length > 3 && [...document.images].every(image => image.naturalWidth > 0)"
        )
        assert page.evaluate("getComputedStyle(document.querySelector('.facts dl')).display") == "grid"
    assert [each.url for each in events.pop("request") if not each.url.startswith("data:")] == [
        (crowded[0] / "report.html").as_uri()
    ]
    assert not events


def test_rendering_again_gives_the_same_bytes(crowded, tmp_path):
    shutil.copy(crowded[0] / "evidence.json", tmp_path)
    for path in riskdossier.render(tmp_path / "evidence.json", tmp_path / "again"):
        assert path.read_bytes() == (crowded[0] / path.name).read_bytes()


def test_users_text_stays_text_everywhere(tmp_path, team):
    table = payments(6000)
    table = table.assign(channel=[[*TRICKS, ESCAPE][at % 8] for at in range(6000)]).rename(
        columns={"a": TRICKS[6], "b": TRICKS[0]}
    )
    table.loc[4800:, TRICKS[0]] += 2
    everything = " ".join([*TRICKS, ESCAPE])
    waiver = {"finding": "drift.features", "owner": TRICKS[2], "reason": everything, "expires": "2999-01-01"}
    config = settings(
        tmp_path,
        table,
        data={"segments": ["channel"]},
        scores={TRICKS[1]: "old"},
        policy={"waivers": [waiver]},
        **QUICK,
    )
    config |= {
        "model": {"id": TRICKS[0], "version": TRICKS[3], "use": everything},
        "prose": {"limits": ["# a\n\n---\n1. b"]},
    }
    (tmp_path / "c.yml").write_text(json.dumps(config))
    out = tmp_path / "out"
    said = cli("run", tmp_path / "c.yml", "--out", out)[1]
    team.sign(out, "developer", "submit", conditions=[everything])
    said += cli("verify", out, "--trust", team.file)[1]
    (docx,), (cover, pack) = (
        riskdossier.render(out, tmp_path / "r", to="docx"),
        riskdossier.cover(out, tmp_path / "r", trust=team.file),
    )
    literal = squeezed(everything.replace("\x1b", "\\x1b"))
    for shown in (
        said,
        text_of_html(out / "report.html"),
        pdf_text(out / "report.pdf", "-raw"),
        text_of_docx(docx),
        pdf_text(cover, "-raw"),
        pdf_text(pack, "-raw", "-f", "2", "-l", "2"),
    ):
        assert literal in squeezed(shown) and "\x1b" not in shown and "root:" not in shown
        assert os.environ["HOME"] not in shown.replace(str(tmp_path), "")
    assert "<script" not in (out / "report.html").read_text() and "# a --- 1. b" in " ".join(
        text_of_html(out / "report.html").split()
    )
    assert squeezed(pdf_text(out / "report.pdf", "-raw")).count(squeezed(TRICKS[6])) >= 6  # in the drivers' figure too


@given(st.text())
def test_escaped_text_has_no_live_punctuation(text):
    assert not re.search(r"[!-/:-@\[-`{-~\x00-\x1f\x7f-\x9f\u202e]", re.sub(r"\\[!-~]", "", inert(text)))


def test_an_altered_record_is_not_rendered(dossier, tmp_path):
    (dossier / "evidence.json").write_text((dossier / "evidence.json").read_text().replace("payments", "approved"))
    assert cli("render", dossier, "--out", tmp_path / "r")[0] == 1
    record = json.loads((dossier / "evidence.json").read_text())
    record["run"]["id"] = "{{< env HOME >}}"
    (tmp_path / "e.json").write_text(json.dumps(record))
    assert cli("render", tmp_path / "e.json", "--out", tmp_path / "r")[0] == 2 and not (tmp_path / "r").exists()


def test_the_docx_is_in_times_with_small_tables(dossier, tmp_path):
    (docx,) = riskdossier.render(dossier, tmp_path / "r", to="docx")
    with zipfile.ZipFile(docx) as archive:
        styles = archive.read("word/styles.xml").decode()
    defaults = re.search(r"(?s)<w:docDefaults>.*?</w:docDefaults>", styles)[0]
    table_cells = re.search(r'(?s)w:styleId="Compact".*?</w:style>', styles)[0]
    assert "Times New Roman" in defaults and "asciiTheme" not in styles
    assert 'w:sz w:val="20"' in defaults and 'w:sz w:val="16"' in table_cells  # in half points


def test_a_team_brings_its_own_template_logo_and_styles(dossier, tmp_path):
    from PIL import Image

    (tmp_path / "own/sections").mkdir(parents=True)
    (tmp_path / "own/sections/formulas.qmd.j2").write_text("# House rules for {{ r.model.id }}\n")
    Image.new("RGB", (123, 45), "navy").save(tmp_path / "logo.png")
    (plain,) = riskdossier.render(riskdossier.bundle(dossier, tmp_path / "d.zip"), tmp_path / "plain", to="docx")
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "styles.docx", "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'w:sz w:val="20"', b'w:sz w:val="37"'))
    own = {"templates": tmp_path / "own", "logo": tmp_path / "logo.png", "reference_docx": tmp_path / "styles.docx"}
    pdf, docx = riskdossier.render(dossier, tmp_path / "ours", to="pdf,docx", **own)
    assert "House rules for payments" in pdf_text(pdf) and b'w:val="37"' in zipfile.ZipFile(docx).read(
        "word/styles.xml"
    )
    assert re.search(
        r"image\s+123\s+45", subprocess.run([program("pdfimages"), "-list", pdf], capture_output=True, text=True).stdout
    )


def test_pdfsig_accepts_the_whole_signed_document(tmp_path, monkeypatch):
    openssl, files = program("openssl"), [tmp_path / name for name in ("key.pem", "cert.pem", "bank.p12")]
    request = [
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=Test Bank",
    ]
    subprocess.run([openssl, *request, "-keyout", files[0], "-out", files[1]], check=True, capture_output=True)
    subprocess.run(
        [
            openssl,
            "pkcs12",
            "-export",
            "-inkey",
            files[0],
            "-in",
            files[1],
            "-out",
            files[2],
            "-passout",
            "pass:secret",
        ],
        check=True,
    )
    config = settings(tmp_path, signing={"certificate": files[2]}, **SUPPLIED)
    with pytest.raises(riskdossier.InputError, match="RISKDOSSIER_PASSPHRASE"):
        riskdossier.run(config, tmp_path / "out")
    monkeypatch.setenv("RISKDOSSIER_PASSPHRASE", "secret")
    riskdossier.run(config, tmp_path / "out")
    said = subprocess.run(
        [program("pdfsig"), "-nocert", tmp_path / "out/report.pdf"], capture_output=True, text=True
    ).stdout
    assert all(
        each in said for each in ("Test Bank", "ETSI.CAdES.detached", "Total document signed", "Signature is Valid")
    )
    assert riskdossier.verify(tmp_path / "out").ok
