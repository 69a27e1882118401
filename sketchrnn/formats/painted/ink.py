"""The pen's strokes among a page's marks, in the order that they were painted."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from sketchrnn.formats.left_out import HIGHLIGHTER
from sketchrnn.formats.painted.layers import Layer, Stack
from sketchrnn.formats.painted.marks import WHITE, Colour, Mark, as_clip, filled_area, stroked_area
from sketchrnn.formats.painted.paper import above_background, without_printing
from sketchrnn.formats.painted.segments import joined_segments
from sketchrnn.ink.drawing import Drawing, Flags, Floats

_BROAD = 3  # times the pen's width, for a highlighter


class Ink(NamedTuple):
    drawing: Drawing
    left_out: dict[str, int]  # how many things of each kind, which one sees but no pen drew
    layers: Sequence[Layer] = ()  # the source of each stroke


def ink_of(marks: list[Mark], page: Floats | None, paper: Colour = WHITE) -> Ink:
    """`page` holds two corners. Without it, nothing is beside the page."""
    extent = _extent(marks) if page is None else page
    if page is not None or len(marks) > 1:
        marks, paper = above_background(marks, extent, paper)
    if page is not None:
        edge, within = as_clip(shapely.box(*page.ravel())), _with_margin(page)
        marks = [m for m in marks if (m.box[0] <= within[1]).all() and (m.box[1] >= within[0]).all()]
        marks = [replace(mark, clips=(*mark.clips, edge)) for mark in marks]
    marks, printed = without_printing(marks, extent)
    size = float(min(np.ptp(box, axis=0).max() for box in (_extent(marks), extent))) or 1.0
    layers = [_layer(mark, size, paper) for mark in joined_segments(marks, tolerance=size / 10_000)]
    pens = _without_highlighter(layers, paper)
    visible = list(Stack(pens, paper, step=size / 1000).visible_strokes())
    left_out = {"lines and dots of the paper": printed, HIGHLIGHTER: len(layers) - len(pens)}
    return Ink(Drawing.from_strokes(stroke for _, stroke in visible), left_out, [layer for layer, _ in visible])


def past_pages(marks: list[Mark], pages: Sequence[Floats | None]) -> int:
    """How many marks no page holds whole. A background that is larger than its page does not count."""
    seen = [mark for mark in marks if mark.colours]
    boxes = np.reshape([mark.box for mark in seen], (-1, 2, 2))
    is_filled, is_past = np.array([bool(mark.fill) for mark in seen], bool), np.ones(len(seen), bool)
    for page in pages:
        if page is None:
            return 0
        is_past &= ~_holds(_with_margin(page), boxes) & ~(is_filled & _holds(boxes, page))
    return int(is_past.sum())


def _holds(outer: Floats, inner: Floats) -> Flags:
    return np.all((outer[..., 0, :] <= inner[..., 0, :]) & (inner[..., 1, :] <= outer[..., 1, :]), axis=-1)


def _with_margin(page: Floats) -> Floats:
    return page + (page - page[::-1]) / 100


def _extent(marks: list[Mark]) -> Floats:
    boxes = np.array([mark.box for mark in marks] or np.zeros((1, 2, 2)))
    return np.array([boxes.min((0, 1)), boxes.max((0, 1))])


def _layer(mark: Mark, size: float, paper: Colour) -> Layer:
    outline, stroke, fill = mark.outline(size / 2000), mark.stroke, mark.fill
    is_open = any(np.hypot(*(line[0] - line[-1])) > size / 200 for line in outline.strokes)
    if not fill or (not mark.is_fill_meant and (stroke or is_open)):
        is_eraser = stroke and stroke.is_opaque and not stroke.shows_on(paper)
        return Layer(mark, outline, stroked_area(outline, mark), stroke) if is_eraser else Layer(mark, outline)
    if not stroke or (stroke == fill and not is_open):
        from sketchrnn.prep.outline import pen_path  # most files never need the tracer

        closed = Drawing.from_strokes(np.concatenate([line, line[:1]]) for line in outline.strokes)
        if (path := pen_path(closed, even_odd=mark.even_odd, page=size)) is not closed:
            x, y, dx, dy = *closed.points.T, *closed.segments.T
            area = abs(x @ dy - y @ dx) / 2
            mark = replace(mark, width=area / max(path.length, area**0.5, 1e-30))
            is_eraser = not fill.shows_on(paper)
            return Layer(mark, path, filled_area(closed, even_odd=mark.even_odd) if is_eraser else None, fill)
    return Layer(mark, outline, filled_area(outline, even_odd=mark.even_odd), fill)


def _without_highlighter(layers: list[Layer], paper: Colour) -> list[Layer]:
    """It is far broader than the pen, and either lets the ink through or is too bright to write with."""
    lines = [layer for layer in layers if layer.area is None and layer.lines.length]
    pens = [layer.mark.width for layer in lines if not is_pale(layer.mark.colours[0], paper)]
    least = _BROAD * np.median(pens) if pens else np.inf
    broad = {layer.mark for layer in lines if layer.mark.width >= least and is_pale(layer.mark.colours[0], paper)}
    return [layer for layer in layers if layer.mark not in broad]


def is_pale(colour: Colour, paper: Colour) -> bool:
    """Return whether `colour` is translucent, or too bright to write with on `paper`."""
    lightness = np.dot((0.3, 0.6, 0.1), colour[:3])
    return colour.alpha < 0.75 or bool(lightness > 0.65 and np.ptp(colour[:3]) > 0.3 and min(paper[:3]) > 0.5)
