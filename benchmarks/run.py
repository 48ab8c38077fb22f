"""Run the baselines and riskdossier side by side: `python benchmarks/run.py [CASE ...]`."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import fmean

import embeddings
import evaluation
import monitoring
import scale
import scoring
import training
from measure import FIGURES, Setting, measure

CASES = embeddings.CASES | training.CASES | evaluation.CASES | scale.CASES | scoring.CASES | monitoring.CASES


def compare(name: str, seeds: list[int], device: str) -> None:
    case = CASES[name]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RISKDOSSIER_HOME"] = folder

        def step(side: str, seed: int) -> dict[str, float]:
            return measure(
                [sys.executable, __file__, name, "--side", side, folder, "--device", device, "--seeds", str(seed)]
            )

        step("prepare", 0)
        seconds = {}
        for side in ("baseline", "ours") if case.baseline else ("ours",):
            runs = [step(side, seed) for seed in (seeds if case.seeded else [0])]
            seconds[side] = fmean(run["seconds"] for run in runs)
            figures = ", ".join(f"{key} {fmean(run[key] for run in runs):.5g}" for key in runs[0])
            print(f"{name:16} {side:9} {figures}", flush=True)
        if case.baseline:
            agreement = case.compare(Setting(Path(folder), 0, device)) if case.compare else ""
            print(f"{name:16} {'ratio':9} {seconds['baseline'] / seconds['ours']:.2f}x {agreement}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"default: all of {', '.join(CASES)}")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument(
        "--seeds", type=int, nargs="+", default=[0, 1, 2], help="tuning and report cases average over these"
    )
    parser.add_argument("--side", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no case {', '.join(unknown)}")
    if arguments.side:
        side, folder = arguments.side
        found = getattr(CASES[arguments.cases[0]], side)(Setting(Path(folder), arguments.seeds[0], arguments.device))
        print(FIGURES + json.dumps({} if side == "prepare" else found))
    else:
        for each in arguments.cases or CASES:
            compare(each, arguments.seeds, arguments.device)
