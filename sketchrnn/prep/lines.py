"""Split a page of handwriting into its lines, by where the ink lies and not by when it was written."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints, spans
from sketchrnn.ink.resample import resample
from sketchrnn.ink.transforms import translate
from sketchrnn.prep.level import level

_SLOPES = np.radians(sorted(range(-30, 31), key=abs))
_TILTS = np.tan(np.radians(sorted(range(-12, 13), key=abs)))  # of one line against the page
_CELLS = 8  # of a profile, in a letter's height
_NEAR, _SCRAP = 1.2, 0.1  # lines are further apart than this, and each has more than this share of the next one's ink
_MOST_CELLS = 100_000
_SPACE = 2.5  # between two words, where a levelled letter takes about 2
_ASIDE = 0.5  # letter heights from the middle of its line
_REACH = 0.8  # the same, for a stroke to count towards a line


class _Line(NamedTuple):
    own: Ints  # its points
    tilt: float
    height: float  # at the page's middle

    def below(self, along: Floats, down: Floats) -> Floats:
        """How far these places are below it."""
        return down - self.height - self.tilt * along


def split_lines(page: Drawing) -> list[Drawing]:
    """From the top down. Each stroke goes whole into one line, and keeps its place in the order."""
    if page.stroke_count < 2 or not page.length:
        return [page] * bool(page.stroke_count)
    height = max(_letter_height(page), page.size * _CELLS / _MOST_CELLS)
    even = resample(page, spacing=max(height / 4, page.length / _MOST_CELLS))
    points = (even.points - even.points[0]) / height
    slope = max(_SLOPES, key=lambda angle: np.square(_profile(points @ (-np.sin(angle), np.cos(angle)))).sum())
    along, down = points @ (np.cos(slope), np.sin(slope)), points @ (-np.sin(slope), np.cos(slope))
    along -= along.mean()
    if down.std() < _ASIDE and np.ptp(down) < 6 * _ASIDE:
        return [page]

    lines = _without_false_lines(_strongest_lines(along, down, even.offsets), along, down)
    lines.sort(key=lambda line: down[line.own].mean())
    centres = [np.add.reduceat(values, even.offsets[:-1]) / np.diff(even.offsets) for values in (along, down)]
    rows = np.empty(len(along), int)
    near, within_reach = np.zeros((2, page.stroke_count), int)  # how many lines, for each stroke
    for row, line in enumerate(lines):
        rows[line.own], distances = row, abs(line.below(*centres))
        near, within_reach = near + (distances <= _ASIDE), within_reach + (distances <= _REACH)
    rows = _by_neighbour(rows[even.offsets[:-1]], (near == 0) | (within_reach > 1), points, even.offsets)
    order = np.argsort(rows, kind="stable")
    return [page.pick(strokes) for strokes in np.split(order, np.flatnonzero(np.diff(rows[order])) + 1)]


def on_one_line(record: Drawing) -> Drawing:
    """A record that was written on several lines, with those levelled and set end to end. Any other stays as it is."""
    x, starts = record.points[:, 0], record.offsets[1:-1]
    goes_back = len(starts) and (x[starts - 1] - x[starts]).max() > 0.15 * np.ptp(x)
    if not goes_back or len(lines := split_lines(record)) < 2:
        return record
    whole = level(lines[0])
    for line in map(level, lines[1:]):
        whole = whole.then(translate(line, (whole.bounds[1, 0] + _SPACE - line.bounds[0, 0], 0)))
    return whole


def _letter_height(page: Drawing) -> float:
    """A tall stroke's, with bars and dots counting for little."""
    y, starts = page.points[:, 1], page.offsets[:-1]
    heights = np.maximum.reduceat(y, starts) - np.minimum.reduceat(y, starts)
    order = np.argsort(heights)
    weights = np.add.reduceat(abs(page.segments[:, 1]), starts)[order].cumsum()
    return float(heights[order][weights.searchsorted(0.6 * weights[-1])])


def _profile(down: Floats) -> Floats:
    cells = ((down - down.min() + 1) * _CELLS).astype(int)
    return gaussian_filter1d(np.bincount(cells, minlength=cells.max() + _CELLS).astype(float), _CELLS / 5)


def _strongest_lines(along: Floats, down: Floats, offsets: Ints) -> Iterator[_Line]:
    """A Hough transform: the band with the most ink takes its strokes, and then the next, until none is left."""
    counts = np.diff(offsets)
    heights = down - _TILTS[:, None] * along
    lowest = heights.min() - 1
    cells = ((heights - lowest) * _CELLS).round().astype(int)
    centres, width = np.add.reduceat(heights, offsets[:-1], 1) / counts, cells.max() + _CELLS
    votes = np.array([np.bincount(row, minlength=width) for row in cells], float)
    votes = gaussian_filter1d(votes, _CELLS / 3, mode="constant")
    leaning = 1 - abs(_TILTS[:, None])  # a short line fits any tilt, and is likelier to have the page's
    is_left = np.ones(len(counts), bool)
    while is_left.any():
        tilt, cell = np.unravel_index((votes * leaning).argmax(), votes.shape)
        height = lowest + cell / _CELLS
        distances = np.where(is_left, abs(centres[tilt] - height), np.inf)
        taken = np.flatnonzero(distances <= max(_REACH, distances.min()))
        own, is_left[taken] = spans(offsets[taken], offsets[taken + 1])[0], False
        first = max(cells[:, own].min() - 2 * _CELLS, 0)
        window = votes[:, first : cells[:, own].max() + 2 * _CELLS]
        lost = np.array([np.bincount(row, minlength=window.shape[1]) for row in cells[:, own] - first], float)
        window -= gaussian_filter1d(lost, _CELLS / 3, mode="constant")
        yield _Line(own, float(_TILTS[tilt]), heights[tilt, own].mean())


def _by_neighbour(rows: Ints, aside: Flags, points: Floats, offsets: Ints) -> Ints:
    """A dot between two lines, or a word where two would cross, goes with the ink nearest to it."""
    if aside.all() or not aside.any() or rows.min() == rows.max():
        return rows
    counts = np.diff(offsets)
    sure, centres = ~aside.repeat(counts), np.add.reduceat(points, offsets[:-1]) / counts[:, None]
    return np.where(aside, rows.repeat(counts)[sure][KDTree(points[sure]).query(centres)[1]], rows)


def _without_false_lines(found: Iterator[_Line], along: Floats, down: Floats) -> list[_Line]:
    """Dots and bars near a line are part of it. So is a stretch of it that drifted, which lies beside and not below."""
    lines, fits = list[_Line](), list[tuple[float, float]]()
    for line in found:
        tilts, heights = np.reshape(fits, (-1, 2)).T
        apart = abs(down[line.own].mean() - heights - tilts * along[line.own].mean())
        if lines and _belongs(line, near := lines[apart.argmin()], apart.min(), along, down):
            lines[apart.argmin()] = near._replace(own=np.concatenate([near.own, line.own]))
        else:
            lines.append(line)
            fits.append((line.tilt, line.height))
    return lines


def _belongs(weak: _Line, strong: _Line, apart: float, along: Floats, down: Floats) -> bool:
    thin, thick = (line.below(along[line.own], down[line.own]).std() for line in (weak, strong))
    slight = len(weak.own) < max(8, _SCRAP * len(strong.own)) or thin < 0.3 * thick
    above, below = (np.unique(along[line.own].round()) for line in (weak, strong))
    stacked = len(np.intersect1d(above, below)) > 0.6 * min(len(above), len(below))
    return bool(apart < _NEAR or (slight and apart < 1.8) or (not stacked and apart < 1.6))
