"""Commands that put a validated model to use."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from . import options
from .terminal import ask_passphrase, progress, say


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
    weights: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A foundation model's checkpoint, if it cannot be fetched.")
    ] = None,
    allow_pickle: options.AllowPickle = False,
    key: Annotated[Path | None, Option(metavar="FILE", help="Seal the report with this key, not your own.")] = None,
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


COMMANDS = (score,)
