"""Seeded random numbers."""

import numpy as np


def random_stream(seed: int, purpose: str) -> np.random.Generator:
    """A stream of its own for each purpose, so that switching one thing on moves nothing else."""
    return np.random.default_rng([seed, *purpose.encode()])
