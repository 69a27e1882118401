"""Sums over the processes of a distributed run. With one process, they cost nothing."""

import torch
from torch import Tensor, distributed


def world_size() -> int:
    return distributed.get_world_size() if distributed.is_available() and distributed.is_initialized() else 1


def rank() -> int:
    return distributed.get_rank() if world_size() > 1 else 0


def summed(tensor: Tensor, device: torch.device) -> Tensor:
    """Without a gradient. The processes meet on `device`."""
    if world_size() == 1:
        return tensor.detach()
    distributed.all_reduce(total := tensor.detach().to(device, copy=True))
    return total
