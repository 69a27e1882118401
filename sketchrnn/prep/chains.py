"""Make long strokes out of strokes whose ends are paired. Stroke `k` has ends `2k` and `2k + 1`."""

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel


def end_indices(drawing: Drawing) -> Ints:
    return np.column_stack([drawing.offsets[:-1], drawing.offsets[1:] - 1]).ravel()


def follow(drawing: Drawing, partner: Ints) -> tuple[Drawing, Ints]:
    """Go on from each end to its `partner`, and lift the pen where that is -1. A ring is cut anywhere.

    Also gives the old ends that are the new strokes' ends.
    """
    index, offsets, ends = _follow(drawing.points, drawing.offsets, partner)
    return drawing.take(index, offsets), ends


@kernel
def _follow(points: Floats, offsets: Ints, partner: Ints) -> tuple[Ints, Ints, Ints]:
    index, cuts, ends, count = np.empty(len(points), np.int64), [0], [0][:0], 0
    done = np.zeros(len(offsets) - 1, np.bool_)
    for stroke in range(len(done)):
        if done[stroke]:
            continue
        # Back up to the chain's start, so that its earliest stroke keeps its place and direction.
        end = 2 * stroke
        while partner[end] >= 0 and partner[end] != 2 * stroke + 1:
            end = partner[end] ^ 1
        ends.extend([end, end])
        while end >= 0 and not done[end // 2]:
            done[end // 2], first, last = True, offsets[end // 2], offsets[end // 2 + 1] - 1
            for i in range(last, first - 1, -1) if end % 2 else range(first, last + 1, 1):
                before = index[count - 1] if count > cuts[-1] else -1
                if before < 0 or points[before, 0] != points[i, 0] or points[before, 1] != points[i, 1]:
                    index[count] = i
                    count += 1
            ends[-1], end = end ^ 1, partner[end ^ 1]
        cuts.append(count)
    return index[:count], np.array(cuts), np.array(ends)
