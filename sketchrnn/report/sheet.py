"""Many drawings on one page, as SVG or PNG."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn.errors import require
from sketchrnn.files import write_text
from sketchrnn.formats.png_out import write_png
from sketchrnn.formats.svg_out import Caption, Paper, page_document, sheet_document
from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.transforms import centre, translate
from sketchrnn.report.paper import arrange, write_page

CELL, LINE = (160, 160), (560, 90)  # for a drawing, and for a line of handwriting
MARGIN, PEN, CAPTION = 12, 1.4, 14


def write_sheet(
    path: str | Path, drawings: Sequence[Drawing], *, columns: int | None = None, colours: bool = False,
    captions: Sequence[str] = (), cell: tuple[int, int] = CELL, paper: Paper | None = None,
) -> None:  # fmt: skip
    """The name's ending chooses the format. With `paper` it is a sheet for the plotter, and else for a screen."""
    path = Path(path)
    require(path.suffix.lower() in (".svg", ".png"), f"{path}: a sheet's name must end in .svg or .png.")
    if paper:
        write_page(path, *_on_paper(drawings, paper, columns, colours, captions))
    elif path.suffix.lower() == ".svg":
        write_text(path, sheet_svg(drawings, columns=columns, colours=colours, captions=captions, cell=cell))
    else:
        write_png(path, *_lay_out(drawings, columns, captions, cell), pen=PEN, colours=colours)


def write_picture(path: Path, drawings: Sequence[Drawing], **layout: Any) -> Path:
    """A PNG, or an SVG beside that name on a bare training machine, which has no Pillow."""
    try:
        write_sheet(path, drawings, **layout)
    except ModuleNotFoundError:
        write_sheet(path := path.with_suffix(".svg"), drawings, **layout)
    return path


def sheet_svg(
    drawings: Sequence[Drawing], *, columns: int | None = None, colours: bool = False, width: int | None = None,
    captions: Sequence[str] = (), cell: tuple[int, int] = CELL, paper: Paper | None = None,
) -> str:  # fmt: skip
    if paper:
        return page_document(*_on_paper(drawings, paper, columns, colours, captions))
    placed, size, notes = _lay_out(drawings, columns, captions, cell)
    return sheet_document(placed, size, notes, pen=PEN, colours=colours, zoom=(width or size[0]) / size[0])


def _on_paper(
    drawings: Sequence[Drawing], paper: Paper, columns: int | None, colours: bool, captions: Sequence[str]
) -> tuple[Drawing, Paper]:
    require(not captions, "A sheet on paper holds only what a pen can draw, so it takes no captions.")
    paper = replace(paper, colours=paper.colours or colours)
    return arrange([paper.place(drawing) for drawing in drawings], paper, columns)


def _lay_out(
    drawings: Sequence[Drawing], columns: int | None, captions: Sequence[str], cell: tuple[int, int]
) -> tuple[list[Drawing], tuple[int, int], list[Caption]]:
    count, wide, tall = max(len(drawings), 1), cell[0], cell[1] + CAPTION * bool(captions)
    columns = columns or math.ceil(math.sqrt(count * cell[1] / wide))
    corners = [(index % columns * wide, index // columns * tall) for index in range(len(drawings))]
    placed = [translate(centre(d, box=cell, margin=MARGIN), at) for d, at in zip(drawings, corners, strict=True)]
    notes = [Caption(x + wide / 2, y + tall - 8, text) for (x, y), text in zip(corners, captions, strict=False)]
    return placed, (columns * wide, math.ceil(count / columns) * tall), notes
