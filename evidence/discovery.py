"""Finding the dossiers under some folders. What may be one and cannot be read is listed too."""

import os
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from ..core.errors import InputError
from .dossier import ATTESTATION, EVIDENCE

MARKS = {ATTESTATION, EVIDENCE}


def find_dossiers(places: Iterable[Path | str]) -> list[Path]:
    """Each once, however many ways lead to it."""
    found, seen = [], set()
    for place in map(Path, places):
        if not place.exists():
            raise InputError(f"{place} does not exist. Give a folder of dossiers, a dossier, or its zip.")
        found += _under(place, seen, named=True)
    return found


def _under(place: Path, seen: set[str], *, named: bool = False) -> Iterator[Path]:
    if (real := os.path.realpath(place)) in seen:
        return
    seen.add(real)
    if not place.is_dir():
        if named or not place.exists() or (place.suffix.lower() == ".zip" and _may_hold_one(place)):
            yield place
        return
    try:
        names = sorted(each.name for each in place.iterdir())
    except OSError:
        yield place
        return
    if MARKS & set(names) or ({"signoffs", "addenda", "restricted"} & set(names) and "report.pdf" in names):
        yield place
        return
    for name in (name for name in names if not (name.startswith(".") and ".partial-" in name)):
        yield from _under(place / name, seen)


def _may_hold_one(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(PurePosixPath(name.replace("\\", "/")).name in MARKS for name in archive.namelist())
    except OSError, zipfile.BadZipFile:
        return True
