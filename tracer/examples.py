"""What each network learns from."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from sketchrnn.ink.drawing import Flags
from sketchrnn.prep import page, writing
from tracer.notes import notebook_page
from tracer.real_pages import sample_window
from tracer.scene import compose_real_scene, scene
from tracer.subjects import Subjects

Example = NDArray[np.uint8]  # (side, side, 5): red, green, blue, the target, and how much each pixel matters
USUAL = 85  # how much most pixels matter
_WINDOW = 320
_REAL_FRACTION = 0.2


def page_example(rng: Generator, subjects: Subjects) -> Example:
    made, size = scene(rng, subjects, side=int(rng.integers(260, 380))), (page.SIDE, page.SIDE)
    pixels, mask = (Image.fromarray(part).resize(size) for part in (made.pixels, (255 * made.page).astype(np.uint8)))
    return np.dstack([np.asarray(pixels), np.asarray(mask), np.full(size, USUAL, np.uint8)])


def ink_example(rng: Generator, subjects: Subjects) -> Example:
    if subjects.real_pages and rng.random() < _REAL_FRACTION:
        side = int(rng.integers(800, 1900))
        real_page = subjects.real_pages[int(rng.integers(len(subjects.real_pages)))]
        real = sample_window(real_page, rng, side=side, window=_WINDOW)
        made = compose_real_scene(rng, subjects, real, side=side)
        weights = USUAL * real.is_known
    else:
        made = scene(rng, subjects, side=int(rng.integers(550, 1900)), window=_WINDOW)
        # From a window alone, veins in a marble desk cannot be told from ink. Finding the page deals with those.
        weights = USUAL * (0.1 + 0.9 * made.near_page)
    # A dot, or the eye of a loop, is few pixels and matters much.
    weights[ndimage.maximum_filter(_small_parts(made.ink > 0.5) | _small_parts(made.ink <= 0.5), 5)] *= 3
    weights /= 1 + 8 * made.ink.mean()  # or a few broad markers would outweigh all the fine lines
    return np.dstack([made.pixels, 255 * made.ink, weights]).astype(np.uint8)


def _small_parts(mask: Flags) -> Flags:
    labels, _ = ndimage.label(mask)
    areas = np.bincount(labels.ravel())
    return mask & ((areas > 3) & (areas < 200))[labels]


def writing_example(rng: Generator, subjects: Subjects) -> Example:
    text, figures = notebook_page(rng, subjects)
    dots = writing.dotted(text.then(figures))
    is_text = writing.coverage(dots.points[: dots.offsets[text.stroke_count]]) > 0
    inked = writing.coverage(dots.points) > 0
    return np.dstack([np.asarray(writing.picture_of(dots)), 255 * is_text, 255 * inked]).astype(np.uint8)
