"""The tests marked `needs_gpu` skip without one."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import riskdossier
from riskdossier.core.config import FAMILIES, EmbeddingConfig
from riskdossier.pipeline.foundation.checkpoints import find_checkpoint
from riskdossier.pipeline.foundation.context import Context
from riskdossier.pipeline.runtime import devices
from support import COMPACT, QUICK, gather, settings

needs_gpu = pytest.mark.skipif(not devices.gpu(), reason="no GPU that torch and CuPy can use")


def test_cuda_without_a_gpu_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "gpu", lambda: None)
    with pytest.raises(riskdossier.InputError, match="no GPU"):
        gather(settings(tmp_path, compute={"device": "cuda"}, **QUICK))


def test_chunks_are_sized_from_free_memory_and_halve_on_running_out(monkeypatch):
    import torch

    from riskdossier.pipeline.foundation.chunks import in_chunks

    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (16_000, 0))
    tried = []

    def work(chunk):
        tried.append(chunk.stop - chunk.start)
        if tried[-1] > 20:
            raise torch.OutOfMemoryError
        return np.arange(100)[chunk]

    joined = in_chunks(SimpleNamespace(device="cuda", float_type="float32"), work, 100, cpu_rows=1, row_bytes=100)
    assert joined.tolist() == list(range(100)) and tried[:3] == [80, 40, 20]


@needs_gpu
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("float16", 5e-2)])
def test_the_fast_path_on_a_gpu(family, precision, tolerance, full_size):
    random = np.random.default_rng(0)
    checkpoint = find_checkpoint(family, EmbeddingConfig(weights=full_size(family)), Path())[0]
    context = Context(
        family, checkpoint, random.normal(size=(1500, 12)).astype(np.float32), random.random(1500) < 0.1, 2, 0, "cuda"
    )
    assert (
        context.fit().device.startswith("cuda") and replace(context, float_type=precision).self_check().gap < tolerance
    )


@needs_gpu
def test_every_stage_runs_on_the_gpu_and_agrees_with_the_cpu(tmp_path):
    options = QUICK | {"embeddings": COMPACT, "comparison": {"candidate": "raw+tabicl"}}
    on_gpu, on_cpu = (
        gather(settings(tmp_path, compute={"device": device}, **options))[0] for device in ("cuda", "cpu")
    )
    assert not on_gpu.blocked and all(device.startswith("cuda") for device in on_gpu.environment.devices.values())
    for name, model in on_gpu.models.items():
        assert model.holdout.roc_auc.value == pytest.approx(on_cpu.models[name].holdout.roc_auc.value, abs=0.05)
