"""torch's private oneDNN operations. No other module calls one, and each caller has a plain twin."""

import platform
from functools import cache
from typing import Any

import torch
from torch import Tensor


def suits(tensor: Tensor) -> bool:
    return tensor.is_cpu and bool(torch.backends.mkldnn.enabled) and _works(tensor.dtype)


@cache
def _works(dtype: torch.dtype) -> bool:
    """A release of torch may rename them or change their arguments, and a CPU may lack the type, so try each once."""
    if platform.machine().lower() not in ("x86_64", "amd64") or dtype not in (torch.float32, torch.bfloat16):
        return False
    weight, rows = torch.tensor([[1, 2], [3, -4]], dtype=dtype), torch.eye(2, dtype=dtype)
    maps, filters, geometry = rows.view(2, 2, 1, 1), weight.view(2, 2, 1, 1), ([0, 0], [1, 1], [1, 1], 1)
    try:
        product = linear(rows, pack_linear(weight, 2))
        convolved = convolve_relu(maps, pack_convolution(filters, geometry, maps), None, geometry)
    except (AttributeError, RuntimeError, TypeError):
        return False
    return product.equal(weight.T) and convolved.flatten(1).equal(weight.T.relu())


@cache
def has_bf16() -> bool:
    return getattr(torch.cpu, "_is_avx512_bf16_supported", bool)() and _works(torch.bfloat16)


def pack_linear(weight: Tensor, rows: int) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, rows)


def linear(rows: Tensor, weight: Tensor) -> Tensor:
    """`rows @ weight.T`, where the weight may be packed."""
    return torch.ops.mkldnn._linear_pointwise(rows, weight, None, "none", [], "")


def pack_convolution(weight: Tensor, geometry: Any, like: Tensor) -> Tensor:
    """`geometry` is the padding, stride, dilation and groups."""
    return torch.ops.mkldnn._reorder_convolution_weight(weight, *geometry, list(like.shape))


def convolve_relu(maps: Tensor, packed: Tensor, bias: Tensor | None, geometry: Any) -> Tensor:
    return torch.ops.mkldnn._convolution_pointwise(maps, packed, bias, *geometry, "relu", [], None)
