"""Undo retracing."""

import numpy as np

from sketchrnn.ink.drawing import Drawing, Flags, Floats, spans
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.simplify import simplify
from sketchrnn.kernels import kernel

_SHORTEST = 3  # pieces; with fewer it only crosses or touches


def once(drawing: Drawing) -> Drawing:
    """The same picture, with the pen lifted wherever it would go back over ink."""
    slack = max(drawing.size / 200, drawing.length / 20_000)  # simplifying leaves the two passes so far apart
    if not drawing.length:
        return drawing
    fine = subdivide(drawing, spacing=slack)
    is_new = ~_repeats(fine.points - fine.bounds[0], fine.lifts, slack) & ~fine.lifts
    starts, stops = np.flatnonzero(np.diff(is_new, prepend=False, append=False)).reshape(-1, 2).T
    dots = drawing.pick(np.flatnonzero(np.diff(drawing.offsets) == 1))
    return simplify(fine.take(*spans(starts, stops + 1)), epsilon=slack / 20).then(dots)


@kernel
def _repeats(points: Floats, lifts: Flags, near: float) -> Flags:
    """For the piece after each point, whether an earlier piece runs alongside."""
    repeats, earlier = np.zeros(len(points), np.bool_), np.full(len(points), -1)  # the piece before, in its cell
    latest = np.full((int(points[:, 0].max() / near / 2) + 3, int(points[:, 1].max() / near / 2) + 3), -1, np.int32)
    for i in np.flatnonzero(~lifts):
        dx, dy = points[i + 1, 0] - points[i, 0], points[i + 1, 1] - points[i, 1]
        x, y = points[i, 0] + dx / 2, points[i, 1] + dy / 2
        column, row = int(x / near / 2) + 1, int(y / near / 2) + 1
        for cell in range(9):
            j = latest[column - 1 + cell % 3, row - 1 + cell // 3]
            while j >= 0 and not repeats[i]:
                ex, ey = points[j + 1, 0] - points[j, 0], points[j + 1, 1] - points[j, 1]
                along = ((x - points[j, 0]) * ex + (y - points[j, 1]) * ey) / max(ex * ex + ey * ey, 1e-18)
                aside = (x - points[j, 0] - along * ex) ** 2 + (y - points[j, 1] - along * ey) ** 2
                is_parallel = (dx * ex + dy * ey) ** 2 > 0.72 * (dx * dx + dy * dy) * (ex * ex + ey * ey)
                repeats[i], j = -0.25 <= along <= 1.25 and aside < near * near and is_parallel, earlier[j]
        earlier[i], latest[column, row] = latest[column, row], i
    start = 0
    for stop in range(len(points)):  # forget short runs, of either kind
        if lifts[stop] or repeats[stop] != repeats[start]:
            if stop - start < _SHORTEST and start and not lifts[start - 1] and not lifts[stop]:
                repeats[start:stop] = repeats[start - 1]
            start = stop + lifts[stop]
    return repeats
