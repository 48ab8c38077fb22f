"""The digest of a model's file, or of its folder."""

from pathlib import Path

from .errors import InputError
from .files import file_digest, listing_digest

LEFT_BY_OTHERS = {"__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"}


def folder_files(folder: Path) -> list[str]:
    paths = (path.relative_to(folder) for path in folder.rglob("*", recurse_symlinks=True) if path.is_file())
    if not (names := sorted(path.as_posix() for path in paths if not LEFT_BY_OTHERS & set(path.parts))):
        raise InputError(f"The model's folder {folder} is empty. Check the path.")
    return names


def model_digest(path: Path) -> str:
    if path.is_dir():
        return listing_digest({name: file_digest(path / name, "model") for name in folder_files(path)})
    return file_digest(path, "model")
