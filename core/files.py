"""Where the user's keys and caches live, and how files are read and written safely."""

import hashlib
import os
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import platformdirs

from .errors import InputError

PACKAGE = Path(__file__).parent.parent


def home() -> Path:
    """The folder of keys and trust."""
    return _private(home_path())


def home_path() -> Path:
    """Where that folder is, or would be made."""
    return Path(os.environ.get("RISKDOSSIER_HOME") or platformdirs.user_data_dir("riskdossier"))


def results_cache() -> Path:
    """The folder of cached embeddings and fits, which derive from customer data."""
    chosen = os.environ.get("RISKDOSSIER_HOME")
    return _private(Path(chosen, "cache") if chosen else platformdirs.user_cache_path("riskdossier") / "results")


def _private(folder: Path) -> Path:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def file_digest(path: Path, what: str) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise _unreadable(path, what, error) from error


def listing_digest(digests: Mapping[str, str]) -> str:
    """Of several files: the SHA-256 of what `sha256sum` prints for them, in this order."""
    return sha256("".join(f"{digest}  {name}\n" for name, digest in digests.items()).encode())


def as_path(given: object, what: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"The {what} should be a path, not a {type(given).__name__}. Save a table to a file first.")
    return Path(given)


def read_input(path: Path, what: str, most: int = -1) -> bytes:
    """The bytes of a file that the user named."""
    try:
        with path.open("rb") as file:
            return file.read(most)
    except OSError as error:
        raise _unreadable(path, what, error) from error


def _unreadable(path: Path, what: str, error: OSError) -> InputError:
    return InputError(f"Cannot read the {what} {path}: {error.strerror}. Check the path.")


def write_whole(path: Path, content: bytes, *, replace: bool = False, mode: int = 0o644) -> None:
    with whole_file(path, replace=replace, mode=mode) as file:
        file.write(content)


@contextmanager
def whole_file(path: Path, *, replace: bool = False, mode: int = 0o644) -> Iterator[BinaryIO]:
    """Write through a temporary file, so `path` is never half written. Without `replace`, it must not exist."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
        if not replace:
            path.touch(mode, exist_ok=False)  # a hard link would claim and fill at once, but network drives lack them
        draft.replace(path)
    except FileExistsError as error:
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.") from error
    finally:
        draft.unlink(missing_ok=True)
