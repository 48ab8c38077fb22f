"""`demo`: the whole job on simulated payments."""

from pathlib import Path

from ..core.files import PACKAGE, home, write_whole
from ..core.progress import Progress, silent
from .run import RunResult, run

DEMO_ROWS = 60_000
DEMO = PACKAGE / "templates" / "demo.yml"


def demo(out: Path | str = "demo-dossier", *, progress: Progress = silent) -> RunResult:
    """The whole job on simulated payments and the compact weights."""
    from ..tables.simulate import simulate

    folder = home() / "demo"  # kept, so that `reproduce` finds the table
    write_whole(folder / "simulated-payments.parquet", simulate(DEMO_ROWS).to_parquet(), replace=True)
    write_whole(folder / DEMO.name, DEMO.read_bytes(), replace=True)
    return run(folder / DEMO.name, out, progress=progress)
