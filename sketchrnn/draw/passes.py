"""Run the network over given drawings, in batches of like length."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from sketchrnn.data.buckets import by_length
from sketchrnn.draw.batch import Shard
from sketchrnn.draw.network import Losses, Network
from sketchrnn.errors import InputError, require
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.nn.shards import shard_count, side_by_side


@torch.inference_mode()
def encode(network: Network, drawings: Sequence[Drawing], *, noise: float = 0) -> Floats:
    """A row of z for each: its mean, or with a `noise` of 1 a draw."""
    if not (encoder := network.encoder):
        raise InputError("This model has no encoder. Train one with model.encoder=true.")
    z = np.empty((len(drawings), network.encoding.latent_size), np.float32)
    for index, shards in _batches(network, drawings):
        for shard, (mean, log_variance) in zip(shards, side_by_side(encoder, shards), strict=True):
            drawn = mean + noise * (log_variance / 2).exp() * shard.noise
            z[index[shard.places.cpu().numpy()]] = drawn.cpu().numpy()
    return z


@torch.inference_mode()
def losses(network: Network, drawings: Sequence[Drawing]) -> Losses:
    table = torch.empty(4, len(drawings), dtype=torch.float64)
    for index, shards in _batches(network, drawings):
        table[:, index] = torch.stack(network(shards)).cpu().double()
    return Losses(*table)


@torch.inference_mode()
def nll(network: Network, beginnings: Sequence[Drawing], z: Floats) -> Floats:
    """What the moves of each beginning cost under its row of `z`."""
    nats = np.empty(len(beginnings))
    for index, shards in _batches(network, beginnings, z):
        for shard, table in zip(shards, side_by_side(lambda s: network.losses(s, encode=False), shards), strict=True):
            nats[index[shard.places.cpu().numpy()]] = table[:, 0].cpu().numpy()
    return nats


def _batches(
    network: Network, drawings: Sequence[Drawing], z: Floats | None = None
) -> Iterator[tuple[Ints, list[Shard]]]:
    drawings = list(drawings)
    lengths = np.array([len(drawing.points) for drawing in drawings])
    require(lengths.all(), "A drawing with no points cannot be encoded or scored.")
    for index in by_length(lengths):
        examples = network.encoding.held_out([drawings[i] for i in index])
        if z is not None:
            examples = [e._replace(noise=row) for e, row in zip(examples, z[index].astype(np.float32), strict=True)]
        shards = network.encoding.collate(examples, shard_count(len(index), network.device))
        yield index, [shard.to(network.device) for shard in shards]
