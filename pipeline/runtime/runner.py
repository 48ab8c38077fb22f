"""Runs tasks through the cache, reports progress, and keeps account of what each stage cost."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from ...core import machine
from ...core.code_digest import TRAINING, code_digest
from ...core.progress import Progress, silent
from .cache import Arrays, Cache, digest
from .compute import Compute, Job, Local


@dataclass
class StageAccount:
    label: str
    """For people. Nothing is decided by it."""
    cpu_only: bool = False
    """Its work has no GPU version, so it runs on the CPU whatever device was asked for."""
    seconds: float = 0.0
    tasks: int = 0
    cached: int = 0
    planned: int = 0
    device: str | None = None
    """As the library reported it. One task on the CPU is enough for the stage to count as on the CPU."""


class TaskRunner:
    """With no arguments, it works on this machine's CPU and keeps nothing."""

    def __init__(
        self,
        compute: Compute | None = None,
        store: Cache | None = None,
        progress: Progress = silent,
        *,
        device: str = "cpu",
        remember: bool = False,
    ) -> None:
        """`device` is this machine's; `compute` may be a cluster with its own."""
        self.compute, self.store, self.progress, self.device = compute or Local(device), store, progress, device
        self._accounts: dict[str, StageAccount] = {}
        self._account = self._account_of("Scoring", False)
        self._remembered: dict[str, Any] | None = {} if remember else None

    @property
    def accounts(self) -> list[StageAccount]:
        return [account for account in self._accounts.values() if account.tasks]

    def float_type(self, asked: Literal["float32", "float16"]) -> Literal["float32", "float16"]:
        """That of the foundation models. Only a GPU uses float16."""
        return "float32" if self.compute.device == "cpu" else asked

    @contextmanager
    def stage(self, label: str, *, cpu_only: bool = False) -> Iterator[StageAccount]:
        """Tasks within it are charged to this stage, unless they are within another."""
        outer, self._account = self._account, self._account_of(label, cpu_only)
        try:
            yield self._account
        finally:
            self._account = outer

    def plan(self, tasks: int) -> None:
        """Announce tasks that several later calls will do, so that the time remaining is right from the start."""
        account = self._account
        account.planned = max(account.planned, account.tasks + tasks)
        self.progress(account.label, account.tasks, account.planned)

    def once(self, key: str, work: Callable[[], Arrays]) -> Arrays:
        """One task on this machine. `key` is a digest of all that its result depends on, but for the software."""
        self.plan(1)
        key, started = digest(code_digest(TRAINING), machine.numerical_packages(), key), time.perf_counter()
        found = self.store.get(key) if self.store else None
        return self._charge(found, cached=True) if found else self._keep(key, work(), started)

    def map(self, job: Job, items: Sequence[Any]) -> Iterator[tuple[int, Arrays]]:
        """Each item's result under its position, in any order. Only what the cache lacks is computed."""
        self.plan(len(items))
        shared = digest(code_digest(job.code), machine.numerical_packages(), self.compute.device, job.key)
        keys, missing = [digest(shared, item) for item in items], []
        for at, key in enumerate(keys):
            if self.store and (found := self.store.get(key)):
                yield at, self._charge(found, cached=True)
            else:
                missing.append(at)
        started = time.perf_counter()
        for at, result in self.compute.map(job, ((at, items[at]) for at in missing)) if missing else ():
            kept, started = self._keep(keys[at], result, started), time.perf_counter()
            yield at, kept

    def remembered[T](self, key: str, work: Callable[[], T]) -> T:
        """Work that several models of one run share, such as embedding the holdout, is done once, cache or no cache."""
        if self._remembered is None:
            return work()
        if key not in self._remembered:
            self._remembered[key] = work()
        return self._remembered[key]

    def _account_of(self, label: str, cpu_only: bool) -> StageAccount:
        return self._accounts.setdefault(label, StageAccount(label, cpu_only))

    def _keep(self, key: str, result: Arrays, started: float) -> Arrays:
        result = {**result, "seconds": time.perf_counter() - started}
        if self.store:
            self.store.put(key, result)
        return self._charge(result, cached=False)

    def _charge(self, result: Arrays, *, cached: bool) -> Arrays:
        account = self._account
        account.seconds += float(result["seconds"])
        account.tasks += 1
        account.cached += cached
        if "device" in result and account.device != "cpu":
            account.device = str(result["device"])
        self.progress(account.label, account.tasks, account.planned)
        return result
