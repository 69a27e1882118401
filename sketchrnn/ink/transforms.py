"""Move, scale and turn drawings."""

import numpy as np
from numpy.typing import ArrayLike

from sketchrnn.ink.drawing import Drawing, Floats


def translate(drawing: Drawing, by: ArrayLike) -> Drawing:
    return drawing.moved(drawing.points + np.asarray(by))


def scale(drawing: Drawing, by: ArrayLike) -> Drawing:
    """Scale about (0, 0) by one factor, or by one for x and one for y."""
    return drawing.moved(drawing.points * np.asarray(by))


def rescale(drawing: Drawing, *, size: float) -> Drawing:
    """Move to the top left and make the longer side `size`, keeping the aspect."""
    return drawing.moved((drawing.points - drawing.bounds[0]) / (drawing.size or 1) * size)


def centre(drawing: Drawing, *, box: ArrayLike, margin: float) -> Drawing:
    """Fill a square of side `box`, or a width and a height, keeping the aspect and a margin."""
    (low, high), sides = drawing.bounds, np.asarray(box, float)
    shrink = ((high - low) / (sides - 2 * margin)).max() or 1
    return drawing.moved((drawing.points - (low + high) / 2) / shrink + sides / 2)


def rotate(drawing: Drawing, *, degrees: float) -> Drawing:
    """Turn clockwise about the middle of the bounding box."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    middle = drawing.bounds.mean(0)
    return drawing.moved((drawing.points - middle) @ np.array([[cos, sin], [-sin, cos]]) + middle)


def rotate_quarter_turns(drawing: Drawing, turn_count: int) -> Drawing:
    """Rotate clockwise by `turn_count` right angles, keeping the top left corner of the bounding box."""
    points = drawing.points
    for _ in range(turn_count % 4):
        points = points[:, ::-1] * (-1, 1)
    rotated = drawing.moved(points)
    return translate(rotated, drawing.bounds[0] - rotated.bounds[0])


def project(points: Floats, matrix: Floats) -> Floats:
    """Points under a (3, 3) perspective map."""
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return moved[:, :2] / moved[:, 2:]


def mirror(drawing: Drawing) -> Drawing:
    """Swap left and right within the bounding box."""
    return drawing.moved(drawing.points * (-1, 1) + (float(drawing.bounds[:, 0].sum()), 0))


def reverse(drawing: Drawing) -> Drawing:
    """The same picture, drawn from its last point to its first."""
    count = len(drawing.points)
    return drawing.take(np.arange(count)[::-1], count - drawing.offsets[::-1])
