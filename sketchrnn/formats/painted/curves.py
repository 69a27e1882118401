"""A shape's geometry: for each subpath, its segments as (n, 4, 2) control points of cubic curves."""

import re

import numpy as np
from fontTools.svgLib.path import parse_path
from fontTools.svgLib.path.arc import EllipticalArc

from sketchrnn.errors import InputError
from sketchrnn.ink.drawing import Drawing, Floats, spans

Point = tuple[float, float]
_LEADING_ZEROS = re.compile(r"(?<![\d.])0+(?=\d)")
_THIRDS = np.linspace(0, 1, 4)[:, None]


class CurvePen:
    """Collects subpaths, under the method names of fontTools' pens."""

    def __init__(self) -> None:
        self._subpaths: list[list[Point]] = [[(0, 0)]]

    def moveTo(self, point: Point) -> None:
        self._subpaths.append([point])

    def lineTo(self, end: Point) -> None:
        x, y = self._subpaths[-1][-1]
        self.qCurveTo(((x + end[0]) / 2, (y + end[1]) / 2), end)

    def qCurveTo(self, middle: Point, end: Point) -> None:
        (x, y), twice_x, twice_y = self._subpaths[-1][-1], 2 * middle[0], 2 * middle[1]
        self.curveTo(((x + twice_x) / 3, (y + twice_y) / 3), ((end[0] + twice_x) / 3, (end[1] + twice_y) / 3), end)

    def curveTo(self, first: Point, second: Point, end: Point) -> None:
        self._subpaths[-1] += first, second, end

    def closePath(self) -> None:
        subpath = self._subpaths[-1]
        if len(subpath) == 1 or subpath[0] != subpath[-1]:  # a closed point is a dot
            self.lineTo(subpath[0])
        self.moveTo(subpath[0])

    def endPath(self) -> None:
        """An open subpath needs nothing more."""

    def curves(self) -> list[Floats]:
        arrays = (np.array(points, float) for points in self._subpaths if len(points) > 1)
        return [points[np.arange(0, len(points) - 1, 3)[:, None] + np.arange(4)] for points in arrays]


class _Arc(EllipticalArc):
    def draw(self, pen: CurvePen) -> None:
        """One with no radius is a line, which fontTools would leave out."""
        if self.rx and self.ry:
            super().draw(pen)
        else:
            pen.lineTo((self.target_point.real, self.target_point.imag))


def path_curves(data: str) -> list[Floats]:
    """From SVG's path data."""
    # fontTools parts numbers only at spaces, and takes 07 for two of them, as it is among an arc's flags.
    data, pen = " ".join(data.split()), CurvePen()
    try:
        parse_path(data if "a" in data.lower() else _LEADING_ZEROS.sub("", data), pen, arc_class=_Arc)
    except (ValueError, IndexError) as error:
        raise InputError(f"the path that begins {data[:30]!r} is malformed") from error
    return pen.curves()


def polyline_curves(points: Floats) -> list[Floats]:
    if len(points) < 2:
        return []
    starts, ends = points[:-1, None], points[1:, None]
    return [starts * (1 - _THIRDS) + ends * _THIRDS]


def transformed(curves: list[Floats], matrix: Floats) -> list[Floats]:
    return [subpath @ matrix[:2, :2].T + matrix[:2, 2] for subpath in curves]


def box_of(curves: list[Floats]) -> Floats:
    """Two corners around the control points."""
    points = np.concatenate(curves).reshape(-1, 2)
    return np.array([points.min(0), points.max(0)])


def flatten(subpaths: list[Floats], *, tolerance: float) -> Drawing:
    """Straight pieces that stay within `tolerance` of the curves."""
    strokes = []
    for curves in subpaths:
        bend = np.linalg.norm(np.diff(curves, 2, axis=1), axis=2).max(1)
        pieces = np.ceil(np.sqrt(0.75 * bend / tolerance)).clip(1, 200).astype(int)
        t = (spans(np.ones_like(pieces), pieces + 1)[0] / pieces.repeat(pieces))[:, None]
        a, b, c, d = curves.repeat(pieces, 0).transpose(1, 0, 2)
        points = np.concatenate([a[:1], (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d])
        moves = np.diff(points, axis=0).any(1) & (np.ptp(points, axis=0).max() > tolerance / 4)  # or it is a dot
        strokes.append(points[np.concatenate([[True], moves])])
    return Drawing.from_strokes(strokes)
