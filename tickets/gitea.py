"""Gitea."""

import re
from urllib.parse import SplitResult, quote

from ..core.errors import InputError, OutsideError
from .tracker import Attachment, Session, credential, media_type


def locate(url: SplitResult) -> tuple[str, ...] | None:
    """The base path, the owner, the repository and the number."""
    found = re.fullmatch(r"(.*?)/([\w.-]+)/([\w.-]+)/(?:issues|pulls)/(\d+)/?", url.path)
    return found.groups() if found else None


class Gitea:
    def __init__(self, origin: str, url: SplitResult) -> None:
        if not (found := locate(url)):
            raise InputError("A Gitea ticket's address ends in /OWNER/REPOSITORY/issues/NUMBER.")
        if url.hostname == "github.com":
            raise InputError(
                "GitHub has no attachment API. Write the zip with `riskdossier bundle`, and attach it by hand."
            )
        base, owner, repository, number = found
        self.session = Session(origin + base, headers={"Authorization": f"token {credential('GITEA_TOKEN')}"})
        self.issue = f"/api/v1/repos/{owner}/{repository}/issues/{number}"
        self.session.get(self.issue)

    def limit(self) -> int | None:
        settings = self.session.get("/api/v1/settings/attachment")
        if not settings["enabled"]:
            raise OutsideError("This Gitea has attachments switched off.")
        return settings["max_size"] << 20

    def attachments(self) -> list[Attachment]:
        return [
            Attachment(each["name"], quote(each["uuid"], safe="")) for each in self.session.get(f"{self.issue}/assets")
        ]

    def upload(self, name: str, content: bytes) -> None:
        self.session.send("POST", f"{self.issue}/assets", files={"attachment": (name, content, media_type(name))})

    def download(self, attachment: Attachment) -> bytes:
        return self.session.send("GET", f"/attachments/{attachment.id}", headers={"Accept": "*/*"}).content

    def comments(self) -> list[str]:
        return [each["body"] for each in self.session.get(f"{self.issue}/comments")]

    def comment(self, lines: list[str]) -> None:
        """Post the lines in a code fence. Gitea finds @mentions even there, so a word joiner breaks them."""
        text = re.sub(r"(?<![^\s(\[])@", "@\u2060", "\n".join(lines))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        self.session.send("POST", f"{self.issue}/comments", json={"body": f"{fence}text\n{text}\n{fence}"})
