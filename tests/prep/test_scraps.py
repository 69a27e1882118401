from dataclasses import replace
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from photos import FIGURES
from support import FACE, circle, scribble, stray_length, write

from sketchrnn import Drawing
from sketchrnn.ink.smooth import smooth
from sketchrnn.ink.transforms import centre, rotate, translate
from sketchrnn.prep.duplicates import originals
from sketchrnn.prep.recipe import Recipe
from sketchrnn.synth.shapes import shapes

RECIPE = Recipe.load("sketchbook")
STAR = Drawing.from_strokes([circle(11) * np.resize([1, 0.4], 11)[:, None]])
SIMPLE = {
    "star": STAR,
    "smiley": Drawing.from_strokes(FACE),
    "triangle": Drawing.from_strokes([circle(4)]),
    "cross": Drawing.from_strokes([[(0, 0), (9, 9)], [(9, 0), (0, 9)]]),
}
STICKS = [[(0, 0), (300, 4)], [(0, 0), (150, 20), (300, 0)], [(0, 0), (0, 200), (300, 200)], circle(9, turns=0.4)]


def at(drawing, x, y, width, height=None):
    return translate(centre(drawing, box=(width, height or width), margin=0), (x, y))


def page_of(*drawings):
    return replace(reduce(Drawing.then, drawings), text=None, label=None)


def reasons(page):
    return sorted(piece.reason or "kept" for piece in RECIPE(page).pieces)


def notes(lines):
    texts = ["the garden gate was open", "bring some bread and cheese", "we walked along the river"]
    return page_of(*(at(write(texts[row % 3], row), 0, 70 * row, 600, 50) for row in range(lines)))


@pytest.mark.parametrize("name", SIMPLE)
def test_a_simple_drawing_is_kept_alone_and_in_rows(name):
    assert reasons(SIMPLE[name]) == ["kept"]
    sheet = page_of(*(at(rotate(SIMPLE[name], degrees=7 * i), i % 6 * 100, i // 6 * 100, 65) for i in range(30)))
    assert reasons(sheet) == ["kept"] * 30


@pytest.mark.parametrize("stick", STICKS, ids=range(len(STICKS)))
def test_a_stick_is_a_fragment_alone_or_beside_a_figure(stick):
    stick = Drawing.from_strokes([stick])
    assert reasons(stick) == ["a fragment"]
    assert reasons(page_of(at(FIGURES[0], 0, 0, 300), at(stick, 0, 400, 200))) == ["a fragment", "kept"]


@pytest.mark.parametrize("degrees", [0, 5, 90, 180])
def test_a_page_of_writing_is_set_aside_in_one_piece(degrees):
    assert reasons(rotate(notes(9), degrees=degrees)) == ["writing"]


def test_a_figure_among_notes_is_kept_and_ink_with_a_text_is_not_judged():
    (figure,) = RECIPE(page_of(notes(5), at(FIGURES[0], 150, 400, 300))).kept
    assert stray_length(figure, FIGURES[0], 2) == 0
    assert "writing" not in reasons(replace(notes(3), text="three lines"))


def test_what_is_set_aside_is_finished_as_if_it_were_kept():
    page = page_of(at(FIGURES[0], 0, 0, 300), at(SIMPLE["smiley"], 400, 0, 200))
    strict = replace(RECIPE, steps=(*RECIPE.steps[:3], ("filter", {"max_strokes": 1}), *RECIPE.steps[3:]))
    (smiley,) = [piece for piece in strict(page).pieces if piece.reason == "more than 1 strokes"]
    kept = RECIPE(page).kept[1]
    assert len(smiley.drawing.points) == len(kept.points) and stray_length(smiley.drawing, kept, 2) == 0
    assert np.allclose(smiley.on_page.bounds, [(400, 0), (600, 200)], atol=2)


def tangles(count):
    return [smooth(scribble(np.random.default_rng(seed), 70, 2)) for seed in range(count)]


@given(st.integers(0, 2**32), st.sampled_from([0, 90, 180]))
def test_a_second_scan_is_found_however_it_lay(seed, degrees):
    rng, figures = np.random.default_rng(seed), tangles(5)
    which = int(rng.integers(5))
    again = rotate(figures[which], degrees=degrees + rng.uniform(-3, 3))
    again = again.moved(again.points * rng.uniform(2.8, 3.2, 2) + rng.normal(0, 0.3, again.points.shape))
    assert originals([*figures, again]) == {5: which}


def test_smileys_from_one_stencil_are_no_second_scans():
    def smiley(rng):
        eyes = [circle(20, 15, rng.normal((x, 160))) for x in (150, 250)]
        return Drawing.from_strokes([FACE[0], FACE[3] + rng.normal(0, 1, 2), *eyes])

    assert originals([smiley(np.random.default_rng(seed)) for seed in range(6)]) == {}


def test_drawings_that_are_merely_alike_are_no_second_scans():
    assert originals([*shapes(120), *FIGURES, *(rotate(STAR, degrees=turn / 2) for turn in range(10))]) == {}
