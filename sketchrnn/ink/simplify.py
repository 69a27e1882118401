"""Ramer-Douglas-Peucker simplification.

One pass gives each point the epsilon at which it would go, so a point budget needs no search.
Distances are to the segment and not to its line, which keeps the tip of a retraced stroke.
"""

import numpy as np

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel

_DEEP = 100  # splits; a drawing seldom needs twenty


def simplify(drawing: Drawing, *, epsilon: float = 1.0, max_points: int | None = None, tips: bool = True) -> Drawing:
    """Drop points that lie within `epsilon` of the line without them, and more if `max_points` needs it.

    A drawing is never cut short. On a very tight budget its smallest strokes become dots. Without `tips`,
    distances are to the segment's whole line, as in the textbook method.
    """
    require(epsilon >= 0, f"epsilon must be 0 or more, not {epsilon}.")
    worth = _worth(drawing.points, drawing.offsets, float(epsilon), 0.0 if tips else np.inf)
    keep = worth > epsilon
    if max_points is not None and keep.sum() > max_points:
        require(drawing.stroke_count <= max_points, f"{drawing.stroke_count} strokes cannot fit {max_points} points")
        starts, ends = drawing.offsets[:-1], drawing.offsets[1:] - 1
        reach = np.hypot(*(drawing.points[ends] - drawing.points[starts]).T)
        worth[ends] = worth[np.isfinite(worth)].max(initial=0) + 1 + reach
        worth[starts] = np.inf
        keep[np.argsort(-worth, kind="stable")[max_points:]] = False
    return drawing.where(keep)


@kernel
def _worth(points: Floats, offsets: Ints, epsilon: float, beyond: float) -> Floats:
    worth = np.zeros(len(points))
    for stroke in range(len(offsets) - 1):
        first, last = offsets[stroke], offsets[stroke + 1] - 1
        worth[first] = worth[last] = np.inf
        spans = [(first, last, 0)]
        while spans:
            a, b, depth = spans.pop()
            dx, dy = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
            inverse = 1 / max(dx * dx + dy * dy, 1e-300)
            # A zigzag would lose one point at each split, for a cost of their square. So deep down, split midway.
            margin = (b - a) // 4 if depth > _DEEP and b - a > _DEEP else 0
            far, best, farthest = a, -1.0, 0.0
            for i in range(a + 1, b):
                x, y = points[i, 0] - points[a, 0], points[i, 1] - points[a, 1]
                along = min(max((x * dx + y * dy) * inverse, -beyond), 1 + beyond)
                squared = (x - along * dx) ** 2 + (y - along * dy) ** 2
                farthest = max(farthest, squared)
                if squared > best and a + margin <= i <= b - margin:
                    far, best = i, squared
            if farthest > epsilon * epsilon:
                # A point cannot outlast the ones whose split exposed it.
                worth[far] = min(np.sqrt(farthest), np.nextafter(min(worth[a], worth[b]), 0))
                spans.append((a, far, depth + 1))
                spans.append((far, b, depth + 1))
    return worth
