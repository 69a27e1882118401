"""The variational autoencoder of Ha and Eck (2017): its layers, and what a drawing costs under it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sketchrnn.draw.architecture import Architecture, Habits
from sketchrnn.draw.batch import END, LIFT, Encoding, Shard, is_whole
from sketchrnn.draw.encoders import Encoder, LayoutEncoder
from sketchrnn.draw.head import head_size, log_density
from sketchrnn.draw.senses import BEARINGS, CANVAS
from sketchrnn.errors import require
from sketchrnn.ink.augment import Changes
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.decoders import build_decoder
from sketchrnn.nn.products import Linear
from sketchrnn.nn.shards import shard_count, sharded


class Losses(NamedTuple):
    """For each drawing: nats, with offsets measured in the data's own units, and the points they pay for."""

    offsets: Tensor
    pen: Tensor
    kl: Tensor
    points: Tensor


def in_order(table: Tensor, shards: Sequence[Shard]) -> Losses:
    """From the shards' rows back to the order of the batch."""
    return Losses(*table.index_select(0, torch.cat([shard.places for shard in shards]).argsort()).unbind(1))


def _weighted(nats: Tensor, weight: Tensor | float) -> Tensor:
    """Only in the gradient, so that what is logged is still nats."""
    return nats.detach() + weight * (nats - nats.detach())


class Network(nn.Module):
    jump_weight = 1.0

    def __init__(self, config: Architecture, habits: Habits) -> None:
        super().__init__()
        self.config, self.habits, self.encoding = config, habits, Encoding(config, habits)
        units, classes = config.decoder_size, len(self.encoding.class_ids)
        inputs = 5 + BEARINGS * config.bearings + config.canvas
        decoder = build_decoder(config.cell, inputs, units, layer_norm=config.layer_norm, dropout=config.dropout)
        self.condition_size = size = decoder.state_size + decoder.context_size
        self.encoder = (LayoutEncoder if config.layout else Encoder)(config) if config.encoder else None
        self.from_latent = nn.Linear(config.latent_size, size) if config.encoder else None
        if self.from_latent:
            # At first z is only noise, which should not drown the pen's own input.
            nn.init.normal_(self.from_latent.weight, std=0.1 / config.latent_size**0.5)
        self.from_kind = nn.Embedding.from_pretrained(torch.zeros(classes + 1, size), False) if classes else None
        self.from_changes = nn.Parameter(torch.zeros(len(Changes()), size)) if config.told else None
        self.eye = Linear(CANVAS, config.canvas) if config.canvas else None
        self.decoder = decoder  # its place among the layers is that of its state in a stored optimiser
        self.head = Linear(units, head_size(config))

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    def conditions(self, z: Tensor, class_ids: Tensor, changes: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The decoder's first state, and what z, the class and the augmentation add to its gates."""
        # z is the same at every step, so project it once a drawing and not once a point.
        both = self.from_latent(z) if self.from_latent else z.new_zeros(z.shape[0], self.condition_size)
        both = both + self.from_kind(class_ids) if self.from_kind else both
        if self.from_changes is not None and changes is not None:
            both = both + changes @ self.from_changes
        state, context = both.split([self.decoder.state_size, self.decoder.context_size], 1)
        return state.tanh(), context.contiguous()

    def perceive(self, inputs: Tensor, views: Tensor) -> Tensor:
        """The decoder's input."""
        if not self.config.bearings:
            return inputs
        seen = [self.eye(views[:, BEARINGS:]).relu()] if self.eye else []
        return torch.cat([inputs, views[:, :BEARINGS], *seen], 1)

    def loss(self, drawings: Sequence[Drawing]) -> Tensor:
        """The `nll` of a batch, in nats a point and with the KL in it, to call `backward` on."""
        require(drawings and all(d.stroke_count for d in drawings), "A loss needs drawings, each with some points.")
        if self.training:
            rng = np.random.default_rng(int(torch.randint(2**62, ())))
            examples = [self.encoding.example(drawing, rng, whole=is_whole(drawing)) for drawing in drawings]
        else:
            examples = self.encoding.held_out(drawings)
        shards = self.encoding.collate(examples, shard_count(len(examples), self.device))
        offsets, pen, kl, points = self([shard.to(self.device) for shard in shards])
        return (offsets + pen + kl).sum() / points.sum()

    def forward(self, shards: Sequence[Shard]) -> Losses:
        # Threads cannot share torch's generator and stay repeatable, so it only seeds one for each shard.
        seeds = torch.randint(2**62, (len(shards),)).tolist() if self.training else [0] * len(shards)
        table = sharded(lambda part: self.losses(*part), list(zip(shards, seeds, strict=True)), self.parameters())
        return in_order(table, shards)

    def losses(self, shard: Shard, seed: int = 0, *, encode: bool = True) -> Tensor:
        """The fields of `Losses` as columns. Without `encode`, the shard's noise is z itself."""
        rng = np.random.default_rng(seed)
        z, kl = shard.noise, shard.noise.new_zeros(len(shard.noise))
        if self.encoder and encode:
            mean, log_variance = self.encoder(shard, rng)
            z = mean + (log_variance / 2).exp() * shard.noise
            kl = (mean.square() + log_variance.exp() - 1 - log_variance).sum(1) / 2

        inputs = self.perceive(shard.inputs, shard.views)
        raw = self.head(self.decoder(inputs, shard.writing, *self.conditions(z, shard.class_ids, shard.changes), rng))
        (pen_logits, rest), (moves, pens) = raw.split([3, raw.shape[1] - 3], 1), shard.targets.split([2, 3], 1)
        density = log_density(self.config, rest, moves, shard.views, shard.anchors, self.encoding.size)
        offsets = (2 * math.log(self.habits.scale) - density) * pens[:, :END].sum(1)
        pen = -(pen_logits.log_softmax(1) * pens).sum(1)
        if self.training and self.jump_weight != 1:
            has_lifted = shard.inputs[:, 2 + LIFT]
            offsets, pen = _weighted(offsets, 1 + (self.jump_weight - 1) * has_lifted), _weighted(pen, self.jump_weight)
        sums = [torch.zeros_like(kl).index_add(0, shard.writing.sequence, cost) for cost in (offsets, pen)]
        return torch.stack([*sums, kl, shard.points.to(kl.dtype)], 1)
