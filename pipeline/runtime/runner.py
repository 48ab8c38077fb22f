"""Runs work through the cache, reports progress, and keeps account of what each stage cost."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ...core import machine
from ...core.progress import Progress, silent
from ...evidence.record.inputs import Stage
from .cache import Arrays, Cache, digest
from .compute import Compute, Job

NUMERICAL_PACKAGES = ("numpy", "scipy", "scikit-learn", "torch", "tabicl", "tabpfn", "xgboost")


@cache
def software() -> dict[str, str | None]:
    """What a result depends on besides its inputs. Our own code counts by its text, since main is the release."""
    here, installed = Path(__file__).parent.parent, machine.packages()
    sources = sorted([*here.rglob("*.py"), *(here.parent / "validation").rglob("*.py")])
    code = digest(*(source.read_text("utf-8") for source in sources))[:12]
    return {"riskdossier": code} | {name: installed.get(name) for name in NUMERICAL_PACKAGES}


@dataclass
class _Account:
    seconds: float = 0.0
    tasks: int = 0
    cached: int = 0
    planned: int = 0


class TaskRunner:
    def __init__(self, compute: Compute, store: Cache | None, progress: Progress = silent) -> None:
        self.compute, self.store, self.progress = compute, store, progress
        self.devices: dict[str, str] = {}
        self._accounts: dict[str, _Account] = defaultdict(_Account)

    def plan(self, stage: str, tasks: int) -> None:
        """Announce tasks that several later calls will do, so that the time remaining is right from the start."""
        account = self._accounts[stage]
        account.planned = max(account.planned, account.tasks + tasks)
        self.progress(stage, account.tasks, account.planned)

    def once(self, stage: str, key: str, work: Callable[[], Arrays]) -> Arrays:
        """One piece of work on this machine."""
        self.plan(stage, 1)
        key, started = digest(software(), key), time.perf_counter()
        found = self.store.get(key) if self.store else None
        return self._enter(stage, found, True) if found else self._keep(stage, key, work(), started)

    def map(self, stage: str, job: Job, items: Sequence[Any]) -> Iterator[tuple[int, Arrays]]:
        """Each item's result under its position, in any order. Only what the cache lacks is computed."""
        self.plan(stage, len(items))
        keys = [digest(software(), self.compute.device, job.key, item) for item in items]
        missing = []
        for at, key in enumerate(keys):
            if found := self.store.get(key) if self.store else None:
                yield at, self._enter(stage, found, True)
            else:
                missing.append(at)
        started = time.perf_counter()
        for at, result in self.compute.map(job, ((at, items[at]) for at in missing)) if missing else ():
            kept, started = self._keep(stage, keys[at], result, started), time.perf_counter()
            yield at, kept

    def seconds(self, *stages: str) -> float:
        return sum(self._accounts[stage].seconds for stage in stages if stage in self._accounts)

    @property
    def stages(self) -> list[Stage]:
        return [
            Stage(name=n, seconds=round(a.seconds, 3), tasks=a.tasks, cached=a.cached)
            for n, a in self._accounts.items()
        ]

    def _keep(self, stage: str, key: str, result: Arrays, started: float) -> Arrays:
        result = {**result, "seconds": time.perf_counter() - started}
        if self.store:
            self.store.put(key, result)
        return self._enter(stage, result, False)

    def _enter(self, stage: str, result: Arrays, cached: bool) -> Arrays:
        account = self._accounts[stage]
        account.seconds += float(result["seconds"])
        account.tasks += 1
        account.cached += cached
        if "device" in result:  # one task on the CPU is enough for its stage to count as on the CPU
            self.devices[stage] = min(str(result["device"]), self.devices.get(stage, "~"))
        self.progress(stage, account.tasks, account.planned)
        return result
