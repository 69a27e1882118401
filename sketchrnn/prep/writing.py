"""Tell handwriting from drawings, by a small network that sees the page's strokes as a picture."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.special import expit

from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints
from sketchrnn.ink.resample import resample
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.transforms import centre
from sketchrnn.prep.marks import is_surrounded
from sketchrnn.prep.unet import segment

SIDE = 320
_WORD = 0.2, 0.55  # of the page: the most that a stroke of writing measures, across and along
_LETTER = 0.12


def are_writing(figures: Sequence[Drawing], specks: Sequence[Drawing] = ()) -> list[bool]:
    """Return a verdict for each figure or mark of one page and then for each speck, all in page coordinates."""
    parts = [*figures, *specks]
    page = Drawing.from_strokes(stroke for part in parts for stroke in part.strokes)
    marks = np.repeat(np.arange(len(parts)), [part.stroke_count for part in parts])
    is_candidate = _find_candidates(page, marks)
    if not is_candidate[: len(figures)].any():
        return [False] * len(parts)  # which spares most pages of drawings the network

    dots = dotted(page)
    x, y = dots.points.astype(int).T
    probabilities = expit(segment("writing", picture_of(dots))[y, x])

    dot_marks = marks.repeat(np.diff(dots.offsets))
    mark_probabilities = np.bincount(dot_marks, probabilities) / np.bincount(dot_marks)
    if probabilities.mean() > 0.7:  # on a page of notes, a doubtful mark is likelier a letter
        return (mark_probabilities > np.where(is_candidate, 0.25, 0.9)).tolist()
    is_writing = is_candidate & (mark_probabilities > 0.6)
    return (is_writing & ~_find_enclosed(dots.points, dot_marks, is_writing)).tolist()


def _find_enclosed(points: Floats, point_marks: Ints, is_writing: Flags) -> Flags:
    """Flag the writing that an outline nearly surrounds: an eye looks like an o, and a clock's digits belong to it."""
    starts = np.flatnonzero(np.diff(point_marks, prepend=-1))
    stops = np.append(starts[1:], len(points))
    low = np.minimum.reduceat(points, starts)
    high = np.maximum.reduceat(points, starts)
    is_enclosed = np.zeros_like(is_writing)
    for mark in np.flatnonzero(is_writing):
        center = (low[mark] + high[mark]) / 2
        for outline in np.flatnonzero(~is_writing & (low < center).all(1) & (center < high).all(1)):
            is_enclosed[mark] |= is_surrounded(center, points[starts[outline] : stops[outline]])
    return is_enclosed


def _find_candidates(page: Drawing, marks: Ints) -> Flags:
    """Flag the marks with hardly any ink in strokes larger than a word, or in straight runs longer than a letter."""
    low, high = page.stroke_bounds
    is_large = (np.sort(high - low) > np.multiply(_WORD, page.size)).any(1)
    corners = simplify(page, epsilon=page.size / 200)
    runs = np.hypot(*corners.segments.T)
    straight_lengths = np.add.reduceat(runs * (runs > _LETTER * page.size), corners.offsets[:-1])
    unlike_lengths = np.where(is_large, page.stroke_lengths, straight_lengths)
    return np.bincount(marks, unlike_lengths) <= 0.1 * np.bincount(marks, page.stroke_lengths)


def dotted(page: Drawing) -> Drawing:
    """The page in the network's pixels, with a point every half of one."""
    placed = centre(page, box=SIDE, margin=6)
    return resample(placed, spacing=max(0.5, placed.length / 1e6))


def coverage(points: Floats) -> Floats:
    x, y = points.astype(int).T
    return (np.bincount(y * SIDE + x, minlength=SIDE * SIDE).reshape(SIDE, SIDE) / 3).clip(0, 1)


def picture_of(dots: Drawing) -> Image.Image:
    return Image.fromarray((255 * (1 - coverage(dots.points))).astype(np.uint8)).convert("RGB")
