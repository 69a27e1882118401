"""What the decoder is told about the page before each step.

All of it is a function of the points so far, so training and sampling call the same code.

- Bearings: how the pen is moving, and where it is in the drawing.
- The canvas: the ink in two grids around the pen. The fine one turns with the pen; the coarse one stays upright.
- Anchors: the nearest earlier points. Lines end on lines and loops close, so the next point is often one of them.
"""

import math
from typing import Any

import numpy as np
from numba.extending import register_jitable

from sketchrnn.ink.drawing import Floats, Ints
from sketchrnn.kernels import kernel

BEARINGS = 17
SIDE = 9
CANVAS = 2 * SIDE * SIDE
CELLS = 1 / 50, 1 / 12.5  # of a typical drawing's size: 4 and 16 units of 200
# An anchor's channels: its offset from the pen, a logit that rules out an empty place, and what it is like.
TRAITS = 14
CHANNELS = 3 + TRAITS
_MEMORY = 1000  # older points are out of sight, so that a long drawing costs no more a point
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}
_OPTIONS["_nrt"] = False  # nothing is allocated


@kernel(**_OPTIONS)
def heading(path: Floats) -> tuple[float, float, float]:
    """The last move's direction and length. A path's rows are x, y and lift, from the origin on."""
    if len(path) < 2:
        return 1.0, 0.0, 0.0
    dx, dy = path[-1, 0] - path[-2, 0], path[-1, 1] - path[-2, 1]
    length = math.sqrt(dx * dx + dy * dy)
    return (dx / length, dy / length, length) if length > 1e-9 else (1.0, 0.0, 0.0)


@register_jitable
def frame_in(view: Any, size: float) -> tuple[Any, Any, Any, Any]:
    """The move to the middle of the ink's box, and half of each side. `view` is a row, or a tensor's columns."""
    left, top, right, bottom, unit = view[13], view[14], view[15], view[16], size / 6
    return (right - left) * unit, (bottom - top) * unit, (right + left + 0.5) * unit, (bottom + top + 0.5) * unit


@kernel(**_OPTIONS)
def sense(path: Floats, size: float, view: Floats, anchors: Floats) -> None:
    """Fill `view` with the bearings and the canvas, and `anchors` (channels, count), as far as each has room."""
    if len(view):
        _bearings(path, size, view)
    if len(view) > BEARINGS:
        _canvas(path[-_MEMORY:], size, view[BEARINGS:])
    if anchors.shape[1]:
        _anchors(path[-_MEMORY:], size, anchors)


@kernel(**_OPTIONS)
def sense_all(paths: Floats, starts: Ints, steps: Ints, size: float, views: Floats, anchors: Floats) -> None:
    for row in range(len(starts)):
        sense(paths[starts[row] : starts[row] + steps[row] + 1], size, views[row], anchors[row])


@kernel(**_OPTIONS)
def _bearings(path: Floats, size: float, out: Floats) -> None:
    x, y = path[-1, 0], path[-1, 1]
    cos, sin, length = heading(path)
    cos_before, sin_before, _ = heading(path[:-1])
    left, top, right, bottom, gap, start = x, y, x, y, size * size, len(path) - 1
    for i in range(max(1, len(path) - _MEMORY), len(path) - 1):
        left, right = min(left, path[i, 0]), max(right, path[i, 0])
        top, bottom = min(top, path[i, 1]), max(bottom, path[i, 1])
        gap = min(gap, (path[i, 0] - x) ** 2 + (path[i, 1] - y) ** 2)
    while start > max(1, len(path) - _MEMORY) and not path[start - 1, 2]:
        start -= 1
    first = min(1, len(path) - 1)
    places = (x, y, x - path[first, 0], y - path[first, 1], x - path[start, 0], y - path[start, 1],
              x - left, y - top, right - x, bottom - y)  # fmt: skip
    out[0], out[1], out[2] = cos, sin, math.log(length + 0.02) + 0.5
    out[3], out[4] = cos * cos_before + sin * sin_before, sin * cos_before - cos * sin_before
    out[5], out[6] = math.log(len(path)) - 3.5, 0.5 * math.log(gap + 4e-4) + 1
    for k in range(10):
        out[7 + k] = min(max(3 * places[k] / size, -8.0), 8.0)


