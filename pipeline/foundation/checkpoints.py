"""Finding a checkpoint. One kind never stands in for another."""

import os
from dataclasses import dataclass
from pathlib import Path

from ...core.config import EmbeddingConfig, Family
from ...core.errors import InputError, OutsideError
from ...core.files import read_input, sha256
from ...evidence.record.inputs import CheckpointFacts
from .context import Checkpoint

COMPACT = Path(__file__).parent.parent / "compact"
REACH_SECONDS = 8


@dataclass(frozen=True)
class Published:
    repository: str
    file: str
    licence: str


PUBLISHED: dict[Family, Published] = {
    "tabicl": Published("jingang/TabICL", "tabicl-classifier-v2-20260212.ckpt", "BSD-3-Clause"),
    "tabpfn": Published(
        "Prior-Labs/TabPFN-v2-clf",
        "tabpfn-v2-classifier-finetuned-zk73skhh.ckpt",
        "Prior Labs License (Built with PriorLabs-TabPFN)",
    ),
}


def find_checkpoint(family: Family, settings: EmbeddingConfig, folder: Path) -> tuple[Checkpoint, CheckpointFacts]:
    revision = None
    if settings.weights == "compact":
        path, kind, name, licence = COMPACT / f"{family}.ckpt", "compact", f"compact {family}", "Apache-2.0"
    elif settings.weights == "published":
        source, path = PUBLISHED[family], _download(family)
        kind, name, licence, revision = (
            "published",
            f"{source.repository}/{source.file}",
            source.licence,
            path.parent.name,
        )
    else:
        path = folder / Path(settings.weights).expanduser()
        kind, name, licence = "file", path.name, settings.licence
        if not path.is_file():
            raise InputError(f"embeddings.{family}.weights: there is no file {path}. {_choices(family)}")
    content = read_input(path, "checkpoint")
    facts = CheckpointFacts(
        kind=kind,
        name=name,
        revision=revision,
        sha256=sha256(content),
        licence=licence,
        commercial_use=None if kind == "file" else True,
        members=settings.members,
    )
    return Checkpoint(path.name, facts.sha256, content, facts.kind), facts


def _download(family: Family) -> Path:
    """From the hub's cache if it is there, so that a run needs no network and the revision stays put."""
    _switch_off_telemetry()
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    source = PUBLISHED[family]
    if isinstance(cached := try_to_load_from_cache(source.repository, source.file), str):
        return Path(cached)
    try:
        # One try with a short time-out: the download itself would retry for minutes.
        get_hf_file_metadata(hf_hub_url(source.repository, source.file), timeout=REACH_SECONDS)
        return Path(hf_hub_download(source.repository, source.file))
    except Exception as error:  # the hub's client raises its HTTP library's errors as well as its own
        cause = getattr(getattr(error, "response", None), "status_code", None) or type(error).__name__
        problem = f"Cannot fetch the published {family} weights, {source.repository} on Hugging Face ({cause})."
        raise OutsideError(f"{problem} {_choices(family)}") from error


def _switch_off_telemetry() -> None:
    """The hub's client reads the variable once, on import, which may be past. Its Xet back end reads it too."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True


def _choices(family: Family) -> str:
    return (
        f"Set `embeddings.{family}.weights` to `published` (run `riskdossier setup` where the hub can be reached), "
        "to the path of a checkpoint, or to `compact` (small, shipped, and no evidence about the published models); "
        "or use `embeddings: {}` for raw features only."
    )
