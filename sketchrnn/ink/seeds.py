"""Randomness for making many drawings."""

import numpy as np

from sketchrnn.errors import require

MAX_SAMPLES = 1_000_000


def generators(n: int, seed: int) -> list[np.random.Generator]:
    """One for each drawing, so that none depends on how many there are."""
    require(0 <= n <= MAX_SAMPLES, f"n must be from 0 to {MAX_SAMPLES:,}, not {n}.")
    require(seed >= 0, f"seed must be 0 or more, not {seed}.")
    return [np.random.default_rng([seed, index]) for index in range(n)]
