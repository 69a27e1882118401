"""What a PDF's page paints, through PDFium's own functions."""

from collections.abc import Callable, Iterable, Mapping
from ctypes import addressof, c_float, c_int, c_uint
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pypdfium2.raw as pdfium

from sketchrnn.errors import require
from sketchrnn.formats.painted.curves import CurvePen, flatten, transformed
from sketchrnn.formats.painted.marks import BLACK, Area, Colour, Mark, as_clip, filled_area
from sketchrnn.formats.painted.segments import is_continuation
from sketchrnn.formats.xml_file import MAX_DEPTH
from sketchrnn.ink.drawing import Floats

_HAIRLINE = 0.1  # points; a width of 0 means the thinnest that shows
_JOIN_TOLERANCE = 0.1  # points between the pieces of one stroke
_BLENDED_OPACITY = 0.5  # stands for a blend mode or a soft mask, which PDFium does not expose


class Annotation(NamedTuple):
    """What an annotation's dictionary adds to its appearance."""

    ink_curves: list[Floats]  # the pen's own path, in the page's coordinates
    is_highlight: bool


class Content:
    """The objects of a page, in painting order. `matrix` maps the page's coordinates to those of the marks.

    `annotations` is keyed by the address of the form object that is each annotation's appearance.
    """

    def __init__(self, page: Any, matrix: Floats, annotations: Mapping[int, Annotation]) -> None:
        self.marks = list[Mark]()
        self.path_groups = list[list[Any]]()  # by `Mark.group_index`; the pieces of one stroke share a group
        self.texts = list[Any]()
        self.picture_areas = list[float]()  # in square points
        self.background_group_count = 0  # the groups that are painted before the first picture
        self.highlight_count = 0
        self.has_bitmap_ink = False  # whether an ink annotation's appearance is a picture
        self._page_matrix = matrix
        self._annotations = annotations
        self._clips: dict[bytes, Area] = {}
        for item in _each(pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject, page):
            self._add_object(item, matrix, clips=(), opacity=1.0, depth=0)

    def _add_object(self, item: Any, outer: Floats, *, clips: tuple[Area, ...], opacity: float, depth: int) -> None:
        require(depth <= MAX_DEPTH, f"it nests past the limit of {MAX_DEPTH} levels")
        kind = pdfium.FPDFPageObj_GetType(item)
        local = pdfium.FS_MATRIX(1, 0, 0, 1, 0, 0)
        pdfium.FPDFPageObj_GetMatrix(item, local)
        matrix = outer @ [[local.a, local.c, local.e], [local.b, local.d, local.f], [0, 0, 1]]
        if kind == pdfium.FPDF_PAGEOBJ_FORM:
            self._add_form(item, matrix, clips + self._clips_of(item, outer), opacity, depth)
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            self._add_path(item, matrix, clips + self._clips_of(item, outer), opacity)
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            if not self.picture_areas:
                self.background_group_count = len(self.path_groups)
            self.picture_areas.append(abs(np.linalg.det(matrix)))
        elif kind == pdfium.FPDF_PAGEOBJ_TEXT and not _is_ocr_text(item):
            self.texts.append(item)

    def _add_form(self, form: Any, matrix: Floats, clips: tuple[Area, ...], opacity: float, depth: int) -> None:
        first_mark_index = len(self.marks)
        first_picture_index = len(self.picture_areas)
        opacity *= _colour(partial(pdfium.FPDFPageObj_GetFillColor, form)).alpha
        for item in list_form_objects(form):
            self._add_object(item, matrix, clips=clips, opacity=opacity, depth=depth + 1)
        annotation = self._annotations.get(addressof(form.contents))
        if annotation is None:
            return
        if annotation.is_highlight:
            del self.marks[first_mark_index:]
            self.highlight_count += 1
        elif annotation.ink_curves and len(self.marks) > first_mark_index:
            self._replace_outlines(first_mark_index, transformed(annotation.ink_curves, self._page_matrix))
        elif annotation.ink_curves and len(self.picture_areas) > first_picture_index:
            self.has_bitmap_ink = True

    def _replace_outlines(self, first_mark_index: int, curves: list[Floats]) -> None:
        """Replace the marks from `first_mark_index` on with the pen's `curves`, if they are filled outlines."""
        outlines = self.marks[first_mark_index:]
        if not all(mark.fill for mark in outlines):
            return
        area = sum(filled_area(mark.outline(), even_odd=mark.even_odd).area for mark in outlines)
        width = area / max(flatten(curves, tolerance=_HAIRLINE).length, area**0.5, _HAIRLINE)
        first = outlines[0]
        paths = [path for group in self.path_groups[first.group_index :] for path in group]
        self.path_groups[first.group_index :] = [paths]
        self.marks[first_mark_index:] = [Mark(curves, first.fill, max(width, _HAIRLINE), group_index=first.group_index)]

    def _add_path(self, path: Any, matrix: Floats, clips: tuple[Area, ...], opacity: float) -> None:
        curves = _curves(_each(pdfium.FPDFPath_CountSegments, pdfium.FPDFPath_GetPathSegment, path))
        fill_mode, is_stroked = read_outputs(partial(pdfium.FPDFPath_GetDrawMode, path), c_int, 2)
        if not curves or not (fill_mode or is_stroked):
            return
        (width,) = read_outputs(partial(pdfium.FPDFPageObj_GetStrokeWidth, path), c_float, 1)
        stroke = _colour(partial(pdfium.FPDFPageObj_GetStrokeColor, path))
        fill = _colour(partial(pdfium.FPDFPageObj_GetFillColor, path))
        is_blended = stroke.alpha == fill.alpha == 1 and pdfium.FPDFPageObj_HasTransparency(path)
        if is_blended and max((fill if fill_mode else stroke)[:3]) > 0.5:  # a dark color multiplies to opaque
            opacity *= _BLENDED_OPACITY
        mark = Mark(
            transformed(curves, matrix),
            stroke=stroke.faded(opacity) if is_stroked else None,
            width=max(width * abs(np.linalg.det(matrix)) ** 0.5, _HAIRLINE),
            fill=fill.faded(opacity) if fill_mode else None,
            even_odd=fill_mode == pdfium.FPDF_FILLMODE_ALTERNATE,
            clips=clips,
        )
        is_group_open = self.marks and self.marks[-1].group_index == len(self.path_groups) - 1
        if not (is_group_open and is_continuation(self.marks[-1], mark, _JOIN_TOLERANCE)):
            self.path_groups.append([])
        self.path_groups[-1].append(path)
        self.marks.append(replace(mark, group_index=len(self.path_groups) - 1))

    def _clips_of(self, item: Any, matrix: Floats) -> tuple[Area, ...]:
        clip, found = pdfium.FPDFPageObj_GetClipPath(item), []
        for number in range(pdfium.FPDFClipPath_CountPaths(clip)):
            segments = _each(pdfium.FPDFClipPath_CountPathSegments, pdfium.FPDFClipPath_GetPathSegment, clip, number)
            if curves := transformed(_curves(segments), matrix):
                if (key := np.concatenate(curves).tobytes()) not in self._clips:
                    # PDFium does not tell a clip's rule, and this one never hides more than the other.
                    self._clips[key] = as_clip(filled_area(Mark(curves).outline(), even_odd=False))
                found.append(self._clips[key])
        return tuple(found)


