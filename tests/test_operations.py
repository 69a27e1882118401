"""The contract that every operation on a drawing keeps."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support import scribbles

from sketchrnn import Drawing, simplify_doodle, split_lines
from sketchrnn.ink import transforms
from sketchrnn.ink.augment import Augment
from sketchrnn.ink.resample import resample, subdivide
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.smooth import smooth
from sketchrnn.prep.gaps import close_gaps
from sketchrnn.prep.join import join
from sketchrnn.prep.level import level
from sketchrnn.prep.retrace import retrace
from sketchrnn.prep.separate import separate
from sketchrnn.prep.splice import splice

EVERY_AUGMENTATION = Augment(
    scale=0.2,
    drop=0.3,
    rotate=10,
    mirror=True,
    reverse=True,
    warp=0.1,
    simplify=0.01,
    refit=True,
    restart=True,
    reroute=0.5,
    slant=0.2,
    shift=0.02,
    jitter=0.01,
    flip=0.5,
)
OPERATIONS = {
    "translate": partial(transforms.translate, by=(3, 4)),
    "scale": partial(transforms.scale, by=2),
    "rescale": partial(transforms.rescale, size=200),
    "centre": partial(transforms.centre, box=100, margin=5),
    "rotate": partial(transforms.rotate, degrees=30),
    "mirror": transforms.mirror,
    "reverse": transforms.reverse,
    "simplify": simplify,
    "budget": partial(simplify, max_points=5),
    "smooth": smooth,
    "subdivide": partial(subdivide, spacing=2),
    "resample": partial(resample, spacing=2),
    "doodle": simplify_doodle,
    "level": level,
    "lines": split_lines,
    "join": join,
    "splice": splice,
    "retrace": retrace,
    "close_gaps": close_gaps,
    "separate": separate,
    "augment": lambda drawing: EVERY_AUGMENTATION(drawing, np.random.default_rng(2)),
}
SHAPES = {
    "empty": Drawing.from_strokes([]),
    "dot": Drawing.from_strokes([[(5, 5)]]),
    "flat": Drawing.from_strokes([[(0, 3), (50, 3), (50, 3), (100, 3)]]),
    "random": scribbles(1, longest=80, seed=3)[0],
}
KNOWN = {"label": "cat", "text": "meow", "writer": "ann", "source": "page 1"}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_keeps_the_ink_the_notes_and_its_input(name, shape):
    given = replace(SHAPES[shape], times=np.arange(len(SHAPES[shape].points)), **KNOWN)
    before = replace(given)
    result = OPERATIONS[name](given)
    assert given == before
    assert result or not given.stroke_count
    for drawing in result if isinstance(result, list) else [result]:
        assert {note: getattr(drawing, note) for note in KNOWN} == KNOWN
        assert len(drawing.times) == len(drawing.points)
        assert bool(len(drawing.points)) == bool(len(given.points))
