"""Recover the pen's path from a stroke that was saved as a filled outline."""

import numpy as np

from sketchrnn.ink.drawing import Drawing, Flags, spans
from sketchrnn.prep.centre_lines import centre_lines

_SLENDER = 8  # perimeter² / 4 area: 4 for a square, and 8 for a bar six times as long as it is wide


def pen_path(outline: Drawing, *, even_odd: bool, page: float) -> Drawing:
    """The centre line of a slender or tiny shape made of closed strokes. A broad one stays an outline."""
    area = _fill(outline, 200 / outline.size, even_odd).sum() * (outline.size / 200) ** 2 if outline.size else 0
    signed = (outline.points[:, 0] * outline.segments[:, 1] - outline.points[:, 1] * outline.segments[:, 0]).sum() / 2
    width = 2 * (area or abs(signed)) / (outline.length or 1)  # a hairline can slip between the pixels
    slender = outline.length > 2 * _SLENDER * width and width < 0.15 * page
    if width <= 1e-6 * page or not (slender or width < 0.02 * page):
        return outline
    zoom = min(10 / width, 2000 / outline.size)
    lines = centre_lines(_fill(outline, zoom, even_odd))
    return lines.moved((lines.points + 0.5) / zoom + outline.bounds[0]) if lines.stroke_count else outline


def _fill(outline: Drawing, zoom: float, even_odd: bool) -> Flags:
    """Pixels whose centres are inside, by the winding number. Pillow's polygons know only the even-odd rule."""
    start, step = (outline.points - outline.bounds[0]) * zoom - 0.5, outline.segments * zoom
    width, height = np.ceil(start.max(0)).astype(int) + 2
    end_y = np.where(outline.lifts, start[:, 1], np.roll(start[:, 1], -1))
    first, last = np.ceil(np.sort([start[:, 1], end_y], 0)).astype(int)
    rows, _ = spans(first, last)
    edge = np.repeat(np.arange(len(start)), last - first)
    columns = np.ceil(start[edge, 0] + (rows - start[edge, 1]) * step[edge, 0] / step[edge, 1]).astype(int)
    crossings = np.zeros((height, width), np.int32)
    np.add.at(crossings, (rows, columns.clip(0, width - 1)), np.sign(step[edge, 1]).astype(np.int32))
    winding = crossings.cumsum(1)
    return winding % 2 == 1 if even_odd else winding != 0
