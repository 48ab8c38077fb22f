"""Reading the data file once, hashing its bytes, and decompressing it within a size limit."""

import io
import lzma
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pyarrow as pa

from ..core.errors import InputError, OutsideError
from ..core.files import listing_digest, read_input, sha256
from ..core.network import public_address, public_file_name, require_https
from ..core.text import listed
from .manifests import require_no_manifest

MAX_EXPANSION = 100
FREE_EXPANSION_BYTES = 256 << 20
_CODECS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


@dataclass(frozen=True)
class Source:
    name: str
    """As the record shows it."""
    sha256: str
    files: dict[str, bytes]
    """One file, or the parts of a Parquet folder by their relative paths."""


def fetch(location: str, folder: Path) -> Source:
    if "://" in location:
        content = _download(location)
        return Source(public_address(location), sha256(content), {public_file_name(location): content})
    path = folder / Path(location).expanduser()
    if not path.is_dir():
        content = read_input(path, "data file")
        return Source(path.name, sha256(content), {path.name: content})
    files = {name: read_input(path / name, "data file") for name in parquet_parts(path)}
    return Source(path.name, listing_digest({name: sha256(content) for name, content in files.items()}), files)


def parquet_parts(folder: Path) -> list[str]:
    require_no_manifest(folder)
    parts = [part.relative_to(folder) for part in sorted(folder.rglob("*")) if part.is_file()]
    names = [part.as_posix() for part in parts if not any(each.startswith((".", "_")) for each in part.parts)]
    if strays := [name for name in names if not is_parquet(folder / name)] if names else ["nothing"]:
        raise InputError(f"{folder} is a folder, and should hold only Parquet files. Found {listed(strays, 3)}.")
    return names


def is_parquet(path: Path) -> bool:
    return read_input(path, "data file", 4) == b"PAR1"


def _download(url: str) -> bytes:
    import httpx

    require_https(url)
    try:
        hooks = {"request": [lambda request: require_https(str(request.url))]}
        with httpx.Client(follow_redirects=True, timeout=60, event_hooks=hooks) as client:
            return client.get(url).raise_for_status().content
    except (httpx.HTTPError, httpx.InvalidURL) as error:  # its message holds the whole URL
        cause = error.response.status_code if isinstance(error, httpx.HTTPStatusError) else type(error).__name__
        raise OutsideError(
            f"Cannot download {public_address(url)} ({cause}). Fetch it yourself, and give its path "
            "(to `reproduce`, with --data)."
        ) from None


def expansion_limit(content: bytes) -> int:
    return max(FREE_EXPANSION_BYTES, MAX_EXPANSION * len(content))


def too_expanded(name: str) -> InputError:
    return InputError(
        f"{name} expands over {MAX_EXPANSION}-fold, which is the limit. Unpack it yourself if that is right."
    )


def expand(name: str, content: bytes) -> tuple[str, bytes]:
    """The name and bytes inside a compressed file, or the file as it is."""
    suffix, limit = PurePosixPath(name.lower()).suffix, expansion_limit(content)
    try:
        if suffix == ".zip":
            archive = zipfile.ZipFile(io.BytesIO(content))
            members = [
                each for each in archive.namelist() if not each.endswith("/") and not each.startswith("__MACOSX")
            ]
            if len(members) != 1:
                raise InputError(f"{name} holds {len(members)} files. Unpack it, and name the one with the table.")
            inner, stream = members[0], archive.open(members[0])
        elif suffix == ".xz":
            inner, stream = name.removesuffix(suffix), lzma.LZMAFile(io.BytesIO(content))  # noqa: SIM115
        elif suffix in _CODECS:
            inner = name.removesuffix(suffix)
            stream = pa.input_stream(pa.py_buffer(content), compression=_CODECS[suffix])
        else:
            return name, content
        expanded = io.BytesIO()
        while piece := stream.read(1 << 24):
            if expanded.write(piece) and expanded.tell() > limit:
                raise too_expanded(name)
        return inner, expanded.getvalue()
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name} is truncated or not a {suffix} file ({error}). Copy it again.") from error
