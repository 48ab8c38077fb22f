"""Addresses: where data or credentials may travel, and how much of an address may be shown."""

import ipaddress
import re
from urllib.parse import unquote, urlsplit

from .errors import InputError

LEFT_OUT = "..."
_SUFFIXES = re.compile(r"(?i)(\.(csv|tsv|txt|parquet|pq|xlsx|xls))?(\.(gz|bz2|xz|zst|zip))?$")
_WORD_OR_NUMBER = re.compile(r"(?P<word>[A-Z]?[a-z]{1,13}|[A-Z]{1,3})|\d{1,4}|(\d{4})?[vVqQhH]\d{1,2}")
_UNLIKE_A_WORD = re.compile(r"[^aeiouy]{5}|^[^aeiouy]{4}|[aeiou]{4}|q[^u]|token|secret|passw|^(api)?key$|^[a-f]{7}")
MOST_NAME_PARTS = 5
MOST_NAME_DIGITS = 8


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
        raise InputError(f"{public_address(url)} is not an https address. Only loopback may use plain http.")


def public_address(address: str) -> str:
    """A URL's scheme and host, and its file's name if that is plainly no token. Other text stays as it is."""
    if "://" not in address:
        return address
    try:
        parts = urlsplit(address)
        _ = parts.port
    except ValueError:
        return f"://{LEFT_OUT}"
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    if not parts.path.strip("/"):
        return origin
    folders, _, name = parts.path.rpartition("/")
    if not _is_plain_name(unquote(name)):
        return f"{origin}/{LEFT_OUT}"
    return f"{origin}/{LEFT_OUT}/{name}" if folders else f"{origin}/{name}"


def is_shortened(address: str) -> bool:
    """A URL that `public_address` gave, and that no longer leads to a file."""
    segments = address.partition("://")[2].split("/")
    return "://" in address and (LEFT_OUT in segments or len(segments) == 1)


def public_file_name(url: str) -> str:
    """For messages. It keeps the suffixes, which say how the file is packed."""
    name = unquote(urlsplit(url).path.rpartition("/")[2])
    return name if _is_plain_name(name) else "download" + name.removeprefix(_stem(name)).lower()


def _stem(name: str) -> str:
    return _SUFFIXES.sub("", name, count=1)


def _is_plain_name(name: str) -> bool:
    """A data file's suffix after a few ordinary words or short numbers, as in payments_2024-q1.csv.gz."""
    stem = _stem(name)
    parts = [_WORD_OR_NUMBER.fullmatch(part) for part in re.split(r"[-_. ]", stem)]
    if stem == name or len(parts) > MOST_NAME_PARTS or sum(map(str.isdigit, stem)) > MOST_NAME_DIGITS:
        return False
    return all(part and not _UNLIKE_A_WORD.search((part["word"] or "").lower()) for part in parts)
