"""A digest of our own code. Main is the release, so a version number alone does not say what ran."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .files import PACKAGE

RESULTS = ("core", "tables", "evidence", "validation", "pipeline", "api")
"""The folders whose code can change a score or the record. The others only show or deliver them."""
TRAINING = ("pipeline", "validation/statistics")
"""The folders whose code can change a fit, given its rows."""
EMBEDDING = ("pipeline/foundation",)
"""The folders whose code can change an embedding, given its rows and its context."""


@cache
def code_digest(folders: tuple[str, ...], root: Path = PACKAGE) -> str:
    """Comments, docstrings, layout and line endings do not count."""
    names = sorted(path.relative_to(root).as_posix() for folder in folders for path in (root / folder).rglob("*.py"))
    listing = "".join(f"{name} {_file_digest(root / name)}\n" for name in names)
    return hashlib.sha256(listing.encode()).hexdigest()[:12]


@cache
def _file_digest(path: Path) -> str:
    return hashlib.sha256(" ".join(_tokens(ast.parse(path.read_bytes()))).encode()).hexdigest()


def _tokens(tree: ast.AST) -> Iterator[str]:
    """The syntax tree, less its empty fields: those come and go between Python versions, and so `ast.dump` differs."""
    nodes: list[object] = [tree]
    for node in nodes:
        if not isinstance(node, ast.AST):
            yield ascii(node)
            continue
        yield type(node).__name__
        for field, value in ast.iter_fields(node):
            children = [each for each in value if not _is_docstring(each)] if isinstance(value, list) else [value]
            if children and value is not None:
                yield f"{field}:{len(children)}"
                nodes += children


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
