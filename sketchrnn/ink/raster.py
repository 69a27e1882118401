"""Drawings as small soft pictures, to compare them by looks."""

import numpy as np
from scipy import ndimage

from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.transforms import centre


def rasterise(drawing: Drawing, *, side: int = 32, blur: float = 0.8) -> Floats:
    """From 0 for paper to 1 for ink, with the drawing filling the square. Order and retracing leave no trace."""
    fine = 4 * side
    x, y = subdivide(centre(drawing, box=fine, margin=4), spacing=1).points.astype(int).T
    inked = np.zeros((fine, fine), np.float32)
    inked[y, x] = 1
    return ndimage.gaussian_filter(inked.reshape(side, 4, side, 4).sum((1, 3)) / 4, blur).clip(0, 1)
