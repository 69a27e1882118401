"""A convolution that trains quickly on a CPU when its input is one very wide picture."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.grad import conv2d_weight

_TILE = 32  # columns of output


class WideConv2d(nn.Conv2d):
    """oneDNN's gradient of the weights goes over whole rows, so a row that outgrows the cache makes it up to four
    times as slow. That gradient is a sum over places, and comes out the same from a batch of narrow tiles.
    """

    def forward(self, input: Tensor) -> Tensor:
        tiles, rest = divmod(input.shape[3], _TILE * self.stride[1])
        if input.is_cpu and torch.is_grad_enabled() and tiles > 4 and not rest:
            return _ByTiles.apply(input, self.weight, self)
        return super().forward(input)


class _ByTiles(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, input: Tensor, weight: Tensor, layer: nn.Conv2d) -> Tensor:
        ctx.save_for_backward(input, weight)
        ctx.geometry = layer.stride, layer.padding, layer.dilation
        return nn.functional.conv2d(input, weight, None, *ctx.geometry)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor, None]:
        input, weight = (saved.to(grad.dtype) for saved in ctx.saved_tensors)
        stride, (above, beside), dilation = ctx.geometry
        # Not `conv2d_input`, which forgets that the channels are last.
        to_input, _, _ = torch.ops.aten.convolution_backward(
            grad, input, weight, None, *ctx.geometry, False, (0, 0), 1, (ctx.needs_input_grad[0], False, False)
        )
        seen = (_TILE - 1) * stride[1] + (weight.shape[3] - 1) * dilation[1] + 1
        inputs = _tiles(nn.functional.pad(input, (beside, beside)), seen, _TILE * stride[1])
        to_weight = conv2d_weight(inputs, weight.shape, _tiles(grad, _TILE, _TILE), stride, (above, 0), dilation)
        return to_input, to_weight, None


def _tiles(maps: Tensor, width: int, step: int) -> Tensor:
    """As a batch, with the channels last."""
    return maps.unfold(3, width, step).permute(0, 3, 2, 4, 1).flatten(0, 1).contiguous().permute(0, 3, 1, 2)
