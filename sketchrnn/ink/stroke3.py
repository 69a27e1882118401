"""Stroke-3: rows of dx, dy and a flag on each stroke's last point. The first row starts from (0, 0)."""

from typing import Any

import numpy as np

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel


def to_stroke3(drawing: Drawing) -> Floats:
    rows = np.empty((len(drawing.points), 3))
    rows[:, :2] = drawing.points
    rows[1:, :2] -= drawing.points[:-1]
    rows[:, 2] = drawing.lifts
    return rows


def from_stroke3(rows: Floats) -> tuple[Floats, Ints]:
    """The points, and where each stroke ends. The last row ends one whether or not it is flagged."""
    require(rows.ndim == 2 and rows.shape[1] == 3, f"its shape is {rows.shape}, not rows of dx, dy and pen")
    points, ends, flagged, finite = _walk(np.array(rows, np.float64, order="C"))
    require(flagged, "a pen flag is neither 0 nor 1")
    require(finite, "a point is not a finite number")
    return points, ends


@kernel
def _walk(rows: Floats) -> tuple[Floats, Ints, Any, Any]:
    points, pen = rows[:, :2].copy(), rows[:, 2]
    for i in range(1, len(points)):
        for axis in range(2):
            points[i, axis] += points[i - 1, axis]
    lifts = pen == 1
    flagged, lifts[-1:] = (lifts | (pen == 0)).all(), True
    return points, np.flatnonzero(lifts) + 1, flagged, np.isfinite(points).all()
