"""Write drawings as SVG made of stroked paths alone, which is what a plotter can follow."""

import itertools
import re
from dataclasses import dataclass
from typing import NamedTuple
from xml.sax.saxutils import escape

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Floats, strip_directories
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.smooth import smooth
from sketchrnn.ink.transforms import centre, rescale

PALETTE = ("#1f5fa8", "#d9480f", "#2b8a3e", "#9c36b5", "#c99400", "#0c8599", "#c2255c", "#5c4033")
_PAGES = {"a3": "297x420", "a4": "210x297", "a5": "148x210", "a6": "105x148", "letter": "8.5x11in"}
_MILLIMETRES = {"": 1, "mm": 1, "cm": 10, "in": 25.4}


class Caption(NamedTuple):
    x: float  # of its middle
    y: float  # of its baseline
    text: str


@dataclass(frozen=True)
class Paper:
    """How a drawing is put on a page. Lengths are in millimetres."""

    page: str = "a4"  # a3 to a6, letter, or a width and height such as 200x150, 20x15cm or 9x12in
    margin: float = 15.0
    pen: float = 0.5
    smooth: bool = False
    colours: bool = False  # one for each stroke, in a layer for each pen
    seconds: float = 0.0  # to watch it being drawn; 0 for a still
    landscape: bool = False  # the page's longer side runs across
    single_line: bool = False  # one path a drawing, so that the pen never lifts

    def __post_init__(self) -> None:
        require(0 <= 2 * self.margin < min(self.size), f"margin={self.margin} leaves no room on page={self.page}.")
        require(self.pen > 0 and self.seconds >= 0, "pen must be above 0, and seconds 0 or more.")

    @property
    def size(self) -> tuple[float, float]:
        name = self.page.lower()
        match = re.fullmatch(r"(\d+\.?\d*)x(\d+\.?\d*)(|mm|cm|in)", _PAGES.get(name, name))
        require(match, f"page must be one of {', '.join(_PAGES)}, or a size such as 200x150mm, not {self.page}.")
        assert match
        sides = float(match[1]) * _MILLIMETRES[match[3]], float(match[2]) * _MILLIMETRES[match[3]]
        return (max(sides), min(sides)) if self.landscape else sides

    def place(self, drawing: Drawing) -> Drawing:
        """As the pen is to draw it, and as large as the margins allow."""
        placed = centre(smooth(drawing) if self.smooth else drawing, box=self.size, margin=self.margin)
        if self.smooth:
            placed = simplify(placed, epsilon=0.01)
        if self.single_line:  # after smoothing, so that a line which is gone over twice stays one line
            from sketchrnn.prep.retrace import single_line  # slow to import

            placed = single_line(placed)
        return placed


def to_svg(drawing: Drawing, paper: Paper | None = None) -> str:
    """The drawing, as large as the page's margins allow."""
    paper = paper or Paper()
    return page_document(paper.place(drawing), paper)


def page_document(placed: Drawing, paper: Paper, title: str = "") -> str:
    """Strokes that are in the page's millimetres already."""
    elements = _animated(placed, paper.seconds) if paper.seconds else [_path(stroke) for stroke in placed.strokes]
    pens = PALETTE[: len(elements)] if paper.colours else ("black",)
    layers = (
        f'<g id="layer{number}" inkscape:groupmode="layer" inkscape:label="{number}" '
        + f'stroke="{colour}" {_pen(paper.pen)}>\n'
        + "\n".join(elements[number - 1 :: len(pens)])
        + "\n</g>"
        for number, colour in enumerate(pens, 1)
    )
    width, height = paper.size
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape" '
        f'width="{width:g}mm" height="{height:g}mm" viewBox="0 0 {width:g} {height:g}">\n'
        + (f"<title>{_text(title)}</title>\n" if title else "")
        + "\n".join(layers)
        + "\n</svg>\n"
    )


def picture_svg(drawing: Drawing) -> str:
    """For a screen: a picture of the drawing's own shape, whose line is as fine at any size."""
    placed = rescale(drawing, size=1000)
    width, height = placed.bounds[1] + 6
    paths = "".join(_path(stroke, ' vector-effect="non-scaling-stroke"') for stroke in placed.strokes)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}" height="{height:g}" '
        f'viewBox="-3 -3 {width:g} {height:g}"><g stroke="black" {_pen(1.1)}>{paths}</g></svg>'
    )


def _path(stroke: Floats, attributes: str = "", content: str = "") -> str:
    """A dot becomes the shortest of segments, because vpype drops one of no length."""
    first, *rest = (f"{x:g} {y:g}" for x, y in (stroke.round(2) + 0.0).tolist())
    onward = f"L{' '.join(rest)}" if any(pair != first for pair in rest) else "h.01"
    return f'<path d="M{first}{onward}"{attributes}' + (f">{content}</path>" if content else "/>")


def _pen(width: float) -> str:
    return f'fill="none" stroke-width="{width:g}" stroke-linecap="round" stroke-linejoin="round"'


def _animated(drawing: Drawing, seconds: float) -> list[str]:
    """At a steady pace. A viewer that cannot animate shows the finished drawing."""
    lengths = drawing.stroke_lengths + 1
    takes = seconds * lengths / lengths.sum()
    return [
        _path(
            stroke,
            content=f'<set attributeName="opacity" to="0" dur="{max(begin, 0.001):.3f}s"/>'
            f'<animate attributeName="stroke-dasharray" from="0 {length:.1f}" to="{length:.1f} {length:.1f}" '
            f'begin="{begin:.3f}s" dur="{max(take, 0.001):.3f}s"/>',
        )
        for stroke, length, take, begin in zip(drawing.strokes, lengths, takes, takes.cumsum() - takes, strict=True)
    ]


def _text(text: str) -> str:
    return escape("".join(char if char.isprintable() else " " for char in text))


def sheet_document(
    placed: list[Drawing], size: tuple[int, int], captions: list[Caption], *, pen: float, colours: bool, zoom: float
) -> str:
    """Drawings where they stand, each with its label or source as a tooltip."""
    cells = []
    for drawing in placed:
        title = drawing.label or (strip_directories(drawing.origin) if drawing.source else "")
        pens = (f' stroke="{colour}"' * colours for colour in itertools.cycle(PALETTE))
        cells += [f"<g><title>{_text(title)}</title>", *map(_path, drawing.strokes, pens), "</g>"]
    style = 'stroke="none" fill="#555" font-family="sans-serif" font-size="13" text-anchor="middle"'
    cells += [f'<text x="{x:g}" y="{y:g}" {style}>{_text(text)}</text>' for x, y, text in captions]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0] * zoom:g}" height="{size[1] * zoom:g}" '
        f'viewBox="0 0 {size[0]} {size[1]}" style="background: white">\n<g stroke="black" {_pen(pen)}>\n'
        + "\n".join(cells)
        + "\n</g>\n</svg>\n"
    )
