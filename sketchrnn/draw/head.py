"""What the decoder's outputs mean: the density of the next point, and a draw from it.

A row holds three pen logits, the mixture, and for a network with anchors, the log sigma around an
anchor and a weight for each trait. An anchor is one more component, whose logit is its weighted traits.
"""

import math

import numpy as np
import torch
from torch import Tensor

from sketchrnn.draw.architecture import Architecture
from sketchrnn.draw.senses import TRAITS, frame_in, heading
from sketchrnn.ink.drawing import Floats
from sketchrnn.kernels import kernel
from sketchrnn.nn.mixture import Mixture, bounded, choose, draw_from

_ANCHOR_LOG_SIGMA = -2.5  # where it starts: anchors are for landing close


def head_size(config: Architecture) -> int:
    return 3 + 6 * config.mixtures + (1 + TRAITS) * (config.anchors > 0)


def turning(config: Architecture) -> int:
    """How many components, the first ones, measure ahead and aside in place of x and y."""
    return config.mixtures // 2 * config.bearings


def framing(config: Architecture) -> int:
    """How many components, the last ones, measure from the middle of the ink's box, in halves of its sides.

    An eye is always about the same place in a head, wherever the pen jumps to it from.
    """
    return config.mixtures // 4 * config.framed


def log_density(
    config: Architecture, raw: Tensor, moves: Tensor, views: Tensor, anchors: Tensor, size: float
) -> Tensor:
    """Of each row's move. `raw` is without the pen's logits."""
    mixed, spread, weights = raw.tensor_split([6 * config.mixtures, 6 * config.mixtures + 1], 1)
    mixture, (x, y) = Mixture.from_raw(mixed), moves.T.contiguous()
    turned_x, turned_y = x, y
    if count := turning(config):
        cos, sin = views[:, :2].T
        turns = torch.arange(config.mixtures, device=raw.device)[:, None] < count
        turned_x, turned_y = (x * cos + y * sin).where(turns, x), (y * cos - x * sin).where(turns, y)
    log_area: Tensor | float = 0.0
    if count := framing(config):
        is_framed = torch.arange(config.mixtures, device=raw.device)[:, None] >= config.mixtures - count
        middle_x, middle_y, half_x, half_y = frame_in(views.T, size)
        turned_x = ((x - middle_x) / half_x).where(is_framed, turned_x)
        turned_y = ((y - middle_y) / half_y).where(is_framed, turned_y)
        log_area = (half_x * half_y).log() * is_framed
    logits, densities = mixture.logits, mixture.log_densities(turned_x, turned_y) - log_area
    if config.anchors:
        log_sigma = bounded(spread + _ANCHOR_LOG_SIGMA)
        squared = (anchors[:, :2] - moves[..., None]).square().sum(1)
        near = -0.5 * squared * (-2 * log_sigma).exp() - 2 * log_sigma - math.log(2 * math.pi)
        liking = (anchors[:, 3:] * weights[..., None]).sum(1) + anchors[:, 2]
        logits, densities = torch.cat([logits, liking.T]), torch.cat([densities, near.T])
    return (logits.log_softmax(0) + densities).logsumexp(0)


@kernel
def draw_move(
    raw: Floats, mixtures: int, turned: int, framed: int, size: float, path: Floats, view: Floats, anchors: Floats,
    temperature: float, uniforms: Floats,
) -> tuple[float, float]:  # fmt: skip
    """One row's move, given three uniform numbers."""
    logits = np.concatenate((raw[:mixtures], anchors[2]))
    for trait in range(TRAITS if anchors.shape[1] else 0):
        for k in range(anchors.shape[1]):
            logits[mixtures + k] += raw[6 * mixtures + 1 + trait] * anchors[3 + trait, k]
    k = choose(logits, temperature, uniforms[0])
    if k >= mixtures:
        log_sigma, (x, y) = raw[6 * mixtures] + _ANCHOR_LOG_SIGMA, anchors[:2, k - mixtures]
        return draw_from(x, y, log_sigma, log_sigma, 0.0, temperature, uniforms[1:])
    mean_x, mean_y, log_x, log_y, rho = raw[mixtures + k : 6 * mixtures : mixtures]
    x, y = draw_from(mean_x, mean_y, log_x, log_y, rho, temperature, uniforms[1:])
    if k >= mixtures - framed:
        middle_x, middle_y, half_x, half_y = frame_in(view, size)
        return middle_x + x * half_x, middle_y + y * half_y
    cos, sin = heading(path)[:2] if k < turned else (1.0, 0.0)
    return x * cos - y * sin, x * sin + y * cos
