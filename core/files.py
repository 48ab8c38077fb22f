"""Where the user's keys and caches live, and how files are read and written safely."""

import hashlib
import os
import secrets
from pathlib import Path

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


def as_path(given: object, what: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"The {what} should be a path, not a {type(given).__name__}. Save a table to a file first.")
    return Path(given)


def read_input(path: Path, what: str) -> bytes:
    """The bytes of a file that the user named."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror}. Check the path.") from error


def write_whole(path: Path, content: bytes, *, replace: bool = False, mode: int = 0o644) -> None:
    """Write through a temporary file, so `path` is never half written. Without `replace`, it must not exist."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(content)
        if not replace:
            path.touch(mode, exist_ok=False)  # a hard link would claim and fill at once, but network drives lack them
        draft.replace(path)
    except FileExistsError as error:
        raise InputError(f"{path} already exists, and is never overwritten. Choose another name.") from error
    finally:
        draft.unlink(missing_ok=True)
