"""Replay a batch's forward and backward passes as CUDA graphs, one pair for each padded length.

A GPU finishes a step of the cell sooner than Python can launch the next. A graph launches thousands at once.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from sketchrnn.draw.batch import Shard
from sketchrnn.draw.network import Network

Function = Callable[..., Tensor]
Capture = Callable[[Function, tuple[Tensor, ...]], Function]

_VARYING = ("points", "class_ids", "changes", "noise", "layouts", "inputs", "views", "anchors", "targets", "backwards")


def cuda_capture() -> Capture:
    pool = torch.cuda.graph_pool_handle()  # one length runs at a time, so all can share their memory

    def capture(function: Any, samples: tuple[Tensor, ...]) -> Any:
        # torch would warm up three times, on the samples themselves, and so tie their gradients to another stream.
        function(*(sample.detach().requires_grad_(sample.requires_grad) for sample in samples)).sum().backward()
        return torch.cuda.make_graphed_callables(function, samples, num_warmup_iters=0, pool=pool)

    return capture


class Graphs:
    """`network.costs` for padded shards. Dropout draws from the device's generator, so each replay differs."""

    def __init__(self, network: Network, capture: Capture) -> None:
        self._network, self._capture = network, capture
        self._captured: dict[tuple[int, ...], Function] = {}
        self._templates: list[Shard] = []  # a graph knows their packings only by address

    def __call__(self, shard: Shard) -> Tensor:
        # The weights go in as one input, so no graph holds on to autograd's or DDP's hooks. Their gradient
        # comes back in the graph's own buffer, and `* 1` copies it before the next replay writes there.
        weights = torch.cat([weight.ravel() for weight in self._network.parameters()]) * 1
        tensors = weights, shard.reading.last, *(getattr(shard, name) for name in _VARYING)
        key = len(shard.points), len(shard.inputs)
        if key not in self._captured:
            samples = tuple(tensor.detach().clone().requires_grad_(tensor.requires_grad) for tensor in tensors)
            fields: dict[str, Any] = dict(zip(_VARYING, samples[2:], strict=True))
            self._templates.append(replace(shard, **fields))
            self._captured[key] = self._capture(self._function(self._templates[-1]), samples)
        return self._captured[key](*tensors)

    def _function(self, template: Shard) -> Function:
        module = _Losses(self._network)
        shapes = {name: weight.shape for name, weight in module.named_parameters()}

        def losses(weights: Tensor, last: Tensor, *varying: Tensor) -> Tensor:
            parts = weights.split([shape.numel() for shape in shapes.values()])
            # A copy starts on a boundary that the fast kernels need.
            named = {name: part.view(shapes[name]).clone() for name, part in zip(shapes, parts, strict=True)}
            fields: dict[str, Any] = dict(zip(_VARYING, varying, strict=True))
            shard = replace(template, reading=replace(template.reading, last=last), **fields)
            return torch.func.functional_call(module, named, (shard,))

        return losses


class _Losses(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, shard: Shard) -> Tensor:
        return self.network.losses(shard)
