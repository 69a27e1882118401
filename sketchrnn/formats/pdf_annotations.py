"""Turn the annotations that a viewer shows into ordinary objects of their page."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from ctypes import addressof, cast, create_string_buffer
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium

from sketchrnn.errors import require
from sketchrnn.formats.left_out import REDACTIONS, UNRENDERED_ANNOTATIONS
from sketchrnn.formats.painted.curves import polyline_curves
from sketchrnn.formats.pdf_paths import Annotation, list_form_objects
from sketchrnn.ink.drawing import Floats

_HIDDEN_FLAGS = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_INTERACTIVE_SUBTYPES = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_WIDGET)
_NORMAL_APPEARANCE = pdfium.FPDF_ANNOT_APPEARANCEMODE_NORMAL


def load_flattened_pages(
    document: Any, path: Path, left_out: Counter[str]
) -> Iterator[tuple[Any, dict[int, Annotation]]]:
    """Yield each page with its visible annotations as form objects, and those annotations by their form's address.

    `document` is the file at `path`, and changes only in memory. What is omitted is counted in `left_out`.
    """
    hidden_indices = list[set[int]]()
    for page_index in range(len(document)):
        with closing(document[page_index]) as page:
            if not hidden_indices and any(pdfium.FPDFAnnot_HasKey(item, b"OC") for item in _iterate_annotations(page)):
                from sketchrnn.formats.pdf_layers import find_hidden_layer_annotations  # few files need pikepdf

                hidden_indices = find_hidden_layer_annotations(path)
                require(len(hidden_indices) == len(document), "its page tree is damaged")
            if hidden_indices:
                _remove_annotations(page, hidden_indices[page_index])
            if pdfium.FPDFPage_GetAnnotCount(page):
                _complete_appearances(page, left_out)
                _remove_invisible_annotations(page, left_out)
            yield page, _flatten_annotations(document, page_index, page)


def _flatten_annotations(document: Any, page_index: int, page: Any) -> dict[int, Annotation]:
    annotations = [
        Annotation(_read_ink_curves(item), pdfium.FPDFAnnot_GetSubtype(item) == pdfium.FPDF_ANNOT_HIGHLIGHT)
        for item in _iterate_annotations(page)
    ]
    if not annotations:
        return {}
    # Flattening overrides the boxes and resources that a page inherits. So the boxes are set explicitly, and
    # the annotations' forms are moved to the page that was parsed beforehand.
    box = page.get_bbox()
    page.set_mediabox(*box)
    page.set_cropbox(*box)
    if pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) != pdfium.FLATTEN_SUCCESS:
        return {}
    with closing(document[page_index]) as flattened:
        form = pdfium.FPDFPage_GetObject(flattened, pdfium.FPDFPage_CountObjects(flattened) - 1)
        appearances = list_form_objects(form)
        for appearance in appearances:  # not `form` itself, which inherits any transform that the page left unclosed
            pdfium.FPDFFormObj_RemoveObject(form, appearance)
            pdfium.FPDFPage_InsertObject(page, appearance)
    if len(appearances) != len(annotations):  # PDFium skipped one, so the appearances are read as they are painted
        return {}
    return dict(zip((addressof(item.contents) for item in appearances), annotations, strict=True))


def _iterate_annotations(page: Any) -> Iterator[Any]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            yield annotation
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _complete_appearances(page: Any, left_out: Counter[str]) -> None:
    """Give an appearance stream to the annotations that have none, and an opaque one to pending redactions."""
    page.render(1 / max(page.get_size()))  # rendering generates the missing streams from /C, /CA, /BS and /IC
    for annotation in _iterate_annotations(page):
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_REDACT:
            left, bottom, right, top = _read_rectangle(annotation)
            _write_appearance(annotation, f"1 g {left:f} {bottom:f} {right - left:f} {top - bottom:f} re f")
            left_out[REDACTIONS] += 1


def _remove_invisible_annotations(page: Any, left_out: Counter[str]) -> None:
    """Flattening ignores the NoView flag, so it would reveal these annotations."""
    invisible_indices = set()
    for index, annotation in enumerate(_iterate_annotations(page)):
        subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
        flags = pdfium.FPDFAnnot_GetFlags(annotation)
        if flags & _HIDDEN_FLAGS or subtype == pdfium.FPDF_ANNOT_POPUP:
            invisible_indices.add(index)
        elif not pdfium.FPDFAnnot_GetObjectCount(annotation):
            invisible_indices.add(index)
            left_out[UNRENDERED_ANNOTATIONS] += subtype not in _INTERACTIVE_SUBTYPES
        else:  # flattening skips an annotation with the Invisible flag, which a viewer draws
            pdfium.FPDFAnnot_SetFlags(annotation, flags & ~pdfium.FPDF_ANNOT_FLAG_INVISIBLE)
    _remove_annotations(page, invisible_indices)


def _remove_annotations(page: Any, indices: set[int]) -> None:
    for index in sorted(indices, reverse=True):
        pdfium.FPDFPage_RemoveAnnot(page, index)


def _read_rectangle(annotation: Any) -> tuple[float, float, float, float]:
    rectangle = pdfium.FS_RECTF()
    pdfium.FPDFAnnot_GetRect(annotation, rectangle)
    return rectangle.left, rectangle.bottom, rectangle.right, rectangle.top


def _write_appearance(annotation: Any, stream: str) -> None:
    buffer = create_string_buffer(f"{stream}\0".encode("utf-16-le"))
    pdfium.FPDFAnnot_SetAP(annotation, _NORMAL_APPEARANCE, cast(buffer, pdfium.FPDF_WIDESTRING))


def _read_ink_lines(annotation: Any) -> list[Floats]:
    lines = []
    for index in range(pdfium.FPDFAnnot_GetInkListCount(annotation)):
        points = (pdfium.FS_POINTF * pdfium.FPDFAnnot_GetInkListPath(annotation, index, None, 0))()
        pdfium.FPDFAnnot_GetInkListPath(annotation, index, points, len(points))
        lines.append(np.array([(point.x, point.y) for point in points]).reshape(-1, 2))
    return lines


def _read_ink_curves(annotation: Any) -> list[Floats]:
    lines = [line if len(line) > 1 else line.repeat(2, axis=0) for line in _read_ink_lines(annotation)]
    return [curves for line in lines for curves in polyline_curves(line)]
