"""Lay one figure's lines on another's, with the best affine fit, and see how much they share."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.resample import resample
from sketchrnn.ink.transforms import rescale
from sketchrnn.kernels import kernel

CELLS = 130  # ink is counted in so many along a figure's longer side, so that retraced lines count once
_ON_LINE, _REACH = 1.4, 2  # cells, and how many whole ones that can span
_STARTS = np.array([[[1, 0, 0], [0, 1, 0], [x, y, 1]] for x in (0, -0.25, 0.25) for y in (0, -0.12, 0.12)])


class Cells(NamedTuple):
    points: Floats  # one in each cell that the pen crossed
    whitened: Floats  # those centred, with a deviation of 1 in every direction, and not turned

    @classmethod
    def of(cls, figure: Drawing) -> "Cells":
        points = resample(rescale(figure, size=CELLS), spacing=max(0.5, figure.length / figure.size / 1000)).points
        points = points[np.unique(points.astype(int) @ (1, 2 * CELLS), return_index=True)[1]]
        spreads, axes = np.linalg.eigh(np.cov(points.T) + np.eye(2))
        return cls(points, (points - points.mean(0)) @ (axes / np.sqrt(spreads)) @ axes.T)


class Target:
    """A figure that others are laid on."""

    def __init__(self, cells: Cells) -> None:
        self._points, self._grid = cells.points, np.full((CELLS + 1, CELLS + 1), -1)
        self._grid[tuple(cells.points.astype(int).T)] = np.arange(len(cells.points))
        nearest = ndimage.distance_transform_edt(self._grid < 0, return_distances=False, return_indices=True)
        self._closest = self._grid[tuple(nearest)]
        self._starts = _STARTS @ np.linalg.lstsq(_with_ones(cells.whitened), cells.points, rcond=None)[0]

    def agreement(self, other: Cells, turns: int) -> float:
        """How much of each one's ink is on the other's, after so many quarter turns: 0 by chance, and 1 for all."""
        moved = self._fitted(_with_ones(other.whitened @ np.linalg.matrix_power([[0, 1], [-1, 0]], turns % 4)))
        # In a dense drawing, any point is near some line.
        chance = _shared(moved + 4 * _ON_LINE, self._points, self._grid)
        return (_shared(moved, self._points, self._grid) - chance) / max(1 - chance, 0.1)

    def _fitted(self, whole: Floats) -> Floats:
        """Iterated closest points, from several starts at once, since two scans are seldom cropped alike."""
        sample, fits = whole[:: 1 + len(whole) // 120].copy(), self._starts
        for step in range(20):
            grams, moments = _normal_equations(sample, fits, self._points, self._closest)
            if step == 6:  # go on with the start whose points weigh most
                best = [grams[:, 2, 2].argmax()]
                grams, moments = grams[best], moments[best]
            fits = np.linalg.solve(grams, moments)
        return whole @ fits[0]


def _with_ones(points: Floats) -> Floats:
    return np.column_stack([points, np.ones(len(points))])


@kernel
def _normal_equations(sample: Floats, fits: Floats, target: Floats, closest: Ints) -> tuple[Floats, Floats]:
    """For each fit, those that take the points to their closest on the target. Far ones weigh little."""
    grams, moments = np.zeros((len(fits), 3, 3)), np.zeros((len(fits), 3, 2))
    for start in range(len(fits)):
        for point in range(len(sample)):
            x = y = 0.0
            for i in range(3):
                x, y = x + sample[point, i] * fits[start, i, 0], y + sample[point, i] * fits[start, i, 1]
            onto = closest[min(max(int(x), 0), CELLS), min(max(int(y), 0), CELLS)]
            weight = 1 / (1 + ((x - target[onto, 0]) ** 2 + (y - target[onto, 1]) ** 2) / 8)
            for i in range(3):
                for j in range(3):
                    grams[start, i, j] += weight * sample[point, i] * sample[point, j]
                for j in range(2):
                    moments[start, i, j] += weight * sample[point, i] * target[onto, j]
        for i in range(3):
            grams[start, i, i] += 1e-6  # a straight line leaves one direction free
    return grams, moments


@kernel
def _shared(moved: Floats, target: Floats, grid: Ints) -> float:
    """The share of each one's points that have one of the other's near, as a mean of the two."""
    own, theirs = np.zeros(len(moved)), np.zeros(len(target))
    for point in range(len(moved)):
        x, y = moved[point, 0], moved[point, 1]
        for column in range(max(int(x) - _REACH, 0), min(int(x) + _REACH, CELLS) + 1):
            for row in range(max(int(y) - _REACH, 0), min(int(y) + _REACH, CELLS) + 1):
                near = grid[column, row]
                if near >= 0 and (x - target[near, 0]) ** 2 + (y - target[near, 1]) ** 2 < _ON_LINE**2:
                    own[point] = theirs[near] = 1
    return (own.mean() + theirs.mean()) / 2
