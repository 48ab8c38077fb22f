"""Synthetic classification tables, drawn from random layered causal graphs."""

import torch
from torch import Tensor

NODES_PER_LAYER = 24
MECHANISMS = (torch.tanh, torch.relu, torch.abs, torch.sin, torch.clone, torch.clone, torch.tanh)


def draw_tables(tables: int, rows: int, columns: int) -> tuple[Tensor, Tensor]:
    """Features `(tables, rows, columns)` and 0/1 labels `(tables, rows)`, from torch's global generator.

    Features and the target are nodes of one graph, so a feature may be a cause of the target, an
    effect of it, or share a cause with it.
    """
    nodes = _graph(tables, rows)
    order = torch.rand(tables, nodes.shape[-1]).argsort(-1)[:, None, : columns + 1]
    picked = nodes.gather(-1, order.expand(-1, rows, -1))
    features, target = picked[..., 1:], picked[..., 0]
    # Many real labels add up weak evidence from many columns.
    evidence = _standardise(features @ torch.randn(tables, columns, 1))[..., 0]
    target = target + evidence * 2 * torch.rand(tables, 1) * _coin(0.4, tables, 1)
    rank = (target * torch.randn(tables, 1).sign()).argsort(-1).argsort(-1)
    labels = (rank < rows * (0.05 + 0.45 * torch.rand(tables, 1))).float()
    # Fraud is often a population of its own, shifted on a few columns.
    shifted = _coin(0.25, tables, 1, 1) * _coin(0.4, tables, 1, columns)
    features = features + labels[..., None] * shifted * 1.5 * torch.randn(tables, 1, columns)
    return _standardise(_disguise(features)), labels


def _graph(tables: int, rows: int) -> Tensor:
    causes = int(torch.randint(2, 10, ()))
    layer, layers = torch.randn(tables, rows, causes), []
    for _ in range(int(torch.randint(2, 4, ()))):
        shape = (tables, layer.shape[-1], NODES_PER_LAYER)
        edges = torch.randn(shape) * (torch.rand(shape) < 0.2 + 0.6 * torch.rand(tables, 1, 1))
        summed = _standardise(layer @ edges) + 0.5 * torch.randn(tables, 1, NODES_PER_LAYER)
        chosen = torch.randint(len(MECHANISMS), (tables,)).tolist()
        layer = _standardise(torch.stack([MECHANISMS[m](s) for m, s in zip(chosen, summed, strict=True)]))
        layer = layer + torch.randn_like(layer) * (0.02 + 0.5 * torch.rand(tables, 1, NODES_PER_LAYER) ** 2)
        layers.append(layer)
    return torch.cat(layers, -1)


def _disguise(features: Tensor) -> Tensor:
    """Turn some columns into noise, skewed amounts, codes or flags."""
    tables, _, columns = features.shape
    shape = (tables, 1, columns)
    noise = torch.rand(shape) < 0.5 * torch.rand(tables, 1, 1) ** 2
    features = torch.where(noise, torch.randn_like(features), features)
    features = torch.where(_coin(0.12, *shape), (0.7 * features.clamp(-5, 5)).exp(), features)
    features = torch.where(_coin(0.08, *shape), features.round(), features)
    return torch.where(_coin(0.06, *shape), (features > 0.5 * torch.randn(shape)).float(), features)


def _coin(chance: float, *shape: int) -> Tensor:
    return torch.rand(shape) < chance


def _standardise(values: Tensor) -> Tensor:
    return (values - values.mean(1, keepdim=True)) / (values.std(1, keepdim=True) + 1e-6)
