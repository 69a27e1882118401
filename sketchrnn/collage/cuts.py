"""Straight cuts through a drawing. A cut is a row of `a, b, c`, and keeps the side where `a x + b y < c`."""

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel

_SHARES = np.geomspace(0.2, 0.87, 32).reshape(8, 4)  # of the length; the narrowest in each row is tried
_MOST_LINES, _FEWEST_POINTS = 4, 45


def clip(drawing: Drawing, cut: Floats) -> tuple[Drawing, Ints]:
    """The ink on the kept side, and its loose ends. Stroke `k` has ends `2k` and `2k + 1`."""
    points, offsets, loose = _clip(drawing.points, drawing.offsets, np.asarray(cut, float))
    return Drawing(points, offsets), loose


@kernel
def _clip(points: Floats, offsets: Ints, cut: Floats) -> tuple[Floats, Ints, Ints]:
    past = points[:, 0] * cut[0] + points[:, 1] * cut[1] - cut[2]
    out, ends, loose, count = np.empty((2 * len(points), 2)), [0], [0][:0], 0
    for stroke in range(len(offsets) - 1):
        for i in range(offsets[stroke], offsets[stroke + 1]):
            if i > offsets[stroke] and (past[i] < 0) != (past[i - 1] < 0):
                out[count] = points[i - 1] + (points[i] - points[i - 1]) * past[i - 1] / (past[i - 1] - past[i])
                count += 1
                if past[i] < 0:
                    loose.append(2 * len(ends) - 2)
                else:
                    loose.append(2 * len(ends) - 1)
                    ends.append(count)
            if past[i] < 0:
                out[count] = points[i]
                count += 1
        if count > ends[-1]:
            ends.append(count)
    return out[:count], np.array(ends), np.array(loose)


@kernel
def crossings(points: Floats, offsets: Ints, cut: Floats) -> Floats:
    """Where along the cut the lines cross it, in order."""
    found = [0.0][:0]
    for stroke in range(len(offsets) - 1):
        for i in range(offsets[stroke] + 1, offsets[stroke + 1]):
            x0, y0, x1, y1 = points[i - 1, 0], points[i - 1, 1], points[i, 0], points[i, 1]
            before, after = x0 * cut[0] + y0 * cut[1] - cut[2], x1 * cut[0] + y1 * cut[1] - cut[2]
            if (before < 0) != (after < 0):
                share = before / (before - after)
                found.append((y0 + share * (y1 - y0)) * cut[0] - (x0 + share * (x1 - x0)) * cut[1])
    return np.sort(np.array(found))


def parts_of(drawing: Drawing) -> list[Drawing]:
    """What lies to one side of each narrow place along its length, if there is detail enough to stand alone."""
    (low, high), parts = drawing.bounds, []
    for axis in np.flatnonzero(high - low >= 0.7 * drawing.size) if drawing.size else ():
        for way, edge in ((1, low[axis]), (-1, high[axis])):
            depths = way * edge + _SHARES * (high - low)[axis]
            cuts = np.column_stack([np.tile(way * np.eye(2)[axis], (depths.size, 1)), depths.ravel()])
            lines = _lines_cut(drawing.points, drawing.offsets, cuts, drawing.size / 60).reshape(depths.shape)
            for best in lines.argmin(1) + np.arange(0, lines.size, lines.shape[1]):
                kept = (way * drawing.points[:, axis] < cuts[best, 2]).sum()
                if lines.flat[best] <= _MOST_LINES and _FEWEST_POINTS <= kept <= 0.93 * len(drawing.points):
                    parts.append(clip(drawing, cuts[best])[0])
    return parts


@kernel
def _lines_cut(points: Floats, offsets: Ints, cuts: Floats, apart: float) -> Ints:
    counts = np.zeros(len(cuts), np.int64)
    for k, cut in enumerate(cuts):
        places = crossings(points, offsets, cut)
        counts[k] = min(len(places), 1) + (np.diff(places) > apart).sum()
    return counts
