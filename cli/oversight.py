"""Commands for the findings register and the inventory."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from . import options
from .terminal import ask_passphrase, say, say_table

finding = Typer(help="People's findings and answers, as signed addenda.", rich_markup_mode=None, no_args_is_help=True)

Id = Annotated[str, Argument(metavar="ID", help="As `finding list` shows it.")]
Text = Annotated[str, Option(help="What you have to say.")]
Severity = Annotated[str, Option(help="high, medium or low.")]
Owner = Annotated[str, Option(help="Who answers for it.")]
Due = Annotated[options.Day, options.day("The last day to resolve it.")]
Document = Annotated[Path | None, Option(metavar="FILE", help="A document to name by its digest. It is not copied.")]


def _sign(action: str, given: dict[str, Any]) -> None:
    """`given` is a command's own arguments."""
    from ..api.finding import finding

    if due := given.get("due"):
        given["due"] = due.date()
    signed = finding(action, given.pop("folder"), ask=ask_passphrase, **given)
    say(signed if action == "add" else f"Signed: {action} {signed}")


@finding.command()
def add(
    folder: options.Folder,
    key: options.Key,
    severity: Severity,
    title: Annotated[str, Option(help="One line.")],
    owner: Owner,
    due: Due,
    text: Text = "",
    document: Document = None,
    public_key: options.PublicKey = None,
    trust: options.Trust = None,
) -> None:
    """As a validator, raise a finding. Prints its id."""
    _sign("add", locals())


@finding.command()
def respond(
    folder: options.Folder,
    id: Id,
    key: options.Key,
    text: Text,
    owner: Owner = "",
    due: Due = None,
    document: Document = None,
    public_key: options.PublicKey = None,
    trust: options.Trust = None,
) -> None:
    """As the developer, answer one. You may give it an owner and a date that it lacks."""
    _sign("respond", locals())


@finding.command()
def assign(
    folder: options.Folder,
    id: Id,
    key: options.Key,
    owner: Owner = "",
    due: Due = None,
    severity: Severity = "",
    text: Text = "",
    public_key: options.PublicKey = None,
    trust: options.Trust = None,
) -> None:
    """As a validator, give any finding or condition an owner, a date or a severity."""
    _sign("assign", locals())


@finding.command()
def extend(
    folder: options.Folder,
    id: Id,
    key: options.Key,
    due: Due,
    text: Text,
    document: Document = None,
    public_key: options.PublicKey = None,
    trust: options.Trust = None,
) -> None:
    """As an approver, move its due date later."""
    _sign("extend", locals())


@finding.command()
def close(
    folder: options.Folder,
    id: Id,
    key: options.Key,
    text: Text,
    document: Document = None,
    public_key: options.PublicKey = None,
    trust: options.Trust = None,
) -> None:
    """As a validator, close one."""
    _sign("close", locals())


@finding.command()
def reopen(
    folder: options.Folder,
    id: Id,
    key: options.Key,
    text: Text,
    document: Document = None,
    public_key: options.PublicKey = None,
    trust: options.Trust = None,
) -> None:
    """As a validator, reopen one."""
    _sign("reopen", locals())


@finding.command("list")
def list_findings(folder: options.Folder, as_json: options.Json = False, trust: options.Trust = None) -> None:
    """Show the register, with each finding's history."""
    from ..api.finding import finding
    from ..report.register import lines, tally

    entries = finding("list", folder, trust=trust)
    if as_json:
        print(json.dumps([each.model_dump(mode="json") for each in entries], indent=1))
    else:
        say(*lines(entries), f"Findings: {tally(entries)}.")


def inventory(
    folders: Annotated[list[Path], Argument(metavar="FOLDER...", help="Folders of dossiers, dossiers, or their zips.")],
    as_json: options.Json = False,
    out: Annotated[Path | None, Option(metavar="DIR", help="Also write inventory.html, .xlsx and .json here.")] = None,
    as_of: Annotated[options.Day, options.day("Judge approvals and findings on this day.")] = None,
    policy: Annotated[Path | None, Option(metavar="FILE", help="Its `tiers` replace those of each dossier.")] = None,
    trust: options.Trust = None,
) -> None:
    """One row a model, over many dossiers."""
    from ..api.inventory import inventory
    from ..report import inventory as shown

    rows = inventory(folders, out=out, as_of=as_of and as_of.date(), policy=policy, trust=trust)
    if as_json:
        print(shown.as_json(rows))
    else:
        say_table(*shown.lines(rows))
        say(*([f"Wrote {out / 'inventory.html'} (and .xlsx and .json)"] if out else []))


COMMANDS = (inventory,)
