"""Commands that make a dossier, or prepare for one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from ..core.text import duration
from . import options
from .terminal import ask_passphrase, progress, say

if TYPE_CHECKING:
    from ..api.run import RunResult


def _warm_up() -> None:
    """Start importing Great Expectations in its own process, while this one imports the rest."""
    from ..validation import expectations

    expectations.start()


def _conclude(outcome: RunResult) -> None:
    say("", *outcome.summary)
    raise Exit(0 if outcome.passed else 1)


def demo(
    out: options.OutFolder = Path("demo-dossier"),
    kind: Annotated[str, Option(help="fraud, or credit for a simulated loan book.")] = "fraud",
) -> None:
    """The whole job on simulated data."""
    _warm_up()
    from ..api.demo import demo

    with progress() as on_progress:
        outcome = demo(out, kind=kind, progress=on_progress)
    _conclude(outcome)


def init(
    data: Annotated[str, Argument(metavar="DATA", help="A table: CSV, Parquet, xlsx, sas7bdat or a Delta folder.")],
    out: Annotated[Path, Option(metavar="FILE", help="The config to write.")] = Path("riskdossier.yml"),
    target: Annotated[str | None, Option(metavar="COLUMN", help="The outcome, if it cannot be told.")] = None,
    weights: Annotated[str, Option(help="published, compact, or none for raw features only.")] = "published",
    read: options.ReadSettings = None,
) -> None:
    """Write a commented starter config for a table."""
    from ..api.init import init
    from ..core.network import public_address
    from ..core.text import without_secrets

    open_keys = init(data, out, target=target, weights=weights, read=options.pairs(read))
    written, shown = without_secrets(data), public_address(data)
    say(*out.read_text("utf-8").replace(written, shown).splitlines(), "")
    if written != shown:
        say(f"{out} holds the address's whole path. If that has a token, keep the file private.")
    say(
        f"Wrote {out}. "
        + (f"Fill in {', '.join(open_keys)}, then" if open_keys else "Read it, then")
        + f": riskdossier check {out}"
    )


def check(config: options.Config) -> None:
    """The gates alone, and an estimate of the run's time and memory."""
    _warm_up()
    from ..api.check import check

    with progress() as on_progress:
        result = check(config, progress=on_progress)
    for each in result.checks:
        say(f"[{each.status.replace('_', ' ')}] {each.id}: {each.observed}")
        if each.blocks or each.status == "warning":
            say(f"    {each.breach}. {each.remedy}")
    if not (cost := result.cost):
        say("A gate failed.")
        raise Exit(1)
    disk = f" and {cost.disk / 1e9:.1f} GB of disk" if cost.disk > 1e8 else ""
    say(
        f"No gate failed. With an empty cache, the run takes about {duration(cost.seconds)} here, in "
        f"{cost.memory / 1e9:.1f} GB of memory{disk}."
    )


def run(
    config: options.Config,
    out: options.OutFolder,
    no_cache: Annotated[bool, Option("--no-cache", help="Neither read nor write cached results.")] = False,
    trust: options.Trust = None,
) -> None:
    """The main job: gates, models, evidence, HTML and PDF, signature."""
    _warm_up()
    from ..api.run import run

    with progress() as on_progress:
        outcome = run(config, out, cache=not no_cache, trust=trust, progress=on_progress, ask=ask_passphrase)
    _conclude(outcome)


def setup(no_weights: Annotated[bool, Option("--no-weights", help="Only Quarto.")] = False) -> None:
    """Fetch Quarto and the published weights, ahead of working offline."""
    from ..api.setup import setup

    with progress() as on_progress:
        ready = setup(weights=not no_weights, progress=on_progress)
    say(*(f"Ready: {each}" for each in ready))


def cache(clear: Annotated[bool, Option("--clear", help="Delete every entry, and nothing else.")] = False) -> None:
    """Show or clear the cached embeddings and fits."""
    from ..core.files import results_cache
    from ..pipeline.runtime.cache import Cache

    store = Cache(results_cache())
    if clear:
        store.trim(0)
    say(f"{store.folder} holds {store.size() / 2**30:.2f} GB, of at most {store.limit / 2**30:g} GB.")


COMMANDS = (demo, init, check, run, setup, cache)
