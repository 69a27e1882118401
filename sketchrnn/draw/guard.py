"""The CUDA path is trusted only once it has agreed with the plain cell on the machine that runs it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from sketchrnn.draw.batch import Shard
from sketchrnn.draw.graphs import Capture, Graphs
from sketchrnn.draw.network import Losses, Network, in_order
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.cell import PlainCell
from sketchrnn.nn.recurrence import LSTM, configure

log = logging.getLogger(__name__)

_NO_GRAPHS = "CUDA graphs failed, so training goes on without them"


class Guarded:
    """Training costs by the fused cell and by graphs, each if its first step is right."""

    def __init__(self, network: Network, capture: Callable[[], Capture], *, tolerance: float = 0.02) -> None:
        self._network, self._capture, self._tolerance = network, capture, tolerance
        self._graphs: Graphs | None = None
        # Kept as long as the training graphs: freeing a graph can free cuBLAS's workspace under the others.
        self._trial: Graphs | None = None
        self._checked = False

    def __call__(self, shards: list[Shard]) -> Losses:
        (shard,) = shards
        if not self._checked:
            self._checked = True
            self._check(shard)
        if self._graphs and shard.is_padded:
            with _or_else(_NO_GRAPHS, self._drop_graphs):
                return in_order(self._graphs(shard), shards)
        return self._network(shards)

    @property
    def has_graphs(self) -> bool:
        return self._graphs is not None

    def _drop_graphs(self) -> None:
        self._graphs = None

    def _check(self, shard: Shard) -> None:
        network = self._network
        if not _has_right_cell(network, shard, self._tolerance):
            return
        with _or_else(_NO_GRAPHS, network.train):
            if shard.is_padded:
                # Without dropout, and captured on other numbers, so that a replay of stale inputs would show.
                graphs = self._trial = Graphs(network.eval(), self._capture())
                _outcome(network, graphs, replace(shard, inputs=-shard.inputs, targets=shard.targets * 0))
                _agree(_outcome(network, graphs, shard), _plainly(network, shard), self._tolerance)
            self._graphs = Graphs(network.train(), self._capture())


def check_for_inference(network: Network) -> None:
    rng, scale = np.random.default_rng(0), network.habits.scale
    drawings = [Drawing.from_strokes([rng.normal(0, scale, (count, 2)).cumsum(0)]) for count in (9, 4)]
    shard = network.encoding.collate(network.encoding.held_out(drawings), 1)[0].to(network.device)
    with torch.no_grad():
        _has_right_cell(network, shard, 0.02)


def _has_right_cell(network: Network, shard: Shard, tolerance: float) -> bool:
    """If not, the network is given the plain one."""
    with _or_else("The fused cell failed, so the plain cell is used", lambda: configure(network, backend=PlainCell)):
        _agree(_outcome(network, network.losses, shard), _plainly(network, shard), tolerance)
        return True
    return False


@contextmanager
def _or_else(warning: str, fall_back: Callable[[], object]) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a compiler or a driver can raise anything
        log.warning(f"{warning}: {type(error).__name__}: {' '.join(str(error).split())[:200]}")
        fall_back()


def _outcome(network: Network, losses: Callable[[Shard], Tensor], shard: Shard) -> list[Tensor]:
    """The costs and every gradient, with the same dropout each time."""
    with torch.random.fork_rng([network.device] if network.device.type == "cuda" else []):
        torch.manual_seed(0)
        table = losses(shard)
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    gradients = torch.autograd.grad(table.sum(), trained) if table.requires_grad else ()
    return [table.detach().clone(), *gradients]


def _plainly(network: Network, shard: Shard) -> list[Tensor]:
    backend = next((layer.backend for layer in network.modules() if isinstance(layer, LSTM)), None)
    configure(network, backend=PlainCell)
    try:
        return _outcome(network, network.losses, shard)
    finally:
        configure(network, backend=backend)


def _agree(found: list[Tensor], expected: list[Tensor], tolerance: float) -> None:
    for ours, theirs in zip(found, expected, strict=True):
        error = float((ours - theirs).norm() / (theirs.norm() + 1e-6))
        if not error <= tolerance:
            raise ArithmeticError(f"it differs from the plain cell by {error:.1%}")
