import runpy

import pytest
import torch
from tabicl._model.rope import RotaryEmbedding
from torch.nn import functional

from riskdossier.pipeline.foundation import kernels
from riskdossier.pipeline.foundation.tabicl import _as_product
from riskdossier.validation.gates.environment import read_lock
from support import ROOT

LOCKED_TORCH = read_lock(ROOT / "requirements.lock")["torch"]


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="no oneDNN")
@pytest.mark.parametrize("shared_keys", [False, True])
def test_the_swapped_kernels_equal_double_precision(shared_keys, monkeypatch):
    random, original, calls = torch.Generator().manual_seed(0), kernels.linear, []
    monkeypatch.setattr(kernels, "AVAILABLE", True)
    monkeypatch.setattr(kernels, "linear", lambda *given: calls.append(1) or original(*given))
    query = torch.randn(2, 3, 200, 16, generator=random)
    key, value = torch.randn(2, 2, 1 if shared_keys else 3, 600, 16, generator=random)
    with kernels.FastKernels():
        found = functional.scaled_dot_product_attention(query, key, value, enable_gqa=shared_keys)
    expected = torch.softmax(query.double() @ key.double().mT / 4, -1) @ value.double()
    assert calls and (found - expected).abs().max() < 1e-5


@pytest.mark.parametrize(
    ("version", "checked"),
    [(LOCKED_TORCH, True), ("2.16.1+cpu", True), ("2.15.1", False), ("2.17.0", False), ("2.17.0a0+git1a2b", False)],
)
def test_the_private_kernel_runs_only_on_a_checked_torch(version, checked, monkeypatch):
    calls = []

    def private(values, matrix, bias, *_):
        calls.append(1)
        return values @ matrix.T

    monkeypatch.setattr(torch, "__version__", version)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    monkeypatch.setattr(torch.ops.mkldnn, "_linear_pointwise", private, raising=False)
    fresh = runpy.run_path(kernels.__file__)
    values = torch.ones(4, 16)
    with fresh["FastKernels"]():
        assert functional.linear(values, values).equal(torch.full((4, 4), 16.0))
    assert bool(calls) == checked and (checked or not fresh["FASTER"])


@pytest.mark.parametrize("interleaved", [False, True])
def test_one_product_equals_the_librarys_rotary_encoding(interleaved):
    rotate = RotaryEmbedding(16, interleaved=interleaved).rotate_queries_or_keys
    fast, random = _as_product(rotate, "cpu"), torch.Generator().manual_seed(0)
    for positions in (33, 4):
        heads = torch.randn(5, 8, positions, 16, generator=random)
        assert (fast(heads) - rotate(heads)).abs().max() < 1e-5 < (fast(heads) - heads).abs().max()
