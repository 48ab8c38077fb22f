"""The command line, and its exit statuses."""

import gc
import os
import sys

import typer

from ..core.errors import DossierError, OutsideError
from . import oversight as oversight
from . import review as review
from . import run as run
from . import signing as signing
from . import use as use
from .terminal import say

INTERRUPTED = 130

app = typer.Typer(
    help="Signed, versioned validation reports for rare-event models.",
    epilog="Exit status: 0 done; 1 the answer is no; 2 usage or a bad input; 3 something outside failed.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # its tracebacks would print rows held in local variables
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (*run.COMMANDS, *review.COMMANDS, *signing.COMMANDS, *use.COMMANDS, *oversight.COMMANDS):
    app.command()(command)
app.add_typer(signing.trust, name="trust")
app.add_typer(oversight.finding, name="finding")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"riskdossier {version('riskdossier')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_version, is_eager=True, help="Show the version."),
) -> None:
    pass


def status_of(arguments: list[str] | None = None) -> int:
    try:
        app(arguments, prog_name="riskdossier")
    except SystemExit as ending:
        return int(ending.code or 0)
    except DossierError as error:
        say(f"Error: {error}", error=True, keep_lines=True)
        return error.exit_status
    except (OSError, MemoryError) as error:
        if isinstance(error, MemoryError):
            cause = "Out of memory"
        else:
            cause = f"{error.strerror or error}"
            if error.filename:
                cause += f": {error.filename}"
        say(f"Error: {cause}. No dossier was harmed. Mend that, and run this again.", error=True)
        return OutsideError.exit_status
    return 0


def main() -> None:
    status = status_of()
    if status == INTERRUPTED:
        say("Interrupted. Finished work is in the cache, unless that is off.", error=True)
        sys.stdout.flush()
        os._exit(status)  # without waiting for fits that are running in other threads
    gc.freeze()  # collecting the libraries' objects at exit would take most of a second
    sys.exit(status)
