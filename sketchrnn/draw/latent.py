"""Points and paths in the latent space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sketchrnn.ink.drawing import Floats


@dataclass(frozen=True)
class Prior:
    """The standard normal, or the neighbourhoods of `codes`."""

    size: int
    codes: Floats | None = None
    labels: Sequence[str] = ()  # of the codes, where the model has classes

    def __call__(self, rngs: Sequence[np.random.Generator], labels: Sequence[str | None] | None = None) -> Floats:
        """A row for each generator, near a code of its label if there is one."""
        z = np.array([rng.standard_normal(self.size) for rng in rngs]).reshape(len(rngs), self.size)
        if self.codes is None:
            return z
        labels, every = labels or [None] * len(rngs), range(len(self.codes))
        choices = {label: [i for i, own in enumerate(self.labels) if own == label] or every for label in set(labels)}
        picks = [choices[label][rng.integers(len(choices[label]))] for rng, label in zip(rngs, labels, strict=True)]
        return near(self.codes[picks], z)


def slerp(first: Floats, last: Floats, shares: Floats) -> Floats:
    """Along the arc between two vectors. The straight way passes through short ones, which the prior rarely gives."""
    cos = first @ last / max(float(np.linalg.norm(first) * np.linalg.norm(last)), 1e-12)
    angle, shares = np.arccos(np.clip(cos, -1, 1)), shares[:, None]
    if np.sin(angle) < 1e-3:
        return (1 - shares) * first + shares * last
    return (np.sin((1 - shares) * angle) * first + np.sin(shares * angle) * last) / np.sin(angle)


def near(z: Floats, noise: Floats, amount: float = 0.3) -> Floats:
    """Part of the way from `z` to `noise`, mixed so that two standard normals give a third."""
    return np.sqrt(1 - amount**2) * z + amount * noise
