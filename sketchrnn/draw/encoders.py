"""From a drawing to the mean and log variance of z."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from sketchrnn.collage.looks import LAYOUT, layout_of
from sketchrnn.draw.architecture import Architecture
from sketchrnn.draw.batch import Shard
from sketchrnn.draw.senses import BEARINGS
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.recurrence import LSTM

_NOISE = 0.2  # of z's variance, so that the decoder cannot tell from z which training drawing it is to draw


class Encoder(nn.Module):
    def __init__(self, config: Architecture) -> None:
        super().__init__()
        inputs = 5 + BEARINGS * config.bearings
        self.forwards = LSTM(inputs, config.encoder_size, layer_norm=config.layer_norm, dropout=config.dropout)
        self.backwards = LSTM(inputs, config.encoder_size, layer_norm=config.layer_norm, dropout=config.dropout)
        self.posterior = nn.Linear(2 * config.encoder_size, 2 * config.latent_size)
        nn.init.normal_(self.posterior.weight, std=1e-3)
        nn.init.zeros_(self.posterior.bias)

    def forward(self, shard: Shard, rng: np.random.Generator | None = None) -> tuple[Tensor, ...]:
        rows = torch.cat([shard.inputs, shard.views[:, :BEARINGS]], 1)
        passes = (self.forwards, rows[len(shard.points) :]), (self.backwards, rows.index_select(0, shard.backwards))
        ends = [layer(inputs, shard.reading, rng=rng).index_select(0, shard.reading.last) for layer, inputs in passes]
        return self.posterior(torch.cat(ends, 1)).chunk(2, 1)


class LayoutEncoder(nn.Module):
    """z is a drawing's proportions, its length, and the principal components of its picture. Nothing is learned.

    A cool decoder takes the likeliest turn at every point, and so draws much the same thing each time. Told where the
    ink is to go, it draws as many things as it is told of.
    """

    mean: Tensor
    axes: Tensor

    def __init__(self, config: Architecture) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(LAYOUT))
        self.register_buffer("axes", torch.zeros(LAYOUT, config.latent_size))

    def fit(self, drawings: Sequence[Drawing]) -> None:
        rows = torch.from_numpy(np.stack([layout_of(drawing) for drawing in drawings]))
        self.mean.copy_(rows.mean(0))
        rows -= self.mean
        components = torch.pca_lowrank(rows[:, 2:], min(2 * self.axes.shape[1], len(rows), LAYOUT - 2), niter=4)[2]
        axes = torch.block_diag(torch.eye(2), components)[:, : self.axes.shape[1]]
        deviations = (rows @ axes).std(0, correction=0).clamp(min=0.05)
        self.axes[:, : axes.shape[1]] = axes * math.sqrt(1 - _NOISE) / deviations

    def forward(self, shard: Shard, rng: np.random.Generator | None = None) -> tuple[Tensor, ...]:
        mean = (shard.layouts - self.mean) @ self.axes
        return mean, torch.full_like(mean, math.log(_NOISE))
