"""Packing and joining PDFs."""

import io

import pikepdf


def packed(content: bytes) -> bytes:
    """The same document, compressed. Typst leaves its tags for screen readers as plain text: most of the file."""
    with pikepdf.open(io.BytesIO(content)) as document:
        return _saved(document)


def _saved(document: pikepdf.Pdf) -> bytes:
    document.save(saved := io.BytesIO(), object_stream_mode=pikepdf.ObjectStreamMode.generate, deterministic_id=True)
    return saved.getvalue()
