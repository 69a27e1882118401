"""Parse drawings written as `[[xs, ys], ...]` or `[[xs, ys, times], ...]` straight into arrays.

A JSON library would make a Python object of every number, which takes longer than all the rest of reading.
"""

import numpy as np

from sketchrnn.ink.drawing import Floats, Ints
from sketchrnn.kernels import kernel

_OPEN, _CLOSE, _COMMA, _MINUS, _PLUS, _POINT, _ZERO, _SPACE, _E = b"[],-+.0 e"


@kernel
def parse_drawings(data: Ints, starts: Ints) -> tuple[Floats, Ints, Ints, Ints]:
    """Rows of x, y and time, the starts of strokes and of each drawing's strokes, and where each drawing stops.

    `data` must end in a newline. Parsing ends at the first malformed drawing, so fewer stops mean an error.
    """
    rows, point_starts = np.empty((len(data) // 2 + 1, 3)), np.zeros(len(data) // 8 + 2, np.int64)
    stroke_starts, stops, strokes = np.zeros(len(starts) + 1, np.int64), np.empty(len(starts), np.int64), 0
    for drawing, at in enumerate(starts):
        depth = axis = count = length = 0
        after_value = False
        while True:
            byte = data[at]
            if byte == _OPEN and depth < 3 and axis < 3 and not after_value:
                depth, count = depth + 1, 0
            elif byte == _CLOSE and depth:
                first = point_starts[strokes]
                if depth == 3:
                    if axis and count != length:
                        break
                    axis, length = axis + 1, count
                elif depth == 2:
                    if axis == 1:
                        break
                    if axis == 2:
                        rows[first : first + length, 2] = np.nan
                    strokes += length > 0
                    point_starts[strokes], axis, length = first + length, 0, 0
                depth, after_value = depth - 1, True
            elif byte == _COMMA and after_value:
                after_value = False
            elif depth == 3 and not after_value and (byte == _MINUS or _ZERO <= byte < _ZERO + 10):
                # Nearly all of a file is whole numbers with bare commas between, so those have a loop of their own.
                row, end, whole = point_starts[strokes] + count, at, 0
                while True:
                    byte, end = data[end], end + 1
                    if _ZERO <= byte < _ZERO + 10 and end - at < 16:
                        whole = 10 * whole + (byte - _ZERO)
                    elif byte == _COMMA and _ZERO <= data[end] < _ZERO + 10:
                        rows[row, axis], row, at, whole = whole, row + 1, end, 0
                    else:
                        break
                rows[row, axis], at = _number(data, at)
                count, after_value = row + 1 - point_starts[strokes], True
                continue
            elif byte != _SPACE and byte != 9:
                break
            at += 1
            if after_value and not depth:
                break
        if depth or not after_value:
            return rows[:0], point_starts, stroke_starts, stops[:drawing]
        stops[drawing], stroke_starts[drawing + 1] = at, strokes
    return rows[: point_starts[strokes]], point_starts[: strokes + 1], stroke_starts, stops


@kernel(inline="always")
def _number(data: Ints, at: int) -> tuple[float, int]:
    """Exact up to 15 digits, and within a part in 10^15 beyond. A sign with no digits gives NaN."""
    sign, digits, power, point, seen = -1.0 if data[at] == _MINUS else 1.0, 0.0, 0, False, False
    at += data[at] == _MINUS
    while _ZERO <= data[at] < _ZERO + 10 or (data[at] == _POINT and not point):
        if data[at] == _POINT:
            point = True
        else:
            digits, power, seen = 10 * digits + (data[at] - _ZERO), power - point, True
        at += 1
    if data[at] | 32 == _E:
        way, exponent = -1 if data[at + 1] == _MINUS else 1, 0
        at += 2 if data[at + 1] == _MINUS or data[at + 1] == _PLUS else 1
        while _ZERO <= data[at] < _ZERO + 10:
            exponent, at = min(10 * exponent + int(data[at]) - _ZERO, 999), at + 1
        power += way * exponent
    if power:
        digits = digits / 10.0**-power if power < 0 else digits * 10.0**power
    return sign * digits if seen else np.nan, at
