"""Take short strokes into the middle of longer ones."""

import heapq
from typing import Any

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.prep.nearest import build, nearest


def splice(drawing: Drawing, *, max_detour: float = 40.0) -> Drawing:
    """Insert a shorter stroke at the point of a longer one with the least summed distance to its two ends.

    The cheapest goes first, until no sum is under `max_detour`.
    """
    if drawing.stroke_count < 2:
        return drawing
    owner = np.arange(drawing.stroke_count).repeat(np.diff(drawing.offsets))
    return drawing.take(*_splice(drawing.points, drawing.offsets, owner, drawing.stroke_lengths, float(max_detour)))


@kernel
def _splice(points: Floats, offsets: Ints, owner: Ints, lengths: Floats, max_detour: float) -> tuple[Ints, Ints]:
    tree, strokes = build(points), np.arange(len(lengths))
    first, last = offsets[:-1].copy(), offsets[1:] - 1
    after = np.arange(1, len(points) + 1)
    after[last] = -1
    lengths = lengths + 1e-9 * strokes[::-1]  # of two alike, the earlier is the longer

    def apart(a: int, b: int) -> float:
        return np.hypot(points[a, 0] - points[b, 0], points[a, 1] - points[b, 1])

    def run(stroke: Any) -> list[int]:
        members = [first[stroke]]
        while after[members[-1]] >= 0:
            members.append(after[members[-1]])
        return members

    spliced, limit = True, max_detour / 2  # on the mean of the two distances
    while spliced:  # a stroke that has grown can host one that was longer before
        spliced, waiting = False, [(-1.0, s, first[s]) for s in strokes if first[s] >= 0]
        while waiting:
            _, guest, at = heapq.heappop(waiting)
            host = owner[at]
            if lengths[host] <= lengths[guest]:
                cost, at = nearest(tree, first[guest], last[guest], limit, owner, lengths, -1.0, lengths[guest])
                if at >= 0:
                    heapq.heappush(waiting, (cost, guest, at))
                continue
            members, onward = run(guest), after[at] if after[at] >= 0 else at
            if apart(at, members[-1]) + apart(members[0], onward) < apart(at, members[0]) + apart(members[-1], onward):
                members.reverse()
            onward = after[at]
            for member in members:
                after[at], owner[member], at = member, host, member
            after[at], first[guest], spliced = onward, -1, True
            last[host] = at if onward < 0 else last[host]
            lengths[host] += lengths[guest]

    index, cuts = [0][:0], [0]
    for stroke in strokes[first >= 0]:
        index.extend(run(stroke))
        cuts.append(len(index))
    return np.array(index), np.array(cuts)
