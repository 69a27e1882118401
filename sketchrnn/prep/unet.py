"""The small U-Net that finds a page in a picture, or the ink on a page. `tracer/` in the repository trains it.

It runs on NumPy, since importing torch takes longer than tracing a photo.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from sketchrnn.ink.drawing import Floats

BUNDLED = Path(__file__).parents[1] / "bundled"
LEVELS = 5
STRIDE = 2**LEVELS
LEAK = 0.1  # with plain ReLUs, a rare kind of ink can switch off every channel and never be learned
_WITH_DETAIL = np.kron([[1, 4], [0, -4]], np.eye(3)).astype(np.float32)
_BAND = 1 << 18  # numbers in the patches of one product, so that they stay in the cache


def forward[Maps: Any](maps: Maps, layer: Callable[[str, Maps], Maps], enlarge: Callable[[Maps], Maps]) -> Maps:
    """The wiring, for training and for use. It ends at half size, with the logits of 2 x 2 pixels as channels."""
    skips = []
    for level in range(LEVELS):
        maps = layer(f"across{level}", layer(f"down{level}", maps))
        skips.append(maps)
    maps = skips.pop()
    maps = maps + layer("deep1", layer("deep0", maps))
    for level in reversed(range(LEVELS - 1)):
        maps = layer(f"up{level}", skips.pop() + enlarge(layer(f"narrow{level}", maps)))
    return layer("logits", maps)


def features(picture: Image.Image) -> Floats:
    """(rows, columns, 6): each colour's level, and how it departs from its surroundings."""
    blurred = picture.reduce(16).resize(picture.size, Image.Resampling.BILINEAR)
    # On a log scale, a line is as strong in a shadow as out of it.
    levels = np.concatenate([np.asarray(picture), np.asarray(blurred)], 2) + np.float32(24)
    np.log(levels, out=levels)
    for row in levels:  # in place, since fresh memory costs more than the arithmetic
        row[:] = (row - 5) @ _WITH_DETAIL
    return levels


def segment(name: str, picture: Image.Image) -> Floats:
    """The logit that each pixel of an RGB picture is `page`, or `ink`."""
    (width, height), weights = picture.size, _weights(name)
    padded = np.pad(np.asarray(picture), ((0, -height % STRIDE), (0, -width % STRIDE), (0, 0)), "edge")

    def layer(name: str, maps: Floats) -> Floats:
        stride, leak = 2 if name.startswith("down") else 1, 1.0 if name == "logits" else LEAK
        return _convolve(maps, weights[f"{name}.weight"], weights[f"{name}.bias"], stride=stride, leak=leak)

    blocks = forward(features(Image.fromarray(padded)), layer, lambda maps: maps.repeat(2, 1).repeat(2, 0))
    rows, columns, _ = blocks.shape
    return blocks.reshape(rows, columns, 2, 2).swapaxes(1, 2).reshape(2 * rows, 2 * columns)[:height, :width]


@cache
def _weights(name: str) -> dict[str, Floats]:
    with np.load(BUNDLED / f"{name}.npz") as stored:
        return {key: values.astype(np.float32) for key, values in stored.items()}


def _convolve(maps: Floats, kernel: Floats, bias: Floats, *, stride: int, leak: float) -> Floats:
    """With a leaky ReLU. `maps` is (rows, columns, inputs), and `kernel` is (side, side, inputs, outputs)."""
    side, _, inputs, outputs = kernel.shape
    rows, columns, rim = len(maps) // stride, maps.shape[1] // stride, side // 2
    result, matrix = np.empty((rows, columns * outputs), np.float32), kernel.reshape(-1, outputs)
    band, biases = max(1, _BAND // (columns * len(matrix))), np.tile(bias, columns)
    # A band of rows at a time is padded with zeros, unfolded into patches and multiplied.
    padded = np.zeros((band * stride + 2 * rim, maps.shape[1] + 2 * rim, inputs), np.float32)
    patches = sliding_window_view(padded, (side, side, inputs))[::stride, ::stride, 0]
    for top in range(0, rows, band):
        first, out = top * stride - rim, result[top : top + band]
        given, skipped = maps[max(first, 0) : first + len(padded)], max(-first, 0)
        padded[skipped : skipped + len(given), rim : rim + maps.shape[1]] = given
        padded[skipped + len(given) :] = 0
        sums = (patches[: len(out)].reshape(-1, len(matrix)) @ matrix).reshape(out.shape)
        sums += biases
        np.maximum(sums, leak * sums, out=out)
    return result.reshape(rows, columns, outputs)
