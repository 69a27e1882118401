"""Walk an SVG's elements in the order that a browser paints them."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
import shapely

from sketchrnn.formats.painted.curves import box_of, transformed
from sketchrnn.formats.painted.marks import BLACK, Area, Mark, as_clip, filled_area, stroked_area
from sketchrnn.formats.svg import values
from sketchrnn.formats.svg.css import Cascade, Style
from sketchrnn.formats.svg.paints import Paints
from sketchrnn.formats.svg.shapes import SHAPES, Lengths, curves_of
from sketchrnn.formats.svg.tree import Tree
from sketchrnn.ink.drawing import Floats

_GROUPS = ("g", "a", "svg", "switch", "use")
_NOT_STROKES = ("text", "image", "foreignObject")


class Context(NamedTuple):
    """What an element takes from those around it."""

    style: Style
    matrix: Floats  # to the page
    viewport: Floats
    opacity: float = 1.0
    clips: tuple[Area, ...] = ()
    depth: int = 0


class Scene:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.cascade = tree, Cascade(tree.root)
        self._paints, self._areas = Paints(tree, self.cascade), dict[tuple[Element, bytes], Area]()
        self.not_strokes: set[Element] = set()  # the text and the pictures that were met

    def marks(self, group: Element, context: Context) -> Iterator[Mark]:
        """Of all that is in a group. Those with neither stroke nor fill are among them."""
        for element, own in self._children(group, context):
            if not own.opacity:
                continue
            for name, tag in (("clip-path", "clipPath"), ("mask", "mask")):
                source = self.tree.named.get(values.url(own.style.get(name))[0] or "")
                if source is not None and source.tag == tag:
                    own = own._replace(clips=(*own.clips, self._clip(source, element, own)))
            if element.tag in (*_GROUPS, "symbol"):
                yield from self.marks(element, _viewport(element, own))
            elif own.style.get("visibility") in ("hidden", "collapse"):
                continue
            elif element.tag in SHAPES:
                yield from self._shape(element.tag, own)
            elif element.tag in _NOT_STROKES:
                self.not_strokes.add(element)

    def _children(self, group: Element, outer: Context) -> Iterator[tuple[Element, Context]]:
        shown = [child for child in group if child.tag in (*SHAPES, *_GROUPS, *_NOT_STROKES) and _is_supported(child)]
        if group.tag == "use":
            shown = [used] if (used := self.tree.linked(group)) is not None else []
        for element in shown[:1] if group.tag == "switch" else shown:
            self.tree.visit(element, outer.depth)
            style = self.cascade.style(element, outer.style)
            if group.tag == "use" and element.tag in ("svg", "symbol"):
                style |= {side: outer.style[side] for side in ("width", "height") if side in outer.style}
            if style.get("display") != "none":
                yield element, self._entered(element, outer._replace(style=style, depth=outer.depth + 1))

    def _entered(self, element: Element, context: Context) -> Context:
        style, matrix = context.style, context.matrix
        if style.get("transform", "none") != "none":
            matrix = matrix @ self._transform(element, context)
        if element.tag == "use":
            matrix = matrix @ values.translation(*Lengths(style, context.viewport).pair("x", "y"))
        # Multiplying is how a highlighter lets the ink through.
        blend = 0.5 if style.get("mix-blend-mode") in ("multiply", "darken") else 1
        return context._replace(matrix=matrix, opacity=context.opacity * values.opacity(style.get("opacity")) * blend)

    def _shape(self, tag: str, context: Context) -> Iterator[Mark]:
        style, lengths = context.style, Lengths(context.style, context.viewport)
        (a, b, _), (c, d, _), _ = context.matrix.tolist()
        zoom, width = abs(a * d - b * c) ** 0.5, lengths.get("stroke-width", 1)
        if zoom and (curves := curves_of(tag, lengths)):
            yield Mark(
                transformed(curves, context.matrix),
                stroke=self._paints.of(style, "stroke", context.opacity) if width > 0 else None,
                width=width if style.get("vector-effect") == "non-scaling-stroke" else width * zoom,
                fill=None if tag == "line" else self._paints.of(style, "fill", context.opacity),
                even_odd=style.get("fill-rule") == "evenodd",
                is_fill_meant="fill" in style,
                clips=context.clips,
                has_caps=style.get("stroke-linecap", "butt") != "butt",
            )

    def _transform(self, element: Element, context: Context) -> Floats:
        style, box = context.style, np.array([(0, 0), context.viewport])
        if style.get("transform-box", "view-box") != "view-box" and (own := self._box(element, context)) is not None:
            box = own
        pivot = box[0] + values.origin(style.get("transform-origin", "0 0"), size := box[1] - box[0])
        return values.translation(*pivot) @ values.transform(style["transform"], size) @ values.translation(*-pivot)

    def _box(self, element: Element, context: Context) -> Floats | None:
        """Two corners in its own coordinates. A group's are around those of its children, shown or not."""
        context = context._replace(matrix=np.eye(3))
        if element.tag in SHAPES:
            return next((mark.outline().bounds for mark in self._shape(element.tag, context)), None)
        corners = []
        for child, own in self._children(element, _viewport(element, context)):
            if (box := self._box(child, own)) is not None:
                corners += transformed([_corners(box)], own.matrix)
        return box_of(corners) if corners else None

    def _clip(self, source: Element, element: Element, context: Context) -> Area:
        """Where a clip path or a mask lets the element show."""
        matrix = context.matrix @ values.transform(source.get("transform", ""), context.viewport)
        is_relative = "objectBoundingBox" in (source.get("clipPathUnits"), source.get("maskContentUnits"))
        if is_relative and (box := self._box(element, context)) is not None:
            matrix = matrix @ values.translation(*box[0]) @ np.diag([*(box[1] - box[0]), 1])
        if (key := (source, matrix.tobytes())) not in self._areas:
            inner = Context(self.cascade.style(source, {}), matrix, context.viewport, depth=context.depth + 1)
            marks = list(self.marks(source, inner))
            self._areas[key] = as_clip(_masked(marks) if source.tag == "mask" else _enclosed(marks, source))
        return self._areas[key]


