"""Fetching what later runs would fetch, ahead of working without a network."""

from pathlib import Path

from ..core.config import FAMILIES, EmbeddingConfig
from ..core.progress import Progress, silent
from ..pipeline.foundation.checkpoints import find_checkpoint
from ..report.quarto import find_quarto


def setup(*, weights: bool = True, progress: Progress = silent) -> list[str]:
    """Install Quarto and download the published weights. Returns a line for each thing that is ready."""
    quarto = find_quarto(progress)
    ready = [f"Quarto {quarto.version}, at {quarto.program}"]
    for family in FAMILIES if weights else ():
        facts = find_checkpoint(family, EmbeddingConfig(), Path())[1]
        ready.append(f"{facts.name}, SHA-256 {facts.sha256}")
    return ready
