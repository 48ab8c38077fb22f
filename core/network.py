"""The one rule for every address that data or credentials travel to."""

import ipaddress
from urllib.parse import urlsplit

from .errors import InputError
from .text import without_secrets


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def require_https(url: str) -> None:
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise InputError("The address is not a valid URL. Copy it from the browser.") from None
    if not parts.hostname or not (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url))):
        raise InputError(f"{without_secrets(url)} is not an https address. Only loopback may use plain http.")
