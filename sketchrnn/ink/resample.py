"""Put other points along the same lines."""

from dataclasses import replace

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel


def subdivide(drawing: Drawing, *, spacing: float) -> Drawing:
    """Cut segments evenly until none is longer than `spacing`. Every point stays."""
    return cut(drawing, np.ceil(np.hypot(*drawing.segments.T) / spacing).astype(int))[0]


def cut(drawing: Drawing, pieces: Ints) -> tuple[Drawing, Ints, Floats]:
    """Cut the segment after each point into so many pieces. Also gives each new point's segment and share of it."""
    pieces = np.where(drawing.lifts, 1, pieces.clip(1))
    starts = np.concatenate([[0], pieces.cumsum()])
    owner = np.repeat(np.arange(len(pieces)), pieces)
    share = (np.arange(len(owner)) - starts[owner]) / pieces[owner]
    points = drawing.points.take(owner, 0) + share[:, None] * drawing.segments.take(owner, 0)
    times = _times_at(drawing, owner + share)
    return replace(drawing, points=points, offsets=starts[drawing.offsets], times=times), owner, share


def resample(drawing: Drawing, *, spacing: float) -> Drawing:
    """New points `spacing` apart along each stroke, and its end."""
    rows, offsets = _resample(drawing.points, drawing.offsets, float(spacing), int(drawing.length / spacing))
    return replace(drawing, points=rows[:, :2], offsets=offsets, times=_times_at(drawing, rows[:, 2]))


def _times_at(drawing: Drawing, places: Floats) -> Floats | None:
    """`places` count points, with fractions for what lies between them."""
    clock = drawing.times
    return np.interp(places, np.arange(len(clock)), clock) if clock is not None and len(clock) else clock


@kernel
def _resample(points: Floats, offsets: Ints, spacing: float, steps: int) -> tuple[Floats, Ints]:
    out, cuts, count = np.empty((steps + 2 * len(offsets), 3)), np.zeros(len(offsets), np.int64), 0
    for stroke in range(len(offsets) - 1):
        due = 0.0  # how far on the next point lies
        for i in range(offsets[stroke], offsets[stroke + 1] - 1):
            dx, dy = points[i + 1, 0] - points[i, 0], points[i + 1, 1] - points[i, 1]
            length = np.sqrt(dx * dx + dy * dy)
            while due < length - 1e-9 * spacing:
                out[count, 0], out[count, 1] = points[i, 0] + dx * due / length, points[i, 1] + dy * due / length
                out[count, 2], count, due = i + due / length, count + 1, due + spacing
            due = max(due - length, 0.0)
        last = offsets[stroke + 1] - 1
        out[count, :2], out[count, 2] = points[last], last
        count = cuts[stroke + 1] = count + 1
    return out[:count], cuts
