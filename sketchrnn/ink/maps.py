"""Pen features laid out on the page: a small picture whose channels say how the pen moved there.

Ink is shared between neighbouring cells and between neighbouring orientations, so a coarse grid keeps fine
detail, and the number of points along a line does not matter.
"""

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel

# The first four, ink at 0, 45, 90 and 135 degrees, depend on the picture alone.
CHANNELS = ("flat", "falling", "upright", "rising", "start", "end", "dx", "dy", "air", "turn", "order", "latest")
_START, _END, _DX, _DY, _AIR, _TURN, _ORDER, _LATEST = range(4, 12)
_STEP = 0.5  # cells


def pen_maps(drawing: Drawing, *, rows: int, columns: int) -> Floats:
    """(rows, columns, channels), for a drawing whose units are cells. Ink past the edge is drawn on the edge."""
    maps = np.zeros((rows, columns, len(CHANNELS)), np.float32)
    _lay(maps, drawing.points, drawing.offsets)
    return maps


@kernel(fastmath=True)
def _lay(maps: Floats, points: Floats, offsets: Ints) -> None:
    points = np.minimum(np.maximum(points, 0.0), np.array([maps.shape[1] - 1.001, maps.shape[0] - 1.001]))
    ink, strokes = np.zeros(maps.shape[2], np.float32), len(offsets) - 1
    for stroke in range(strokes):
        first, last, heading = offsets[stroke], offsets[stroke + 1] - 1, 0.0
        moved = False
        for i in range(first, last):
            dx, dy = points[i + 1, 0] - points[i, 0], points[i + 1, 1] - points[i, 1]
            length = np.hypot(dx, dy)
            if length < 1e-6:
                continue
            angle = np.arctan2(dy, dx)
            if moved:  # the sine fades at a hairpin, whose way round is an accident
                _spot(maps, points[i], _TURN, np.sin(angle - heading))
            heading, moved, eighths = angle, True, angle * 4 / np.pi + 8
            ink[:] = 0
            ink[int(eighths) % 4], ink[int(eighths + 1) % 4] = 1 - eighths % 1, eighths % 1
            ink[_DX], ink[_DY] = dx / length, dy / length
            ink[_ORDER], ink[_LATEST] = 1 / (1 + stroke / 2), stroke == strokes - 1
            _line(maps, points[i], points[i + 1], ink)
        _spot(maps, points[first], _START, 2.0)
        _spot(maps, points[last], _END, 2.0)
        if stroke:
            ink[:] = 0
            ink[_AIR] = 0.5
            _line(maps, points[first - 1], points[first], ink)
    flat = maps.reshape(-1)
    for i in range(len(flat)):  # scribbling over one place must not drown the rest
        flat[i] /= 0.5 + 0.5 * abs(flat[i])


@kernel(fastmath=True, inline="always")
def _spot(maps: Floats, point: Floats, channel: int, amount: float) -> None:
    column, row = int(point[0]), int(point[1])
    right, down = point[0] - column, point[1] - row
    for y, share in ((row, 1 - down), (row + 1, down)):
        maps[y, column, channel] += amount * share * (1 - right)
        maps[y, column + 1, channel] += amount * share * right


@kernel(fastmath=True)
def _line(maps: Floats, a: Floats, b: Floats, ink: Floats) -> None:
    length = np.hypot(b[0] - a[0], b[1] - a[1])
    steps = int(length / _STEP) + 1
    for step in range(steps):
        along = (step + 0.5) / steps
        x, y = a[0] + along * (b[0] - a[0]), a[1] + along * (b[1] - a[1])
        column, row = int(x), int(y)
        for line, share in ((row, row + 1 - y), (row + 1, y - row)):
            right = np.float32(share * (x - column) * length / steps)
            left = np.float32(share * length / steps) - right
            for channel in range(len(ink)):
                maps[line, column, channel] += left * ink[channel]
                maps[line, column + 1, channel] += right * ink[channel]