def _viewport(element: Element, context: Context) -> Context:
    """The context within an element, which is another only if it has a viewport of its own."""
    if element.tag not in ("svg", "symbol"):
        return context
    lengths, view = Lengths(context.style, context.viewport), values.view_box(element.get("viewBox"))
    size = np.array([lengths.get("width", context.viewport[0]), lengths.get("height", context.viewport[1])])
    matrix, clips = context.matrix @ values.translation(*lengths.pair("x", "y")), context.clips
    if context.style.get("overflow") not in ("visible", "auto"):
        (corners,) = transformed([_corners(np.array([(0, 0), size]))], matrix)
        clips = (*clips, as_clip(shapely.Polygon(corners)))
    if view is not None:
        matrix, size = matrix @ values.fitting(view, size, element.get("preserveAspectRatio", "")), view[1]
    return context._replace(matrix=matrix, viewport=size, clips=clips)


def _corners(box: Floats) -> Floats:
    return np.column_stack([box[[0, 1, 1, 0], 0], box[[0, 0, 1, 1], 1]])


def _is_supported(element: Element) -> bool:
    languages = element.get("systemLanguage", "en").split(",")
    is_english = any(language.strip().partition("-")[0] == "en" for language in languages)
    return is_english and element.get("requiredExtensions") in (None, "http://www.w3.org/1999/xhtml")


def _enclosed(marks: list[Mark], clip_path: Element) -> Area:
    even_odd = any("evenodd" in (part.get("clip-rule", "") + part.get("style", "")) for part in clip_path.iter())
    return shapely.union_all([mark.clipped(filled_area(mark.outline(), even_odd=even_odd)) for mark in marks])


def _masked(marks: list[Mark]) -> Area:
    """Light paint adds to it, and black takes away, which is how some apps erase."""
    area = shapely.Polygon()
    for mark in marks:
        for paint, is_fill in ((mark.fill, True), (mark.stroke, False)):
            if paint and (paint.shows_on(BLACK) or paint.is_opaque):
                outline = mark.outline()
                own = filled_area(outline, even_odd=mark.even_odd) if is_fill else stroked_area(outline, mark)
                area = area.union(own) if paint.shows_on(BLACK) else area.difference(own)
    return area
