"""A flat surface as a camera sees it, and the marks that can be made on it.

Lengths are in page heights. A picture is (3, rows, columns), from 0 to 1, and a cover is (rows, columns).
"""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from numpy.random import Generator
from numpy.typing import ArrayLike

from sketchrnn.ink.drawing import Drawing, Flags, Floats

_LATTICE = np.random.default_rng(0).standard_normal((256, 256), np.float32)
_FAR = 6.0  # pixels; distances to a stroke are exact only this far from it


@dataclass(frozen=True)
class Plane:
    rng: Generator
    to_pixels: Floats  # (3, 3)
    x: Floats  # each pixel's place on the plane
    y: Floats
    zoom: float  # pixels a unit

    @classmethod
    def seen(cls, rng: Generator, to_pixels: Floats, size: tuple[int, int]) -> "Plane":
        columns, rows = np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)[:, None]
        x, y, w = (a * columns + b * rows + c for a, b, c in np.linalg.inv(to_pixels).astype(np.float32))
        step = np.diff(project(np.array([(0.3, 0.4), (0.4, 0.5)]), to_pixels), axis=0)
        w = np.maximum(w, 0.2 * w.max())  # the horizon can be in view
        return cls(rng, to_pixels, x / w, y / w, float(np.linalg.norm(step) / np.hypot(0.1, 0.1)))

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def between(self, low: float, high: float) -> float:
        """Each doubling is as likely as another."""
        return float(np.exp(self.rng.uniform(np.log(low), np.log(high))))

    def turned(self, angle: float, about: ArrayLike = (0, 0)) -> "Plane":
        """With its origin at `about`, and its axes turned."""
        (x0, y0), cos, sin = np.asarray(about).tolist(), float(np.cos(angle)), float(np.sin(angle))
        x, y = self.x - x0, self.y - y0
        back = np.array([[cos, -sin, x0], [sin, cos, y0], [0, 0, 1]])
        return replace(self, to_pixels=self.to_pixels @ back, x=cos * x + sin * y, y=cos * y - sin * x)

    def anyhow(self) -> "Plane":
        return self.turned(self.rng.uniform(0, 2 * np.pi), self.rng.uniform(0, 1, 2))

    def flat(self, colour: ArrayLike) -> Floats:
        return np.broadcast_to(channels(colour), (3, *self.x.shape)).copy()

    def noise(self, size: float, stretch: float = 1.0, octaves: int = 1) -> Floats:
        """Smooth, with a deviation near 1. Detail that is finer than a pixel fades, as it does in a camera."""
        field = np.zeros_like(self.x)
        for octave in range(octaves):
            cell = size / 2.3**octave
            weight = 1.3 * 0.5**octave * min(1.0, cell * self.zoom)
            _add_noise(field, self.x, self.y, 1 / (cell * stretch), 1 / cell, *self.rng.uniform(0, 256, 2), weight)
        return field

    def inside(self, distance: Floats, soft: float = 0.0) -> Floats:
        """The cover of a shape, from the signed distance to its edge."""
        return np.clip(0.5 - distance / max(soft, 1 / self.zoom), 0, 1)

    def along(self, distance: Floats, width: float) -> Floats:
        """The cover of a line, from the distance to its middle. One thinner than a pixel is paler."""
        return self.inside(abs(distance) - max(width, 1 / self.zoom) / 2) * min(1.0, width * self.zoom)

    def box(self, left: float, top: float, right: float, bottom: float, radius: float = 0.0) -> Floats:
        """The signed distance to a rectangle with rounded corners."""
        dx = np.maximum(float(left) - self.x, self.x - float(right)) + radius
        dy = np.maximum(float(top) - self.y, self.y - float(bottom)) + radius
        return length(np.maximum(dx, 0), np.maximum(dy, 0)) + np.minimum(np.maximum(dx, dy), 0) - radius

    def strokes(self, drawing: Drawing, widths: Floats | float, ragged: Floats | float = 0) -> tuple[Floats, Floats]:
        """The cover of strokes with these widths at their points, and that with none thinner than two pixels.

        The first's edge strays by the `ragged` share of half a width.
        """
        radii = np.broadcast_to(widths, len(drawing.points)) * self.zoom / 2
        gap, radius = np.full_like(self.x, _FAR), np.ones_like(self.x)
        _nearest_strokes(gap, radius, project(drawing.points, self.to_pixels), radii.copy(), drawing.lifts)
        cover = np.clip(0.5 - gap + np.minimum(ragged * radius, 1.4) + np.maximum(0.5 - radius, 0), 0, 1) * np.minimum(
            2 * radius, 1
        )
        return cover, np.clip(0.5 - gap + np.maximum(0.95 - radius, 0), 0, 1)


