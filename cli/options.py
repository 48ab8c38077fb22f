"""Arguments and options that several commands share."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Config = Annotated[Path, Argument(metavar="CONFIG", help="A config file.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A dossier's folder, or its zip.")]
Trust = Annotated[Path | None, Option("--trust", metavar="FILE", help="A trust file, in place of this user's own.")]
Json = Annotated[bool, Option("--json", help="Answer in JSON.")]
Formats = Annotated[str, Option(metavar="FORMATS", help="Any of html, pdf and docx, with commas between.")]
OutFolder = Annotated[Path, Option("--out", metavar="DIR", help="The folder to write. Nothing is overwritten.")]
AllowPickle = Annotated[
    bool, Option("--allow-pickle", help="Load a model that is a pickle. That can run any code, so trust its maker.")
]
ReadSettings = Annotated[
    list[str] | None, Option("--read", metavar="KEY=VALUE", help="A `data.read` setting, such as encoding=cp1252.")
]
Key = Annotated[str, Option("--key", metavar="FILE", help="A private key, or a signer URI.")]
PublicKey = Annotated[
    Path | None, Option("--public-key", metavar="FILE", help="The public key that goes with a signer URI.")
]
Day = datetime | None


def day(help: str) -> Any:
    return Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=help)


def pairs(given: list[str] | None) -> dict[str, str]:
    return {key: value for key, _, value in (each.partition("=") for each in given or ())}
