"""What a tracker provides, and the HTTP that all of them share."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, Protocol

import httpx

from ..core.errors import InputError, OutsideError
from ..core.network import is_loopback

TIMEOUT_SECONDS = 60
TRIES = 5
LONGEST_WAIT_SECONDS = 120
MAX_PAGES = 1000
_MEANINGS = {
    401: "the credentials were refused",
    403: "the account may not do this, or attachments are off",
    404: "the ticket does not exist, or the account cannot see it",
    413: "the file is too large, or the quota is full",
    422: "the tracker does not take this kind of file",
}


@dataclass(frozen=True)
class Attachment:
    name: str
    id: str


class Tracker(Protocol):
    """One ticket in a tracker. The constructor logs in and finds the ticket."""

    def limit(self) -> int | None:
        """The largest file, in bytes, if the tracker says."""
        ...

    def attachments(self) -> list[Attachment]: ...

    def upload(self, name: str, content: bytes) -> None: ...

    def download(self, attachment: Attachment) -> bytes: ...

    def comments(self) -> list[str]: ...

    def comment(self, lines: list[str]) -> None:
        """Post the lines so that nothing in them is markup."""
        ...


class Unclear(OutsideError):
    """A write failed in a way that leaves it unknown whether the tracker applied it."""


def credential(name: str) -> str:
    value = os.environ.get(name, "").strip()
    if not value or not value.isprintable() or not value.isascii():
        raise InputError(f"Set {name} in the environment, in plain ASCII. Credentials are read from nowhere else.")
    return value


def media_type(name: str) -> str:
    return "application/pdf" if name.endswith(".pdf") else "application/zip"


def pause(attempt: int, asked: str | None = None) -> None:
    seconds = 0.5 * 2**attempt
    if asked and asked.strip().isdigit():
        seconds = int(asked)
    elif asked:
        try:
            seconds = max((parsedate_to_datetime(asked) - datetime.now(UTC)).total_seconds(), 0)
        except ValueError, TypeError:
            seconds = 0.5 * 2**attempt
    if seconds > LONGEST_WAIT_SECONDS:
        raise OutsideError(
            f"The tracker asks for a pause of {seconds:.0f} seconds. Run this again then: nothing is added twice."
        )
    time.sleep(seconds)


class Session:
    """Requests go to one base address, and no redirect is followed, so credentials reach no other host."""

    def __init__(
        self, base: str, *, headers: Mapping[str, str] | None = None, auth: tuple[str, str] | None = None
    ) -> None:
        self.base = base
        headers = {"Accept": "application/json", **(headers or {})}
        self._client = httpx.Client(
            headers=headers, auth=auth, timeout=TIMEOUT_SECONDS, trust_env=not is_loopback(base)
        )

    def __del__(self) -> None:
        self._client.close()

    def send(self, method: str, path: str, **options: Any) -> httpx.Response:
        """Send a request, with retries. A write is retried only after status 429, which means it was not applied."""
        request, failure = f"{method} {self.base}{path}", ""
        for attempt in range(TRIES):
            try:
                response = self._client.request(method, self.base + path, **options)
            except httpx.HTTPError as error:
                failure, status, retry_after = f"no answer ({type(error).__name__})", None, None
            else:
                status = response.status_code
                failure = f"status {status}"
                retry_after = response.headers.get("Retry-After")
                if response.is_success:
                    return response
                if status < 500 and status != 429:
                    meaning = (
                        "it redirects, perhaps to a login page"
                        if status < 400
                        else _MEANINGS.get(status, "it was refused")
                    )
                    raise OutsideError(f"{request}: {failure}: {meaning}.")
            if method != "GET" and status != 429:
                raise Unclear(f"{request}: {failure}.")
            if attempt < TRIES - 1:
                pause(attempt, retry_after)
        raise OutsideError(f"{request}: {failure}, {TRIES} times. Run this again later: nothing is added twice.")

    def get(self, path: str, **parameters: Any) -> Any:
        try:
            return self.send("GET", path, params=parameters).json()
        except ValueError:
            raise OutsideError(
                f"GET {self.base}{path}: the answer is not JSON. Is a single sign-on page in the way?"
            ) from None
