"""Writing a dossier: it appears whole and signed, or not at all."""

import os
import secrets
import shutil
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from pathlib import Path

from securesystemslib.signer import Signer

from ..core.config import Config
from ..core.errors import InputError, Refusal
from ..core.files import home_path, sha256
from .dossier import ATTESTATION, RESTRICTED
from .record import Record
from .signing.attestation import DOSSIER_PREDICATE, attest
from .signing.keys import AskPassphrase, is_uri, load_signer
from .signing.trust import load_trust, own_signer, trust_path


def run_id(started: datetime) -> str:
    return f"{started:%Y%m%d}-{secrets.token_hex(3)}"


def sealing_key(config: Config, ask: AskPassphrase) -> Signer:
    key, public = config.signing.key, config.signing.public_key
    if key is None:
        return own_signer()
    return load_signer(
        key if is_uri(key) else config.locate(key), public=config.locate(public) if public else None, ask=ask
    )


def require_in_use(signer: Signer, trust_file: Path | str | None) -> None:
    """A seal by a revoked or retired key would never verify."""
    key = load_trust(trust_file).entry(signer.public_key.keyid)
    if key and (key.revoked or key.retirement):
        raise Refusal(
            f"The key that would seal this run {key.lapse(date.today())} in {trust_path(trust_file)}. Set "
            f"`signing.key` to another, or take runner.pem and runner.pub out of {home_path()} to have a new one made."
        )


def require_vacant(out: Path) -> None:
    """Refuse before the work, not after it."""
    if out.is_symlink() or (out.exists() and (not out.is_dir() or any(out.iterdir()))):
        raise InputError(f"{out} already exists, and a dossier is never overwritten. Choose another --out.")
    if out.resolve() == Path.cwd():
        raise InputError("--out is the working folder. Name a new folder for the dossier.")
    require_outside(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(out.parent, os.W_OK):
        raise InputError(f"Cannot write in {out.parent}. Choose another --out.")


def require_new(out: Path, files: Sequence[str]) -> None:
    for path in (out / file for file in files if (out / file).exists()):
        raise InputError(f"{path} already exists, and is never overwritten. Choose another --out.")


def require_outside(out: Path) -> None:
    for folder in (out.resolve(), *out.resolve().parents):
        if (folder / ATTESTATION).exists():
            raise InputError(f"{out} lies in the dossier {folder}, which would then fail to verify. Write outside it.")


def seal(out: Path, record: Record, files: Mapping[str, bytes], signer: Signer) -> None:
    predicate = {
        "report_id": record.run.id,
        "model": record.model.label,
        "gates": "failed" if record.blocked else "passed",
    }
    write_sealed(out, predicate, files, signer)


def write_sealed(out: Path, predicate: dict[str, str], files: Mapping[str, bytes], signer: Signer) -> None:
    subjects = {name: sha256(content) for name, content in files.items()}
    attestation = attest(subjects, DOSSIER_PREDICATE, predicate, signer)
    write_folder(out, {**files, ATTESTATION: attestation}, predicate["report_id"])


def write_folder(out: Path, files: Mapping[str, bytes], report_id: str) -> None:
    """Write beside `out` in the order given, then rename. A rename never replaces a folder that has files."""
    draft = out.with_name(f".{out.name}.partial-{report_id}")
    try:
        draft.mkdir()
        if any(name.startswith(RESTRICTED) for name in files):
            (draft / RESTRICTED).mkdir(mode=0o700)
        for name, content in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            with (draft / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        try:
            draft.rename(out)
        except OSError as error:
            if not out.exists():
                raise
            kept = draft.rename(out.with_name(f"{out.name}-{report_id}"))
            raise InputError(f"{out} appeared during this run and is untouched. This run is in {kept}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)
