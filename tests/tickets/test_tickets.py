import io
import json
import os
import re
import shutil
import zipfile
from datetime import date
from pathlib import Path
from urllib.parse import urlsplit

import jsonschema
import pytest

import riskdossier
from riskdossier.api import attach
from riskdossier.evidence import verification
from riskdossier.tickets import jira, servicenow, tracker
from support import SUPPLIED, cli, quick_run, settings
from trackers import SECRET, TICKETS, Fake, gitea

MARKUP = "[~admin] !x.png! {noformat}{code} [code]<b>x</b>[/code] ```\n@risk <script>"


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(tracker, "time", type("Clock", (), {"sleep": taken.append}))
    return taken


@pytest.fixture(params=TICKETS)
def fake(request, monkeypatch, pauses):
    """The sealed report stands in for the pack, which takes seconds to render. The pack's own test attaches it."""
    monkeypatch.setattr(attach, "pack", lambda dossier, *_: dossier.read("report.pdf"))
    monkeypatch.delenv("JIRA_EMAIL", raising=False)
    monkeypatch.setattr(servicenow, "PAGE", 2)
    for name, value in TICKETS[request.param][1].items():
        monkeypatch.setenv(name, value)
    with Fake(request.param) as server:
        yield server
        server.shutdown()


def marked_up(tmp_path, run=quick_run):
    return run(settings(tmp_path, **SUPPLIED) | {"model": {"id": MARKUP}}, tmp_path / "marked").path


def test_nothing_is_added_twice_and_a_signoff_adds_a_zip(fake, dossier, team):
    assert len(riskdossier.attach(dossier, fake.url, dry_run=True).added) == 3 and {
        each[0] for each in fake.traffic
    } == {"GET"}
    assert cli("attach", dossier, fake.url)[0] == 0 and not riskdossier.attach(dossier, fake.url).added
    (_, pdf), (_, packed) = fake.files[5:]
    assert pdf == (dossier / "report.pdf").read_bytes() and not any(
        "restricted" in each for each in zipfile.ZipFile(io.BytesIO(packed)).namelist()
    )
    assert len(fake.comments) == 6 and riskdossier.verify(dossier).dossier_digest in json.dumps(fake.comments[-1])
    team.sign(dossier, "developer", "submit")
    riskdossier.attach(dossier, fake.url, trust=team.file)
    assert len(fake.files) == 9 and "signoffs/001.json" in zipfile.ZipFile(io.BytesIO(fake.files[-1][1])).namelist()


@pytest.mark.parametrize(
    "fault",
    [(0, {}, True), (0, {}, False), (502, {}, True), (429, {"Retry-After": 7}, False), (429, {}, False)],
    ids=str,
)
def test_every_other_write_fails(fake, dossier, pauses, fault):
    writes = iter(range(100))
    lost = fault[2]
    fake.fault = lambda method, _: fault if method != "GET" and (lost or next(writes) % 2 == 0) else None
    riskdossier.attach(dossier, fake.url)
    waits = 6 if fault == (0, {}, False) else 1  # only a write that vanished is waited for to the end
    assert (len(fake.files), len(fake.comments), len(pauses)) == (7, 6, 3 * waits)
    assert not fault[1] or pauses == [7] * 3


def test_an_upload_that_shows_late_is_not_sent_again(fake, dossier, monkeypatch):
    held, waited = [], []

    def sleep(seconds):
        waited.append(seconds)
        if len(waited) == 1:
            held.append(fake.files.pop())
        elif held and sum(waited) > 10:
            fake.files.append(held.pop())

    monkeypatch.setattr(tracker, "time", type("Clock", (), {"sleep": sleep}))
    fake.fault = lambda method, _: (504, {}, True) if method != "GET" and not waited else None
    riskdossier.attach(dossier, fake.url)
    assert not held and len(fake.files) == 7


