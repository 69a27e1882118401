"""How drawings look, whatever their size, proportions and order of strokes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sketchrnn.ink import blas
from sketchrnn.ink.drawing import Drawing, Flags, Floats
from sketchrnn.kernels import kernel

SIDE, ANGLES = 14, 6
LAYOUT = 2 + SIDE * SIDE * ANGLES
_CELLS_A_DEVIATION = 3
_COMPONENTS, _NOISE = 300, 0.1  # of the whitened features, and the variance below which whitening fades
_MOST_FITTED = 6000
_GRID = 48  # ink is counted once in each of so many cells along the longer side


def ink_of(drawing: Drawing) -> Floats:
    """Points spread evenly over the ink, so that neither retracing nor the density of points counts."""
    low, high = drawing.bounds
    return _ink(drawing.points, drawing.lifts, low, (high - low).max() / _GRID or 1.0)


def frame_of(drawing: Drawing) -> tuple[Floats, Floats]:
    """The middle of the ink, and its deviation along each axis."""
    ink = ink_of(drawing)
    return ink.mean(0), ink.std(0) + (drawing.size or 1) / 50


def edge_maps(drawings: Sequence[Drawing]) -> Floats:
    """(drawings, rows, columns, angles): the ink at each angle, with each drawing stretched to fill the grid."""
    maps = np.empty((len(drawings), SIDE, SIDE, ANGLES), np.float32)
    for own, drawing in zip(maps, drawings, strict=True):
        middle, deviation = frame_of(drawing)
        own[:] = edge_map((drawing.points - middle) * (_CELLS_A_DEVIATION / deviation), drawing.lifts, SIDE)
    return maps


def edge_map(points: Floats, lifts: Flags, side: int) -> Floats:
    """`points` are in cells from its middle."""
    ink = np.zeros((side + 2, side + 2, ANGLES), np.float32)
    _lay(ink, points + (side + 1) / 2, lifts)
    ink = ink[1:-1, 1:-1]
    return np.sqrt(ink / (0.5 + 0.5 * ink.sum(2, keepdims=True)))  # a tangle must not drown the rest


def build_of(drawing: Drawing) -> Floats:
    """The logs of its proportions and of its points, which an edge map is blind to."""
    width, height = np.ptp(drawing.bounds, axis=0) + (drawing.size or 1) / 20
    return np.log([width / height, len(drawing.points)])


def layout_of(drawing: Drawing) -> Floats:
    return np.concatenate([build_of(drawing), edge_maps([drawing]).ravel()], dtype=np.float32)


def mirrored(maps: Floats) -> Floats:
    return maps[:, :, ::-1][..., -np.arange(ANGLES)]


@dataclass(frozen=True)
class Looks:
    """Unit vectors whose products say how alike two drawings are, in what sets them apart from the rest."""

    mean: Floats
    axes: Floats

    @classmethod
    def of(cls, maps: Floats, components: int = _COMPONENTS) -> "Looks":
        some = maps[:: 1 + len(maps) // _MOST_FITTED]
        rows = np.concatenate([some, mirrored(some)]).reshape(2 * len(some), -1)
        rows = rows - (mean := rows.mean(0))
        if len(rows) < len(mean):  # the same axes, much sooner
            with blas.on_one_thread():
                _, lengths, axes = np.linalg.svd(rows, full_matrices=False)
            variances, axes = lengths[::-1] ** 2 / len(rows), axes[::-1].T
        else:
            covariance = rows.T @ rows / len(rows)
            with blas.on_one_thread():
                variances, axes = np.linalg.eigh(covariance)
        return cls(mean, (axes / np.sqrt(variances.clip(0) + _NOISE))[:, -components:].copy())

    def __call__(self, maps: Floats) -> Floats:
        rows = (maps.reshape(len(maps), -1) - self.mean) @ self.axes
        return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)

    def of_sides(self, maps: Floats, *, mirror: bool) -> Floats:
        """(drawings, sides, components), where a second side is the mirror image."""
        return np.stack([self(maps), self(mirrored(maps))] if mirror else [self(maps)], 1)


@kernel
def _ink(points: Floats, lifts: Flags, low: Floats, cell: float) -> Floats:
    taken, ink, count = np.zeros((_GRID + 1, _GRID + 1), np.bool_), np.empty(((_GRID + 1) ** 2, 2)), 0
    for i in range(len(points)):
        j = i if lifts[i] else i + 1
        dx, dy = points[j, 0] - points[i, 0], points[j, 1] - points[i, 1]
        steps = int(1.5 * np.hypot(dx, dy) / cell) + 1
        for step in range(steps):
            x, y = points[i, 0] + dx * step / steps, points[i, 1] + dy * step / steps
            row, column = min(int((y - low[1]) / cell), _GRID), min(int((x - low[0]) / cell), _GRID)
            if not taken[row, column]:
                taken[row, column], ink[count, 0], ink[count, 1], count = True, x, y, count + 1
    return ink[:count].copy()


@kernel
def _lay(maps: Floats, points: Floats, lifts: Flags) -> None:
    fine, edge = 6, len(maps) - 1
    drawn = np.zeros((edge * fine, edge * fine), np.uint8)  # a bit for each angle, so that retraced lines count once
    for i in np.flatnonzero(~lifts):
        dx, dy = points[i + 1, 0] - points[i, 0], points[i + 1, 1] - points[i, 1]
        angle, steps = (np.arctan2(dy, dx) / np.pi + 2) * ANGLES, min(int(8 * np.hypot(dx, dy)) + 1, 1000)
        first, second, lean = int(angle) % ANGLES, int(angle + 1) % ANGLES, angle % 1
        for step in range(steps):
            x, y = points[i, 0] + dx * (step + 0.5) / steps, points[i, 1] + dy * (step + 0.5) / steps
            if not (0 <= x < edge and 0 <= y < edge) or drawn[int(y * fine), int(x * fine)] >> first & 1:
                continue
            drawn[int(y * fine), int(x * fine)] |= 1 << first
            for row, down in ((int(y), 1 - y % 1), (int(y) + 1, y % 1)):
                for column, across in ((int(x), 1 - x % 1), (int(x) + 1, x % 1)):
                    maps[row, column, first] += down * across * (1 - lean) / fine
                    maps[row, column, second] += down * across * lean / fine
