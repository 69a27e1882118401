"""Trace a picture: find the page, find the ink on it, follow its middle, and straighten the result."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Flags, Floats
from sketchrnn.ink.transforms import project
from sketchrnn.prep.centre_lines import centre_lines
from sketchrnn.prep.contrast import contrast_mask, of_colour
from sketchrnn.prep.inkmask import marks_mostly_in, pen_mask
from sketchrnn.prep.look import Look
from sketchrnn.prep.page import SIDE, WHOLE_PICTURE, Page, find_page
from sketchrnn.prep.tracing import Tracing

_MARGIN = 5  # cells of the page's mask that are looked at beyond its edge
_PLAIN_TO_SEE = 0.15  # the contrast of a mark that keeps a page from being called blank


class Traced(NamedTuple):
    drawing: Drawing
    to_picture: Floats  # (3, 3), from its coordinates to shares of the picture's width and height
    other_marks: Drawing  # where no pen's line was found, all that stands out from the paper
    look: Look | None  # of a page with ink


def trace(pixels: NDArray[Any], **options: Any) -> Drawing:
    """Strokes in about the pixel coordinates of an 8-bit picture, (height, width) or (height, width, 3).

    The options are `crop`, `ink` and `threshold`, as in `Tracing`.
    """
    fits = pixels.dtype == np.uint8 and pixels.size and pixels.ndim > 1 and pixels.shape[2:] in ((), (3,))
    require(fits, "trace needs 8-bit grey or RGB pixels.")
    return trace_picture(Image.fromarray(pixels), Tracing(**options)).drawing


def trace_picture(picture: Image.Image, tracing: Tracing, *, zoom: float = 1.0) -> Traced:
    """The strokes have `zoom` units for each pixel."""
    picture = picture.convert("RGB")
    page = WHOLE_PICTURE if tracing.crop else find_page(picture)
    shares = np.reshape(tracing.crop, (2, 2)) if tracing.crop else _around(page)
    low = np.floor(shares[0] * picture.size)
    high = np.ceil(shares[1] * picture.size)
    sheet = picture.crop((*low, *high))

    def inner(cells: int) -> Image.Image:
        """The part of the sheet that is so far within the page's edge."""
        box = tuple(np.concatenate([low, high]) / np.tile(picture.size, 2) * SIDE)
        return Image.fromarray(ndimage.minimum_filter(page.mask, 2 * cells + 1)).resize((SIDE, SIDE), box=box)

    def strokes(mask: Flags, region: Image.Image) -> Drawing:
        on_page = np.asarray(region.resize(mask.shape[::-1]))
        lines = centre_lines(marks_mostly_in(mask, on_page, share=0.5) & on_page)
        seen = low + (lines.points + 0.5) * (high - low) / mask.shape[::-1]
        return lines.moved(zoom * (project(seen, page.straighten) - 0.5))

    clear = inner(_MARGIN)
    mask = _ink(sheet, clear, tracing)
    drawing, other_marks, look = strokes(mask, inner(1)), Drawing.from_strokes([]), None
    if drawing.stroke_count:
        look = Look.of(sheet, mask, clear)
    else:
        other_marks = strokes(contrast_mask(sheet, _PLAIN_TO_SEE, light=None), clear)
    to_pixels = np.linalg.inv(page.straighten) @ [[1 / zoom, 0, 0.5], [0, 1 / zoom, 0.5], [0, 0, 1]]
    return Traced(drawing, np.diag([1 / picture.width, 1 / picture.height, 1]) @ to_pixels, other_marks, look)


def _around(page: Page) -> Floats:
    """The page's box with a margin, in shares of the picture."""
    cells = np.argwhere(page.mask)[:, ::-1]
    return (np.array([cells.min(0) - _MARGIN, cells.max(0) + 1 + _MARGIN]) / SIDE).clip(0, 1)


def _ink(sheet: Image.Image, clear: Image.Image, tracing: Tracing) -> Flags:
    if tracing.threshold is None:
        mask = pen_mask(sheet, clear)
    else:
        mask = contrast_mask(sheet, tracing.threshold, light=tracing.is_light)
    return of_colour(mask, sheet, tracing.ink) if tracing.ink else mask
