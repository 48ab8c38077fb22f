"""DSSE envelopes over in-toto statements. No I/O.

- The payload type and the predicate type must be the ones expected.
- The statement is parsed from the very bytes that are verified.
- An envelope's `keyid` is a hint: every trusted key is tried, and no key ever comes from the envelope.
"""

import base64
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import UnverifiedSignatureError, VerificationError
from securesystemslib.signer import Signature, Signer

from ...core.errors import InputError, Refusal
from ...core.files import sha256
from .keys import public_key
from .trust import Trust, TrustedKey

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
DOSSIER_PREDICATE = "urn:riskdossier:dossier:v1"
SIGNOFF_PREDICATE = "urn:riskdossier:signoff:v1"
ADDENDUM_PREDICATE = "urn:riskdossier:addendum:v1"


@dataclass(frozen=True)
class Statement:
    payload: bytes
    signatures: tuple[bytes, ...]
    subjects: dict[str, str]
    predicate: Any
    hints: tuple[object, ...] = ()

    @cached_property
    def digest(self) -> str:
        return sha256(self.payload)

    def signer(self, trust: Trust) -> TrustedKey | None:
        signed = Envelope(self.payload, PAYLOAD_TYPE, {}).pae()
        keys = trust.strictest_first
        if len(self.signatures) == 1:  # with several, the order of the keys decides whose it is
            keys = sorted(keys, key=lambda each: each.keyid not in self.hints)
        return next(
            (key for key in keys if any(_holds(key.public_key, each, signed) for each in self.signatures)), None
        )


@lru_cache(256)
def _holds(pem: str, signature: bytes, signed: bytes) -> bool:
    """A statement is mostly checked twice in a row: in its dossier, and in the memory of those seen."""
    key = public_key(pem, "a key in the trust file")
    try:
        key.verify_signature(Signature(key.keyid, signature.hex()), signed)
    except UnverifiedSignatureError, VerificationError:
        return False
    return True


def attest(subjects: Mapping[str, str], predicate_type: str, predicate: Any, signer: Signer) -> bytes:
    statement = {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": {"sha256": digest}} for name, digest in sorted(subjects.items())],
        "predicateType": predicate_type,
        "predicate": predicate,
    }
    envelope = Envelope(json.dumps(statement).encode(), PAYLOAD_TYPE, {})
    signature = envelope.sign(signer)
    try:
        signer.public_key.verify_signature(signature, envelope.pae())
    except UnverifiedSignatureError as error:
        raise InputError("The signer's key is not the public key given for it. Give the matching one.") from error
    return json.dumps(envelope.to_dict(), indent=1).encode() + b"\n"


def parse_statement(content: bytes, predicate_type: str, place: str) -> Statement:
    """What an envelope claims. Nothing in it is believed until `signer` finds a key."""
    try:
        envelope = json.loads(content)
        payload = _decode(envelope["payload"])
        statement = json.loads(payload)
        types = (envelope["payloadType"], statement["_type"], statement["predicateType"])
        if types != (PAYLOAD_TYPE, STATEMENT_TYPE, predicate_type):
            raise ValueError(f"it is not of the type {predicate_type}")
        subjects = {str(each["name"]): str(each["digest"]["sha256"]) for each in statement["subject"]}
        if len(subjects) != len(statement["subject"]):
            raise ValueError("it names one subject twice")
        signatures = tuple(_decode(each["sig"]) for each in envelope["signatures"][:16])
        hints = tuple(each.get("keyid") for each in envelope["signatures"][:16])
        return Statement(payload, signatures, subjects, statement["predicate"], hints)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise Refusal(f"{place} is altered or damaged ({error}). Fetch the dossier again.") from error


def _decode(text: str) -> bytes:
    return base64.b64decode(text.replace("-", "+").replace("_", "/"), validate=True)
