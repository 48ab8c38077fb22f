"""Where work runs. A job is the same two functions here and on a cluster."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Any, Protocol

from ...core import machine
from ...core.code_digest import TRAINING
from .cache import Arrays


@dataclass(frozen=True)
class Job:
    """`work(prepare(shared()), item)` for many items. `prepare` is costly, and runs once for each worker."""

    key: str
    shared: Callable[[], Any]
    prepare: Callable[[Any], Any]
    work: Callable[[Any, Any], Arrays]
    one_core: bool
    """An item uses one core, so several run at once. Otherwise it spreads over the cores by itself."""
    code: tuple[str, ...] = TRAINING
    """The folders whose code its results depend on."""


class Compute(Protocol):
    device: str
    workers: list[str]

    def map(self, job: Job, items: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Arrays]]:
        """Each item's result under the item's number, in any order."""
        ...

    def close(self) -> None: ...


class Local:
    def __init__(self, device: str) -> None:
        self.device, self.workers = device, []
        self._prepared: dict[str, Any] = {}

    def map(self, job: Job, items: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Arrays]]:
        if not job.one_core:
            if job.key not in self._prepared:
                self._prepared = dict(list(self._prepared.items())[-1:])  # a prepared context can take gigabytes
                self._prepared[job.key] = job.prepare(job.shared())
            yield from ((number, job.work(self._prepared[job.key], item)) for number, item in items)
            return
        shared, own = job.shared(), threading.local()

        def work(number: int, item: Any) -> tuple[int, Arrays]:
            if not hasattr(own, "prepared"):
                own.prepared = job.prepare(shared)
            return number, job.work(own.prepared, item)

        pool = ThreadPoolExecutor(machine.cores() if self.device == "cpu" else 1)
        try:
            yield from (each.result() for each in as_completed([pool.submit(work, *pair) for pair in items]))
        finally:
            pool.shutdown(cancel_futures=True)

    def close(self) -> None:
        self._prepared = {}
