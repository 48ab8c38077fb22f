"""The order in which people read numbers, bands and rating grades."""

import re
from collections.abc import Sequence

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_RATING = re.compile(r"([a-z])((?:\1|a){0,2})([+-]|\d*)")
_BELOW = ("under", "below", "up to", "less", "<", "≤")


def _rating_key(name: str) -> tuple | None:
    """AAA, AA+, AA, AA-, A1, Baa2."""
    if not (found := _RATING.fullmatch(name)):
        return None
    letter, repeats, notch = found.groups()
    return letter, -len(repeats), int(notch) if notch.isdigit() else {"+": -1, "": 0, "-": 1}[notch]


def _number_key(name: str) -> tuple | None:
    """By the first number in a name. `under 25` comes before `25 to under 62`."""
    if not (found := re.search(rf"(?<![\w.]){_NUMBER}|\d+", re.sub(r"(?<=\d),(?=\d{3})", "", name))):
        return None
    rest = name[found.end() :]
    return float(found[0]), not name.startswith(_BELOW), {"+": -1, "-": 1}.get(rest, 0), name


def are_letter_ratings(names: Sequence[str]) -> bool:
    return all(_rating_key(_plain(name)) for name in names)


def _plain(name: str) -> str:
    return name.strip().lower().replace("−", "-")


def natural_order(names: Sequence[str]) -> list[str] | None:
    """None for names that have no order of their own, such as those of regions."""
    for key in (_rating_key, _number_key):
        keys = {name: found for name in names if (found := key(_plain(name)))}
        if len(keys) == len(set(names)):
            return sorted(names, key=keys.__getitem__)
    return None
