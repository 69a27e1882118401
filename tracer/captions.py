"""Captions, dates and page numbers, written beside figures and between their limbs."""

from functools import reduce

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.resample import resample
from sketchrnn.ink.transforms import rotate, scale, translate
from tracer.subjects import Box, Subjects, any_of

_ATTEMPT_COUNT = 12


def write_captions(rng: Generator, subjects: Subjects, figures: Drawing, page: Box) -> Drawing:
    """Return a few pieces of writing on `page` that come close to `figures` and do not cross them."""
    tree = KDTree(resample(figures, spacing=0.006).points)
    captions = []
    for _ in range(rng.choice([0, 1, 2, 3], p=[0.25, 0.45, 0.2, 0.1])):
        captions.append(_position_caption(rng, _write_caption(rng, subjects), tree, page, is_footer=False))
    for _ in range(rng.choice([0, 1, 2], p=[0.35, 0.5, 0.15])):
        number = _scale_to_height(any_of(rng, subjects.numbers), rng.uniform(0.012, 0.045))
        captions.append(_position_caption(rng, number, tree, page, is_footer=True))
    return reduce(Drawing.then, filter(None, captions), Drawing.from_strokes([]))


def _write_caption(rng: Generator, subjects: Subjects) -> Drawing:
    """One to four short lines, each under the last."""
    height = np.exp(rng.uniform(np.log(0.014), np.log(0.075)))
    pitch = height * rng.uniform(1.15, 2.4)
    words = subjects.capitals if rng.random() < 0.55 else subjects.lines
    rows = []
    for row_index in range(rng.choice([1, 1, 2, 3, 4])):
        row = _scale_to_height(any_of(rng, words), height)
        row = row.pick(np.flatnonzero(row.stroke_bounds[0, :, 0] < rng.uniform(0.1, 0.35)))
        rows.append(translate(row, (rng.normal(0, height / 3), row_index * pitch)))
    caption = reduce(Drawing.then, rows)
    return rotate(caption, degrees=rng.normal(0, rng.choice([3, 3, 25])))


def _scale_to_height(line: Drawing, height: float) -> Drawing:
    line = translate(line, -line.bounds[0])
    return scale(line, height / max(line.bounds[1, 1], 0.06 * line.size, 1e-6))


def _position_caption(rng: Generator, caption: Drawing, tree: KDTree, page: Box, *, is_footer: bool) -> Drawing | None:
    """Return `caption` at a random position that is clear of the ink in `tree`, or None if none is found."""
    caption = translate(caption, -caption.bounds[0])
    outline = resample(caption, spacing=0.008).points
    free_space = np.maximum(np.subtract(page[2:], page[:2]) - caption.bounds[1], 0)
    max_gap = rng.choice([0.03, 0.1, np.inf])
    for _ in range(_ATTEMPT_COUNT):
        fractions = rng.beta(0.2, (0.2, 0.05)) if is_footer else rng.random(2)
        corner = page[:2] + fractions * free_space
        if 0.005 < tree.query(outline + corner)[0].min() < max_gap:
            return translate(caption, corner)
    return None
