"""Where each check belongs: its area on page one, and the part of the report that holds its evidence."""

from typing import Literal

Area = Literal["data", "ranking", "calibration", "stability", "robustness", "fairness"]
AREAS: tuple[Area, ...] = ("data", "ranking", "calibration", "stability", "robustness", "fairness")

# By a check's id, or else by what stands before its dot. Any other is about what went in, and is among the gates.
_PLACES: dict[str, tuple[Area, str]] = {
    "performance": ("ranking", "results"),
    "performance.backtest": ("ranking", "backtest"),
    "threshold": ("ranking", "queue"),
    "threshold.workload": ("stability", "queue"),
    "calibration": ("calibration", "calibration"),
    "calibration.vintages": ("calibration", "grades"),
    "grades": ("ranking", "grades"),
    "grades.default-rate": ("calibration", "grades"),
    "grades.coverage": ("data", "grades"),
    "grades.mix": ("stability", "grades"),
    "drift": ("stability", "stability"),
    "stability": ("stability", "stability"),
    "segments": ("robustness", "segments"),
    "segments.false-alarms": ("fairness", "segments"),
    "entities": ("robustness", "segments"),
    "robustness": ("robustness", "stress"),
    "robustness.one-driver": ("robustness", "drivers"),
    "explanation": ("robustness", "explanations"),
    "fairness": ("fairness", "fairness"),
    "weights": ("data", "third-party"),
}


def _place(check: str) -> tuple[Area, str]:
    return _PLACES.get(check) or _PLACES.get(check.partition(".")[0], ("data", "gates"))


def area_of(check: str) -> Area:
    return _place(check)[0]


def part_of(check: str) -> str:
    return _place(check)[1]
