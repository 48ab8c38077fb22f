"""Finding or installing Quarto, and running it."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from packaging.specifiers import SpecifierSet

from ..core.errors import OutsideError
from ..core.progress import Progress, silent

PINNED = "1.9.38"
SUPPORTED = ">=1.9,<2"
TIMEOUT_SECONDS = 600
# Quarto sees no other variable, so no token can reach a document.
_PASSED_ON = (
    "PATH",
    "HOME",
    "LANG",
    "LC_",
    "TMP",
    "TEMP",
    "XDG_",
    "QUARTO_",
    "DENO_",
    "TYPST_",
    "SYSTEMROOT",
    "LOCALAPPDATA",
    "APPDATA",
)


@dataclass(frozen=True)
class Quarto:
    program: Path
    version: str

    def render(self, folder: Path, source: str, to: str, *, epoch: int, fonts: Sequence[Path] = ()) -> None:
        environment = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_PASSED_ON) and name != "QUARTO_PROFILE"
        }
        environment |= {
            "NO_COLOR": "1",
            "SOURCE_DATE_EPOCH": str(epoch),
            "TYPST_FONT_PATHS": os.pathsep.join(map(str, fonts)),
        }
        command = [self.program, "render", source, "--to", to]
        try:
            subprocess.run(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=True,
                timeout=TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.SubprocessError) as error:
            stderr = (getattr(error, "stderr", None) or b"").decode(errors="replace").strip()[-1500:]
            raise OutsideError(f"Quarto ({self.program}) failed to render {to}: {stderr or error}") from error


def find_quarto(progress: Progress = silent) -> Quarto:
    """QUARTO_PATH, then PATH, then our own copy, which the first call installs."""
    if named := os.environ.get("QUARTO_PATH"):
        found = _supported(shutil.which("quarto", path=named) or named)
        if not found:
            raise OutsideError(f"QUARTO_PATH is {named}, which is not a Quarto {SUPPORTED}. Mend it, or unset it.")
        return found
    if found := _supported(shutil.which("quarto")):
        return found
    prefix = platformdirs.user_cache_path("riskdossier", ensure_exists=True) / f"quarto-{PINNED}"
    launcher = prefix / "run-quarto"
    if not launcher.exists():
        from filelock import FileLock

        with FileLock(prefix.with_name("quarto.lock")):
            if not launcher.exists():
                stage = f"Installing Quarto {PINNED} from conda-forge, once"
                progress(stage, 0, 1)
                _install(prefix, launcher)
                progress(stage, 1, 1)
    return Quarto(launcher, PINNED)


def _supported(program: str | None) -> Quarto | None:
    if not program:
        return None
    try:
        version = subprocess.run(
            [program, "--version"], capture_output=True, text=True, check=True, timeout=60
        ).stdout.strip()
        return Quarto(Path(program).absolute(), version) if version in SpecifierSet(SUPPORTED) else None
    except OSError, ValueError, subprocess.SubprocessError:
        return None


def _install(prefix: Path, launcher: Path) -> None:
    """The launcher is written last, so an install that was cut short is made again."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import rattler

    from ..core.files import write_whole

    async def install() -> None:
        records = await rattler.solve(
            ["conda-forge"], [f"quarto={PINNED}"], virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, target_prefix=prefix, show_progress=False)

    advice = f"Install Quarto {SUPPORTED} yourself and put it on PATH, or set QUARTO_PATH."
    if os.name != "posix":
        raise OutsideError(f"Quarto was not found. {advice}")
    shutil.rmtree(prefix, ignore_errors=True)
    try:
        with ThreadPoolExecutor(1) as pool:  # a notebook's own event loop may be running in this thread
            pool.submit(asyncio.run, install()).result()
    except Exception as error:  # rattler's errors share no base class
        raise OutsideError(f"Cannot install Quarto from conda-forge ({type(error).__name__}). {advice}") from error
    script = [
        "#!/usr/bin/env bash",
        f"export CONDA_PREFIX={shlex.quote(str(prefix))}",
        'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done',
        'export QUARTO_DENO_DOM="$DENO_DOM_PLUGIN"',  # the package's own value is a path on the machine that built it
        'exec "$CONDA_PREFIX/bin/quarto" "$@"',
    ]
    write_whole(launcher, "\n".join([*script, ""]).encode(), replace=True, mode=0o755)
