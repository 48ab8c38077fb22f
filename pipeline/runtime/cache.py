"""Results by the digest of all that they depend on. Entries are arrays, never pickles, and carry a checksum."""

import contextlib
import hashlib
import io
import os
import re
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import InputError
from ...core.files import write_whole

LIMIT_VARIABLE = "RISKDOSSIER_CACHE_GB"
DEFAULT_LIMIT_GB = 20
Arrays = Mapping[str, Any]
# A checksum, then a zip that is empty or begins with an array.
_ENTRY_START = re.compile(rb"(?s).{32}PK(\x05\x06|\x03\x04.{26}.{1,255}?\.npy)")
_ENTRY_START_BYTES = 512
# A key, or the draft that a killed run left.
_ENTRY_NAME = re.compile(r"[0-9a-f]{64}|\.partial-[0-9a-f]{16}")


def digest(*parts: object) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(f"{part.dtype}{part.shape}".encode())
            hasher.update(np.ascontiguousarray(part).data if part.size else b"")
        else:
            hasher.update(repr(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()


class Cache:
    """Least recently used entries go first, once the folder outgrows its limit. Anything else in it is left alone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            self.limit = float(os.environ.get(LIMIT_VARIABLE) or DEFAULT_LIMIT_GB) * 2**30
        except ValueError:
            raise InputError(f"{LIMIT_VARIABLE} should be a number of gigabytes, such as 20.") from None
        self._size: int | None = None

    def get(self, key: str) -> Arrays | None:
        """None for an entry that is absent or damaged: either way it is made again."""
        path = self.folder / key
        try:
            content = path.read_bytes()
            path.touch()
        except OSError:
            return None
        if content[:32] != _checksum(key, memoryview(content)[32:]):
            if _ENTRY_START.match(content):
                path.unlink(missing_ok=True)
            return None
        with np.load(io.BytesIO(content[32:]), allow_pickle=False) as arrays:
            return dict(arrays)

    def put(self, key: str, arrays: Arrays) -> None:
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        content = buffer.getvalue()
        write_whole(self.folder / key, _checksum(key, content) + content, replace=True, mode=0o600)
        self._size = (self.size() if self._size is None else self._size) + len(content)
        if self._size > self.limit:
            self.trim(0.9 * self.limit)

    def size(self) -> int:
        return sum(size for _, size, _ in self._entries())

    def trim(self, limit: float) -> None:
        self._size = 0
        kept = 0
        for _, size, path in sorted(self._entries(), reverse=True):
            kept += size
            if kept > limit or not limit:
                path.unlink(missing_ok=True)
            else:
                self._size = kept

    def _entries(self) -> list[tuple[float, int, Path]]:
        entries = []
        for path in self.folder.iterdir():
            with contextlib.suppress(FileNotFoundError, PermissionError):  # another run may be trimming
                status = path.lstat()
                if stat.S_ISREG(status.st_mode) and _is_entry(path):
                    entries.append((status.st_mtime, status.st_size, path))
        return entries


def _is_entry(path: Path) -> bool:
    """It begins as an entry does, and has an entry's name or else a checksum that fits the name it has."""
    with path.open("rb") as file:
        start = file.read(_ENTRY_START_BYTES)
        if not _ENTRY_START.match(start):
            return False
        return bool(_ENTRY_NAME.fullmatch(path.name)) or start[:32] == _checksum(path.name, start[32:] + file.read())


def _checksum(key: str, content: bytes | memoryview) -> bytes:
    hasher = hashlib.sha256(os.fsencode(key))
    hasher.update(content)
    return hasher.digest()
