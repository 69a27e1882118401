"""Batches handed over by forked workers, through memory that is mapped once.

torch shares each tensor as a new file. That costs a socket and fresh pages every time, which takes longer than a GPU's
step, and it needs more of /dev/shm than Docker gives.
"""

import io
import mmap
import pickle
from typing import Any, NamedTuple

import torch
from torch import Tensor

_SLOT = 256 << 20  # pages that are never touched cost nothing
_LINE = 64


class Parcel(NamedTuple):
    slot: int
    size: int  # of its tensors, which lie in the slot
    rest: bytes


class Slots:
    """Batch `number` overwrites batch `number - count`, which must have been taken by then."""

    def __init__(self, count: int, *, pinned: bool) -> None:
        self._slots = [torch.frombuffer(mmap.mmap(-1, _SLOT), dtype=torch.uint8) for _ in range(count)]
        self._pinned = pinned

    def put(self, number: int, batch: Any) -> Parcel:
        slot, rest = number % len(self._slots), io.BytesIO()
        packer = _Packer(rest, self._slots[slot])
        packer.dump(batch)
        return Parcel(slot, packer.used, rest.getvalue())

    def take(self, parcel: Parcel) -> Any:
        block = torch.empty(parcel.size, dtype=torch.uint8, pin_memory=self._pinned)
        # torch would copy with a thread for each core, and the workers have the cores.
        block.numpy()[:] = self._slots[parcel.slot][: parcel.size].numpy()
        return _Unpacker(io.BytesIO(parcel.rest), block).load()


class _Place(NamedTuple):
    start: int
    end: int
    dtype: torch.dtype
    shape: torch.Size

    def within(self, block: Tensor) -> Tensor:
        return block[self.start : self.end].view(self.dtype).view(self.shape)


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, slot: Tensor) -> None:
        super().__init__(file)
        self._slot, self.used = slot, 0

    def persistent_id(self, part: Any) -> _Place | None:
        """A tensor for which there is no room is pickled with the rest."""
        if not isinstance(part, Tensor):
            return None
        start = self.used + -self.used % _LINE
        place = _Place(start, start + part.nbytes, part.dtype, part.shape)
        if place.end > len(self._slot):
            return None
        place.within(self._slot).copy_(part)
        self.used = place.end
        return place


class _Unpacker(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, block: Tensor) -> None:
        super().__init__(file)
        self._block = block

    def persistent_load(self, place: _Place) -> Tensor:
        return place.within(self._block)
