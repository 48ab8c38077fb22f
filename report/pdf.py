"""Packing and joining PDFs."""

import io

import pikepdf


def packed(content: bytes) -> bytes:
    """The same document, compressed. Typst leaves its tags for screen readers as plain text: most of the file."""
    with pikepdf.open(io.BytesIO(content)) as document:
        return _saved(document)


def joined(front: bytes, report: bytes, bookmark: str) -> bytes:
    """The report's own signature covers only its own file, so it is left behind."""
    with pikepdf.open(io.BytesIO(front)) as document, pikepdf.open(io.BytesIO(report)) as sealed:
        start = len(document.pages)
        document.add_pages_from(sealed, forms="strip")
        with document.open_outline() as outline:
            outline.root.append(pikepdf.OutlineItem(bookmark, start))
        return _saved(document)


def _saved(document: pikepdf.Pdf) -> bytes:
    document.save(saved := io.BytesIO(), object_stream_mode=pikepdf.ObjectStreamMode.generate, deterministic_id=True)
    return saved.getvalue()
