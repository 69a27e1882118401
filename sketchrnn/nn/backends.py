"""Which implementation of the cell runs where."""

from importlib.util import find_spec

import torch
from torch import Tensor

from sketchrnn.nn.cell import Backend, PlainCell
from sketchrnn.nn.cell_numba import NumbaCell

_HAS_TRITON = find_spec("triton") is not None


def backend_for(tensor: Tensor) -> type[Backend]:
    if tensor.dtype == torch.float32 and tensor.is_cpu:
        return NumbaCell
    if tensor.dtype == torch.float32 and tensor.is_cuda and _HAS_TRITON:
        from sketchrnn.nn.cell_triton import TritonCell

        return TritonCell
    return PlainCell
