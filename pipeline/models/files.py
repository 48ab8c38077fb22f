"""The files of restricted/models/. None of our own is a pickle."""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ...core.config import EmbeddingConfig, Family
from ...core.errors import InputError
from ..foundation.checkpoints import find_checkpoint
from ..foundation.context import Checkpoint, Context
from ..own.opening import BY_OPTION, blamed_on, load_file
from ..own.runnable import Runnable
from ..runtime.runner import TaskRunner
from .manifest import ContextEntry, OwnEntry

MANIFEST = "artifacts.json"
FEATURES = "features.json"
CALIBRATION = "calibration.json"
DRIFT_REFERENCE = "drift-reference.json"
HOLDOUT_BINS = "drift-holdout.json"
DOMAINS = "domains.json"
TABLE = ""
"""In that file, the key of the table's features, which our own models read. The user's models go by name."""


@dataclass
class ModelWriter:
    """The models of one run share these files."""

    binary: dict[str, bytes] = field(default_factory=dict)
    json: dict[str, Any] = field(default_factory=lambda: {MANIFEST: {}, CALIBRATION: {}})

    def files(self) -> dict[str, bytes]:
        return self.binary | {name: json.dumps(value, indent=1).encode() for name, value in self.json.items()}

    def add_context(self, context: Context, name: str) -> ContextEntry:
        """The context is labelled customer rows."""
        buffer, file = io.BytesIO(), f"{name}.npz"
        np.savez_compressed(buffer, allow_pickle=False, features=context.features, positive=context.positive)
        self.binary[file] = buffer.getvalue()
        return ContextEntry(
            family=context.family,
            checkpoint=context.checkpoint.source,
            sha256=context.checkpoint.sha256,
            file=file,
            members=context.members,
            seed=context.seed,
            float_type=context.float_type,
            shuffle_classes=context.shuffle_classes,
        )


@dataclass(frozen=True)
class ModelReader:
    read: Callable[[str], bytes]
    """A file's bytes, by its name in the folder."""
    runner: TaskRunner = field(default_factory=TaskRunner)
    checkpoints: Mapping[Family, Checkpoint] = field(default_factory=dict)
    """By family. Published and compact ones are found without this; a dossier never names a path to load."""
    allow_pickle: bool = False
    """The person at the keyboard has said so. A dossier never can."""
    objects: Mapping[str, Runnable] = field(default_factory=dict)
    """The models that came from Python and have no file, by name."""
    scorers: dict[str, Any] = field(default_factory=dict, init=False)
    """Those loaded so far, by their entries' text: a model's views share one."""
    _parsed: dict[str, Any] = field(default_factory=dict, init=False)

    def json(self, name: str) -> Any:
        if name not in self._parsed:
            self._parsed[name] = json.loads(self.read(name))
        return self._parsed[name]

    def context(self, entry: ContextEntry) -> Context:
        device, float_type = self.runner.compute.device, self.runner.float_type(entry.float_type)
        with np.load(io.BytesIO(self.read(entry.file)), allow_pickle=False) as rows:
            known = rows["features"], rows["positive"]
        settings = entry.members, entry.seed, device, float_type, entry.shuffle_classes
        return Context(entry.family, self._checkpoint(entry), *known, *settings)

    def runnable(self, entry: OwnEntry) -> Runnable:
        if entry.format and entry.file:
            content = self.read(entry.file)
            with blamed_on(f"The model '{entry.name}'", "it cannot be loaded", BY_OPTION):
                return load_file(entry.format, content, self.allow_pickle)
        if entry.name not in self.objects:
            raise InputError(
                f"The model '{entry.name}' was an object in Python, so the dossier has no copy of it. Save it as a "
                "file, such as with skops, and validate that."
            )
        return self.objects[entry.name]

    def _checkpoint(self, entry: ContextEntry) -> Checkpoint:
        checkpoint = self.checkpoints.get(entry.family)
        needed = f"This model needs the {entry.family} checkpoint with SHA-256 {entry.sha256}"
        if checkpoint is None:
            if entry.checkpoint == "file":
                raise InputError(f"{needed}, which was the author's own file. Ask for it, and give it with --weights.")
            checkpoint = find_checkpoint(entry.family, EmbeddingConfig(weights=entry.checkpoint), Path())[0]
        if checkpoint.sha256 != entry.sha256:
            raise InputError(f"{needed}, and {checkpoint.file_name} has {checkpoint.sha256}.")
        return checkpoint
