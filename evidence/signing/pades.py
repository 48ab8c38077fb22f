"""A PAdES signature on the PDF, from the bank's certificate."""

import io
from collections.abc import Callable
from pathlib import Path

from ...core.errors import InputError
from ...core.files import read_input
from .keys import PASSPHRASE_VARIABLE, AskPassphrase, passphrase


def pdf_signer(certificate: Path, ask: AskPassphrase) -> Callable[[bytes], bytes]:
    """Open a PKCS#12 file now, so that a wrong passphrase costs no training."""
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import fields, signers

    content, secret = read_input(certificate, "certificate"), passphrase(ask)
    try:
        signer = signers.SimpleSigner.load_pkcs12_data(content, [], secret.encode() if secret else None)
    except (ValueError, TypeError, OSError) as error:
        fix = f"Give a PKCS#12 file with its key and, if it has a passphrase, set {PASSPHRASE_VARIABLE}."
        raise InputError(f"Cannot open the certificate {certificate}. {fix}") from error
    metadata = signers.PdfSignatureMetadata(field_name="Dossier", subfilter=fields.SigSeedSubFilter.PADES)

    def sign(pdf: bytes) -> bytes:
        signed = io.BytesIO()
        signers.sign_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), metadata, signer=signer, output=signed)
        return signed.getvalue()

    return sign