@kernel(**_OPTIONS)
def _canvas(path: Floats, size: float, out: Floats) -> None:
    out[:] = 0
    turned, pen_x, pen_y = heading(path)[:2], path[-1, 0], path[-1, 1]
    for grid in range(2):
        cos, sin = turned if grid == 0 else (1.0, 0.0)
        cos, sin, x1, y1 = cos / (CELLS[grid] * size), sin / (CELLS[grid] * size), 0.0, 0.0
        for i in range(len(path)):
            dx, dy, x0, y0 = path[i, 0] - pen_x, path[i, 1] - pen_y, x1, y1
            x1, y1 = dx * cos + dy * sin + SIDE / 2, dy * cos - dx * sin + SIDE / 2
            if not i or path[i - 1, 2] or min(max(x0, x1), max(y0, y1)) < 0 or max(min(x0, x1), min(y0, y1)) > SIDE:
                continue
            length = math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)
            marks = int(min(1.5 * length, 200.0)) + 1
            step_x, step_y, ink = (x1 - x0) / marks, (y1 - y0) / marks, np.float32(length / marks)
            for mark in range(marks):
                x, y = x0 + step_x * (mark + 0.5), y0 + step_y * (mark + 0.5)
                if 0 <= x < SIDE and 0 <= y < SIDE:
                    out[np.uint64((grid * SIDE + int(y)) * SIDE + int(x))] += ink  # unsigned, so it cannot wrap
    for k in range(CANVAS):
        out[k] = np.float32(2) * out[k] / (out[k] + np.float32(1))


@kernel(**_OPTIONS)
def _anchors(path: Floats, size: float, out: Floats) -> None:
    count, now = out.shape[1], len(path) - 1
    x, y = path[now, 0], path[now, 1]
    # Keep the nearest in order, with squared distances and point numbers parked in two of the channels.
    near, which, found = out[0], out[1], 0
    for i in range(now - 1, 0, -1):
        squared = (path[i, 0] - x) ** 2 + (path[i, 1] - y) ** 2
        if found < count or squared < near[count - 1]:
            found = min(found + 1, count)
            k = found - 1
            while k and near[k - 1] > squared:
                near[k], which[k], k = near[k - 1], which[k - 1], k - 1
            near[k], which[k] = squared, i

    cos, sin, _ = heading(path)
    close = (size / 200) ** 2
    for k in range(found):
        i, squared = int(which[k]), near[k]
        dx, dy, distance = path[i, 0] - x, path[i, 1] - y, math.sqrt(squared) + 1e-9
        ahead, aside = (dx * cos + dy * sin) / distance, (dy * cos - dx * sin) / distance
        in_x, in_y = path[i, 0] - path[i - 1, 0], path[i, 1] - path[i - 1, 1]
        out_x, out_y = path[i + 1, 0] - path[i, 0], path[i + 1, 1] - path[i, 1]
        length_in, length_out = math.sqrt(in_x**2 + in_y**2) + 1e-9, math.sqrt(out_x**2 + out_y**2) + 1e-9
        reach = math.log(distance + 0.02)
        traits = (
            1.0, ahead, aside, ahead * ahead - aside * aside, dx / distance, dy / distance, reach, reach * reach / 2,
            1 / (now - i), (in_x * out_x + in_y * out_y) / (length_in * length_out),
            max(path[i, 2], path[i - 1, 2]) * 1.0,
            # Whether the way there runs along the line that came in, or the one that went on.
            max((dx * in_x + dy * in_y) / (distance * length_in), 0.0) ** 8,
            max(-(dx * out_x + dy * out_y) / (distance * length_out), 0.0) ** 8,
            close / (close + min((dx - in_x) ** 2 + (dy - in_y) ** 2, (dx + out_x) ** 2 + (dy + out_y) ** 2)),
        )  # fmt: skip
        out[0, k], out[1, k], out[2, k] = dx, dy, 0
        for trait in range(TRAITS):
            out[3 + trait, k] = traits[trait]
    out[:, found:] = 0
    out[2, found:] = -1e4
