"""Unfinished drawings. Stage `k` is the first `k` strokes."""

import numpy as np
from numpy.random import Generator

from sketchrnn.data.usable import MAX_POINTS
from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Flags
from sketchrnn.prep.doodle import ROWS

MAX_STROKES = 2000
SCORED = ("", "_half", "_first")  # the endings of the figures for `scored_stages`
_FIRST, _FINISHED = 0.2, 0.3  # beyond their even share: one is the hardest stage, and the other counts most


def stage(drawing: Drawing, strokes: int) -> Drawing:
    offsets = drawing.offsets[: strokes + 1]
    return drawing if strokes >= drawing.stroke_count else drawing.take(np.arange(offsets[-1]), offsets)


def changing_strokes(drawing: Drawing) -> Flags:
    """Whether each stroke changes what a classifier is shown, by being among the main strokes so far."""
    fits = drawing.stroke_count <= MAX_STROKES and len(drawing.points) <= MAX_POINTS
    require(fits, f"{drawing.origin} is past the limit of {MAX_STROKES:,} strokes or {MAX_POINTS:,} points.")
    lengths = drawing.stroke_lengths
    return np.tril(lengths >= lengths[:, None], -1).sum(1) < ROWS


def random_stage(drawing: Drawing, rng: Generator) -> Drawing:
    chance, any_stage = rng.random(), int(rng.integers(drawing.stroke_count)) + 1
    return drawing if chance < _FINISHED else stage(drawing, 1 if chance > 1 - _FIRST else any_stage)


def scored_stages(drawing: Drawing) -> list[Drawing]:
    """Finished, half of the strokes rounded up, and the first stroke."""
    return [drawing, stage(drawing, (drawing.stroke_count + 1) // 2), stage(drawing, 1)]
