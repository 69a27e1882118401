"""Drawings on a page of physical size: one by itself, or many in rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sketchrnn.files import write_text
from sketchrnn.formats.png_out import write_png
from sketchrnn.formats.svg_out import Paper, page_document
from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.transforms import centre, scale

_PIXELS_A_MILLIMETRE = 4
_GAP = 0.06  # around each drawing, as a share of its cell


def write_page(path: Path, placed: Drawing, paper: Paper, title: str = "") -> None:
    """Strokes that are in the page's millimetres already, as SVG or PNG."""
    if path.suffix.lower() == ".svg":
        write_text(path, page_document(placed, paper, title))
    else:
        zoom = min(_PIXELS_A_MILLIMETRE, 4000 / max(paper.size))
        pixels = round(paper.size[0] * zoom), round(paper.size[1] * zoom)
        write_png(path, [scale(placed, zoom)], pixels, pen=paper.pen * zoom, colours=paper.colours)


def arrange(drawings: Sequence[Drawing], paper: Paper, columns: int | None) -> tuple[Drawing, Paper]:
    """All of them within the margins, and the paper with a line fine enough to show them at that size.

    By default there are as many columns as make a drawing of the usual shape largest.
    """
    room, count = np.subtract(paper.size, 2 * paper.margin), max(len(drawings), 1)
    usual = np.median([np.ptp(drawing.bounds, axis=0) for drawing in drawings] or [np.ones(2)], 0).clip(1e-9)
    choices = np.array([columns]) if columns else np.arange(1, count + 1)
    cells = room / np.column_stack([choices, np.ceil(count / choices)])
    best = (cells / usual).min(1).argmax()
    cell, strokes = cells[best], []
    for index, drawing in enumerate(drawings):
        corner = paper.margin + cell * divmod(index, int(choices[best]))[::-1]
        strokes += [stroke + corner for stroke in centre(drawing, box=cell, margin=_GAP * cell.min()).strokes]
    return Drawing.from_strokes(strokes), replace(paper, pen=min(paper.pen, round(float(cell.max()) / 130, 3) or 0.001))
