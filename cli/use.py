"""Commands that put a validated model to use."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from . import options
from .terminal import ask_passphrase, progress, say

Weights = Annotated[
    list[Path] | None, Option(metavar="FILE", help="A foundation model's checkpoint, if it cannot be fetched.")
]
Key = Annotated[Path | None, Option(metavar="FILE", help="Seal the report with this key, not your own.")]


def score(
    folder: options.Folder,
    data: Annotated[str, Argument(metavar="DATA", help="A table with the model's features.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="The .parquet or .csv to write. With --against, a folder for a signed report."),
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="Another model than the one under review.")] = None,
    reasons: Annotated[int, Option(metavar="N", help="For each alert, the N features that raise its score most.")] = 0,
    against: Annotated[
        str | None, Option(metavar="COLUMN", help="Test production's scores in this column against the model's.")
    ] = None,
    tolerance: Annotated[
        float | None, Option(metavar="T", help="The gap up to which two scores agree: 1e-6 unless given.")
    ] = None,
    read: options.ReadSettings = None,
    weights: Weights = None,
    allow_pickle: options.AllowPickle = False,
    key: Key = None,
    trust: options.Trust = None,
) -> None:
    """Score rows with exactly the dossier's model, or test production against it."""
    from ..api.score import score

    with progress() as shown:
        result = score(
            folder,
            data,
            out,
            model=model,
            reasons=reasons,
            against=against,
            tolerance=tolerance,
            read=options.pairs(read),
            weights=weights or (),
            allow_pickle=allow_pickle,
            key=key,
            trust=trust,
            progress=shown,
            ask=ask_passphrase,
        )
    say(*result.summary)
    raise Exit(0 if result.ok else 1)


def monitor(
    folder: options.Folder,
    data: Annotated[str, Argument(metavar="DATA", help="Rows from after the validation, with or without outcomes.")],
    out: options.OutFolder,
    labels: Annotated[
        str | None, Option(metavar="FILE", help="Outcomes that have arrived: the id and the target.")
    ] = None,
    labels_as_of: Annotated[str | None, Option(metavar="DATE", help="When the outcomes were extracted.")] = None,
    period: Annotated[str | None, Option(metavar="P", help="day, week, month or quarter.")] = None,
    previous: Annotated[Path | None, Option(metavar="DIR", help="The monitoring dossier to continue.")] = None,
    column: Annotated[str | None, Option(metavar="NAME", help="The column of production's scores.")] = None,
    read: options.ReadSettings = None,
    weights: Weights = None,
    allow_pickle: options.AllowPickle = False,
    key: Key = None,
    trust: options.Trust = None,
) -> None:
    """A signed report on later rows, against what was validated. Red exits 1."""
    from ..validation import expectations

    expectations.start()  # it loads while this process imports the rest
    from ..api.monitor import monitor

    with progress() as shown:
        result = monitor(
            folder,
            data,
            out,
            labels=labels,
            labels_as_of=labels_as_of,
            period=period,
            previous=previous,
            column=column,
            read=options.pairs(read),
            weights=weights or (),
            allow_pickle=allow_pickle,
            key=key,
            trust=trust,
            progress=shown,
            ask=ask_passphrase,
        )
    say(*result.summary)
    raise Exit(0 if result else 1)


COMMANDS = (score, monitor)
