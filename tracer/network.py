"""The U-Net of `sketchrnn.prep.unet` as a torch module, and its weights as that reads them."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from sketchrnn.ink.drawing import Floats
from sketchrnn.nn.convolution import Block
from sketchrnn.prep.unet import LEAK, forward


class UNet(nn.ModuleDict):
    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        for level, (inputs, width) in enumerate(pairwise((6, *widths))):
            self[f"down{level}"], self[f"across{level}"] = Block(inputs, width, stride=(2, 2)), Block(width, width)
        self["deep0"], self["deep1"] = Block(width, width), Block(width, width)
        for level, (width, below) in enumerate(pairwise(widths)):
            self[f"narrow{level}"], self[f"up{level}"] = Block(below, width, (1, 1)), Block(width, width)
        self["logits"] = nn.Conv2d(widths[0], 4, 1)
        for block in self.values():
            if isinstance(block, Block):
                block[-1] = nn.LeakyReLU(LEAK, inplace=True)

    def forward(self, features: Tensor) -> Tensor:
        """(batch, 6, rows, columns) to logits, (batch, rows, columns)."""
        enlarge = partial(functional.interpolate, scale_factor=2)
        return functional.pixel_shuffle(forward(features, lambda name, maps: self[name](maps), enlarge), 2)[:, 0]

    def load_arrays(self, arrays: Mapping[str, Floats]) -> None:
        """Take the weights that `to_arrays` gave. The norms stay folded, which also makes a step faster."""
        for name, layer in list(self.items()):
            if isinstance(layer, Block):
                old: Any = layer[0]
                layer[0] = nn.Conv2d(old.in_channels, old.out_channels, old.kernel_size, old.stride, old.padding)
                del layer[1]
            weight, bias = layer.parameters()
            weight.data.copy_(torch.from_numpy(arrays[f"{name}.weight"]).permute(3, 2, 0, 1))
            bias.data.copy_(torch.from_numpy(arrays[f"{name}.bias"]))

    def to_arrays(self) -> dict[str, Floats]:
        """Return float16 weights (side, side, inputs, outputs) and biases, with each norm folded in."""
        arrays = {}
        for name, layer in self.eval().items():
            parts = list(layer.children())
            has_norm = len(parts) == 3
            weight, bias = (fuse_conv_bn_eval(*parts[:2]) if has_norm else layer).parameters()  # type: ignore[type-var,arg-type]
            arrays[f"{name}.weight"], arrays[f"{name}.bias"] = weight.permute(2, 3, 1, 0), bias
        return {name: values.detach().cpu().contiguous().numpy().astype(np.float16) for name, values in arrays.items()}
