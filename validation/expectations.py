"""Running Great Expectations suites.

They run in a child process. Its two seconds of import then pass while the table is read, its memory is free again
once the gates are done, and it sees none of the variables that would point it at a project or a cloud.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..evidence.record.judgements import Status

ENGINE = "Great Expectations"
Expectation = tuple[str, Mapping[str, Any]]
"""An expectation's type, and its arguments."""

_lock = threading.RLock()
_running: list[subprocess.Popen] = []
_holders: list[object] = []


@dataclass(frozen=True)
class ExpectationResult:
    status: Status
    unexpected: int | None
    reason: str
    """Why it errored, without any cell's value."""


def start() -> subprocess.Popen:
    with _lock:
        if not _running or _running[0].poll() is not None:
            stop()
            environment = {name: value for name, value in os.environ.items() if not name.startswith(("GX_", "GE_"))}
            environment |= {"GX_ANALYTICS_ENABLED": "false", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
            command = [sys.executable, "-P", Path(__file__).with_name("expectations_worker.py")]
            pipes: Any = {
                "stdin": subprocess.PIPE,
                "stdout": subprocess.PIPE,
                "stderr": subprocess.DEVNULL,
            }  # its log quotes cells
            _running.append(subprocess.Popen(command, env=environment, bufsize=-1, **pipes))
        return _running[0]


@atexit.register
def stop() -> None:
    with _lock:
        while _running:
            worker = _running.pop()
            worker.kill()
            worker.communicate()


@contextmanager
def worker_running() -> Iterator[None]:
    """Start the child process, and end it once no caller is left: runs in one program may share it."""
    with _lock:
        start()
        _holders.append(None)
    try:
        yield
    finally:
        with _lock:
            _holders.pop()
            if not _holders:
                stop()


def validate(batches: Sequence[tuple[Any, Sequence[Expectation]]]) -> list[list[ExpectationResult]]:
    """Each frame's outcomes, in the order of its expectations. With None for a frame, they are only built."""
    with _lock:
        worker = start()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump(batches, worker.stdin)
            worker.stdin.flush()
            answer = pickle.load(worker.stdout)
        except BaseException:
            stop()  # an answer that nobody read must not serve the next request
            raise
    if isinstance(answer, str):
        raise ValueError(answer)
    return [[ExpectationResult(*outcome) for outcome in batch] for batch in answer]


def worst(outcomes: Sequence[ExpectationResult]) -> Status:
    statuses = {outcome.status for outcome in outcomes}
    return "errored" if "errored" in statuses else "failed" if "failed" in statuses else "passed"
