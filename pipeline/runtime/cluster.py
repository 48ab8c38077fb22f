"""Jobs on a Dask cluster. Data and weights travel with the tasks, so no disk is shared."""

import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from ...core import machine
from ...core.errors import InputError, OutsideError
from ...core.machine import software
from ...core.text import listed, without_secrets
from . import devices
from .cache import Arrays
from .compute import Job

CONNECT_SECONDS = 20
ABANDON_SECONDS = 300
_own = threading.local()


def _describe_worker() -> dict[str, Any]:
    return {"software": software(), "hardware": machine.hardware(), "gpu": devices.gpu()}


def _unchanged(value: Any) -> Any:
    return value


def _on_worker(expected: dict, key: str, prepare: Callable, shared: Any, work: Callable, item: Any) -> Arrays:
    """A worker that joins during the run is held to the same versions."""
    if getattr(_own, "key", None) != key:
        _require_same("A worker", software(), expected)
        _own.key = _own.prepared = None
        _own.prepared, _own.key = prepare(shared), key
    return work(_own.prepared, item)


def _require_same(worker: str, theirs: dict, ours: dict) -> None:
    if off := [
        f"{name} {theirs.get(name)} for {version}" for name, version in ours.items() if theirs.get(name) != version
    ]:
        raise OutsideError(
            f"{worker} has other versions than this machine: {listed(off)}. Install the same lock on all."
        )


class Cluster:
    def __init__(self, address: str, asked: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("compute.scheduler needs Dask. Install the `cluster` extra.") from None
        self._dask: Any = distributed
        self._address = without_secrets(address)
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise OutsideError(
                f"Cannot reach the Dask scheduler at {self._address}. Check `compute.scheduler`."
            ) from error
        try:
            self._admit(asked)
        except BaseException:
            self.close()
            raise

    def _admit(self, asked: str) -> None:
        try:
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            described = self._client.run(_describe_worker)
        except (TimeoutError, ImportError) as error:
            raise OutsideError(f"The scheduler at {self._address} has no worker with riskdossier installed.") from error
        for worker, facts in described.items():
            _require_same(f"The worker {worker}", facts["software"], software())
        gpus = [facts["gpu"] for facts in described.values()]
        self.device = devices.choose_device(asked, all(gpus), "A worker")
        if self.device == "cuda" and len(set(gpus)) < len(gpus):
            raise OutsideError("Two workers share a GPU. Start each with its own CUDA_VISIBLE_DEVICES.")
        self.workers = sorted(
            ", ".join(
                [facts["hardware"], *(facts["gpu"] or ())[:1], *(f"{k} {v}" for k, v in facts["software"].items())]
            )
            for facts in described.values()
        )

    def map(self, job: Job, items: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Arrays]]:
        waiting, running = iter(items), {}
        # As a task and not scattered, so that the scheduler can make it again when a worker dies.
        shared = self._submit(_unchanged, job.shared())
        try:
            while True:
                room = 2 * max(sum(self._client.nthreads().values()), 1) - len(running)
                for number, item in islice(waiting, max(room, 0)):
                    running[self._submit(_on_worker, software(), job.key, job.prepare, shared, job.work, item)] = number
                if not running:
                    return
                try:
                    with self._client.as_current():
                        done = self._dask.wait(list(running), ABANDON_SECONDS, "FIRST_COMPLETED").done
                except TimeoutError:
                    self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
                    continue
                yield from ((running.pop(future), future.result()) for future in done)
        except (OSError, self._dask.KilledWorker, CancelledError) as error:
            problem = f"The cluster at {self._address} failed ({type(error).__name__})."
            raise OutsideError(f"{problem} Run again: what was finished is in the cache.") from error

    def _submit(self, function: Callable, *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, pure=False)

    def close(self) -> None:
        self._client.close()
