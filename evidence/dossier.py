"""Reading a dossier, from its folder or its zip."""

import hashlib
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING

from ..core.errors import InputError, Refusal
from ..core.files import sha256
from .record.base import VALIDATION
from .signing.attestation import DOSSIER_PREDICATE, Statement, parse_statement
from .summary import Summary, read_summary

if TYPE_CHECKING:
    from .record import AnyRecord, Record

ATTESTATION = "attestation.json"
EVIDENCE = "evidence.json"
SCORES = "restricted/scores.parquet"
BACKTEST = "restricted/backtest.parquet"
POLICY = "restricted/policy.yml"
MODELS = "restricted/models/"
RESTRICTED = "restricted/"
BEING_WRITTEN = re.compile(r"addenda/\.partial-[0-9a-f]{16}")
MAX_ZIP_FILES = 2000
MAX_ZIP_BYTES = 1 << 30


class Dossier:
    """Only files that are found by listing are ever opened, so no name in a statement can lead outside."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self.links: set[str] = set()
        self._members: dict[str, str] | None = None
        if self.path.is_dir():
            self.names = frozenset(self._walk(self.path))
        elif zipfile.is_zipfile(self.path):
            self._members = self._zip_members()
            self.names = frozenset(self._members)
        else:
            state = "is neither a folder nor a whole zip" if self.path.exists() else "does not exist"
            raise InputError(f"{self.path} {state}. Give a dossier's folder, or the zip that `bundle` wrote.")
        if not {ATTESTATION, EVIDENCE} & self.names:
            raise InputError(f"{self.path} has no {ATTESTATION} and no {EVIDENCE}. Give a dossier's folder.")

    @cached_property
    def statement(self) -> Statement:
        if ATTESTATION not in self.names:
            raise Refusal(f"{self.path} is not signed: {ATTESTATION} is missing. Fetch the dossier again.")
        return parse_statement(self.unchecked(ATTESTATION), DOSSIER_PREDICATE, f"{self.path}: {ATTESTATION}")

    @cached_property
    def record(self) -> Record:
        from .record import parse_record

        return parse_record(self.read(EVIDENCE), f"{self.path}: {EVIDENCE}")

    @cached_property
    def any_record(self) -> AnyRecord:
        """Of whatever kind the dossier is."""
        from .record import parse_any_record

        return parse_any_record(self.read(EVIDENCE), f"{self.path}: {EVIDENCE}")

    @cached_property
    def summary(self) -> Summary | None:
        """None if the record is altered, or this release cannot read it."""
        try:
            return read_summary(self.read(EVIDENCE))
        except Refusal:
            return None

    @property
    def kind(self) -> str:
        predicate = self.statement.predicate
        return str(predicate.get("kind", VALIDATION)) if isinstance(predicate, dict) else VALIDATION

    @property
    def evidence_digest(self) -> str:
        return self.statement.subjects.get(EVIDENCE, "")

    @property
    def scores(self) -> Callable[[], bytes] | None:
        """Reads the restricted scores, if this copy has them."""
        return partial(self.read, SCORES) if SCORES in self.names else None

    def read(self, name: str) -> bytes:
        """A file's bytes, if they are the attested ones."""
        content = self.unchecked(name) if name in self.names else None
        if content is None or sha256(content) != self.statement.subjects.get(name):
            raise Refusal(f"{self.path}: {name} is altered or missing. Run `riskdossier verify` on it.")
        return content

    def unchecked(self, name: str) -> bytes:
        with self._open(name) as file:
            return file.read()

    def digest(self, name: str) -> str:
        with self._open(name) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()  # pyright: ignore[reportArgumentType]

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        if self._members is None:
            with (self.path / name).open("rb") as file:
                yield file
        else:
            with self._archive() as archive, archive.open(self._members[name]) as file:
                yield file

    @contextmanager
    def _archive(self) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self.path) as archive:
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise Refusal(f"{self.path} is damaged ({error}). Fetch it again.") from error

    def _walk(self, folder: Path) -> Iterator[str]:
        for entry in os.scandir(folder):
            name = Path(entry.path).relative_to(self.path).as_posix()
            if entry.is_dir(follow_symlinks=False):
                yield from self._walk(Path(entry.path))
            elif BEING_WRITTEN.fullmatch(name):
                continue
            elif entry.is_file(follow_symlinks=False):
                yield name
            else:
                self.links.add(name)

    def _zip_members(self) -> dict[str, str]:
        with self._archive() as archive:
            files = [info for info in archive.infolist() if not info.is_dir()]
        if len(files) > MAX_ZIP_FILES or sum(info.file_size for info in files) > MAX_ZIP_BYTES:
            limits = f"{MAX_ZIP_FILES:,} files or {MAX_ZIP_BYTES >> 20:,} MB"
            raise InputError(f"{self.path} expands to over {limits}, far beyond a dossier's zip. Is it the right file?")
        names = [info.filename for info in files]
        if len(set(names)) < len(names):
            raise Refusal(f"{self.path} holds two files of one name. Fetch it again.")
        # People zip the folder itself as often as its contents.
        top = f"{names[0].partition('/')[0]}/" if names else ""
        prefix = top if all(name.startswith(top) for name in names) else ""
        return {name.removeprefix(prefix): name for name in names}


def stays_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not (path.is_absolute() or ".." in path.parts or "\\" in name or ":" in name)
