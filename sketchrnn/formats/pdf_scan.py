"""Trace the pictures of a PDF's page, without the paths on top of them or the pixels that those cover."""

import io
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from sketchrnn.formats.raster import scan_of
from sketchrnn.formats.scan import Scan
from sketchrnn.ink.drawing import Drawing, Flags
from sketchrnn.ink.transforms import project
from sketchrnn.prep.tracing import Tracing

_MAX_INPAINTED_PIXELS = 15  # the width of a line across which the scan's strokes are continued


def trace_under_overlay(picture: Image.Image, is_overlay: Flags, vector_ink: Drawing, zoom: float) -> Scan:
    """Return the strokes of `picture` outside the mask `is_overlay` (height, width), followed by `vector_ink`.

    `picture` is the page as a viewer shows it, at `zoom` pixels per point, and becomes the review picture.
    """
    scan = scan_of(Image.fromarray(_inpaint_pixels(np.asarray(picture), is_overlay)), Tracing(), zoom=1 / zoom)
    traced = scan.traced
    if vector_ink.stroke_count:
        # The tracer may have rectified a photo. Undo that, so that both kinds of ink are in page coordinates.
        page_to_picture = np.diag([zoom / picture.width, zoom / picture.height, 1])
        points = project(traced.drawing.points, np.linalg.inv(page_to_picture) @ traced.to_picture)
        traced = traced._replace(drawing=traced.drawing.moved(points).then(vector_ink), to_picture=page_to_picture)
    jpeg = io.BytesIO()
    picture.resize(Image.open(io.BytesIO(scan.jpeg)).size, Image.Resampling.BOX).save(jpeg, "JPEG", quality=70)
    return replace(scan, traced=traced, jpeg=jpeg.getvalue(), digest=scan.digest ^ vector_ink.digest)


def _inpaint_pixels(pixels: NDArray[np.uint8], mask: Flags) -> NDArray[np.uint8]:
    """Fill narrow parts of `mask` with the nearest visible pixel, and broad parts with the paper's color."""
    if not mask.any():
        return pixels
    mask = ndimage.maximum_filter(mask, 3)  # includes the anti-aliased edges
    if mask.all():
        return np.full_like(pixels, 255)
    is_broad = ndimage.maximum_filter(ndimage.minimum_filter(mask, _MAX_INPAINTED_PIXELS), _MAX_INPAINTED_PIXELS)
    rows, columns = ndimage.distance_transform_edt(mask, return_distances=False, return_indices=True)
    inpainted = pixels[rows, columns]
    if is_broad.any():
        # A median at low resolution follows the paper's shading, and ignores the strokes that reach the mask.
        small = inpainted[::16, ::16]
        paper = Image.fromarray(ndimage.median_filter(small, size=(15, 15, 1), mode="reflect"))
        inpainted[is_broad] = np.asarray(paper.resize(mask.shape[::-1], Image.Resampling.BILINEAR))[is_broad]
    return inpainted