def test_a_stale_copy_is_refused_and_a_lapse_is_posted(fake, dossier, team, tmp_path, monkeypatch):
    team.sign(dossier, "developer", "submit")
    team.sign(dossier, "validator", "recommend")
    team.sign(dossier, "approver", "approve", until=date.today())
    stale = shutil.copytree(dossier, tmp_path / "stale")
    riskdossier.attach(dossier, fake.url, trust=team.file)
    with monkeypatch.context() as later:
        later.setattr(verification, "date", type("Later", (date,), {"today": lambda: date.max}))
        pack, summary = riskdossier.attach(dossier, fake.url, trust=team.file).added
        assert "-lapsed-" in pack and summary == "the summary"
    assert "has lapsed" in json.dumps(fake.comments[-1])
    team.sign(dossier, "approver", "reject", reason="new losses")
    riskdossier.attach(dossier, fake.url, trust=team.file)
    status, said = cli("attach", stale, fake.url, "--trust", shutil.copy(team.file, tmp_path / "seen-nothing.json"))
    assert (
        status == 1 and "The ticket has" in said and "signoff4" in said and "Rejected" in json.dumps(fake.comments[-1])
    )


@pytest.mark.parametrize(
    ("module", "address", "found"),
    [
        (jira, "/jira/secure/RapidBoard.jspa?selectedIssue=MRM-7", ("/jira", "MRM-7")),
        (jira, "/jira/projects/MRM/issues/MRM-7?filter=all", ("/jira", "MRM-7")),
        (jira, "/jira/software/c/projects/MRM/issues/MRM-7", ("", "MRM-7")),
        (jira, "/jira/software/projects/MRM/boards/1?selectedIssue=MRM-7", ("", "MRM-7")),
        (jira, "/jira/servicedesk/projects/MRM/queues/custom/4/MRM-7", ("", "MRM-7")),
        (servicenow, "/task.do?sys_id=aa&sysparm_query=number=CHG2", None),
        (servicenow, "/task.do?sys_id=aa&sysparm_record_list=x%26sys_id%3Dbb", ("task", "sys_id", "aa")),
        (servicenow, "/nav_to.do?uri=task.do?sys_id=aa", ("task", "sys_id", "aa")),
        (
            servicenow,
            "/now/nav/ui/classic/params/target/task.do%3Fsysparm_query%3Dnumber%253DC2",
            ("task", "number", "C2"),
        ),
    ],
)
def test_an_address_names_one_ticket(module, address, found):
    assert module.locate(urlsplit(f"https://tracker.invalid{address}")) == found


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ((401, {}, False), "credentials were refused"),
        ((200, {}, False), "not JSON"),
        ((302, {"Location": "/elsewhere"}, False), "redirects"),
        ((503, {}, False), "5 times"),
        ((429, {"Retry-After": 3600}, False), "pause of 3600 seconds"),
    ],
)
def test_a_failing_tracker_exits_3_and_prints_no_credential(fake, dossier, fault, told):
    fake.fault = lambda *_: fault
    status, said = cli("attach", dossier, fake.url)
    assert (
        status == 3 and told in said and SECRET not in said and "/elsewhere" not in [each[1] for each in fake.traffic]
    )


def test_size_limits_corruption_and_an_altered_dossier(fake, dossier):
    fake.limit = 10
    assert cli("attach", dossier, fake.url)[0] == 3 and len(fake.files) == 5
    fake.limit = 10**7
    riskdossier.attach(dossier, fake.url)
    fake.files[-1] = (fake.files[-1][0], b"scanned and rewritten")
    assert "is not what was sent" in cli("attach", dossier, fake.url)[1]
    (dossier / "report.pdf").write_text("")
    fake.traffic.clear()
    assert cli("attach", dossier, fake.url)[0] == 1 and not fake.traffic


def test_users_text_is_inert(fake, tmp_path):
    riskdossier.attach(marked_up(tmp_path), fake.url)
    comment = fake.comments[-1]
    if fake.kind == "jira-cloud":
        nodes = [node for paragraph in comment["content"] for node in paragraph["content"]]
        assert (
            all(set(node) == {"type", "text"} and node["type"] == "text" and node["text"] for node in nodes)
            and "[~admin]" in nodes[0]["text"]
        )
    elif fake.kind == "jira-dc":
        assert (
            re.fullmatch(r"(?s)\{noformat\}\n.*\[~admin\].*\n\{noformat\}", comment) and comment.count("{noformat") == 2
        )
    else:
        assert "[code]" not in comment and "<b>x</b>" in comment
    assert all(re.fullmatch(r"[\w.-]+", name) for name, _ in fake.files)


