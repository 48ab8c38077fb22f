"""Full-size architectures with seeded random weights: the arithmetic of the published models, without their files."""

from pathlib import Path

import torch

from riskdossier.pipeline.compact.pretrain import build

FULL_SIZE = {"tabicl": {"zero_init": False}, "tabpfn": {"max_num_classes": 10}}


def write_full_size(family: str, folder: Path) -> Path:
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = build(family, FULL_SIZE[family])
        for parameter in model.parameters():
            if parameter.ndim == 2 and not parameter.any():  # a zeroed projection would hide the layers before it
                torch.nn.init.normal_(parameter, std=parameter.shape[1] ** -0.5)
    path = folder / f"full-size-{family}.ckpt"
    torch.save({"config": FULL_SIZE[family], "state_dict": model.state_dict()}, path)
    return path
