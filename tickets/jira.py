"""Jira Cloud and Jira Data Center."""

import json
import re
from urllib.parse import SplitResult, parse_qs, quote

from ..core.errors import InputError, OutsideError
from .tracker import MAX_PAGES, Attachment, Session, credential, media_type

_KEY = r"[A-Za-z][A-Za-z0-9_]*-\d+"
# Without it, Service Management shows a comment to the request's customers. Other projects ignore it.
_INTERNAL = [{"key": "sd.public.comment", "value": {"internal": True}}]


def locate(url: SplitResult) -> tuple[str, str] | None:
    """The base path and the issue's key."""
    named = re.search(rf"/(?:browse|projects/[^/]+/(?:issues|queues/issue|queues/custom/\d+))/({_KEY})/?$", url.path)
    key = named[1] if named else parse_qs(url.query).get("selectedIssue", [""])[0]
    base = re.match(r"(.*?)/(?:browse|projects|secure|issues|jira/(?:software|core|servicedesk))(?:/|$)", url.path)
    return (base[1], key) if base and re.fullmatch(_KEY, key) else None


class Cloud:
    API = "/rest/api/3"

    def __init__(self, origin: str, url: SplitResult) -> None:
        if not (found := locate(url)):
            raise InputError("A Jira ticket's address ends in /browse/KEY-123.")
        self.issue, self.session = f"{self.API}/issue/{found[1]}", self._session(origin + found[0])
        self.session.get(f"{self.API}/myself")  # other calls answer anonymous callers too

    def _session(self, base: str) -> Session:
        return Session(base, auth=(credential("JIRA_EMAIL"), credential("JIRA_TOKEN")))

    def limit(self) -> int | None:
        settings = self.session.get(f"{self.API}/attachment/meta")
        if not settings["enabled"]:
            raise OutsideError("This Jira has attachments switched off.")
        return settings.get("uploadLimit")

    def attachments(self) -> list[Attachment]:
        listed = self.session.get(self.issue, fields="attachment")["fields"].get("attachment", [])
        return [Attachment(each["filename"], quote(str(each["id"]), safe="")) for each in listed]

    def upload(self, name: str, content: bytes) -> None:
        files = {"file": (name, content, media_type(name))}
        self.session.send("POST", f"{self.issue}/attachments", files=files, headers={"X-Atlassian-Token": "no-check"})

    def download(self, attachment: Attachment) -> bytes:
        path = f"{self.API}/attachment/content/{attachment.id}"
        return self.session.send("GET", path, params={"redirect": "false"}, headers={"Accept": "*/*"}).content

    def comments(self) -> list[str]:
        bodies: list[str] = []
        for _ in range(MAX_PAGES):
            page = self.session.get(f"{self.issue}/comment", startAt=len(bodies), maxResults=100)
            bodies += [json.dumps(each["body"]) for each in page["comments"]]
            if not page["comments"] or len(bodies) >= page["total"]:
                break
        return bodies

    def comment(self, lines: list[str]) -> None:
        paragraphs = [{"type": "paragraph", "content": [{"type": "text", "text": line}]} for line in lines if line]
        self._post_comment({"type": "doc", "version": 1, "content": paragraphs})

    def _post_comment(self, body: object) -> None:
        self.session.send("POST", f"{self.issue}/comment", json={"body": body, "properties": _INTERNAL})


class DataCenter(Cloud):
    API = "/rest/api/2"

    def _session(self, base: str) -> Session:
        return Session(base, headers={"Authorization": f"Bearer {credential('JIRA_TOKEN')}"})

    def download(self, attachment: Attachment) -> bytes:
        path = f"/secure/attachment/{attachment.id}/{quote(attachment.name, safe='')}"
        return self.session.send("GET", path, headers={"Accept": "*/*"}).content

    def comment(self, lines: list[str]) -> None:
        """Nothing is markup in a noformat block, and only its own tag can end it."""
        text = re.sub(r"(?i)\{(?=noformat)", "{ ", "\n".join(lines))
        self._post_comment(f"{{noformat}}\n{text}\n{{noformat}}")
