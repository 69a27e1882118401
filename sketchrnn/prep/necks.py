"""Cut apart a row of figures that share one line, as when the pen went on from each to the next."""

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.resample import subdivide
from sketchrnn.prep.marks import is_intricate, sample_ink

_BIN_COUNT = 200
_MIN_ELONGATION = 3.2  # the ratio of the ink's standard deviations along and across the row
_MIN_SIDEWAYS = np.sin(np.radians(28))  # parts that are more nearly above each other are a head and its body
_MIN_LENGTH_FRACTION = 0.2  # of the ink, on each side of a cut
_MAX_NECK_COUNT = 8


def split_at_necks(figure: Drawing) -> list[Drawing]:
    """Return `figure` in parts if it is a long row that a single line joins, with intricate ink on both sides."""
    points, _ = sample_ink(figure, spacing=figure.size / _BIN_COUNT)
    if len(points) < 2 * _BIN_COUNT:
        return [figure]
    (across_variance, along_variance), axes = np.linalg.eigh(np.cov(points.T))
    axis = axes[:, 1]
    if along_variance < _MIN_ELONGATION**2 * across_variance or abs(axis[0]) < _MIN_SIDEWAYS:
        return [figure]
    for position in _find_necks(figure, axis)[:_MAX_NECK_COUNT]:
        sides = _cut_across_axis(figure, axis, position)
        if all(side.length > _MIN_LENGTH_FRACTION * figure.length and is_intricate(side) for side in sides):
            return [part for side in sides for part in split_at_necks(side)]
    return [figure]


def _find_necks(figure: Drawing, axis: Floats) -> Floats:
    """Return the middle of each interval of `axis` that exactly one line crosses, the longest interval first."""
    starts = figure.points @ axis
    lows, highs = np.sort([starts, starts + figure.segments @ axis], axis=0)
    positions = np.linspace(starts.min(), starts.max(), _BIN_COUNT + 2)[1:-1]
    crossing_counts = np.sort(lows).searchsorted(positions) - np.sort(highs).searchsorted(positions)
    run_starts, run_stops = np.flatnonzero(np.diff(crossing_counts == 1, prepend=False, append=False)).reshape(-1, 2).T
    order = np.argsort(run_starts - run_stops, kind="stable")
    return positions[(run_starts + run_stops - 1) // 2][order]


def _cut_across_axis(figure: Drawing, axis: Floats, position: float) -> tuple[Drawing, Drawing]:
    """Return the ink before and after `position` along `axis`."""
    fine = subdivide(figure, spacing=figure.size / (2 * _BIN_COUNT))
    is_after = fine.points @ axis > position
    offsets = np.union1d(fine.offsets, np.flatnonzero(np.diff(is_after)) + 1)
    pieces = fine.take(np.arange(len(is_after)), offsets)
    is_piece_after = is_after[offsets[:-1]]
    return pieces.pick(np.flatnonzero(~is_piece_after)), pieces.pick(np.flatnonzero(is_piece_after))
