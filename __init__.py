"""Signed, versioned validation reports for rare-event models. Names load on first use, so importing costs nothing."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api.attach import attach
    from .api.bundle import bundle
    from .api.check import check
    from .api.cover import cover
    from .api.demo import demo
    from .api.diff import diff
    from .api.finding import finding
    from .api.init import init
    from .api.inventory import inventory
    from .api.load import load
    from .api.monitor import monitor
    from .api.render import render
    from .api.reproduce import reproduce
    from .api.retire import retire
    from .api.run import run
    from .api.score import score
    from .api.setup import setup
    from .api.sign import sign
    from .api.verify import verify
    from .core.errors import DossierError, InputError, OutsideError, Refusal
    from .evidence.signing.keys import keygen
    from .evidence.signing.trust import revoke, trust
    from .pipeline.foundation.embedder import Embedder
    from .tables.simulate import simulate

_COMMANDS = (
    "attach", "bundle", "check", "cover", "demo", "diff", "finding", "init", "inventory", "load", "monitor", "render",
    "reproduce", "retire", "run", "score", "setup", "sign", "verify",
)  # fmt: skip
_HOMES = {
    **{f"api.{command}": (command,) for command in _COMMANDS},
    "core.errors": ("DossierError", "InputError", "OutsideError", "Refusal"),
    "evidence.signing.keys": ("keygen",),
    "evidence.signing.trust": ("revoke", "trust"),
    "pipeline.foundation.embedder": ("Embedder",),
    "tables.simulate": ("simulate",),
}
__all__ = [
    "DossierError", "Embedder", "InputError", "OutsideError", "Refusal", "attach", "bundle", "check", "cover", "demo",
    "diff", "finding", "init", "inventory", "keygen", "load", "monitor", "render", "reproduce", "retire", "revoke",
    "run", "score", "setup", "sign", "simulate", "trust", "verify",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
