"""Commands for keys, trust and sign-off."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option, Typer

from ..core.text import counted
from . import options
from .terminal import ask_passphrase, say

trust = Typer(help="Who holds which key, in which roles.", rich_markup_mode=None)


def keygen(
    path: Annotated[
        Path, Argument(metavar="FILE", help="The private key to write. Its public half gets the suffix .pub.")
    ],
    passphrase: Annotated[
        bool, Option("--passphrase", help="Encrypt it: from RISKDOSSIER_PASSPHRASE, or asked for.")
    ] = False,
) -> None:
    """Make a P-256 key pair."""
    from ..core.errors import InputError
    from ..evidence.signing import keys

    def ask_twice() -> str:
        first = ask_passphrase()
        return first if first == ask_passphrase() else ""

    secret = keys.passphrase(ask_twice) if passphrase else None
    if passphrase and not secret:
        raise InputError(
            "The passphrase is empty or was not typed the same twice. Without a terminal, set "
            f"{keys.PASSPHRASE_VARIABLE}."
        )
    public = keys.keygen(path, passphrase=secret)
    say(f"Wrote {path}, which stays with you, and {public}, which goes to whoever keeps the trust file.")


def sign(
    folder: options.Folder,
    role: Annotated[str, Option(help="developer, validator or approver.")],
    decision: Annotated[str, Option(help="submit; recommend or object; approve, reject or retire.")],
    key: options.Key,
    condition: Annotated[list[str] | None, Option(metavar="TEXT", help="A condition. Repeat it for more.")] = None,
    until: Annotated[options.Day, options.day("The last day of an approval.")] = None,
    reason: Annotated[
        str | None, Option(metavar="TEXT", help="Needed to approve over a failed gate, an objection or a high finding.")
    ] = None,
    opinion: Annotated[Path | None, Option(metavar="FILE", help="The validator's written opinion, in YAML.")] = None,
    public_key: options.PublicKey = None,
    trust: options.Trust = None,
) -> None:
    """Add a person's sign-off to a dossier."""
    from ..api.sign import sign

    said = {
        "opinion": opinion,
        "role": role,
        "decision": decision,
        "conditions": condition or (),
        "until": until and until.date(),
        "reason": reason,
    }
    say(f"Signed: {sign(folder, key=key, public_key=public_key, trust=trust, ask=ask_passphrase, **said)}")


@trust.callback(invoke_without_command=True)
def _list_by_default(context: Context) -> None:
    if context.invoked_subcommand is None:
        list_keys()


@trust.command("list")
def list_keys(file: options.Trust = None) -> None:
    """Show the trusted keys."""
    from datetime import date

    from ..core.files import home
    from ..evidence.signing.trust import load_trust, trust_path

    keys = load_trust(file).keys
    say(f"{trust_path(file)} has {len(keys)} key{'' if len(keys) == 1 else 's'}.")
    for key in keys:
        state = key.lapse(date.today()) or (f"expires on {key.expires}" if key.expires else "no expiry")
        if key.retirement and not key.revoked:
            state += f", with {counted(len(key.retirement.statements), 'signature')} standing"
        say(f"  {key.keyid[:12]} {key.person}: {', '.join(key.roles)} ({state})")
    own = home() / "runner.pub"
    if own.exists():
        say(f"Others can verify your runs once they trust {own}")


@trust.command()
def add(
    public_key: Annotated[Path, Argument(metavar="PUBLIC_KEY")],
    person: Annotated[str, Option(help="Who holds the key.")],
    role: Annotated[list[str], Option(help="runner, developer, validator or approver. Repeat it for more.")],
    expires: Annotated[options.Day, options.day("The last day that the key counts.")] = None,
    no_expiry: Annotated[bool, Option("--no-expiry", help="Take away the expiry that it has.")] = False,
    file: options.Trust = None,
) -> None:
    """Trust a public key, or set its roles. An expiry stays until it is changed."""
    from ..evidence.signing.trust import trust

    key = trust(
        public_key, person=person, roles=role, expires=expires and expires.date(), no_expiry=no_expiry, file=file
    )
    expiry = f"until {key.expires}" if key.expires else "with no expiry"
    say(f"Trusted {key.keyid[:12]} of {key.person} as {', '.join(key.roles)}, {expiry}.")


@trust.command()
def retire(
    who: Annotated[str, Argument(metavar="PERSON_OR_KEY_ID")],
    dossiers: Annotated[
        list[Path] | None, Argument(metavar="[DOSSIER]...", help="Dossiers in which its signatures also stand.")
    ] = None,
    file: options.Trust = None,
) -> None:
    """Retire keys. What they were seen to sign stands, and they sign nothing more."""
    from ..api.retire import retire

    standing = retire(who, dossiers or (), file=file)
    say(f"Retired {who}, and let {counted(len(standing), 'more signature')} stand.")
    say(*(f"  dossier {each.dossier_digest[:12]}, {each.description}" for each in standing))
    say("To add those in another dossier, run this again and name it.")


@trust.command()
def revoke(who: Annotated[str, Argument(metavar="PERSON_OR_KEY_ID")], file: options.Trust = None) -> None:
    """Revoke keys that may be in the wrong hands. Nothing that they signed verifies afterwards."""
    from ..evidence.signing.trust import revoke

    revoke(who, file=file)
    say(f"Revoked {who}.")


COMMANDS = (keygen, sign)
