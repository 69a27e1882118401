"""A PDF's pages, in points. Ink that is paths is read as it was drawn, and a scanned page is traced."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2
from PIL import Image

from sketchrnn.errors import require
from sketchrnn.formats.left_out import (
    COVERS,
    HIDDEN_PATHS,
    HIGHLIGHTER,
    PAST_THE_PAGE,
    TEXT_AND_PICTURES,
    warn_left_out,
)
from sketchrnn.formats.painted.ink import Ink, ink_of, is_pale, past_pages
from sketchrnn.formats.painted.marks import WHITE, Colour, Mark
from sketchrnn.formats.painted.paper import is_rectangle
from sketchrnn.formats.pdf_annotations import load_flattened_pages
from sketchrnn.formats.pdf_paths import Content
from sketchrnn.formats.pdf_probe import RenderProbe
from sketchrnn.formats.pdf_scan import trace_under_overlay
from sketchrnn.formats.pdf_visibility import Visibility
from sketchrnn.formats.raster import DECODED, MAX_PAGES, scan_of
from sketchrnn.formats.scan import Scan
from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.prep.tracing import Tracing

_MIN_SCAN_FRACTION = 0.02  # of the page's area; smaller pictures beside vector ink are icons
_MIN_BROAD_WIDTH = 6  # points; a narrower mark is a pen's line or a printed rule, not a highlighter or a cover


def read_pdf(path: Path, tracing: Tracing) -> list[Scan | Drawing]:
    """Return the ink that a viewer shows on each page. With any option in `tracing`, every page is traced."""
    pages = list[Scan | Drawing]()
    left_out = Counter[str]()
    is_plain = replace(tracing, files="*") == Tracing()
    with pypdfium2.PdfDocument(path) as document:
        require(len(document) <= MAX_PAGES, f"it is past the limit of {MAX_PAGES:,} pages")
        for page, annotations in load_flattened_pages(document, path, left_out):
            zoom = DECODED / max(page.get_size())
            if is_plain:
                pages.append(_read_page(page, Content(page, _upright(page), annotations), zoom, left_out))
            else:
                pages.append(scan_of(_render_page(page, zoom), tracing, zoom=1 / zoom))
    warn_left_out(path, left_out)
    return pages


def _read_page(page: Any, content: Content, zoom: float, left_out: Counter[str]) -> Scan | Drawing:
    corners = np.array([(0, 0), page.get_size()])
    left_out[HIGHLIGHTER] += content.highlight_count
    has_raster_content = bool(content.picture_areas or content.texts)
    picture = _render_page(page, zoom) if has_raster_content else None  # before the probe changes the colors
    if not content.marks and not (content.picture_areas and content.texts):
        return scan_of(picture, Tracing(), zoom=1 / zoom) if picture else Drawing.from_strokes([])

    probe = RenderProbe(page, content, zoom)
    is_scan = content.has_bitmap_ink or sum(content.picture_areas) >= _MIN_SCAN_FRACTION * corners[1].prod()
    paper = _estimate_paper_color(probe) if is_scan else WHITE
    ink = _read_visible_ink(probe, content.marks, corners, paper, left_out)
    if picture is None or (ink.drawing.stroke_count and not is_scan):
        left_out[TEXT_AND_PICTURES] += len(content.texts) + len(content.picture_areas)
        return ink.drawing

    vector_ink, overlay_groups = _separate_overlay(content, ink, left_out)
    if content.picture_areas:
        overlay_groups.add(probe.text_group_index)
        left_out[TEXT_AND_PICTURES] += len(content.texts)
    return trace_under_overlay(picture, probe.compute_coverage(overlay_groups), vector_ink, zoom)


def _estimate_paper_color(probe: RenderProbe) -> Colour:
    """Return the median color outside all paths if it is dark. On any light paper, a white line is an eraser."""
    is_covered = probe.compute_coverage(range(probe.text_group_index))[::16, ::16]
    if is_covered.all():
        return WHITE
    median = np.median(probe.pixels[::16, ::16][~is_covered], axis=0) / 255
    return Colour(*median) if median.max() < 0.4 else WHITE


def _read_visible_ink(
    probe: RenderProbe, marks: list[Mark], corners: Floats, paper: Colour, left_out: Counter[str]
) -> Ink:
    visibility = Visibility(probe, marks)
    visible_marks = visibility.select_visible_marks(marks)
    ink = visibility.cut_hidden_ink(ink_of(visible_marks, corners, paper))
    left_out.update(ink.left_out)
    left_out[PAST_THE_PAGE] += past_pages(marks, [corners])
    hidden_marks = [mark for mark in set(marks) - set(visible_marks) if mark.stroke or not is_rectangle(mark)]
    left_out[HIDDEN_PATHS] += len(hidden_marks) - past_pages(hidden_marks, [corners])
    return ink


def _separate_overlay(content: Content, ink: Ink, left_out: Counter[str]) -> tuple[Drawing, set[int]]:
    """Return the ink that is drawn on a scan, and the path groups that the tracer must not see.

    Those are all but backgrounds and tints, through which the scan shows.
    """
    marks = {layer.mark for layer in ink.layers}
    tints = {mark for mark in marks if _is_tint(mark)}
    covers = {mark for mark in marks - tints if mark.fill and _is_broad(mark) and is_rectangle(mark)}
    left_out[HIGHLIGHTER] += len(tints)
    left_out[COVERS] += len(covers)
    drawn = marks - tints - covers
    overlay_groups = {mark.group_index for mark in drawn | covers}
    for mark in content.marks:
        is_background = mark.fill and mark.group_index < content.background_group_count
        is_translucent_fill = mark.fill and not mark.stroke and is_pale(mark.fill, WHITE)
        if not (is_background or is_translucent_fill or _is_tint(mark)):
            overlay_groups.add(mark.group_index)
    return ink.drawing.pick(np.flatnonzero([layer.mark in drawn for layer in ink.layers])), overlay_groups


def _is_tint(mark: Mark) -> bool:
    return _is_broad(mark) and all(is_pale(color, WHITE) for color in mark.colours)


def _is_broad(mark: Mark) -> bool:
    width = np.ptp(mark.box, axis=0).min() if mark.fill and is_rectangle(mark) else mark.width
    return bool(width >= _MIN_BROAD_WIDTH)


def _render_page(page: Any, zoom: float) -> Image.Image:
    return page.render(zoom).to_pil().convert("RGB")


def _upright(page: Any) -> Floats:
    """From the page's own coordinates to those in which it is shown, with y down."""
    left, bottom, right, top = page.get_bbox()
    rows = {
        0: [(1, 0, -left), (0, -1, top)],
        90: [(0, 1, -bottom), (1, 0, -left)],
        180: [(-1, 0, right), (0, 1, -bottom)],
        270: [(0, -1, top), (-1, 0, right)],
    }
    return np.array([*rows[page.get_rotation()], (0, 0, 1)], float)
