"""P-256 keys: making, loading and naming them."""

import os
import re
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from securesystemslib.exceptions import KeyMismatchError
from securesystemslib.signer import CryptoSigner, Signer, SSlibKey

from ...core.errors import InputError, OutsideError
from ...core.files import read_input, sha256, write_whole

PASSPHRASE_VARIABLE = "RISKDOSSIER_PASSPHRASE"
AskPassphrase = Callable[[], str] | None


def keygen(path: Path | str, *, passphrase: str | None = None) -> Path:
    """Write a private key that only its owner can read, and return the path of its public half."""
    path = Path(path)
    public = public_path(path)
    if public.exists() or public == path:
        raise InputError(f"{public} already exists or is the private key's own name. Choose another name.")
    key = ec.generate_private_key(ec.SECP256R1())
    lock = serialization.BestAvailableEncryption(passphrase.encode()) if passphrase else serialization.NoEncryption()
    write_whole(
        path, key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock), mode=0o600
    )
    write_whole(public, _pem(key.public_key()).encode())
    return public


def public_path(private: Path) -> Path:
    return private.with_suffix(".pub")


@lru_cache(4096)
def public_key(pem: str | bytes, place: Hashable = "the public key") -> SSlibKey:
    """The key's id is the SHA-256 of its PEM as we write it, so one key cannot have two ids."""
    try:
        key = serialization.load_pem_public_key(pem.encode() if isinstance(pem, str) else pem)
    except (ValueError, UnsupportedAlgorithm) as error:
        raise InputError(f"{place} is not a PEM public key. Give the .pub file that `keygen` wrote.") from error
    return _named(key, place)


def pem_of(key: SSlibKey) -> str:
    return key.keyval["public"]


def is_uri(key: Path | str) -> bool:
    return isinstance(key, str) and bool(re.match(r"[a-z][a-z0-9+]+:", key))


def load_signer(key: Path | str, *, public: Path | None = None, ask: AskPassphrase = None) -> Signer:
    """A signer from a PEM file, or from one of securesystemslib's URIs and the public key that goes with it."""
    if is_uri(key):
        if public is None:
            raise InputError("A signer URI needs its public key. Give --public-key, or `signing.public_key`.")
        known = public_key(read_input(public, "public key"), public)
        try:
            return Signer.from_priv_key_uri(str(key), known, lambda _: passphrase(ask) or "")
        except KeyMismatchError as error:
            raise InputError(f"The signer's key is not the public key given for it, {public}.") from error
        except Exception as error:  # each back end raises its own kinds
            raise OutsideError(f"Cannot use the {str(key).partition(':')[0]}: signer: {error}") from error
    pem = read_input(Path(key), "private key")
    secret = passphrase(ask) if b"ENCRYPTED" in pem else None
    try:
        private = serialization.load_pem_private_key(pem, secret.encode() if secret else None)
    except (ValueError, TypeError, UnsupportedAlgorithm) as error:
        fix = f"Give the private key from `keygen` and, if it has a passphrase, set {PASSPHRASE_VARIABLE}."
        raise InputError(f"{key} is not a PEM private key, or its passphrase is wrong. {fix}") from error
    return CryptoSigner(private, _named(private.public_key(), key))


def passphrase(ask: AskPassphrase) -> str | None:
    return os.environ.get(PASSPHRASE_VARIABLE) or (ask() if ask else None)


def _named(key: object, place: object) -> SSlibKey:
    if not isinstance(key, ec.EllipticCurvePublicKey) or not isinstance(key.curve, ec.SECP256R1):
        raise InputError(f"{place} is not a P-256 key. Make one with `riskdossier keygen`.")
    return SSlibKey.from_crypto(key, keyid=sha256(_pem(key).encode()))


def _pem(key: ec.EllipticCurvePublicKey) -> str:
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo).decode()
