"""Numbers and users' text as they appear in sentences, tables and the terminal."""

import difflib
import math
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol
from urllib.parse import urlsplit

UNDEFINED = "undefined"
# Control characters, and those that reorder the text around them.
_HIDDEN = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: object) -> str:
    """The text on one line, with control characters written as escapes."""
    return " ".join(_HIDDEN.sub(lambda found: ascii(found[0])[1:-1], str(text)).split())


def fixed(value: float | None, digits: int = 3, *, signed: bool = False) -> str:
    if value is None:
        return UNDEFINED
    while signed and value and not round(value, digits) and digits < 6:  # a bound of "+0.000" would hide its side
        digits += 1
    return f"{value:{'+' if signed else ''}z,.{digits}f}".replace("-", "−")


def significant(value: float | None, figures: int = 3) -> str:
    """Format to significant figures. At 0.1% prevalence, fixed decimals would hide every difference."""
    if not value:
        return fixed(value, 0)
    decimals = figures - 1 - math.floor(math.log10(abs(value)))
    if not -9 <= decimals <= 9:
        return f"{value:.{figures - 1}e}".replace("-", "−")
    return fixed(value, max(decimals, 0))


def percent(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    if math.isclose(100 * value, round(100 * value)):
        return f"{count(100 * value)}%"
    return (significant(100 * value, 2) if abs(value) < 0.01 else fixed(100 * value, 1)) + "%"


def count(value: float | None) -> str:
    return fixed(value, 0)


def number(value: float | None) -> str:
    """A value that is rounded already."""
    return "–" if value is None else f"{value:z,.10g}".replace("-", "−")


def folded(name: str) -> list[str]:
    """The form in which typed names are compared: whatever their case and spacing."""
    return name.casefold().split()


def lower_first(sentence: str) -> str:
    """For the middle of another sentence. A name such as Gini or PD keeps its capitals."""
    return sentence if re.match(r"Gini|.[A-Z]", sentence) else sentence[:1].lower() + sentence[1:]


def upper_first(clause: str) -> str:
    return clause[:1].upper() + clause[1:]


def plural(noun: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")


def counted(number: float, noun: str) -> str:
    return f"{count(number)} {noun if round(number) == 1 else plural(noun)}"


def duration(seconds: float) -> str:
    unit, size = ("hour", 3600) if seconds >= 7200 else ("minute", 60) if seconds >= 120 else ("second", 1)
    return counted(seconds / size, unit) if seconds >= 1 else "under a second"


def listed(names: Sequence[str], most: int = 6) -> str:
    """`a, b and c`, or the first few and how many more."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most else list(names)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or lists them."""
    names = list(known)
    nearest = sorted(
        difflib.get_close_matches(name, names), key=lambda each: sorted(each) != sorted(name)
    )  # swaps first
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Known: {listed(names, 25) or 'none'}."


def without_secrets(address: str) -> str:
    """A URL without its credentials, query and fragment. Any other text is returned unchanged.

    Its path may still hold a token. For anything that others may read, use `network.public_address`.
    """
    if "://" not in address:
        return address
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Interval(Protocol):
    @property
    def value(self) -> float: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...


def interval(estimate: Interval | None, *, signed: bool = False, form: Callable[[float], str] = fixed) -> str:
    """An estimate with its interval in brackets."""
    if estimate is None:
        return UNDEFINED
    value, low, high = (
        fixed(x, signed=True) if signed else form(x) for x in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} ({low} to {high})" if signed or estimate.low < 0 else f"{value} ({low.removesuffix('%')}–{high})"
