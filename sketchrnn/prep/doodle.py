"""Doodles as Quick, Draw! stores them, and as its classic classifiers take them."""

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.resample import resample
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.stroke3 import to_stroke3
from sketchrnn.ink.transforms import rescale

SIZE, ROWS = 255, 200
_MOST_STEPS = 100_000  # twenty times a heavy scribble; more ink than that is resampled more coarsely


def simplify_doodle(drawing: Drawing) -> Drawing:
    """Google's preprocessing: to the top left, scaled to fill 0 to 255, resampled at 1, RDP at 2, whole numbers."""
    scaled = rescale(drawing, size=SIZE)
    # Rounding errors depend on the drawing's size, and would tip RDP's ties.
    scaled = scaled.moved(scaled.points.round(9))
    simple = simplify(resample(scaled, spacing=max(1, scaled.length / _MOST_STEPS)), epsilon=2, tips=False)
    # Google's files give a dot twice.
    dots = np.diff(simple.offsets) == 1
    index = np.sort(np.concatenate([np.arange(len(simple.points)), simple.offsets[:-1][dots]]))
    return simple.moved(simple.points.round()).take(index, index.searchsorted(simple.offsets))


def encode_doodle(drawing: Drawing) -> Floats:
    """(200, 3): offsets on a scale of 0 to 1, and a flag on each stroke's first point. The first row is a position.

    Zeros pad a short drawing. A long one is simplified further, and past 200 strokes loses its shortest.
    """
    rows = doodle_rows(simplify_doodle(drawing))
    return np.pad(rows, ((0, ROWS - len(rows)), (0, 0)))


def main_strokes(drawing: Drawing) -> Drawing:
    """The 200 longest, in their order. Hardly a doodle has half as many."""
    if drawing.stroke_count <= ROWS:
        return drawing
    return drawing.pick(np.sort(np.argsort(-drawing.stroke_lengths, kind="stable")[:ROWS]))


def doodle_rows(doodle: Drawing) -> Floats:
    """The rows of a drawing that is already simplified, without padding."""
    if len(doodle.points) > ROWS:
        doodle = simplify(main_strokes(doodle), epsilon=0, max_points=ROWS)
    rows = to_stroke3(doodle) / (SIZE, SIZE, 1)
    rows[:, 2] = np.roll(rows[:, 2], 1)
    return rows.astype(np.float32)
