"""One colour for each of SVG's paints."""

from xml.etree.ElementTree import Element

import numpy as np

from sketchrnn.formats.painted.marks import BLACK, Colour
from sketchrnn.formats.svg.css import Cascade, Style
from sketchrnn.formats.svg.tree import Tree
from sketchrnn.formats.svg.values import colour, opacity, url
from sketchrnn.formats.xml_file import MAX_DEPTH

_PATTERN = BLACK.faded(0.1)  # it shows, but hides nothing and leaves the paper about as it was


class Paints:
    def __init__(self, tree: Tree, cascade: Cascade) -> None:
        self._tree, self._cascade, self._known = tree, cascade, dict[Element, Colour | None]()

    def of(self, style: Style, kind: str, faded: float) -> Colour | None:
        """An element's `fill` or `stroke`. None if it paints nothing."""
        address, plain = url(style.get(kind, "black" if kind == "fill" else "none"))
        if (server := self._tree.named.get(address or "")) is None:
            found = _colour(plain, style)
        else:
            if server not in self._known:
                self._known[server] = _PATTERN if server.tag == "pattern" else self._mean(server)
            found = self._known[server]
        found = found and found.faded(faded * opacity(style.get(f"{kind}-opacity")))
        return found if found and found.alpha else None

    def _mean(self, gradient: Element) -> Colour | None:
        for _ in range(MAX_DEPTH):
            if gradient.find("stop") is not None or (linked := self._tree.linked(gradient)) is None:
                break
            gradient = linked
        styles = [self._cascade.style(stop, {}) for stop in gradient.iterfind("stop")]
        stops = [(_colour(s.get("stop-color", ""), s) or BLACK).faded(opacity(s.get("stop-opacity"))) for s in styles]
        return Colour(*np.mean(stops, 0).tolist()) if stops else None


def _colour(text: str, style: Style) -> Colour | None:
    return (colour(style.get("color", "")) or BLACK) if text.lower() == "currentcolor" else colour(text)
