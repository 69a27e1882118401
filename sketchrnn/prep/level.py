"""Make a line of handwriting level, upright and of one size, whatever tablet it came from.

The unit is one standard deviation of the ink's height, of which a small letter is about two and a half.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.resample import resample
from sketchrnn.kernels import kernel

_STEPS = 5  # points a unit
_MOST_POINTS = 500_000
_LETTER_WIDTH, _SWINGS_A_LETTER = 2.0, 3.07
_SWING, _GAP = 0.4, 0.6  # the least that count as one
_SWAY = 14  # over this many units the baseline may wander


def level(line: Drawing) -> Drawing:
    """From x = 0, about y = 0, with letters about two units apart however cramped or loose they were."""
    if not line.size:
        return line.moved(0 * line.points)
    line = line.moved((line.points - line.points[0]) / line.size)
    even = resample(line, spacing=max(line.length / _MOST_POINTS, _thinnest(line) / _STEPS))
    points = _without_noise(even.points, even.offsets)
    points = _along_x(points - points.mean(0), line)
    x, y = points.T

    travel = abs(even.moved(points).segments).sum(0)
    # A dash has no height to go by, and its tremor must not be blown up into a letter.
    unit = max(y.std(), 0.1 * line.length * (travel[1] < 0.25 * travel[0]), 0.1 / max(len(line.points), 1000))
    if np.ptp(x) > 2 * _SWAY * unit:
        y = y - _sway(x / unit, y)
        unit = max(y.std(), unit / 4)
    x, y = x / unit, y / unit
    x = x - _slant(even.moved(np.column_stack([x, y])).segments) * y
    letters = (1 + _swings(y, even.offsets) + even.stroke_count / 2) / _SWINGS_A_LETTER
    return even.moved(np.column_stack([_spaced(x, letters), y]))


def _thinnest(line: Drawing) -> float:
    """The ink's spread across its longest way, from points spaced evenly."""
    rough = resample(line, spacing=max(line.length / (300 + 10 * line.stroke_count), 1e-9)).points
    return max(float(_axes(rough - rough.mean(0))[1]), 1 / max(len(line.points), 1000))


def _axes(points: Floats) -> tuple[float, float, float]:
    """The spread along and across the principal axis of centred points, and its angle."""
    (xx, xy), (_, yy) = points.T @ points / len(points)
    apart = np.hypot(xx - yy, 2 * xy)
    return np.sqrt((xx + yy + apart) / 2), np.sqrt(max(xx + yy - apart, 0) / 2), np.arctan2(2 * xy, xx - yy) / 2


def _along_x(points: Floats, line: Drawing) -> Floats:
    """Turn a sloping line level. A short word's axis says more of its letters than of its slope, so it stays."""
    along, across, angle = _axes(points)
    is_line = abs(angle) < np.radians(55) and (
        line.stroke_count > 2 or line.length > 4.5 * along
    )  # and not one slanted stroke
    angle *= is_line * min(max(along / max(across, 1e-9) / 1.5 - 1.2, 0), 1)
    return points @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _sway(x: Floats, y: Floats) -> Floats:
    place = (x - x.min()) / 2
    cell = place.round().astype(int)
    sums, counts = gaussian_filter1d([np.bincount(cell, y), np.bincount(cell)], _SWAY / 2, mode="constant")
    return np.interp(place, np.arange(len(sums)), sums / (counts + 1e-9))


def _slant(steps: Floats) -> float:
    """Of the steep parts, whichever way the pen went along them."""
    dx, dy, slant = *steps.T, 0.0
    for _ in range(3):
        steep = (dy * dy / ((dx - slant * dy) ** 2 + dy * dy + 1e-12)) ** 2
        slant = float((steep * dx) @ dy / ((steep * dy) @ dy + 0.3))
    return min(max(slant, -1.2), 1.2)


def _spaced(x: Floats, letters: float) -> Floats:
    """Stretch the ink most of the way to its letters' usual width, and shorten wide gaps."""
    order = np.argsort(x)
    steps = np.diff(x[order], prepend=x.min())
    steps *= (_LETTER_WIDTH * letters / (1 + steps.clip(max=_GAP).sum())) ** 0.75
    spaced = np.empty_like(x)
    spaced[order] = np.where(steps < 1, steps, 1 + np.log(steps.clip(1))).cumsum()
    return spaced


@kernel
def _swings(y: Floats, offsets: Ints) -> int:
    """How often the pen goes up or down. It tells the number of letters better than any length does."""
    count = 0
    for stroke in range(len(offsets) - 1):
        low = high = y[offsets[stroke]]
        way = 0
        for height in y[offsets[stroke] : offsets[stroke + 1]]:
            low, high = min(low, height), max(high, height)
            if way <= 0 and height > low + _SWING:
                way, high, count = 1, height, count + 1
            elif way >= 0 and height < high - _SWING:
                way, low, count = -1, height, count + 1
    return count


@kernel
def _without_noise(points: Floats, offsets: Ints) -> Floats:
    """Soften a coarse tablet's staircase."""
    calm = points.copy()
    for stroke in range(len(offsets) - 1):
        for i in range(offsets[stroke] + 1, offsets[stroke + 1] - 1):
            for axis in range(2):
                calm[i, axis] = (points[i - 1, axis] + 2 * points[i, axis] + points[i + 1, axis]) / 4
    return calm
