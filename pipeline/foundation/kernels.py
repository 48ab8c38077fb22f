"""Faster float32 linear layers and attention for AMD processors, swapped in under TabICL and TabPFN.

torch sends float32 matrix products to MKL, which uses narrower vector instructions on AMD than oneDNN does.
On Intel processors torch's own kernels are faster: its attention by nearly two to one.
"""

import platform
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from packaging.specifiers import SpecifierSet
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

LONG_KEYS = 512
QUERY_BLOCK = 192  # a block of attention scores stays in the processor's cache
CHECKED_TORCH = ">=2.16,<2.17"  # `_linear_pointwise` is private: widen this only after the kernel tests pass there
AVAILABLE = (
    str(torch.__version__) in SpecifierSet(CHECKED_TORCH)
    and torch.backends.mkldnn.is_available()
    and torch.backends.cpu.get_cpu_capability() == "AVX512"
)
_INFO = Path("/proc/cpuinfo")
FASTER = AVAILABLE and "AuthenticAMD" in (_INFO.read_text() if _INFO.exists() else platform.processor())


def _suits(values: Tensor) -> bool:
    return AVAILABLE and values.is_cpu and values.dtype == torch.float32 and values.numel() > 0


def linear(values: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if not _suits(values) or values.ndim < 2 or weight.shape[1] < 16:
        return functional.linear(values, weight, bias)
    return torch.ops.mkldnn._linear_pointwise(values, weight, bias, "none", [], "")  # pyright: ignore[reportCallIssue]


def attention(query: Tensor, key: Tensor, value: Tensor, *others: Any, **options: Any) -> Tensor:
    """Scaled dot-product attention for long contexts, one head at a time. Heads that share keys run together."""
    no_options = not any(
        torch.is_tensor(each) or each for each in (*others, *(v for k, v in options.items() if k != "enable_gqa"))
    )
    if not (no_options and _suits(query) and query.ndim == 4 and key.shape[2] >= LONG_KEYS and query.shape[3] >= 16):
        return functional.scaled_dot_product_attention(query, key, value, *others, **options)
    queries = query.reshape(key.shape[0] * key.shape[1], -1, query.shape[3])
    keys = (key * query.shape[3] ** -0.5).flatten(0, 1).contiguous()
    values = value.flatten(0, 1).transpose(1, 2).contiguous()
    out = queries.new_empty(queries.shape)
    for head in range(len(queries)):
        for start in range(0, queries.shape[1], QUERY_BLOCK):
            scores = linear(queries[head, start : start + QUERY_BLOCK], keys[head])
            out[head, start : start + QUERY_BLOCK] = linear(torch.softmax(scores, -1, out=scores), values[head])
    return out.view(query.shape)


class FastKernels(TorchFunctionMode):
    """Swaps in `linear` and `attention`, only in the thread that enters it."""

    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        swapped = {functional.linear: linear, functional.scaled_dot_product_attention: attention}.get(func, func)
        return swapped(*args, **(kwargs or {}))
