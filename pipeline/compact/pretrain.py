"""Pre-train a compact checkpoint: `python -m riskdossier.pipeline.compact.pretrain tabicl OUT.ckpt`."""

import argparse
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from .prior import draw_tables

CONFIGS: dict[str, dict[str, Any]] = {
    "tabicl": {
        "max_classes": 2,
        "embed_dim": 32,
        "col_num_blocks": 2,
        "col_nhead": 2,
        "col_num_inds": 16,
        "row_num_blocks": 2,
        "row_nhead": 2,
        "row_num_cls": 2,
        "icl_num_blocks": 2,
        "icl_nhead": 2,
        "col_ssmax": False,
        "icl_ssmax": False,
        "zero_init": False,
    },
    "tabpfn": {"max_num_classes": 2, "emsize": 32, "nlayers": 3, "nhead": 2, "features_per_group": 2},
}
STEPS = {"tabicl": 9_000, "tabpfn": 12_000}
ROWS_PER_STEP = 1024


def build(family: str, config: dict[str, Any]) -> nn.Module:
    """The library's own architecture, untrained."""
    if family == "tabicl":
        from tabicl._model.tabicl import TabICL

        return TabICL(**config)
    from tabpfn.architectures import tabpfn_v2

    return tabpfn_v2.get_architecture(tabpfn_v2.parse_config(config)[0])


def pretrain(family: str, out: Path, *, steps: int, seed: int = 0) -> None:
    """Train on fresh synthetic tables at every step, and save what the library's `model_path` loads."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # the order of additions, and so the weights, depend on the thread count
    model = build(family, CONFIGS[family]).train()
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.01, betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    recent = 0.0
    for step in range(1, steps + 1):
        # Narrow tables come first, where in-context learning is found sooner.
        widest = min(32, 6 + 60 * step // steps)
        rows = 256 if step > steps // 2 and step % 3 == 0 else 128
        features, labels = draw_tables(ROWS_PER_STEP // rows, rows, int(torch.randint(2, widest + 1, ())))
        # The libraries permute the classes between members, so the rare class may carry either code.
        labels = torch.where(torch.rand(len(labels), 1) < 0.5, 1 - labels, labels)
        known = rows * 5 // 8
        logits = _logits(family, model, features, labels[:, :known])
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), labels[:, known:].flatten().long())
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        recent += loss.item()
        if step % 250 == 0:
            print(f"step {step}: loss {recent / 250:.4f}", flush=True)
            recent = 0.0
    torch.save({"config": CONFIGS[family], "state_dict": model.state_dict()}, out)


def _logits(family: str, model: nn.Module, features: Tensor, labels: Tensor) -> Tensor:
    if family == "tabicl":
        return model(features, labels)
    return model(features.transpose(0, 1), labels.T.contiguous()).transpose(0, 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=CONFIGS)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int)
    arguments = parser.parse_args()
    pretrain(arguments.family, arguments.out, steps=arguments.steps or STEPS[arguments.family])