def project(points: Floats, matrix: Floats) -> Floats:
    moved = points @ matrix[:, :2].T + matrix[:, 2]
    return moved[:, :2] / np.maximum(moved[:, 2:], 0.05 * matrix[2, 2])


def length(x: Floats, y: Floats) -> Floats:
    return np.sqrt(x * x + y * y)  # several times faster than hypot


def repeat(values: Floats, period: float) -> Floats:
    """The signed distance to the nearest multiple of `period`."""
    return values - period * np.rint(values / period)


def channels(colour: ArrayLike) -> Floats:
    return np.asarray(colour, np.float32).reshape(-1, 1, 1)


def paint(picture: Floats, colour: ArrayLike, cover: Floats) -> None:
    """With something opaque: one colour, or another picture."""
    picture += cover * ((np.asarray(colour) if np.ndim(colour) == 3 else channels(colour)) - picture)


def stain(picture: Floats, colour: ArrayLike, cover: Floats) -> None:
    """With something that the paper shows through."""
    picture *= 1 - np.clip(cover, 0, 1) * (1 - channels(colour))


@njit(cache=True, fastmath=True)
def _add_noise(field: Floats, xs: Floats, ys: Floats, kx: float, ky: float, x0: float, y0: float, gain: float) -> None:
    for row in range(field.shape[0]):
        for column in range(field.shape[1]):
            x, y = xs[row, column] * kx + x0, ys[row, column] * ky + y0
            i, j = int(np.floor(x)), int(np.floor(y))
            s, t = x - i, y - j
            s, t = s * s * (3 - 2 * s), t * t * (3 - 2 * t)
            top = _LATTICE[j & 255, i & 255] * (1 - s) + _LATTICE[j & 255, (i + 1) & 255] * s
            bottom = _LATTICE[(j + 1) & 255, i & 255] * (1 - s) + _LATTICE[(j + 1) & 255, (i + 1) & 255] * s
            field[row, column] += gain * (top + (bottom - top) * t)


@njit(cache=True, fastmath=True)
def _nearest_strokes(gap: Floats, radius: Floats, points: Floats, radii: Floats, lifts: Flags) -> None:
    rows, columns = gap.shape
    for k in range(len(points)):
        after = k if lifts[k] else k + 1
        ax, ay, dx, dy = points[k, 0], points[k, 1], points[after, 0] - points[k, 0], points[after, 1] - points[k, 1]
        reach, inverse = max(radii[k], radii[after]) + 2, 1 / max(dx * dx + dy * dy, 1e-9)
        for row in range(max(0, int(ay + min(dy, 0) - reach)), min(rows, int(ay + max(dy, 0) + reach) + 1)):
            for column in range(max(0, int(ax + min(dx, 0) - reach)), min(columns, int(ax + max(dx, 0) + reach) + 1)):
                x, y = column - ax, row - ay
                t = min(max((x * dx + y * dy) * inverse, 0.0), 1.0)
                r = radii[k] + t * (radii[after] - radii[k])
                away = np.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2) - r
                if away < gap[row, column]:
                    gap[row, column], radius[row, column] = away, r
