"""ServiceNow."""

import os
import re
from typing import Any
from urllib.parse import SplitResult, parse_qsl, quote, unquote

from ..core.errors import InputError, OutsideError
from .tracker import MAX_PAGES, Attachment, Session, credential, media_type

PAGE = 100


def locate(url: SplitResult) -> tuple[str, str, str] | None:
    """The table, and the field and value that name one record. ServiceNow drops a query part that it cannot parse."""
    # The navigation frame holds the record's own address, encoded once more, in `uri` or in the path.
    own = dict(parse_qsl(url.query)).get("uri") or (f"{url.path}?{url.query}" if url.query else unquote(url.path))
    page, _, query = own.partition("?")
    names = {
        value if key == "sysparm_query" else f"{key}={value}"
        for key, value in parse_qsl(query)
        if key in ("sysparm_query", "number", "sys_id")
    }
    table = re.search(r"([a-z0-9_]+)\.do$", page)
    record = re.fullmatch(r"(number|sys_id)=([A-Za-z0-9_-]+)", names.pop()) if len(names) == 1 else None
    return (table[1], record[1], record[2]) if table and record else None


class ServiceNow:
    def __init__(self, origin: str, url: SplitResult) -> None:
        if not (found := locate(url)):
            raise InputError(
                "A ServiceNow ticket's address names one record, as in "
                "https://HOST/change_request.do?sysparm_query=number=CHG0001."
            )
        self.table, field, value = found
        if os.environ.get("SERVICENOW_TOKEN"):
            self.session = Session(origin, headers={"Authorization": f"Bearer {credential('SERVICENOW_TOKEN')}"})
        else:
            self.session = Session(origin, auth=(credential("SERVICENOW_USER"), credential("SERVICENOW_PASSWORD")))
        query = {"sysparm_query": f"{field}={value}", "sysparm_fields": "sys_id,number", "sysparm_limit": 2}
        rows = self.session.get(f"/api/now/table/{self.table}", **query)["result"]
        if len(rows) != 1 or rows[0].get(field, "").lower() != value.lower() or not rows[0]["sys_id"].isalnum():
            raise OutsideError(
                f"{origin} has no single {self.table} record with {field} {value} that this account can see."
            )
        self.record = rows[0]["sys_id"]

    def limit(self) -> int | None:
        return None

    def attachments(self) -> list[Attachment]:
        rows: list[Any] = []
        for page in range(MAX_PAGES):
            query = f"table_sys_id={self.record}^ORDERBYsys_id"
            # Access rules are applied after paging, so a short page is not the last.
            if not (
                found := self.session.get(
                    "/api/now/attachment", sysparm_query=query, sysparm_limit=PAGE, sysparm_offset=page * PAGE
                )["result"]
            ):
                break
            rows += found
        return [
            Attachment(row["file_name"], quote(row["sys_id"], safe=""))
            for row in rows
            if row["table_sys_id"] == self.record
        ]

    def upload(self, name: str, content: bytes) -> None:
        target = {"table_name": self.table, "table_sys_id": self.record, "file_name": name}
        self.session.send(
            "POST",
            "/api/now/attachment/file",
            params=target,
            content=content,
            headers={"Content-Type": media_type(name)},
        )

    def download(self, attachment: Attachment) -> bytes:
        return self.session.send("GET", f"/api/now/attachment/{attachment.id}/file", headers={"Accept": "*/*"}).content

    def comments(self) -> list[str]:
        path = f"/api/now/table/{self.table}/{self.record}"
        notes = self.session.get(path, sysparm_fields="work_notes", sysparm_display_value="true")["result"]
        if "work_notes" not in notes:
            raise OutsideError(
                "This account cannot read the ticket's work notes, so a summary could be posted twice. Grant that."
            )
        return [notes["work_notes"]]

    def comment(self, lines: list[str]) -> None:
        text = re.sub(r"(?i)\[(?=/?code)", "[ ", "\n".join(lines))
        self.session.send("PATCH", f"/api/now/table/{self.table}/{self.record}", json={"work_notes": text})
