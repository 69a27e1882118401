"""The geometry of SVG's basic shapes, in their own coordinates."""

import re
from typing import NamedTuple

import numpy as np

from sketchrnn.formats.painted.curves import path_curves, polyline_curves
from sketchrnn.formats.svg.css import Style, em_of
from sketchrnn.formats.svg.values import length, numbers
from sketchrnn.ink.drawing import Floats

SHAPES = ("path", "line", "polyline", "polygon", "rect", "circle", "ellipse")
_AXES = dict.fromkeys(("x", "x1", "x2", "cx", "rx", "width"), 0) | dict.fromkeys(
    ("y", "y1", "y2", "cy", "ry", "height"), 1
)


class Lengths(NamedTuple):
    style: Style
    viewport: Floats  # its width and height

    def get(self, name: str, default: float = 0.0) -> float:
        whole = self.viewport[_AXES[name]] if name in _AXES else np.hypot(*self.viewport) / 2**0.5
        found = length(self.style.get(name), whole=float(whole), em=em_of(self.style))
        return default if found is None else found

    def pair(self, across: str, down: str) -> Floats:
        return np.array([self.get(across), self.get(down)])

    def radii(self) -> Floats:
        """Where one is not given, it is the other."""
        return np.array([self.get("rx", self.get("ry")), self.get("ry", self.get("rx"))])


def curves_of(tag: str, lengths: Lengths) -> list[Floats]:
    if tag == "path":
        data = lengths.style.get("d", "none")
        return [] if data == "none" else path_curves(re.sub(r"^path\(.|.\)$", "", data))
    if tag == "line":
        return polyline_curves(np.array([lengths.pair("x1", "y1"), lengths.pair("x2", "y2")]))
    if tag in ("polyline", "polygon"):
        values = numbers(lengths.style.get("points", ""))
        values = values[: len(values) // 2 * 2]
        return polyline_curves(np.reshape(values + values[:2] if tag == "polygon" else values, (-1, 2)))
    if tag == "rect":
        size = lengths.pair("width", "height")
        return _rounded(lengths.pair("x", "y"), size, np.minimum(lengths.radii(), size / 2))
    radii = np.full(2, lengths.get("r")) if tag == "circle" else lengths.radii()
    if radii.min() <= 0:
        return []
    (x, y), (rx, ry) = lengths.pair("cx", "cy").tolist(), radii.tolist()
    return path_curves(f"M{x + rx} {y} A{rx} {ry} 0 0 1 {x - rx} {y} A{rx} {ry} 0 0 1 {x + rx} {y}")


def _rounded(corner: Floats, size: Floats, radii: Floats) -> list[Floats]:
    if size.min() <= 0:
        return []
    if radii.min() <= 0:
        return polyline_curves(corner + size * np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]))
    (x, y), (rx, ry), (across, down) = corner.tolist(), radii.tolist(), (size - 2 * radii).tolist()
    arc = f"a{rx} {ry} 0 0 1"
    top_right = f"M{x + rx} {y} h{across} {arc} {rx} {ry} v{down} {arc} {-rx} {ry}"
    return path_curves(f"{top_right} h{-across} {arc} {-rx} {-ry} v{-down} {arc} {rx} {-ry} z")
