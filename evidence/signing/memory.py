"""The statements that were seen under one trust file, kept so that an older copy of a dossier cannot pass for the last.

Each is a whole envelope in a file of its own, so no lock is needed. Nothing here is believed until a trusted key
verifies it.
"""

import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from ...core.errors import OutsideError, Refusal
from ...core.files import home_path, sha256, write_whole
from ...core.shared_files import give_access, real_path
from .attestation import ADDENDUM_PREDICATE, DOSSIER_PREDICATE, SIGNOFF_PREDICATE, parse_statement
from .chain import Signed
from .trust import Trust, trust_path

PREFIX = 16
LATE = "-late"
"""Marks what was first seen after its key expired. It guards against rollback, but retiring does not vouch for it."""


@dataclass(frozen=True)
class Remembered:
    path: Path
    signed: Signed

    @property
    def late(self) -> bool:
        return self.path.stem.endswith(LATE)


class Memory:
    def __init__(self, trust_file: Path | str | None, trust: Trust) -> None:
        self.trust, self._trust_file = trust, real_path(trust_path(trust_file))
        self.shared = self._trust_file.with_name(f"{self._trust_file.name}.seen")
        self.private = home_path() / "seen" / sha256(os.fsencode(self._trust_file))[:32]
        """For when the shared folder cannot be written. Both are always read."""

    def recall(self, dossier_digest: str = "") -> list[Remembered]:
        """The statements on one dossier, or on all."""
        prefixes = [dossier_digest[:PREFIX]] if dossier_digest else list(self._files)
        found = (each for prefix in prefixes for each in self._under(prefix))
        return [each for each in found if each.signed.dossier_digest.startswith(dossier_digest)]

    def about(self, model: str) -> list[Signed]:
        """The retirements and addenda that were seen in any dossier of a model, save those of revoked keys."""
        found = (each.signed for each in self._under(_model_prefix(model)))
        return list(
            {each.statement.digest: each for each in found if _model(each) == model and not each.key.revoked}.values()
        )

    def keep(self, dossier_digest: str, statements: Iterable[Signed]) -> list[Remembered]:
        """Add these statements on a dossier, and return all that is now remembered of it."""
        known = self.recall(dossier_digest)
        for signed in statements:
            key, digest = signed.key, signed.statement.digest
            if key.revoked or (key.retirement and digest not in key.retirement.statements):
                continue
            same = [each for each in known if (each.signed.statement.digest, each.signed.key) == (digest, key)]
            late = all(each.late for each in same) and bool(key.lapse(date.today(), digest))
            as_good = [each for each in same if late or not each.late]
            if any(each.path.parent == self.shared for each in as_good):
                continue
            for name in _file_names(signed, late):
                try:
                    path = self._write_shared(name, signed.envelope)
                except OSError:
                    if as_good:
                        continue
                    path = self._write_private(name, signed.envelope)
                known.append(Remembered(path, signed))
                self._files.setdefault(name[:PREFIX], []).append((path.parent, name))
        return known

    def _under(self, prefix: str) -> Iterator[Remembered]:
        return filter(None, (self._read(folder / name) for folder, name in self._files.get(prefix, ())))

    @cached_property
    def _files(self) -> dict[str, list[tuple[Path, str]]]:
        """By the start of their names. The folders are listed once, however many dossiers are judged."""
        files: dict[str, list[tuple[Path, str]]] = {}
        for folder in (self.private, self.shared):
            try:
                names = sorted(os.listdir(folder))  # noqa: PTH208  # thousands of Paths are slow to make and sort
            except FileNotFoundError, NotADirectoryError:
                continue
            except OSError as error:
                if folder == self.private and not os.access(home_path(), os.X_OK):  # a user with no folder of their own
                    continue
                raise _unreadable(folder, error) from error
            for name in (name for name in names if name.endswith(".json")):
                files.setdefault(name[:PREFIX], []).append((folder, name))
        return files

    def _read(self, path: Path) -> Remembered | None:
        try:
            content = path.read_bytes() if path.is_file() else b""
        except FileNotFoundError:
            return None
        except OSError as error:
            raise _unreadable(path, error) from error
        for kind in (SIGNOFF_PREDICATE, DOSSIER_PREDICATE, ADDENDUM_PREDICATE):
            try:
                statement = parse_statement(content, kind, path.name)
            except Refusal:
                continue
            dossier_digest = statement.digest if kind == DOSSIER_PREDICATE else statement.subjects.get("dossier")
            if dossier_digest and (key := statement.signer(self.trust)):
                return Remembered(path, Signed(dossier_digest, content, statement, key))
        return None

    def _write_shared(self, name: str, envelope: bytes) -> Path:
        """Whoever may read the trust file may read these. Whoever may write it, or beside it, may add to them."""
        file, folder = self._trust_file.stat(), self.shared.parent.stat()
        if not self.shared.is_dir():
            self.shared.mkdir(exist_ok=True)
            mode = folder.st_mode | (folder.st_mode & 0o111) << 2  # whoever may enter may also list
            if file.st_mode & stat.S_IWGRP:
                give_access(self.shared, mode | stat.S_IRWXG, file.st_gid)
            else:
                give_access(self.shared, mode, folder.st_gid)
        write_whole(self.shared / name, envelope, replace=True)
        give_access(self.shared / name, file.st_mode & 0o644, file.st_gid)
        return self.shared / name

    def _write_private(self, name: str, envelope: bytes) -> Path:
        try:
            home_path().mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(self.private / name, envelope, replace=True, mode=0o600)
        except OSError as error:
            raise OutsideError(
                f"Cannot keep the signatures seen, in {self.shared} or in {self.private} ({error.strerror}), so a "
                "deleted sign-off would go unnoticed. Set RISKDOSSIER_HOME to a folder that can be written, and lasts."
            ) from error
        return self.private / name


def _file_names(signed: Signed, late: bool) -> list[str]:
    """A retirement or an addendum is also kept under its model, where the model's other dossiers find it."""
    opinion, prefixes = signed.opinion, [signed.dossier_digest[:PREFIX]]
    kind = f"signoff{len(opinion.earlier) + 1}" if opinion else "seal" if signed.is_seal else "addendum"
    if (model := _model(signed)) is not None:
        prefixes.insert(0, _model_prefix(model))
    ending = f"{kind}-{signed.statement.digest[:16]}-{signed.key.keyid[:8]}{LATE if late else ''}.json"
    return [f"{prefix}-{ending}" for prefix in prefixes]


def _model(signed: Signed) -> str | None:
    named = step.model if (step := signed.addendum) else (opinion := signed.opinion) and opinion.retires
    return named.id if named else None


def _model_prefix(model: str) -> str:
    return f"model{sha256(model.encode())}"[:PREFIX]


def _unreadable(path: Path, error: OSError) -> OutsideError:
    return OutsideError(
        f"Cannot read {path} ({error.strerror}), so a deleted sign-off would go unnoticed. Ask for access to it."
    )
