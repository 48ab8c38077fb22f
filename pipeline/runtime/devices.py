"""Whether there is a GPU, and which device a run uses."""

from importlib import util

from ...core.errors import InputError


def gpu() -> tuple[str, str] | None:
    """The name and the id of a GPU that both torch and CuPy can use."""
    if not util.find_spec("cupy"):
        return None
    import torch

    if not torch.cuda.is_available():
        return None
    properties = torch.cuda.get_device_properties(0)
    return properties.name, str(properties.uuid)


def choose_device(asked: str, available: bool, where: str = "This machine") -> str:
    if asked == "cuda" and not available:
        fix = "Install a CUDA build of torch and the cuda12 or cuda13 extra, or set the device to cpu or auto."
        raise InputError(f"compute.device is cuda. {where} has no GPU that both torch and CuPy can use. {fix}")
    return "cuda" if available and asked != "cpu" else "cpu"


def local_device(asked: str) -> str:
    return choose_device(asked, asked != "cpu" and bool(gpu()))
