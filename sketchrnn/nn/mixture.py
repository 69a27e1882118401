"""A mixture of bivariate normals.

A row of raw outputs holds, for all components in turn: weight logits, mean x, mean y, log sigma x,
log sigma y and rho logits. Sigma and rho are bounded, smoothly, so exact zeros and exact diagonals
in the data cannot earn an endless reward.
"""

import math
from typing import NamedTuple

import numpy as np
from einops import rearrange
from torch import Tensor
from torch.nn import functional as F

from sketchrnn.ink.drawing import Floats
from sketchrnn.kernels import kernel

LOG_SIGMA_FREE = 5.0  # within this, log sigma is the raw output; beyond, it flattens out within one more
RHO_BOUND = 0.999


class Mixture(NamedTuple):
    """Every field is (components, rows): 20 components are too few to fill a vector unit."""

    logits: Tensor
    mean_x: Tensor
    mean_y: Tensor
    log_sigma_x: Tensor
    log_sigma_y: Tensor
    rho: Tensor

    @classmethod
    def from_raw(cls, raw: Tensor) -> "Mixture":
        logits, mean_x, mean_y, log_x, log_y, rho = rearrange(raw, "row (part k) -> part k row", part=6).contiguous()
        return cls(logits, mean_x, mean_y, bounded(log_x), bounded(log_y), rho.tanh() * RHO_BOUND)

    def log_densities(self, x: Tensor, y: Tensor) -> Tensor:
        """Of each component, before its weight."""
        u = (x - self.mean_x) * (-self.log_sigma_x).exp()
        v = (y - self.mean_y) * (-self.log_sigma_y).exp()
        free = 1 - self.rho * self.rho
        # As p(u) p(v | u): the textbook's u² + v² - 2 rho u v cancels badly along a diagonal.
        squared = u * u + (v - self.rho * u).square() / free
        return (squared + free.log()) * -0.5 - (self.log_sigma_x + self.log_sigma_y + math.log(2 * math.pi))


def bounded(log_sigma: Tensor) -> Tensor:
    free = F.hardtanh(log_sigma, -LOG_SIGMA_FREE, LOG_SIGMA_FREE)
    return free + (log_sigma - free).tanh()


@kernel
def choose(logits: Floats, temperature: float, uniform: float) -> int:
    """An index drawn from `softmax(logits / temperature)`."""
    shares = np.exp((logits - logits.max()) / max(temperature, 1e-9)).cumsum()
    return min(int(np.searchsorted(shares, uniform * shares[-1], side="right")), len(logits) - 1)


@kernel
def draw_from(
    mean_x: float, mean_y: float, log_x: float, log_y: float, rho: float, temperature: float, uniforms: Floats
) -> tuple[float, float]:
    """A point from one component's raw outputs, given two uniform numbers. Temperature multiplies the variances."""

    def sigma(raw: float) -> float:
        free = min(max(raw, -LOG_SIGMA_FREE), LOG_SIGMA_FREE)
        return math.exp(free + math.tanh(raw - free))

    radius, angle = math.sqrt(-2 * temperature * math.log1p(-uniforms[0])), 2 * math.pi * uniforms[1]
    bound_rho, u = math.tanh(rho) * RHO_BOUND, radius * math.cos(angle)
    v = bound_rho * u + math.sqrt(1 - bound_rho**2) * radius * math.sin(angle)
    return mean_x + sigma(log_x) * u, mean_y + sigma(log_y) * v
