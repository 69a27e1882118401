"""Tell scraps of line from drawings. Being simple is not enough to be a scrap, since a star is simple too."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.raster import rasterise
from sketchrnn.ink.simplify import simplify

_SIMPLE = 25  # points, once simplified


def are_fragments(figures: Sequence[Drawing], others: Sequence[Drawing] = ()) -> list[bool]:
    """For each figure of one page, in the page's units. `others` is the rest of the ink on it, such as writing."""
    main = max((figure.length for figure in figures), default=0)
    most = max((*figures, *others), key=lambda ink: ink.length)
    return [_is_fragment(figure, main, most) for figure in figures]


def _is_fragment(figure: Drawing, main: float, most: Drawing) -> bool:
    """The simpler it is, the more ink it needs beside the page's `main` figure, or whatever has `most` there."""
    points = simplify(figure, epsilon=figure.size / 200).points
    if not figure.length:
        return len(points) < _SIMPLE  # or it is stippled
    if len(points) >= 2 * _SIMPLE:
        return figure.length < 0.03 * main
    across, along = np.ptp(points @ np.linalg.eigh(np.cov(points.T))[1], axis=0)
    if across < 0.16 * along:  # a stick, or the edge of a page
        return True
    if len(points) >= _SIMPLE:
        return figure.length < 0.1 * main
    if _is_closed(figure):
        return figure.length < 0.1 * most.length and figure.size < 0.2 * most.size
    is_bent_stick = figure.length < 1.5 * np.hypot(across, along)
    return bool(is_bent_stick or figure.length < 0.6 * most.length)


def _is_closed(figure: Drawing) -> bool:
    """Whether its lines go round a fair part of its box."""
    ink = rasterise(figure, blur=0.4) > 0.08
    return bool((ndimage.binary_fill_holes(ink) & ~ink).mean() > 0.08)
