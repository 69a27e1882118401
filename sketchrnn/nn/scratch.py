"""Large buffers that live for one training step.

Their sizes change with every batch. From the heap they would strand a third as much again, and cost a
page fault for every page, so while training each thread carves them from one block that it keeps.
"""

import math
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from sketchrnn.ink.drawing import Floats

_LANES = 16  # floats in a cache line; rows that start on one are read a fifth faster


class _Arena:
    def __init__(self) -> None:
        self._block, self._used = aligned(0), 0
        self._lent: list[weakref.ref[Floats]] = []

    def take(self, size: int) -> Floats:
        if all(piece() is None for piece in self._lent):
            # Pages that are never touched cost nothing, so leave room for a longer batch.
            self._block = aligned(2 * self._used) if self._used > len(self._block) else self._block
            self._used, self._lent = 0, []
        start, self._used = self._used, self._used + size + -size % _LANES
        piece = self._block[start : start + size] if self._used <= len(self._block) else aligned(size)
        self._lent.append(weakref.ref(piece))
        return piece


_arenas: list[dict[int, _Arena]] = []


@contextmanager
def reusing_buffers() -> Iterator[None]:
    _arenas.append({})
    try:
        yield
    finally:
        _arenas.pop()


def scratch(like: Tensor, *shape: int) -> Tensor:
    """An empty buffer."""
    if not (like.is_cpu and like.dtype == torch.float32):
        return like.new_empty(shape)
    if _arenas and threading.get_ident() not in _arenas[-1]:
        _arenas[-1][threading.get_ident()] = _Arena()
    take = _arenas[-1][threading.get_ident()].take if _arenas else aligned
    return torch.from_numpy(take(math.prod(shape))).view(shape)


def aligned(size: int) -> Floats:
    """From NumPy, which asks for huge pages. Those are ten times cheaper to touch than torch's."""
    block = np.empty(size + _LANES, np.float32)
    return block[-block.ctypes.data // 4 % _LANES :][:size]