@pytest.mark.parametrize("fake", ["servicenow"], indirect=True)
def test_servicenow_gets_no_query_that_could_match_other_records(fake, dossier):
    assert cli("attach", dossier, fake.url + "^ORactive=true", "--tracker", "servicenow")[0] == 2 and not fake.traffic
    assert cli("attach", dossier, fake.url + "9")[0] == 3 and len(fake.files) == 5


@pytest.mark.parametrize("fake", ["jira-cloud", "jira-dc"], indirect=True)
def test_a_jira_summary_is_internal(fake, dossier):
    riskdossier.attach(dossier, fake.url)
    (posted,) = (json.loads(each[4]) for each in fake.traffic if each[0] == "POST" and each[1].endswith("/comment"))
    assert posted["properties"] == [{"key": "sd.public.comment", "value": {"internal": True}}]


def test_plain_http_is_for_loopback_only():
    from riskdossier.core.network import require_https

    for url in ("http://tracker.invalid/browse/A-1", "http://127.0.0.1.invalid/browse/A-1", "ftp://localhost/a"):
        with pytest.raises(riskdossier.InputError, match="not an https address"):
            require_https(url)


@pytest.mark.parametrize("fake", ["jira-cloud"], indirect=True)
def test_jira_traffic_meets_the_published_spec(fake, dossier):
    if "RISKDOSSIER_JIRA_SPEC" not in os.environ:
        pytest.skip("RISKDOSSIER_JIRA_SPEC is not set")
    spec = json.loads(Path(os.environ["RISKDOSSIER_JIRA_SPEC"]).read_text())
    riskdossier.attach(dossier, fake.url)
    used = set()
    for method, path, query, headers, body, status, answer in fake.traffic:
        (template,) = (
            each for each in spec["paths"] if re.fullmatch("/jira" + re.sub(r"\{.*?\}", "[^/]+", each), path)
        )
        operation = spec["paths"][template][method.lower()]
        used.add(template)
        assert set(query) <= {each["name"] for each in operation.get("parameters", []) if each["in"] == "query"}
        bodies = (
            []
            if isinstance(answer, bytes)
            else [(answer, operation["responses"][str(status)]["content"]["application/json"])]
        )
        if body:
            content = operation["requestBody"]["content"][headers["Content-Type"].partition(";")[0]]
            bodies += [(json.loads(body), content)] if "json" in headers["Content-Type"] else []
        for instance, content in bodies:
            jsonschema.validate(instance, content["schema"] | {"components": spec["components"]})
    assert used == set(spec["paths"])


def test_a_real_gitea(tmp_path, team, monkeypatch):
    folder = marked_up(tmp_path, riskdossier.run)
    with gitea() as (client, token):
        monkeypatch.setenv("GITEA_TOKEN", token)
        issue = "/repos/risk/models/issues/1"
        url = client.get(issue).json()["html_url"]
        assert [len(riskdossier.attach(folder, url).added) for _ in range(2)] == [3, 0]
        team.sign(folder, "developer", "submit")
        assert len(riskdossier.attach(folder, url, trust=team.file).added) == 3
        assets, comments = (client.get(f"{issue}/{part}").json() for part in ("assets", "comments"))
        shown = client.post(
            "/markdown", json={"Text": comments[0]["body"], "Mode": "comment", "Context": "risk/models"}
        ).text
        assert (
            (len(assets), len(comments)) == (4, 2)
            and shown.count("<pre") == 1
            and not re.search("<(script|b|a|img)[ >]", shown)
        )
        monkeypatch.setenv("GITEA_TOKEN", "wrong")
        assert cli("attach", folder, url, "--trust", team.file)[0] == 3


def test_a_copy_that_lacks_an_addendum_on_the_ticket_is_refused(fake, dossier, team, tmp_path):
    older, apart = shutil.copytree(dossier, tmp_path / "older"), shutil.copy(team.file, tmp_path / "apart.json")
    team.raise_finding(dossier, due=date.today())
    riskdossier.attach(dossier, fake.url, trust=team.file)
    with pytest.raises(riskdossier.Refusal, match="an addendum that this copy lacks"):
        riskdossier.attach(older, fake.url, trust=apart)
