"""`monitor`, from the command to its signed report, against NannyML's calculators alone."""

import os
import sys
from functools import partial
from pathlib import Path

from measure import Case, Setting

import weekly

REFERENCE_WEEKS, CALIBRATION_WEEKS, NEW_WEEKS, WEEK_ROWS = 12, 4, 29, 28_000


def _prepare(times: int, setting: Setting) -> None:
    import riskdossier

    first = CALIBRATION_WEEKS + REFERENCE_WEEKS
    earlier = weekly.weeks(0, first, 0, rows=WEEK_ROWS)
    riskdossier.run(weekly.validation(earlier, CALIBRATION_WEEKS), setting.folder / "validated")
    earlier[CALIBRATION_WEEKS * WEEK_ROWS :].to_parquet(setting.folder / "reference.parquet")
    weekly.weeks(first, NEW_WEEKS, 0, rows=times * WEEK_ROWS).to_parquet(setting.folder / "new.parquet")


def _ours(setting: Setting) -> dict[str, float]:
    folder = setting.folder
    command = ["monitor", folder / "validated", folder / "new.parquet", "--out", folder / f"out-{os.getpid()}"]
    os.execv(sys.executable, [sys.executable, "-m", "riskdossier", *command])


def _nannyml(setting: Setting) -> dict[str, float]:
    if "NANNYML_PYTHON" not in os.environ:
        raise SystemExit("Set NANNYML_PYTHON to the Python of an environment with NannyML: see docs/performance.md.")
    python, files = os.environ["NANNYML_PYTHON"], [setting.folder / f"{name}.parquet" for name in ("reference", "new")]
    os.execv(python, [python, Path(__file__).with_name("nannyml_monitor.py"), "calculators", *files])


CASES = {f"monitor{name}": Case(partial(_prepare, times), _ours, _nannyml) for name, times in (("", 1), ("-10x", 10))}
