"""Terminal output. `say` escapes control characters, so text from a dossier cannot control the terminal."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from ..core.progress import Progress
from ..core.text import visible

PLAIN_INTERVAL_SECONDS = 30


def say(*lines: object, error: bool = False, keep_lines: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    for line in (part for each in map(str, lines) for part in (each.split("\n") if keep_lines else [each])):
        _print(" " * (len(line) - len(line.lstrip(" "))) + visible(line), stream)


def say_table(*lines: str) -> None:
    """Like `say`, but it keeps the spaces that align columns."""
    for line in lines:
        _print(" ".join(map(visible, line.split(" "))), sys.stdout)


def _print(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(line.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def say_json(model: Any) -> None:
    print(json.dumps(model.model_dump(mode="json"), indent=1))


def ask_passphrase() -> str:
    import getpass

    return getpass.getpass("Passphrase: ") if sys.stdin.isatty() else ""


@contextmanager
def progress() -> Iterator[Progress]:
    """Bars with the time remaining on a terminal; otherwise a line as a stage starts, and now and then."""
    if not sys.stderr.isatty():
        last_printed: dict[str, float] = {}

        def print_line(stage: str, done: int, total: int) -> None:
            if stage not in last_printed or (
                done < total and time.monotonic() - last_printed[stage] > PLAIN_INTERVAL_SECONDS
            ):
                say(f"{stage}: {done} of {total}" if stage in last_printed else f"{stage} ...", error=True)
                last_printed[stage] = time.monotonic()

        yield print_line
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.MofNCompleteColumn())
    remaining = bars.TimeRemainingColumn(elapsed_when_finished=True)
    with bars.Progress(*columns, remaining, console=Console(stderr=True), speed_estimate_period=3600) as display:
        tasks = {}

        def update_bar(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = display.add_task(stage, total=total)
            display.update(tasks[stage], completed=done, total=total)

        yield update_bar
