"""Telling figures from their neighbors, captions and specks, and which gaps get a bridge."""

from functools import reduce
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photos import FIGURES
from scipy.spatial.distance import cdist
from support import circle, stray_length, write

from sketchrnn import Drawing
from sketchrnn.ink.resample import resample
from sketchrnn.ink.transforms import centre, rescale, translate
from sketchrnn.prep.figures import find_figures
from sketchrnn.prep.gaps import close_gaps
from sketchrnn.prep.marks import label_marks
from sketchrnn.prep.recipe import Recipe

RECIPE = Recipe.load("sketchbook")


def build_page(*drawings):
    return Drawing.from_strokes(reduce(Drawing.then, drawings).strokes)


def fit_into(drawing, left, top, width, height):
    return translate(centre(drawing, box=(width, height), margin=0), (left, top))


def build_leaning_line(left, loop_count=9):
    """A looping line that is 30 units wide and leans by 60, so that its box overlaps its neighbor's."""
    progress = np.linspace(0, 1, 400)
    angles = 2 * np.pi * loop_count * progress
    x = left + 60 * progress + 15 * np.cos(angles)
    y = 170 * progress + 15 * np.sin(angles)
    return Drawing.from_strokes([np.column_stack([x, y])])


def test_neighbors_with_overlapping_boxes_are_separate_drawings():
    expected = [build_leaning_line(0), build_leaning_line(42, loop_count=8)]
    actual = [piece.on_page for piece in RECIPE(build_page(*expected)).pieces if not piece.reason]
    assert len(actual) == 2
    assert [stray_length(*pair, 2) for pair in zip(actual, expected, strict=True)] == [0, 0]


def test_marks_within_one_outline_are_one_figure():
    outline = Drawing.from_strokes([circle(40, 150, (50, 85))])
    figures, specks = find_figures(
        rescale(build_page(build_leaning_line(0), build_leaning_line(42), outline), size=200)
    )
    assert [figure.stroke_count for figure in figures] == [3]
    assert specks == []


def test_speck_within_the_box_is_set_aside_and_an_eye_stays():
    face = Drawing.from_strokes([circle(40, 100, (100, 100)), [(70, 80)], [(130, 80)]])
    speck = Drawing.from_strokes([[(4, 4), (6, 7)]])
    assert find_figures(build_page(face, speck)) == ([face], [speck])


@pytest.mark.parametrize(("text", "box"), [("MIGHT I SUGGEST", (-12, 135, 45, 8)), ("47", (-12, 172, 9, 7))])
def test_writing_within_the_box_is_set_aside(text, box):
    figure = build_leaning_line(0)
    pieces = RECIPE(build_page(figure, fit_into(write(text), *box))).pieces
    (kept,) = [piece.on_page for piece in pieces if not piece.reason]
    assert stray_length(kept, figure, 2) == 0
    assert len(pieces) > 1


@pytest.mark.parametrize("index", range(len(FIGURES)))
def test_face_keeps_its_features_and_gains_no_bridge(index):
    expected = rescale(FIGURES[index], size=200)
    (actual,) = RECIPE(expected).kept
    assert stray_length(expected, actual, 1.5) == 0
    assert stray_length(actual, expected, 1.5) < 0.002 * expected.length


def test_close_gaps_joins_a_line_that_skipped():
    dashes = Drawing.from_strokes([[(0, 0), (40, 1)], [(90, 4), (44, 1)], [(95, 4), (140, 9)]])
    (actual,) = close_gaps(dashes).strokes
    assert actual[:, 0].tolist() == [0, 40, 44, 90, 95, 140]


def test_hatching_stays_apart():
    hatching = Drawing.from_strokes([[(0, y), (200, y + 20)] for y in range(0, 100, 4)])
    assert close_gaps(hatching) == hatching
    assert [piece.drawing.stroke_count for piece in RECIPE(hatching).pieces] == [25]


def build_random_strokes(seed):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(0, 200, (int(rng.integers(2, 25)), 2))
    return Drawing.from_strokes(start + rng.normal(0, 12, (rng.integers(1, 8), 2)).cumsum(0) for start in starts)


@given(st.integers(0, 2**32))
@settings(max_examples=25)
def test_find_figures_partitions_the_strokes(seed):
    page = build_random_strokes(seed)
    figures, specks = find_figures(page)
    actual = sorted(stroke.tobytes() for part in figures + specks for stroke in part.strokes)
    assert actual == sorted(stroke.tobytes() for stroke in page.strokes)


@given(st.integers(0, 2**32))
@settings(max_examples=25)
def test_marks_are_never_closer_than_a_fraction_of_the_gap(seed):
    page = build_random_strokes(seed)
    samples = resample(page, spacing=1)
    marks = label_marks(page, gap_fraction=0.04).repeat(np.diff(samples.offsets))
    distances = cdist(samples.points, samples.points)[marks[:, None] != marks]
    assert distances.min(initial=np.inf) > 0.01 * page.size


@pytest.mark.parametrize("text", ["o o", "12"])
def test_letter_shapes_within_an_outline_stay(text):
    page = build_page(Drawing.from_strokes([circle(40, 100, (100, 100))]), fit_into(write(text), 80, 60, 40, 12))
    (piece,) = RECIPE(page).pieces
    assert stray_length(page, piece.on_page, 2) == 0


@pytest.mark.parametrize(("step", "expected_count"), [((130, 0), 3), ((90, 110), 3), ((10, 130), 1)])
def test_faces_on_one_line_are_cut_apart_unless_they_are_stacked(step, expected_count):
    faces = [fit_into(FIGURES[0], *np.multiply(step, index), 60, 70) for index in range(3)]
    links = [
        [face.points[(face.points @ step).argmax()], after.points[(after.points @ step).argmin()]]
        for face, after in pairwise(faces)
    ]
    page = rescale(build_page(*faces, Drawing.from_strokes(links)), size=200)
    figures, _ = find_figures(page)
    assert len(figures) == expected_count
    assert sum(figure.length for figure in figures) == pytest.approx(page.length, abs=2)
