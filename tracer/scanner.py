"""The document filter of a scanner app: it whitens the paper and stretches the contrast of all that is on it."""

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter
from scipy import ndimage

from sketchrnn.ink.drawing import Floats

_REDUCTION = 8  # the background is estimated at this fraction of the resolution


def apply_document_filter(image: Image.Image, rng: Generator, *, pen_contrast: float) -> Image.Image:
    """Return `image` divided by its background, with new black and white points.

    The white point keeps a line of `pen_contrast`, a fraction of the paper's level, visible. Ruling, shadows and
    the binding darken with the pen, and large dark areas become hollow.
    """
    pixels = np.asarray(image, np.float32)
    reflectance = pixels / _estimate_background(image, rng)
    white_point = 1 - min(rng.uniform(0.02, 0.2), 0.45 * pen_contrast)
    black_point = white_point - np.exp(rng.uniform(np.log(0.12), np.log(0.9)))
    levels = np.clip((reflectance - black_point) / (white_point - black_point), 0, 1)
    levels **= rng.uniform(0.8, 1.8)

    gray = levels.mean(axis=2, keepdims=True)
    saturation = rng.choice([0, 1, 1.4])
    levels = gray + saturation * (levels - gray)
    if saturation == 0 and rng.random() < 0.2:
        levels = levels.round()  # the black-and-white mode

    filtered = Image.fromarray((255 * levels.clip(0, 1)).astype(np.uint8))
    return filtered.filter(ImageFilter.GaussianBlur(rng.uniform(0.1, 0.7)))


def _estimate_background(image: Image.Image, rng: Generator) -> Floats:
    small = np.asarray(image.reduce(_REDUCTION))
    window = int(rng.integers(5, 16))
    paper = ndimage.maximum_filter(small, (window, window, 1))
    paper = ndimage.uniform_filter(paper, (window, window, 1))
    background = Image.fromarray(paper).resize(image.size, Image.Resampling.BILINEAR)
    return np.maximum(np.asarray(background, np.float32), rng.uniform(40, 160))
