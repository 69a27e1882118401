"""Measure where a PDF's objects affect the rendered page, by recoloring them and comparing PDFium's renderings.

This accounts for all that the renderer does: optional content, clips, soft masks, and whatever is painted on top.
"""

from collections.abc import Iterable
from ctypes import c_int, c_uint
from functools import partial
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from sketchrnn.formats.pdf_paths import Content, read_outputs
from sketchrnn.ink.drawing import Flags

_MIN_CONTRAST = 5  # of 255, for a difference to be visible
_BLACK = 0
_WHITE = 255


class RenderProbe:
    """Renders `page` at `zoom` pixels per point. It overwrites the colors of `content`'s paths and text."""

    def __init__(self, page: Any, content: Content, zoom: float) -> None:
        self.zoom = zoom
        self._page = page
        paths = [path for group in content.path_groups for path in group]
        for path in paths:
            pdfium.FPDFPageObj_SetDashArray(path, None, 0, 0)  # a dashed line is read as one stroke
        self.pixels: NDArray[np.uint8] = page.render(zoom, rev_byteorder=True).to_numpy()[..., :3].copy()
        """The page in its original colors, (height, width, 3)."""
        for path in paths:
            _add_hairline(path)
        # The last group is the text.
        self._groups = [
            [(item, *_read_alphas(item)) for item in group] for group in [*content.path_groups, content.texts]
        ]
        self.text_group_index = len(content.path_groups)
        self._paint_groups(range(len(self._groups)), _WHITE)
        self._black_groups = set[int]()
        self._baseline = self._render_gray()

    def compute_coverage(self, group_indices: Iterable[int]) -> Flags:
        """Return the pixels (height, width) at which any of these groups is visible."""
        black_groups = set(group_indices)
        self._paint_groups(self._black_groups - black_groups, _WHITE)
        self._paint_groups(black_groups - self._black_groups, _BLACK)
        self._black_groups = black_groups
        gray = self._render_gray()
        return np.maximum(gray, self._baseline) - np.minimum(gray, self._baseline) > _MIN_CONTRAST

    def _paint_groups(self, group_indices: Iterable[int], level: int) -> None:
        for index in group_indices:
            for item, stroke_alpha, fill_alpha in self._groups[index]:
                pdfium.FPDFPageObj_SetStrokeColor(item, level, level, level, stroke_alpha)
                pdfium.FPDFPageObj_SetFillColor(item, level, level, level, fill_alpha)

    def _render_gray(self) -> NDArray[np.uint8]:
        """Without anti-aliasing, so that a pixel belongs to one opaque path only."""
        bitmap = self._page.render(self.zoom, no_smoothpath=True, force_bitmap_format=pdfium.FPDFBitmap_BGRx)
        return bitmap.to_numpy()[..., 1].copy()


def _read_alphas(item: Any) -> tuple[int, int]:
    """Return the stroke's and the fill's alpha, from 0 to 255. A pattern has no color, and counts as opaque."""
    alphas = []
    for get_color in (pdfium.FPDFPageObj_GetStrokeColor, pdfium.FPDFPageObj_GetFillColor):
        channels = [c_uint(255) for _ in range(4)]
        get_color(item, *channels)
        alphas.append(channels[3].value)
    return alphas[0], alphas[1]


def _add_hairline(path: Any) -> None:
    """Outline an unstroked path, since a fill thinner than a pixel vanishes without anti-aliasing."""
    fill_mode, is_stroked = read_outputs(partial(pdfium.FPDFPath_GetDrawMode, path), c_int, 2)
    if not is_stroked:
        _, fill_alpha = _read_alphas(path)
        pdfium.FPDFPath_SetDrawMode(path, fill_mode, True)
        pdfium.FPDFPageObj_SetStrokeWidth(path, 0)
        pdfium.FPDFPageObj_SetStrokeColor(path, _WHITE, _WHITE, _WHITE, fill_alpha)
