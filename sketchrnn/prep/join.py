"""Connect strokes end to end."""

import heapq

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.prep.chains import end_indices, follow
from sketchrnn.prep.nearest import build, nearest, remove


def join(drawing: Drawing, *, max_gap: float = 15.0) -> Drawing:
    """Connect strokes end to end, closest pair first, until no gap is under `max_gap`."""
    if drawing.stroke_count < 2:
        return drawing
    return follow(drawing, _pair_ends(drawing.points[end_indices(drawing)], float(max_gap)))[0]


@kernel
def _pair_ends(ends: Floats, max_gap: float) -> Ints:
    tree, itself = build(ends), np.arange(len(ends))
    partner, far_end, chain = np.full(len(ends), -1), itself ^ 1, (itself // 2).astype(np.float64)
    # Each free end waits with its nearest fellow. That can only get further, so look again only when its turn comes.
    waiting = [(-1.0, a, a) for a in range(len(ends))]
    while waiting:
        _, a, b = heapq.heappop(waiting)
        if partner[a] >= 0:
            continue
        if partner[b] >= 0 or chain[a] == chain[b]:
            gap, b = nearest(tree, a, a, max_gap, itself, chain, chain[a], chain[a])
            if b >= 0:
                heapq.heappush(waiting, (gap, a, b))
            continue
        partner[a], partner[b] = b, a
        remove(tree, a)
        remove(tree, b)
        first, last = far_end[a], far_end[b]
        far_end[first], far_end[last], chain[last] = last, first, chain[first]
    return partner
