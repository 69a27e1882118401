"""The values of SVG's properties: lengths, colours and transforms. One that cannot be understood is None."""

import math
import re
from functools import lru_cache
from typing import Any

import numpy as np
import tinycss2
from tinycss2 import color4

from sketchrnn.formats.painted.marks import Colour
from sketchrnn.ink.drawing import Floats

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_QUANTITY = re.compile(rf"({_NUMBER})([a-z%]*)", re.IGNORECASE)
_FUNCTION = re.compile(r"(\w+)\s*\(([^)]*)\)")
_URL = re.compile(r"""url\(\s*['"]?([^'")\s]*)['"]?\s*\)(.*)""", re.IGNORECASE | re.DOTALL)
_PIXELS = {
    "": 1,
    "px": 1,
    "in": 96,
    "cm": 96 / 2.54,
    "mm": 96 / 25.4,
    "q": 96 / 101.6,
    "pt": 4 / 3,
    "pc": 16,
    "rem": 16,
}
_DEGREES = {"": 1, "deg": 1, "rad": 180 / math.pi, "grad": 0.9, "turn": 360}
_SIDES = {"left": "0", "top": "0", "center": "50%", "right": "100%", "bottom": "100%"}


def numbers(text: str) -> list[float]:
    return [float(number) for number, _ in _QUANTITY.findall(text)]


def length(text: str | None, *, whole: float | None = None, em: float = 16) -> float | None:
    """In user units. `whole` is what 100% stands for."""
    if not (found := _QUANTITY.fullmatch((text or "").strip())):
        return None
    unit = _PIXELS.get(name := found[2].lower()) or {"em": em, "ex": em / 2, "%": whole and whole / 100}.get(name)
    return None if unit is None else float(found[1]) * unit


def opacity(text: str | None) -> float:
    value = length(text, whole=1)
    return 1 if value is None else min(max(value, 0), 1)


def url(text: str | None) -> tuple[str | None, str]:
    """The address that a value begins with, and the rest of it."""
    found = _URL.match(text or "")
    return (found[1], found[2].strip()) if found else (None, text or "")


@lru_cache(4096)
def colour(text: str) -> Colour | None:
    token: Any = tinycss2.parse_one_component_value(text, skip_comments=True)
    if token.type == "function" and token.lower_name == "light-dark":  # as draw.io writes
        token = next((part for part in token.arguments if part.type != "whitespace"), token)
    found = color4.parse_color(token)
    if not isinstance(found, color4.Color):
        return None
    if "lab" in found.space or "lch" in found.space:  # only how it stands out matters, so its lightness will do
        channels = [found.to("lab").coordinates[0] / 100] * 3
    else:
        channels = (found.to("srgb") if found.space in ("hsl", "hwb") else found).coordinates
    red, green, blue = (min(max(channel or 0, 0), 1) for channel in channels)
    return Colour(red, green, blue, found.alpha)


def translation(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def transform(text: str, size: Floats) -> Floats:
    """As an attribute or CSS writes it. Percentages are of the `size`."""
    matrix = np.eye(3)
    for name, arguments in _FUNCTION.findall(text.lower()):
        if quantities := _QUANTITY.findall(arguments):
            matrix = matrix @ _step(name, quantities, size)
    return matrix


def _step(name: str, quantities: list[tuple[str, str]], size: Floats) -> Floats:
    kind, axes = name.rstrip("xyz").removesuffix("3d"), [1] if name.endswith("y") else [0, 1]
    plain, pair, matrix = [float(number) for number, _ in quantities], zip(axes, quantities, strict=False), np.eye(3)
    if name == "matrix" and len(plain) == 6:
        matrix[:2] = np.reshape(plain, (3, 2)).T
    elif kind == "translate":
        for axis, quantity in pair:
            matrix[axis, 2] = length("".join(quantity), whole=size[axis]) or 0
    elif kind == "scale":
        for axis, quantity in zip([0] if name.endswith("x") else axes, quantities * 2, strict=False):
            matrix[axis, axis] = length("".join(quantity), whole=1) or 0
    elif kind == "skew":
        for axis, quantity in pair:
            matrix[axis, 1 - axis] = math.tan(_radians(*quantity))
    elif name in ("rotate", "rotatez"):
        cos, sin, (x, y) = math.cos(angle := _radians(*quantities[0])), math.sin(angle), [*plain[1:], 0, 0][:2]
        matrix = translation(x, y) @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]] @ translation(-x, -y)
    return matrix


def _radians(number: str, unit: str) -> float:
    return math.radians(float(number) * _DEGREES.get(unit, 1))


def origin(text: str, size: Floats) -> Floats:
    """A `transform-origin`, from the corner of a box of that size."""
    words = [*text.lower().split(), "center", "center"][:2]
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        words.reverse()
    return np.array([length(_SIDES.get(w, w), whole=side) or 0 for w, side in zip(words, size, strict=True)])


def view_box(text: str | None) -> Floats | None:
    """Its corner and its size."""
    found = numbers(text or "")
    return np.reshape(found, (2, 2)) if len(found) == 4 and min(found[2:]) > 0 else None


def fitting(view: Floats, size: Floats, aspect: str) -> Floats:
    """From a view box to a viewport of that size, as `preserveAspectRatio` says."""
    zoom = size / view[1]
    if "none" not in aspect:
        zoom = np.full(2, zoom.max() if "slice" in aspect else zoom.min())
    shares = [0 if f"{axis}Min" in aspect else 1 if f"{axis}Max" in aspect else 0.5 for axis in "xY"]
    return translation(*(shares * (size - zoom * view[1]) - zoom * view[0])) @ np.diag([*zoom, 1])
