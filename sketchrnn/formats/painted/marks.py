"""A painted shape, and the part of the page that it covers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import shapely

from sketchrnn.formats.painted.curves import box_of, flatten
from sketchrnn.ink.drawing import Drawing, Floats

Area = Any  # a geometry of shapely's
_FAINTEST = 0.02  # of a difference in colour that shows


class Colour(NamedTuple):
    red: float
    green: float
    blue: float
    alpha: float = 1.0

    @property
    def is_opaque(self) -> bool:
        return self.alpha > 0.9

    def faded(self, opacity: float) -> "Colour":
        return self._replace(alpha=self.alpha * opacity)

    def shows_on(self, ground: "Colour") -> bool:
        return self.alpha * max(abs(own - other) for own, other in zip(self[:3], ground[:3], strict=True)) > _FAINTEST

    def over(self, ground: "Colour") -> "Colour":
        return Colour(
            *(self.alpha * own + (1 - self.alpha) * other for own, other in zip(self[:3], ground, strict=False))
        )


WHITE, BLACK = Colour(1, 1, 1), Colour(0, 0, 0)


@dataclass(frozen=True, eq=False)
class Mark:
    curves: list[Floats]  # on the page
    stroke: Colour | None = None
    width: float = 1.0
    fill: Colour | None = None
    even_odd: bool = False
    is_fill_meant: bool = True  # and not only SVG's default, which many a file of lines forgets to turn off
    clips: tuple[Area, ...] = ()  # it shows only within all of these
    has_caps: bool = True  # whether its stroke reaches past its ends
    group_index: int = 0  # identifies the objects of a PDF that paint it

    @cached_property
    def box(self) -> Floats:
        return box_of(self.curves)

    @property
    def colours(self) -> list[Colour]:
        return [colour for colour in (self.stroke, self.fill) if colour]

    def outline(self, tolerance: float | None = None) -> Drawing:
        return flatten(self.curves, tolerance=tolerance or (float(np.ptp(self.box, axis=0).max()) or 1) / 2000)

    def clipped(self, area: Area) -> Area:
        return shapely.intersection_all([area, *self.clips])


def filled_area(outline: Drawing, *, even_odd: bool) -> Area:
    rings = [np.concatenate([stroke, stroke[:1]]) for stroke in outline.strokes if len(stroke) > 2]
    if len(rings) == 1 and (polygon := shapely.Polygon(rings[0])).is_valid:
        return polygon
    edges = shapely.union_all([shapely.LineString(ring) for ring in rings])  # which cuts them where they cross
    faces = shapely.get_parts(shapely.polygonize([edges]))
    windings = [sum(_winding(ring, face.point_on_surface().coords[0]) for ring in rings) for face in faces]
    return shapely.union_all(
        [f for f, turns in zip(faces, windings, strict=True) if (turns % 2 if even_odd else turns)]
    )


def stroked_area(outline: Drawing, mark: Mark) -> Area:
    caps = "round" if mark.has_caps else "flat"
    return shapely.union_all([geometry_of(stroke).buffer(mark.width / 2, cap_style=caps) for stroke in outline.strokes])


def geometry_of(stroke: Floats) -> Area:
    return shapely.linestrings(stroke) if len(stroke) > 1 else shapely.points(stroke[0])


def as_clip(area: Area) -> Area:
    """A little larger, since a line along its edge still shows by half."""
    if area.is_empty:
        return area
    clip = area.buffer(np.ptp(np.reshape(area.bounds, (2, 2)), axis=0).max() / 500, join_style="mitre")
    shapely.prepare(clip)
    return clip


def _winding(ring: Floats, point: tuple[float, float]) -> int:
    x, y = (ring - point).T
    return round(np.arctan2(x[:-1] * y[1:] - y[:-1] * x[1:], x[:-1] * x[1:] + y[:-1] * y[1:]).sum() / (2 * np.pi))
