"""Which model, and which view of it."""

from typing import Literal, NamedTuple, get_args

View = Literal["headline", "base", "refit", "calibrated"]
"""`headline` is what would ship. Of our own models, `base` is that before calibration, and `refit` also trains on the
calibration window. Of a supplied score, `calibrated` is that score after calibration."""


class ModelKey(NamedTuple):
    name: str
    view: View = "headline"

    def __str__(self) -> str:
        """As stored files spell it."""
        return self.name if self.view == "headline" else f"{self.name}:{self.view}"

    @classmethod
    def parse(cls, stored: str) -> ModelKey:
        name, colon, view = stored.rpartition(":")
        for known in get_args(View)[1:]:
            if colon and view == known:
                return cls(name, known)
        return cls(stored)
