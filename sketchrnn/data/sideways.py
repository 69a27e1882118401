"""Find the pages that were probably photographed sideways."""

import io
from collections import defaultdict

import numpy as np

from sketchrnn.data.prepare import Prepared
from sketchrnn.ink.drawing import Drawing

_MAJORITY = 2 / 3  # the fraction of pages that must share an orientation for it to be the set's
_SQUARE_TOLERANCE = 0.1  # a log aspect ratio nearer to 0 has no orientation


def find_sideways_pages(prepared: Prepared) -> set[int]:
    """Return the pages whose picture lies across most pictures, unless their figures lie as most figures do."""
    figures = defaultdict(list)
    for _, piece in prepared.pieces:
        scan = prepared.scans.get(piece.drawing.page)
        if scan and scan.jpeg and not piece.reason:
            figures[piece.drawing.page].append(piece.on_page)
    picture_orientations = {page: _get_picture_orientation(prepared.scans[page].jpeg) for page in figures}
    figure_orientations = {page: _compute_figure_orientation(drawings) for page, drawings in figures.items()}
    usual_picture = _find_majority(list(picture_orientations.values()))
    usual_figure = _find_majority([orientation for orientation in figure_orientations.values() if orientation])
    return {
        page
        for page in figures
        if picture_orientations[page] * usual_picture < 0 and figure_orientations[page] * usual_figure <= 0
    }


def _get_picture_orientation(jpeg: bytes) -> int:
    from PIL import Image  # a set of stroke files does not need Pillow

    width, height = Image.open(io.BytesIO(jpeg)).size  # which reads only the header
    return _classify_aspect(np.log(width / height))


def _compute_figure_orientation(drawings: list[Drawing]) -> int:
    sizes = np.array([np.ptp(drawing.bounds, axis=0) for drawing in drawings]) + 1e-9  # (drawings, 2)
    log_aspects = np.log(sizes[:, 0] / sizes[:, 1])
    return _classify_aspect(np.average(log_aspects, weights=sizes.prod(axis=1)))


def _classify_aspect(log_aspect: float) -> int:
    """Return 1 for landscape, -1 for portrait and 0 for nearly square."""
    return int(np.sign(log_aspect)) if abs(log_aspect) > _SQUARE_TOLERANCE else 0


def _find_majority(orientations: list[int]) -> int:
    for orientation in (1, -1):
        if orientations and orientations.count(orientation) >= _MAJORITY * len(orientations):
            return orientation
    return 0
