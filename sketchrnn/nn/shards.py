"""Give each CPU core its own share of a batch.

Cores that share one product meet at a barrier several times a time step, and crawl when anything
else is running. With a shard each, they meet twice a batch.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Barrier
from typing import Any

import torch
from torch import Tensor

_FEWEST_ROWS = 8  # with fewer, a shard waits on memory for the weights
_MOST_SHARDS = 4  # with more, they wait on each other for the GIL
_lent: list[int] = []


@contextmanager
def cores_lent_to_shards(*, processes: int = 1) -> Iterator[None]:
    """Keep the calling thread to one core. Its own work is slight, and would bring the barriers back."""
    before = torch.get_num_threads()
    _lent.append(before if processes == 1 else max(1, min(before, (os.cpu_count() or 1) // processes)))
    torch.set_num_threads(1)
    try:
        yield
    finally:
        _lent.pop()
        torch.set_num_threads(before)


@contextmanager
def cores_taken_back() -> Iterator[None]:
    """For a few large products while the shards rest."""
    before = torch.get_num_threads()
    torch.set_num_threads(_cores())
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _cores() -> int:
    return _lent[-1] if _lent else torch.get_num_threads()


def shard_count(rows: int, device: torch.device) -> int:
    return max(1, min(_cores(), _MOST_SHARDS, rows // _FEWEST_ROWS)) if device.type == "cpu" else 1


def side_by_side[Part, Result](work: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """`work` on each part in a thread of its own, under the caller's autograd mode."""
    if len(parts) == 1:
        return [work(parts[0])]
    grad, inference = torch.is_grad_enabled(), torch.is_inference_mode_enabled()

    def run(part: Part) -> Result:
        with torch.inference_mode(inference), torch.set_grad_enabled(grad):
            return work(part)

    return list(_pool(len(parts), max(1, _cores() // len(parts)), os.getpid()).map(run, parts))


@cache
def _pool(workers: int, cores_each: int, _process: int) -> ThreadPoolExecutor:
    def settle() -> None:
        torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
        torch.set_num_threads(cores_each)
        torch.set_flush_denormal(True)

    before, pool, started = torch.get_num_threads(), ThreadPoolExecutor(workers, "shard", settle), Barrier(workers)
    list(pool.map(Barrier.wait, [started] * workers))
    torch.set_num_threads(before)  # the last count that any thread set is the one that new threads get
    return pool


def sharded[Part](work: Callable[[Part], Tensor], parts: Sequence[Part], parameters: Iterable[Tensor]) -> Tensor:
    """`cat` of `work` on each part, with both its forward and backward passes side by side."""
    parameters = [parameter for parameter in parameters if parameter.requires_grad]
    if len(parts) == 1 or not (parameters and torch.is_grad_enabled()):
        return torch.cat(side_by_side(work, parts))
    return _Sharded.apply(work, parts, *parameters)


class _Sharded(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, work: Callable[[Any], Tensor], parts: Sequence[Any], *parameters: Tensor) -> Tensor:
        with torch.enable_grad():
            ctx.outputs, ctx.parameters = side_by_side(work, parts), parameters
        return torch.cat(ctx.outputs)

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        pairs = list(zip(ctx.outputs, d_outputs[0].split([len(output) for output in ctx.outputs]), strict=True))

        def gradients(pair: tuple[Tensor, Tensor]) -> list[Tensor]:
            found = torch.autograd.grad(pair[0], ctx.parameters, pair[1], materialize_grads=True)
            return [gradient.contiguous() for gradient in found]

        return None, None, *(sum(shares[1:], shares[0]) for shares in zip(*side_by_side(gradients, pairs), strict=True))
