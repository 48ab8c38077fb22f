"""Errors, by whose fault they are. Each message gives the place, what was found and the fix."""


class DossierError(Exception):
    """Any failure that a user can act on."""

    exit_status = 2


class Refusal(DossierError):
    """The answer is no: a dossier is altered, its signer unknown, or a sign-off breaks the rules."""

    exit_status = 1


class InputError(DossierError):
    """Usage, a bad config or an unreadable file."""

    exit_status = 2


class OutsideError(DossierError):
    """A download, a tracker, Quarto, the cluster or the machine failed."""

    exit_status = 3
