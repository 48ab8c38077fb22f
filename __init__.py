"""Signed, versioned validation reports for rare-event models. Names load on first use, so importing costs nothing."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .audit import reproduce, verify
    from .evidence.bundle import bundle
    from .evidence.errors import DossierError, InputError, OutsideError, Refusal
    from .evidence.keys import keygen
    from .evidence.signing import sign
    from .evidence.trust import revoke, trust
    from .job import check, demo, run
    from .offline import setup
    from .pipeline.embedder import Embedder
    from .pipeline.simulate import simulate
    from .pipeline.starter import init
    from .report.diff import diff
    from .report.documents import cover, render
    from .report.tickets import attach

_HOMES = {
    "audit": ("reproduce", "verify"),
    "evidence.bundle": ("bundle",),
    "evidence.errors": ("DossierError", "InputError", "OutsideError", "Refusal"),
    "evidence.keys": ("keygen",),
    "evidence.signing": ("sign",),
    "evidence.trust": ("revoke", "trust"),
    "job": ("check", "demo", "run"),
    "offline": ("setup",),
    "pipeline.embedder": ("Embedder",),
    "pipeline.simulate": ("simulate",),
    "pipeline.starter": ("init",),
    "report.diff": ("diff",),
    "report.documents": ("cover", "render"),
    "report.tickets": ("attach",),
}
__all__ = [
    "DossierError", "Embedder", "InputError", "OutsideError", "Refusal", "attach", "bundle", "check", "cover", "demo",
    "diff", "init", "keygen", "render", "reproduce", "revoke", "run", "setup", "sign", "simulate", "trust", "verify",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
