"""What this machine has: packages, cores, memory and devices."""

import ctypes
import os
import platform
import subprocess
from functools import cache
from importlib import metadata
from pathlib import Path

import psutil
from packaging.utils import canonicalize_name

from .code_digest import RESULTS, code_digest

NUMERICAL_PACKAGES = ("numpy", "scipy", "scikit-learn", "torch", "tabicl", "tabpfn", "xgboost")


@cache
def packages() -> dict[str, str]:
    found: dict[str, str] = {}
    for distribution in metadata.distributions():
        fields = distribution.metadata
        if fields["Name"]:
            found.setdefault(canonicalize_name(fields["Name"]), fields["Version"])
    return dict(sorted(found.items()))


def version_of(library: str) -> str | None:
    """XGBoost's makers publish it under a name for each build."""
    builds = (library + build for build in ("", "-cpu", "-cu12", "-cu13"))
    return next((packages()[name] for name in builds if name in packages()), None)


def numerical_packages() -> dict[str, str | None]:
    """The versions of the libraries that can change a score."""
    return {name: version_of(name) for name in NUMERICAL_PACKAGES}


def software() -> dict[str, str | None]:
    """What a result depends on besides its inputs."""
    return {"riskdossier": code_digest(RESULTS)} | numerical_packages()


def release() -> str:
    return f"{metadata.version('riskdossier')}+{software()['riskdossier']}"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def memory() -> int:
    """Bytes that this process may use: the machine's, or its container's."""
    limit = Path("/sys/fs/cgroup/memory.max")
    text = limit.read_text().strip() if limit.exists() else ""
    return min(psutil.virtual_memory().total, int(text) if text.isdigit() else 1 << 62)


def release_freed_memory() -> None:
    """Arrow's allocator and glibc's both keep what was freed until they are asked."""
    import pyarrow

    pyarrow.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.exists() else []
    processor = names[0].partition(":")[2].strip() if names else platform.processor() or platform.machine()
    return f"{processor}, {cores()} cores, {memory() / 2**30:.0f} GB"


def git_state(folder: Path) -> tuple[str | None, bool | None]:
    """The commit of the repository around `folder`, and whether tracked files differ from it."""
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=", "status", "--porcelain=v2", "--branch", "-uno"]
    try:
        lines = subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=20).stdout.splitlines()
    except OSError, subprocess.SubprocessError:
        return None, None
    commit = lines[0].split()[-1].decode()
    return (None, None) if commit == "(initial)" else (commit, any(not line.startswith(b"#") for line in lines))
