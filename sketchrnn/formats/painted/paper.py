"""Tell the paper from what is drawn on it: its colour, and the rules, squares or dots that it is printed with."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import shapely

from sketchrnn.formats.painted.marks import Colour, Mark
from sketchrnn.ink.drawing import Flags, Floats

_FEWEST_RULES, _FEWEST_DOTS = 4, 20
_THIN = 0.005  # of the page's side


def above_background(marks: list[Mark], page: Floats, paper: Colour) -> tuple[list[Mark], Colour]:
    """The marks that are not page-sized rectangles nor hidden by one, and the colour that those give the paper."""
    kept, (low, high) = list[Mark](), page + 0.01 * (page[::-1] - page)
    for mark in marks:
        covers = mark.fill and (mark.is_fill_meant or not mark.stroke) and (mark.box[0] <= low).all()
        covers = covers and (mark.box[1] >= high).all() and is_rectangle(mark)
        if not (covers and mark.fill and all(clip.covers(shapely.box(*low, *high)) for clip in mark.clips)):
            kept.append(mark)
            continue
        paper = mark.fill.over(paper)
        if mark.fill.is_opaque:
            kept.clear()
    return kept, paper


def without_printing(marks: list[Mark], page: Floats) -> tuple[list[Mark], int]:
    """And how many lines and dots were printed. A page with nothing else on it is a drawing of a grid."""
    subpaths = [(mark, curves.reshape(-1, 2)) for mark in marks for curves in mark.curves]
    if len(subpaths) <= _FEWEST_RULES or not (page[1] > page[0]).all():
        return marks, 0
    boxes = (np.array([(points.min(0), points.max(0)) for _, points in subpaths]) - page[0]) / (page[1] - page[0])
    sizes, styles = boxes[:, 1] - boxes[:, 0], defaultdict[object, list[int]](list)
    for index, (mark, _) in enumerate(subpaths):
        styles[mark.stroke, mark.stroke and mark.width, mark.fill].append(index)

    is_printed, may_be_margin = np.zeros((2, len(boxes)), bool)
    is_rule = (sizes.min(1) < _THIN) & (sizes.max(1) > 0.7)
    for own in map(np.array, styles.values()):
        # A pen draws other things too. Its rules are the paper's only if they run from edge to edge.
        may_be_margin[own] = is_rule[own] & (is_rule[own].all() | (sizes[own].max(1) > 0.98))
        for axis in range(2):
            rules = own[may_be_margin[own] & (sizes[own, axis] < _THIN)]
            is_printed[rules] = _is_even(boxes[rules, 0, axis], _FEWEST_RULES)
        is_printed[own] |= _is_lattice(boxes[own])
    if not is_printed.any():
        return marks, 0
    is_printed |= may_be_margin & (sizes.max(1) > 0.9)
    return (marks, 0) if is_printed.all() else (_without(marks, is_printed), int(is_printed.sum()))


def _is_even(places: Floats, fewest: int) -> bool:
    """Whether most steps between these shares of the page are alike, as those of staves are too."""
    steps = np.diff(np.sort(places))
    steps = steps[steps > 1e-3]
    if len(steps) + 1 < fewest or steps.sum() < 0.4:
        return False
    return bool(np.isclose(steps, np.median(steps), rtol=0.05).mean() > 0.7)


def _is_lattice(boxes: Floats) -> bool:
    centres, sizes = boxes.mean(1), boxes[:, 1] - boxes[:, 0]
    if len(boxes) < _FEWEST_DOTS or sizes.max() > 0.02:
        return False
    return all(_is_even(places, 4) and len(np.unique(places.round(3))) <= len(boxes) / 3 for places in centres.T)


def _without(marks: list[Mark], is_printed: Flags) -> list[Mark]:
    flags, kept = iter(is_printed), []
    for mark in marks:
        if curves := [subpath for subpath in mark.curves if not next(flags)]:
            kept.append(replace(mark, curves=curves))
    return kept


def is_rectangle(mark: Mark) -> bool:
    """Return whether `mark` is one subpath that follows the edges of its bounding box."""
    points = np.concatenate(mark.curves).reshape(-1, 1, 2)
    on_edges = np.isclose(points, mark.box, atol=0.05 * np.ptp(mark.box, axis=0).min()).any((1, 2)).all()
    return len(mark.curves) == 1 and len(mark.curves[0]) > 2 and bool(on_edges)
