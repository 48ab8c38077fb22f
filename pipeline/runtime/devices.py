"""Whether there is a GPU, and which device a run uses."""

from dataclasses import dataclass
from functools import cache
from importlib import util

from ...core.errors import InputError
from .blocks import arrays


@dataclass(frozen=True)
class _Trial:
    gpu: tuple[str, str] | None = None
    obstacle: str = ""


@cache
def _try_gpu() -> _Trial:
    """Each library runs a kernel: one that was built for another CUDA or card imports well, and fails only then."""
    if not util.find_spec("cupy"):
        return _Trial(obstacle="CuPy is not installed")
    import torch

    if not torch.cuda.is_available():
        return _Trial(obstacle="torch finds no GPU" if torch.version.cuda else "torch is not a CUDA build")
    kernels = {"torch": lambda: torch.ones(2, device="cuda").sum(), "CuPy": lambda: arrays("cuda").ones(2).sum()}
    for library, kernel in kernels.items():
        try:
            float(kernel())
        except Exception as error:  # drivers, compilers and loaders each raise their own kind
            return _Trial(obstacle=f"{library} cannot run a kernel ({str(error).strip().partition(chr(10))[0][:200]})")
    properties = torch.cuda.get_device_properties(0)
    return _Trial((properties.name, str(properties.uuid)))


def gpu() -> tuple[str, str] | None:
    """The name and the id of a GPU that both torch and CuPy can use."""
    return _try_gpu().gpu


def choose_device(asked: str, available: bool, where: str = "This machine", obstacle: str = "") -> str:
    if asked == "cuda" and not available:
        problem = f"{where} has no GPU that both torch and CuPy can use" + (f": {obstacle}" if obstacle else "")
        fix = "Install a CUDA build of torch and the cuda12 or cuda13 extra, or set the device to cpu or auto."
        raise InputError(f"compute.device is cuda. {problem}. {fix}")
    return "cuda" if available and asked != "cpu" else "cpu"


def local_device(asked: str) -> str:
    return "cpu" if asked == "cpu" else choose_device(asked, bool(gpu()), obstacle=_try_gpu().obstacle)
