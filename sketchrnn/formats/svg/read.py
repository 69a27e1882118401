"""An SVG's pages, and the ink that one sees on each."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from sketchrnn.formats.left_out import PAST_THE_PAGE, TEXT_AND_PICTURES, warn_left_out
from sketchrnn.formats.painted.curves import box_of, transformed
from sketchrnn.formats.painted.ink import Ink, ink_of, past_pages
from sketchrnn.formats.painted.marks import BLACK, WHITE, Colour, Mark
from sketchrnn.formats.svg import values
from sketchrnn.formats.svg.css import Style, em_of
from sketchrnn.formats.svg.scene import Context, Scene
from sketchrnn.formats.svg.tree import Tree
from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.transforms import translate

_INKSCAPE_PAGE = "{http://www.inkscape.org/namespaces/inkscape}page"
_DEFAULT_VIEWPORT = np.array([300.0, 150.0])


def read_svg(path: Path) -> list[Drawing]:
    """In pixels, from the corner of each page."""
    scene = Scene(tree := Tree(path))
    root, style = tree.root, scene.cascade.style(tree.root, {})
    view = values.view_box(root.get("viewBox"))
    size = _size(style, view)
    if view is None or size is None:
        context = Context(style, np.eye(3), _DEFAULT_VIEWPORT if size is None else size)
    else:
        context = Context(style, values.fitting(view, size, root.get("preserveAspectRatio", "")), view[1])
    paper = (values.colour(style.get("background-color") or style.get("background", "")) or WHITE).over(WHITE)

    inks, pages, past = list[Ink](), _pages(root, context.matrix, size), 0
    for group in root.findall("pageSet/page") or [root]:  # cairo writes a document's pages so
        marks = list(scene.marks(group, context))
        seen = [_on_page(marks, page, paper) for page in pages]
        if any(ink.drawing.stroke_count for ink in seen):
            inks += seen
            past += past_pages(marks, pages)
        else:
            inks += _unseen(marks, paper) or seen
    left_out = sum((Counter(ink.left_out) for ink in inks), Counter({TEXT_AND_PICTURES: len(scene.not_strokes)}))
    warn_left_out(path, {**left_out, PAST_THE_PAGE: past})
    return [ink.drawing for ink in inks]


def _size(style: Style, view: Floats | None) -> Floats | None:
    width, height = (values.length(style.get(side), em=em_of(style)) for side in ("width", "height"))
    if width and height:
        return np.array([width, height])
    if view is None:
        return None
    return view[1] * (width / view[1, 0] if width else height / view[1, 1] if height else 1)


def _pages(root: Element, matrix: Floats, size: Floats | None) -> list[Floats | None]:
    found = [[float(page.get(key, 0)) for key in ("x", "y", "width", "height")] for page in root.iter(_INKSCAPE_PAGE)]
    if len(found) > 1:
        return [box_of(transformed([np.reshape(page, (2, 2)).cumsum(0)], matrix)) for page in found]
    return [None if size is None else np.array([(0, 0), size])]


def _on_page(marks: list[Mark], page: Floats | None, paper: Colour) -> Ink:
    ink = ink_of([mark for mark in marks if mark.colours], page, paper)
    return ink if page is None else ink._replace(drawing=translate(ink.drawing, -page[0]))


def _unseen(marks: list[Mark], paper: Colour) -> list[Ink]:
    """A browser would show nothing. But a plotter's file may leave the pen unsaid, or the page behind."""
    pen = BLACK if BLACK.shows_on(paper) else WHITE
    unseen = [replace(mark, stroke=pen, fill=None) for mark in marks if mark.stroke or not mark.fill]
    return [ink_of(unseen, None, paper)] if unseen else []
