import pytest
import torch
from torch import nn

from sketchrnn.nn.convolution import Block, channels_last


@pytest.mark.parametrize("columns", [40, 320, 331, 352])
@pytest.mark.parametrize("is_bf16", [False, True])
@pytest.mark.parametrize(
    ("kernel", "stride", "reach"), [((5, 5), (2, 2), 1), ((3, 3), (1, 1), 1), ((3, 3), (3, 1), 1), ((1, 3), (1, 1), 3)]
)
def test_a_wide_picture_has_the_gradients_of_torchs_own_convolution(kernel, stride, reach, is_bf16, columns):
    torch.manual_seed(0)
    layer, maps = Block(4, 5, kernel, stride, reach=reach)[0], torch.randn(2, 6, columns, 4, requires_grad=True)

    def outcome(forward):
        with torch.autocast("cpu", enabled=is_bf16):
            output = forward(layer, channels_last(maps))
        return output, *torch.autograd.grad(output.float().sin().sum(), (maps, layer.weight))

    for found, expected in zip(outcome(type(layer).forward), outcome(nn.Conv2d.forward), strict=True):
        assert found.dtype == expected.dtype
        assert (found - expected).norm() <= (1e-2 if is_bf16 else 1e-5) * expected.norm()
