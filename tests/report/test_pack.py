"""The one document to file, and the map for the supervisor."""

import io
import re
from datetime import date, timedelta

import pikepdf

import riskdossier
from riskdossier.report import guidance
from support import OPINION, SUPPLIED, gather, pdf_text, settings
from trackers import TICKETS, Fake

UNTIL = date.today() + timedelta(days=300)


def flat(text):
    return " ".join(text.split())


def test_the_pack_of_a_rejected_model_says_so_first_and_attach_sends_it(dossier, team, tmp_path, monkeypatch):
    team.sign(dossier, "developer", "submit")
    team.sign(dossier, "validator", "object", opinion=OPINION, conditions=["Retrain #read(1) first"])
    name = team.raise_finding(dossier, due=UNTIL, text="No plan:\n- for outages\n- for {{< env HOME >}}")
    team.sign(dossier, "approver", "reject")
    sheet, pack = riskdossier.cover(dossier, tmp_path / "out", trust=team.file)
    pages, sealed = (pdf_text(each).split("\f")[:-1] for each in (pack, dossier / "report.pdf"))
    assert pages[-len(sealed) :] == sealed and pdf_text(sheet).count("\f") == 1
    assert all(each in flat(pages[0]) for each in ("Rejected", "High: No fallback", OPINION["conclusion"]))
    front = flat("".join(pages[: -len(sealed)]))
    assert all(each in front for each in (*OPINION.values(), name, "Retrain #read(1) first", "for {{< env HOME >}}"))
    assert team.verify(dossier).signer not in front

    for variable, value in TICKETS["jira-cloud"][1].items():
        monkeypatch.setenv(variable, value)
    with Fake("jira-cloud") as jira:
        sent = riskdossier.attach(dossier, jira.url, trust=team.file)
        assert not riskdossier.attach(dossier, jira.url, trust=team.file).added
        jira.shutdown()
    assert "rejected" in sent.added[0] and any(name in line for line in sent.summary)
    with pikepdf.open(io.BytesIO(jira.files[-2][1])) as received:
        assert len(received.pages) == len(pages)


def gaps(record, text):
    return {topic.name: [each.name for each in topic.gaps] for topic in guidance.topics(record, text)}


def test_the_map_follows_the_record_and_claims_no_compliance(tmp_path):
    config = settings(tmp_path, report={"guidance": ["sr-26-2", "e-23"]}, **SUPPLIED)
    bare = gather(config)[0]
    full = gather(config | {"prose": {"rationale": "Trees suit it.", "lineage": "From the ledger."}})[0]
    design = "Design and conceptual soundness"
    assert set(gaps(bare, "e-23")[design]) - set(gaps(full, "e-23")[design]) == {"The rationale"}
    assert gaps(full, "e-23")["Testing the implementation"] and "Testing the implementation" not in gaps(
        full, "sr-26-2"
    )
    (tmp_path / "record.json").write_bytes(full.to_bytes())
    page = riskdossier.render(tmp_path / "record.json", tmp_path / "out", to="html")[0].read_text()
    american, canadian = re.split(r"Annex \w. Evidence relevant to", flat(page))[1:3]
    assert "second-hand" in american and "second-hand" not in canadian and "From the ledger." in page
    assert not re.search(r"(?i)complian|complie|SR 11-7", page) and 'href="#part-purpose">The rationale' in canadian
