"""The convolutional block of the classifier and the reader, and its faster form for a finished model."""

import copy

import torch
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from sketchrnn.nn import onednn
from sketchrnn.nn.wide import WideConv2d

Pair = tuple[int, int]
_SHAPES = 12  # of input, for which packed weights are kept


class Block(nn.Sequential):
    """Convolution, batch norm and ReLU. `reach` spreads the kernel's columns."""

    def __init__(
        self, inputs: int, outputs: int, kernel: Pair = (3, 3), stride: Pair = (1, 1), *, reach: int = 1
    ) -> None:
        padding = kernel[0] // 2 * (stride[0] != kernel[0]), kernel[1] // 2 * reach
        convolution = WideConv2d(inputs, outputs, kernel, stride, padding, (1, reach), bias=False)
        super().__init__(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Sequential):
    def __init__(self, width: int, kernel: Pair = (3, 3)) -> None:
        super().__init__(Block(width, width, kernel), Block(width, width, kernel))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class _Folded(nn.Module):
    """A block as one oneDNN call, on weights packed once. For one doodle, packing takes longer than multiplying."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        self.weight, self.bias = convolution.weight, convolution.bias
        self.geometry = list(convolution.padding), list(convolution.stride), list(convolution.dilation), 1
        self._packed: dict[tuple[int, ...], Tensor] = {}

    def forward(self, input: Tensor) -> Tensor:
        # The best layout depends on these, and going from the wrong one to it is slower than packing afresh.
        key, known = (*input.shape, torch.get_num_threads()), self._packed
        if key not in known:
            packed = onednn.pack_convolution(self.weight, self.geometry, input)
            self._packed = known = dict(list(known.items())[-_SHAPES:]) | {key: packed}
        return onednn.convolve_relu(input, known[key], self.bias, self.geometry)


def for_inference[Net: nn.Module](network: Net) -> Net:
    """A copy that gives the same outputs sooner, and cannot be trained or saved."""
    network = copy.deepcopy(network).eval().requires_grad_(False)
    for parent in list(network.modules()):
        for name, block in parent.named_children():
            if isinstance(block, Block) and onednn.suits(next(block.parameters())):
                setattr(parent, name, _Folded(fuse_conv_bn_eval(block[0], block[1])))  # type: ignore[type-var,arg-type]
    return network


def channels_last(maps: Tensor) -> Tensor:
    """(batch, rows, columns, channels) as convolutions take it, with nothing copied."""
    return maps.permute(0, 3, 1, 2)
