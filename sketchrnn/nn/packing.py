"""Sequences of unlike length, laid out step by step so that no padding is computed."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sketchrnn.ink.drawing import Ints


@dataclass
class Packing:
    """Step `t` owns the next `sizes[t]` rows: one for each sequence still running, longest first."""

    sizes: list[int]
    sequence: Tensor  # (rows,) the sequence that each row belongs to
    step: Tensor  # (rows,) and its place in it
    previous: Tensor  # (rows,) the row before, in a table that opens with one first state a sequence
    last: Tensor  # (sequences,) each sequence's last row

    @classmethod
    def of(cls, lengths: Ints, padded_to: int | None = None) -> "Packing":
        """`lengths` must be positive and must not rise. When padded, only `last` depends on them."""
        running = np.ones((padded_to, len(lengths)), bool) if padded_to else np.arange(lengths[0])[:, None] < lengths
        sizes = running.sum(1)
        step, sequence = running.nonzero()
        starts = np.concatenate([[0], sizes.cumsum()])
        previous = np.concatenate([[0], starts + len(lengths)])[step] + sequence
        last = starts[lengths - 1] + np.arange(len(lengths))
        return cls(sizes.tolist(), *(torch.from_numpy(a.copy()) for a in (sequence, step, previous, last)))

    def to(self, device: torch.device) -> "Packing":
        return moved(self, device)


def moved[Record: Any](record: Record, device: torch.device) -> Record:
    """A dataclass with its tensors on `device`."""

    def move(part: Any) -> Any:
        if isinstance(part, Tensor) and part.is_cpu and device.type == "cuda":
            return part.pin_memory().to(device, non_blocking=True)  # so that the host need not wait for the device
        return part.to(device)

    return replace(record, **{name: move(part) for name, part in vars(record).items() if hasattr(part, "to")})
