"""The kinds of model, and the words that each one's readers use."""

import re
from typing import Literal

from .errors import InputError

ModelKind = Literal["fraud", "credit"]

_IN_LENDING = {
    "average precision": "Gini",
    "the model's precision": "the model's Gini",
    "precision": "default rate among declines",
    "recall target": "target share of defaults declined",
    "recall": "share of defaults declined",
    "false-alarm rate": "share of good loans declined",
    "false alarms": "declines of good loans",
    "miss rate": "share of defaults accepted",
    "an alert rate": "a decline rate",
    "an alert budget": "a decline rate",
    "alert rate": "decline rate",
    "alert budget": "decline rate",
    "alert volumes": "the number of declines",
    "too few alerts are true": "too few of those declined would default",
    "a row alerts": "a borrower is declined",
    "threshold alerts": "cut-off declines",
    "raised no alert": "declined no one",
    "alerts": "declines",
    "the queue": "the number of declines",
    "thresholds": "cut-offs",
    "threshold": "cut-off",
    "base rate": "default rate",
    "positives": "defaults",
    "positive": "default",
    "negatives": "good loans",
    "value caught": "share of defaulted money declined",
}
_TERM = re.compile(rf"`[^`]*`|\b(?:{'|'.join(map(re.escape, _IN_LENDING))})\b", re.IGNORECASE)


def known_kind(kind: str) -> ModelKind:
    if kind not in ("fraud", "credit"):
        raise InputError(f"There is no kind of model '{kind}'. Choose fraud or credit.")
    return kind


def worded(kind: ModelKind, text: str) -> str:
    """One of our own sentences, which are written for fraud, in the words of this kind. Never pass it users' text."""

    def in_lending(found: re.Match[str]) -> str:
        term = _IN_LENDING.get(found[0].lower(), found[0])
        return term[0].upper() + term[1:] if found[0][0].isupper() else term

    return _TERM.sub(in_lending, text) if kind == "credit" else text
