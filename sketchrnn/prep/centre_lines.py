"""From a mask of ink to the strokes along its middle."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sketchrnn.ink.drawing import Drawing, Flags
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.transforms import translate
from sketchrnn.prep.graph import walk
from sketchrnn.prep.skeleton import skeleton_graph
from sketchrnn.prep.tidy import merge_crossings, prune_spurs, radii_at


def centre_lines(mask: Flags) -> Drawing:
    if not mask.any():
        return Drawing.from_strokes([])
    # Only the ink's own box is worth thinning.
    top, bottom = np.flatnonzero(mask.any(1))[[0, -1]]
    left, right = np.flatnonzero(mask.any(0))[[0, -1]]
    top, left = max(top - 1, 0), max(left - 1, 0)
    return translate(_centre_lines(mask[top : bottom + 2, left : right + 2]), (left, top))


def _centre_lines(mask: Flags) -> Drawing:
    graph, radii = skeleton_graph(mask)
    pen = float(np.median(radii_at(graph.edges.points, radii)))
    graph = merge_crossings(prune_spurs(graph, radii), radii)
    strokes = walk(graph, reach=5 * pen, sharpest=60)
    return simplify(without_steps(_dots_and_lines(strokes, radii, pen)), epsilon=0.5)


def _dots_and_lines(drawing: Drawing, radii: NDArray[Any], pen: float) -> Drawing:
    """A mark no longer than it is wide is a dot, unless it is so much finer than the pen that it is dust."""
    strokes = []
    for whole in drawing.strokes:
        widths = radii_at(whole, radii)
        along = np.concatenate([[0], np.hypot(*np.diff(whole, axis=0).T).cumsum()])
        # Thinning can run on from a round tip's middle to its rim, where the ink narrows fast.
        first, last = np.sort([(widths - 0.4 * along).argmax(), (widths + 0.4 * along).argmax()])
        if len(whole) > 2 and (whole[0] == whole[-1]).all():
            first, last = 0, len(whole) - 1
        stroke, length, radius = whole[first : last + 1], along[last] - along[first], widths.max()
        if length + radius > min(2 * pen, 6) or radius > 0.7 * pen:
            strokes.append(stroke if length > 1.2 * radius else stroke.mean(0, keepdims=True))
    return Drawing.from_strokes(strokes)


def without_steps(drawing: Drawing) -> Drawing:
    """Even out the pixels' staircase. Ends stay put, and so do points with a long segment beside them."""
    short = np.hypot(*drawing.segments.T) < 2
    inner = np.flatnonzero((short & ~drawing.lifts)[1:] & (short & ~drawing.lifts)[:-1]) + 1
    points, counts = drawing.points.copy(), np.diff(drawing.offsets)
    is_ring = (points[drawing.offsets[:-1]] == points[drawing.offsets[1:] - 1]).all(1)
    rounds = np.where(is_ring, counts // 10, 6).repeat(counts)  # each round shrinks a ring
    for done in range(6):
        inner = inner[rounds[inner] > done]
        points[inner] = (points[inner - 1] + points[inner] + points[inner + 1]) / 3
    return drawing.moved(points)