def list_form_objects(form: Any) -> list[Any]:
    """Return the direct children of a form object, in painting order."""
    return list(_each(pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject, form))


def _is_ocr_text(text: Any) -> bool:
    return bool(pdfium.FPDFTextObj_GetTextRenderMode(text) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _curves(segments: Iterable[Any]) -> list[Floats]:
    pen, controls, x, y = CurvePen(), [], c_float(), c_float()
    for segment in segments:
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        kind, point = pdfium.FPDFPathSegment_GetType(segment), (x.value, y.value)
        if kind == pdfium.FPDF_SEGMENT_MOVETO:
            pen.moveTo(point)
        elif kind == pdfium.FPDF_SEGMENT_LINETO:
            pen.lineTo(point)
        else:  # a curve comes as three segments
            controls.append(point)
            if len(controls) == 3:
                pen.curveTo(*controls)
                controls = []
        if pdfium.FPDFPathSegment_GetClose(segment):
            pen.closePath()
    return pen.curves()


def _colour(ask: Callable[..., Any]) -> Colour:
    """Black for a pattern, which has none."""
    channels = read_outputs(ask, c_uint, 4)
    return Colour(*(channel / 255 for channel in channels)) if any(channels) else BLACK


def _each(count: Callable[..., int], get: Callable[..., Any], *owner: Any) -> Iterable[Any]:
    return (get(*owner, number) for number in range(count(*owner)))


def read_outputs(function: Callable[..., Any], kind: Any, count: int) -> list[Any]:
    """What a function writes into its last arguments. They stay zero if it fails."""
    answers = [kind() for _ in range(count)]
    function(*answers)
    return [answer.value for answer in answers]
