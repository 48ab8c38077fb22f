"""Trackers on loopback: fakes of Jira and ServiceNow, and a real Gitea."""

import base64
import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import time
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx

from support import conda_program, free_port

SECRET = "s3cr3t-t0ken"
RECORD = "a1" * 16
PAGE = 2
BASIC = "Basic " + base64.b64encode(f"user:{SECRET}".encode()).decode()
TICKETS = {
    "jira-cloud": ("/jira/browse/MRM-7", {"JIRA_EMAIL": "user", "JIRA_TOKEN": SECRET}, BASIC),
    "jira-dc": ("/jira/browse/MRM-7", {"JIRA_TOKEN": SECRET}, f"Bearer {SECRET}"),
    "servicenow": (
        "/change_request.do?sysparm_query=number=CHG0007",
        {"SERVICENOW_USER": "user", "SERVICENOW_PASSWORD": SECRET},
        BASIC,
    ),
}


class Fake(ThreadingHTTPServer):
    """Its pages are short and it starts with other people's files and comments, so that paging matters."""

    def __init__(self, kind):
        super().__init__(("127.0.0.1", 0), Handler)
        self.kind, self.limit, self.traffic = kind, 10**7, []
        self.files, self.comments = [(f"other{at}.txt", b"") for at in range(5)], [f"remark {at}" for at in range(5)]
        self.fault = lambda method, path: None
        """May give (status, headers, whether the request takes effect first). Status 0 drops the connection."""
        self.url = f"http://127.0.0.1:{self.server_port}{TICKETS[kind][0]}"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()

    def jira(self, method, path, query, headers, body):
        path = re.sub(r"^/jira(/rest/api/" + ("3" if self.kind == "jira-cloud" else "2") + ")?", "", path)
        listed = [{"id": str(at), "filename": name} for at, (name, _) in enumerate(self.files)]
        if found := re.fullmatch(
            r"/attachment/content/(\d+)" if self.kind == "jira-cloud" else r"/secure/attachment/(\d+)/.+", path
        ):
            redirected = self.kind == "jira-cloud" and query.get("redirect") != "false"
            return (303, b"") if redirected else (200, self.files[int(found[1])][1])
        if (method, path) == ("POST", "/issue/MRM-7/attachments") and headers["X-Atlassian-Token"] == "no-check":
            (part,) = message_from_bytes(
                f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body
            ).get_payload()
            assert part.get_param("name", header="Content-Disposition") == "file"
            self.files.append((part.get_filename(), part.get_payload(decode=True)))
            return 200, [{"id": str(len(listed)), "filename": part.get_filename()}]
        if (method, path) == ("POST", "/issue/MRM-7/comment"):
            self.comments.append(json.loads(body)["body"])
            return 201, {"id": "1"}
        start = int(query.get("startAt", 0))
        pages = {
            "/myself": {"displayName": "user"},
            "/attachment/meta": {"enabled": True, "uploadLimit": self.limit},
            "/issue/MRM-7": {"key": "MRM-7", "fields": {"attachment": listed}},
            "/issue/MRM-7/comment": {
                "total": len(self.comments),
                "comments": [{"body": c} for c in self.comments[start : start + PAGE]],
            },
        }
        return (200, pages[path]) if method == "GET" and path in pages else (404, {})

    def servicenow(self, method, path, query, headers, body):
        if path == "/api/now/table/change_request":
            rows = [{"sys_id": RECORD, "number": "CHG0007"}, {"sys_id": "b2" * 16, "number": "CHG0008"}]
            return 200, {
                "result": [
                    row
                    for row in rows
                    if query["sysparm_query"] in (f"number={row['number']}", f"sys_id={row['sys_id']}")
                ]
            }
        if path == f"/api/now/table/change_request/{RECORD}":
            self.comments += [json.loads(body)["work_notes"]] if method == "PATCH" else []
            return 200, {"result": {"work_notes": "\n\n".join(self.comments)}}
        if (method, path, query.get("table_sys_id")) == ("POST", "/api/now/attachment/file", RECORD):
            if len(body) > self.limit:
                return 413, {}
            self.files.append((query["file_name"], body))
            return 201, {"result": {}}
        if found := re.fullmatch(r"/api/now/attachment/(\d+)/file", path):
            return 200, self.files[int(found[1])][1]
        if path == "/api/now/attachment":
            rows = [
                {"sys_id": str(at), "file_name": name, "table_sys_id": RECORD}
                for at, (name, _) in enumerate(self.files)
            ]
            return 200, {"result": rows[int(query["sysparm_offset"]) :][: int(query["sysparm_limit"])]}
        return 404, {}


class Handler(BaseHTTPRequestHandler):
    def serve(self):
        fake, url, body = self.server, urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = (self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
        status, headers, takes_effect = fake.fault(self.command, url.path) or (None, {}, True)
        answer = (401, {})
        if takes_effect and self.headers["Authorization"] == TICKETS[fake.kind][2]:
            answer = (fake.servicenow if fake.kind == "servicenow" else fake.jira)(*request)
        fake.traffic.append((*request, *answer))
        if status == 0:
            return
        status, content = (status, b"<html>") if status else answer
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = serve

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def gitea():
    """A client that is logged in, and a token. The repository is risk/models, with one issue."""
    installed, port = conda_program("gitea", "1.25"), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        binary = shutil.copy(installed, folder)  # Gitea refuses root, and another user cannot reach root's cache
        (folder / "app.ini").write_text(
            f"WORK_PATH={folder}\n[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT={port}\nROOT_URL=http://127.0.0.1:{port}/\nOFFLINE_MODE=true\n"
            f"DISABLE_SSH=true\n[database]\nDB_TYPE=sqlite3\nPATH={folder}/db\n[security]\nINSTALL_LOCK=true\n"
            "[cron.update_checker]\nENABLED=false\n[log]\nLEVEL=error\n"
        )
        options = {"cwd": folder, "env": {"PATH": "/usr/bin:/bin", "HOME": name}}
        if os.geteuid() == 0:
            options |= {"user": "nobody", "env": options["env"] | {"USER": "nobody"}}
            for path in (folder, folder / "app.ini"):
                shutil.chown(path, "nobody")
        command = [binary, "--config", folder / "app.ini"]
        user = [
            "--username",
            "risk",
            "--password",
            SECRET,
            "--email",
            "risk@example.org",
            "--must-change-password=false",
        ]
        for step in (["migrate"], ["admin", "user", "create", *user]):
            subprocess.run([*command, *step], check=True, capture_output=True, **options)
        server = subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **options)
        client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api/v1", auth=("risk", SECRET), trust_env=False, timeout=60
        )
        try:
            for _ in range(300):
                with contextlib.suppress(httpx.TransportError):
                    client.get("/version")
                    break
                time.sleep(0.2)
            token = client.post(
                "/users/risk/tokens", json={"name": "t", "scopes": ["write:issue", "read:repository"]}
            ).json()["sha1"]
            client.post("/user/repos", json={"name": "models", "private": True}).raise_for_status()
            client.post("/repos/risk/models/issues", json={"title": "Approve the model"}).raise_for_status()
            yield client, token
        finally:
            client.close()
            server.kill()
            server.wait()
