"""`inventory` over many approved dossiers, each with a finding: `python benchmarks/inventories.py [COUNT ...]`.

Each holds the files of one real run, about 1 MB, under its own model id and seal. Four versions make a model.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import riskdossier
from riskdossier.evidence.dossier import EVIDENCE, Dossier
from riskdossier.evidence.signing.trust import own_signer
from riskdossier.evidence.writing import write_sealed

ROLES = {"developer": "submit", "validator": "recommend", "approver": "approve"}


def sealed_copy(source: Path, out: Path, changes: Mapping[str, Mapping[str, Any]], **predicate: str) -> Path:
    """A new dossier of another's files, with some fields of its record changed."""
    dossier = Dossier(source)
    files = {name: dossier.read(name) for name in dossier.statement.subjects}
    record = json.loads(files[EVIDENCE])
    record |= {key: record[key] | value if isinstance(value, dict) else value for key, value in changes.items()}
    out.parent.mkdir(parents=True, exist_ok=True)
    write_sealed(
        out, dossier.statement.predicate | predicate, files | {EVIDENCE: json.dumps(record).encode()}, own_signer()
    )
    return out


def _add_dossiers(folder: Path, numbers: range) -> None:
    until = date.today() + timedelta(days=200)
    for at in numbers:
        model = {"id": f"model-{at // 4}", "version": str(at % 4)}
        started = {"started": f"2026-0{at % 4 + 1}-01T00:00:00Z"}
        path = sealed_copy(folder / "run", folder / f"held/{at}", {"model": model, "run": started})
        for role, decision in ROLES.items():
            ending = {"until": until, "reason": "Mitigated"} if role == "approver" else {}
            riskdossier.sign(path, role=role, decision=decision, key=folder / f"{role}.pem", **ending)
        riskdossier.finding("add", path, key=folder / "validator.pem", severity="low", title="T", owner="O", due=until)


def _seconds(folder: Path, trust: Path, out: str) -> float:
    command = [
        sys.executable,
        "-m",
        "riskdossier",
        "inventory",
        folder / "held",
        "--trust",
        trust,
        "--out",
        folder / out,
    ]
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder, made = Path(scratch), 0
        os.environ["RISKDOSSIER_HOME"] = str(folder / "home")
        data = {"path": riskdossier.simulate(40_000, scores=True), "time": "time", "target": "fraud"}
        scores = {"old": "score_v1", "new": "score_v2"}
        riskdossier.run({"model": {"id": "m"}, "data": data, "train": False, "scores": scores}, folder / "run")
        for role in ROLES:
            riskdossier.trust(riskdossier.keygen(folder / f"{role}.pem"), person=role, roles=[role])
        for count in sorted(map(int, sys.argv[1:] or [250, 500, 1000])):
            _add_dossiers(folder, range(made, made := count))
            (trust := folder / f"trust-{count}.json").write_bytes((folder / "home/trust.json").read_bytes())
            first, again = (_seconds(folder, trust, f"{name}-{count}") for name in ("first", "again"))
            print(f"{count:,} dossiers: {first:.1f} s at first sight, {again:.1f} s again", flush=True)
