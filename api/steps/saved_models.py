"""A verified dossier's models, ready to score."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.config import FAMILIES, EmbeddingConfig, Family
from ...core.errors import InputError, Refusal
from ...core.files import file_digest
from ...core.model_key import ModelKey
from ...core.text import listed
from ...evidence.dossier import MODELS, Dossier
from ...evidence.record import Record
from ...evidence.verification import Verification, open_verified
from ...pipeline.foundation.checkpoints import find_checkpoint
from ...pipeline.foundation.context import Checkpoint
from ...pipeline.models.artifact import ModelArtifact
from ...pipeline.models.files import DOMAINS, MANIFEST, TABLE, ModelReader
from ...pipeline.models.in_use import ModelInUse
from ...pipeline.runtime import devices
from ...pipeline.runtime.runner import TaskRunner
from ...report.wording import standing
from ...tables.domain import Domain

Weights = Path | str | Sequence[Path | str]


@dataclass(frozen=True)
class SavedModels:
    dossier: Dossier
    verification: Verification
    reader: ModelReader

    @property
    def record(self) -> Record:
        return self.dossier.record

    @property
    def under_review(self) -> str:
        assert self.record.diagnostics
        return self.record.diagnostics.model

    def load(self, name: str) -> ModelInUse:
        key = ModelKey.parse(name)
        artifact = ModelArtifact.load(self.reader, key)
        domains = self.reader.json(DOMAINS) if MODELS + DOMAINS in self.dossier.names else {}
        domain = domains.get(key.name, domains.get(TABLE))
        return ModelInUse(
            artifact, domain and Domain(domain["ranges"], domain["categories"]), self.record.has_threshold
        )

    def caution(self, name: str) -> str | None:
        """Why the model is not an approved one."""
        if self.verification.state != "approved":
            return f"This model is not approved. {standing(self.verification)}"
        if name != self.under_review:
            return f"This model is not approved: the approval is for {self.under_review}, not {name}."
        return None


def open_models(path: Path | str, trust: Path | str | None, weights: Weights, allow_pickle: bool) -> SavedModels:
    return saved_models(*open_verified(path, trust), weights, allow_pickle)


def saved_models(dossier: Dossier, verification: Verification, weights: Weights, allow_pickle: bool) -> SavedModels:
    record, path = dossier.record, dossier.path
    if not record.diagnostics:
        raise Refusal(f"{path} has no model: {listed([check.id for check in record.blocked])} stopped its run.")
    if MODELS + MANIFEST not in dossier.statement.subjects:
        raise InputError(
            f"{path} was made by a release that did not keep all that a model needs to score a row. Its evidence "
            "stands. To score, run its config again, and have that dossier approved."
        )
    if verification.withheld:
        raise InputError(f"{path} is a copy without restricted/, which holds the models. Ask for the full dossier.")
    runner = TaskRunner(device=devices.local_device("auto") if record.environment.used_gpu else "cpu")
    reader = ModelReader(lambda name: dossier.read(MODELS + name), runner, _checkpoints(record, weights), allow_pickle)
    return SavedModels(dossier, verification, reader)


def _checkpoints(record: Record, weights: Weights) -> dict[Family, Checkpoint]:
    found = {}
    for path in [weights] if isinstance(weights, str | Path) else weights:
        digest = file_digest(Path(path), "checkpoint")
        families: list[Family] = [
            family for family in FAMILIES if family in record.weights and record.weights[family].sha256 == digest
        ]
        if not families:
            raise InputError(f"--weights: {path} has SHA-256 {digest}, and the dossier used no such checkpoint.")
        found[families[0]] = find_checkpoint(families[0], EmbeddingConfig(weights=str(Path(path).resolve())), Path())[0]
    return found
