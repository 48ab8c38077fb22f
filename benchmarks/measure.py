"""A case, and how one side of it is measured: in a process of its own, with the memory of all its children."""

import contextlib
import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

FIGURES = "figures: "


@dataclass(frozen=True)
class Setting:
    folder: Path
    """Scratch space that both sides share."""
    seed: int
    device: str


Side = Callable[[Setting], dict[str, float]]
"""Gives its quality figures, and `seconds` if it times itself and not its whole process."""


@dataclass(frozen=True)
class Case:
    prepare: Callable[[Setting], object]
    ours: Side
    baseline: Side | None = None
    compare: Callable[[Setting], str] | None = None
    seeded: bool = False


@contextlib.contextmanager
def stopwatch() -> Iterator[dict[str, float]]:
    figures, started = {}, time.perf_counter()
    yield figures
    figures["seconds"] = time.perf_counter() - started


def measure(command: Sequence[str]) -> dict[str, float]:
    """A command's printed figures, its time, and its peak memory, with shared pages counted once (PSS)."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:
        family, looked = [process], 0.0
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                if time.perf_counter() - looked > 0.25:
                    family, looked = [process, *process.children(recursive=True)], time.perf_counter()
                peak = max(peak, sum(each.memory_full_info().pss for each in family if each.is_running()))
            time.sleep(0.1)
        if process.returncode:
            raise SystemExit(f"{' '.join(command)} failed")
        figures = json.loads(process.stdout.read().partition(FIGURES.encode())[2] or "{}")
    return {"seconds": time.perf_counter() - started, "GB": peak / 1e9} | figures
