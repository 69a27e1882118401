"""Real scans as training data: their bindings and edges as they are, and their pen lines as pseudo-labels.

The labels come from thresholds, so the scans must be flat, with a dark pen on whitened paper. Others are skipped.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageOps
from scipy import ndimage

from sketchrnn.ink.drawing import Flags, Floats

_HEIGHT = 1500  # pixels; the lengths below are at this size
_DARK = 0.3
_WIRE_WIDTH = 6
_BINDING_ZONE = 0.13  # of the page's width, from each side
_EDGE_ZONE = 13
_SPECK_SIZE = 14


class RealWindow(NamedTuple):
    """Arrays of (rows, columns), in [0, 1]."""

    darkness: Floats
    is_pen: Floats  # 1 on and beside the pen's line
    is_known: Floats  # 0 where the thresholds cannot tell


def load_real_pages(paths: Sequence[Path]) -> list[Image.Image]:
    """Return an image for each usable scan, whose three bands are the fields of `RealWindow`."""
    pages = []
    for path in paths:
        with Image.open(path) as file:
            image = ImageOps.contain(ImageOps.exif_transpose(file).convert("RGB"), (_HEIGHT, _HEIGHT))
        darkness = 1 - np.asarray(image.convert("L"), np.float32) / 255
        midtone_fraction = np.mean((darkness > 0.06) & (darkness < _DARK))
        if midtone_fraction < 0.03:
            bands = np.dstack([darkness, *_label_pen(darkness)])
            pages.append(Image.fromarray((255 * bands).round().astype(np.uint8)))
    return pages


def _label_pen(darkness: Floats) -> tuple[Flags, Flags]:
    """Return `is_pen` and `is_known`. A mark is the pen's if it reaches the inside of the page."""
    is_dark = darkness > _DARK
    is_wire = ndimage.maximum_filter(ndimage.minimum_filter(is_dark, _WIRE_WIDTH), _WIRE_WIDTH)
    is_inside = np.zeros_like(is_dark)
    left = _measure_margin(is_wire)
    right = _measure_margin(is_wire[:, ::-1])
    is_inside[_EDGE_ZONE:-_EDGE_ZONE, left:-right] = True

    labels, label_count = ndimage.label(ndimage.maximum_filter(is_dark, 3), np.ones((3, 3)))
    inside_area = np.bincount(labels[is_inside], minlength=label_count + 1)
    wire_area = np.bincount(labels[is_wire & ~is_inside], minlength=label_count + 1)
    total_area = np.bincount(labels.ravel())
    inside_area[0] = 0
    is_pen = ndimage.maximum_filter((inside_area > 3 * _SPECK_SIZE)[labels], 3)

    is_speck = ((inside_area > 0) & (total_area < 6 * _SPECK_SIZE))[labels]
    # Where a line touches the binding, or a mark lies mostly in the margin, only the wires themselves are certain.
    is_mixed = ((inside_area > 0) & ((wire_area > 200) | (inside_area < total_area / 2)))[labels] & ~is_inside
    is_pen &= ~ndimage.maximum_filter(is_mixed, 3)
    is_unknown = ndimage.maximum_filter(is_speck | is_mixed, 5) & ~(is_wire & ~is_inside)
    return is_pen, ~is_unknown


def _measure_margin(is_wire: Flags) -> int:
    """Return the width of the left margin: past the last column that wires cross at many heights."""
    zone = is_wire[:, : int(_BINDING_ZONE * is_wire.shape[1])]
    crossing_counts = np.count_nonzero(zone[1:] & ~zone[:-1], axis=0)
    return max(int(np.flatnonzero(crossing_counts >= 8).max(initial=0)) + 14, 2 * _EDGE_ZONE)


def sample_window(page: Image.Image, rng: Generator, *, side: int, window: int) -> RealWindow:
    """Return a random square of `window` pixels from `page`, once that is `side` pixels tall."""
    padding = window // 4  # room to rotate in
    scale = side / page.height * np.exp(rng.normal(0, 0.06, 2))
    extent = np.minimum((window + 2 * padding) / scale, page.size)
    corner = rng.uniform(0, page.size - extent)
    offset = [padding, padding]
    for axis, edge_probability in enumerate((0.55, 0.3)):
        if rng.random() < edge_probability:
            is_far_edge = int(rng.integers(2))
            corner[axis] = is_far_edge * (page.size[axis] - extent[axis])
            offset[axis] = is_far_edge * 2 * padding

    box = (*corner, *np.minimum(corner + extent, page.size))
    patch = page.resize((window + 2 * padding,) * 2, Image.Resampling.BICUBIC, box=box)
    if rng.random() < 0.2:
        patch = patch.rotate(rng.uniform(-45, 45), Image.Resampling.BICUBIC)
    left, top = offset
    patch = patch.crop((left, top, left + window, top + window))
    return RealWindow(*np.moveaxis(np.asarray(patch, np.float32) / 255, 2, 0))
