"""The files of restricted/models/. None is a pickle."""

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
from ..runtime.runner import TaskRunner
from .manifest import ContextEntry

MANIFEST = "artifacts.json"
FEATURES = "features.json"
CALIBRATION = "calibration.json"
DRIFT_REFERENCE = "drift-reference.json"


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

    def _checkpoint(self, entry: ContextEntry) -> Checkpoint:
        checkpoint = self.checkpoints.get(entry.family)
        needed = f"This model needs the {entry.family} checkpoint with SHA-256 {entry.sha256}"
        if checkpoint is None:
            if entry.checkpoint == "file":
                raise InputError(f"{needed}, which was the author's own file. Ask for it, and name it.")
            checkpoint = find_checkpoint(entry.family, EmbeddingConfig(weights=entry.checkpoint), Path())[0]
        if checkpoint.sha256 != entry.sha256:
            raise InputError(f"{needed}, and {checkpoint.file_name} has {checkpoint.sha256}.")
        return checkpoint
