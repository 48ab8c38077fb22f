"""Changing a file that a team shares, so that every link to it and everyone's access stay as they were."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .files import write_whole


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """The lock lies beside the real file. It is empty and open to all, so whoever makes it shuts nobody out."""
    from filelock import FileLock

    real = real_path(path)
    with FileLock(real.with_name(f".{real.name}.lock"), mode=0o666):
        yield


def rewrite(path: Path, content: bytes) -> None:
    """Swap in a whole new file where that keeps the links, owner and group. Otherwise write into the old one."""
    real = real_path(path)
    if not real.exists():
        write_whole(real, content)
    elif real.stat().st_nlink > 1 or not _swapped(real, content):
        _write_in_place(real, content)


def give_access(path: Path, mode: int, group: int) -> None:
    """As far as this user may, and the drive can."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            os.chown(path, -1, group)
    with suppress(OSError):
        path.chmod(stat.S_IMODE(mode))


def _swapped(real: Path, content: bytes) -> bool:
    old, draft = real.stat(), real.with_name(f".partial-{secrets.token_hex(8)}")
    try:
        write_whole(draft, content, mode=0o600)
        new = draft.stat()
        if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
        shutil.copystat(real, draft)  # the mode and any access list
        os.utime(draft)
        draft.replace(real)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    finally:
        with suppress(OSError):
            draft.unlink()
    return True


def _write_in_place(real: Path, content: bytes) -> None:
    """The file first grows by blanks, so a full disk stops the write before any of the old text is lost."""
    with real.open("r+b") as file:
        file.write(b" " * max(len(content) - file.seek(0, os.SEEK_END), 0))
        file.flush()
        os.fsync(file.fileno())
        file.seek(0)
        file.write(content)
        file.truncate()
        os.fsync(file.fileno())
