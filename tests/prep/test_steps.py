import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import circle, public, stray_length

from sketchrnn import Drawing, read_drawings
from sketchrnn.ink.transforms import rescale
from sketchrnn.prep.join import join
from sketchrnn.prep.retrace import retrace
from sketchrnn.prep.separate import separate
from sketchrnn.prep.splice import splice


def page(seed):
    rng = np.random.default_rng(seed)
    marks = (rng.uniform(0, 100, 2) + rng.normal(0, 8, (rng.integers(1, 6), 2)).cumsum(0) for _ in range(seed % 30 + 1))
    return Drawing.from_strokes(marks)


pages = st.integers(0, 10_000).map(page)


def lines(drawing):
    return [stroke.tolist() for stroke in drawing.strokes]


def either_way(strokes):
    return sorted(min(stroke, stroke[::-1]) for stroke in strokes)


@given(pages)
def test_join_is_the_plain_greedy_algorithm(drawing):
    strokes = lines(drawing)
    while len(strokes) > 1:
        gap, i, j, a, b = min(
            (np.hypot(*np.subtract(a[-1], b[0])), i, j, a, b)
            for i, j in itertools.combinations(range(len(strokes)), 2)
            for a in (strokes[i], strokes[i][::-1])
            for b in (strokes[j], strokes[j][::-1])
        )
        if gap >= 15:
            break
        strokes = [stroke for k, stroke in enumerate(strokes) if k not in (i, j)] + [a + b]
    joined = join(drawing, max_gap=15)
    assert joined.stroke_count == len(strokes)
    assert joined.length == pytest.approx(Drawing.from_strokes(strokes).length)


def test_join_reverses_as_needed_and_takes_a_crowd_of_equal_ends():
    assert lines(join(Drawing.from_strokes([[(0, 0), (50, 0)], [(99, 0), (52, 0)]]))) == [
        [[0, 0], [50, 0], [52, 0], [99, 0]]
    ]
    assert join(Drawing.from_strokes([[(0, 0), (1, 1)]] * 5000)).stroke_count == 1


def test_splice_puts_the_shorter_stroke_at_the_cheapest_point():
    long, short = [(0, 0), (50, 0), (100, 0)], [(58, 5), (52, 5)]
    assert either_way(lines(splice(Drawing.from_strokes([short, long])))) == [
        [[0, 0], [50, 0], [52, 5], [58, 5], [100, 0]]
    ]
    assert splice(Drawing.from_strokes([short, long]), max_detour=14).stroke_count == 2


@given(pages)
def test_splice_keeps_every_point_and_leaves_no_near_stroke(drawing):
    spliced = splice(drawing)
    assert sorted(spliced.points.tolist()) == sorted(drawing.points.tolist())
    for a, b in itertools.combinations(spliced.strokes, 2):
        costs = [
            np.linalg.norm(host[:, None] - guest[[0, -1]], axis=2).sum(1).min() for host, guest in ((a, b), (b, a))
        ]
        assert max(costs) >= 40


def test_separate_keeps_eyes_and_flat_strokes_and_drops_a_page_number():
    face = [circle(30, 45, (50, 50)), [(35, 40)], circle(8, 2, (65, 40)), [(35, 70), (65, 70)]]
    figures = separate(Drawing.from_strokes([*face, [(110, 150), (200, 150)], circle(8, 4, (190, 195))]))
    assert [(figure.stroke_count, figure.size) for figure in figures] == [(4, 200), (1, 200)]


def test_separate_keeps_a_sheet_of_small_doodles():
    doodles = [circle(9, 5, (20 * i, 20 * j)) for i in range(10) for j in range(10)]
    assert len(separate(Drawing.from_strokes(doodles), near=0.05)) == 100


def test_retrace_goes_back_over_the_least_ink():
    cross = retrace(Drawing.from_strokes([[(0, 50), (200, 50)], [(100, 40), (100, 70)]]))
    assert cross.stroke_count == 1
    assert cross.length == pytest.approx(200 + 2 * 30, abs=3)
    assert sorted(cross.points[[0, -1], 0]) == [0, 200]


def test_retrace_goes_straight_through_a_crossing():
    loop = [[(0, 0), (50, 50)], [(50, 50), (100, 100), (0, 100), (50, 50)], [(50, 50), (100, 0)]]
    assert either_way(lines(retrace(Drawing.from_strokes(loop)))) == [[[0, 0], [100, 100], [0, 100], [100, 0]]]


def test_retrace_bridges_narrow_gaps_only_and_spares_dots():
    marks = [[(0, 0), (100, 0)], [(50, 6), (50, 90)], [(150, 0), (150, 90)], [(20, 5)]]
    assert sorted(retrace(Drawing.from_strokes(marks)).stroke_lengths.round(-1)) == [0, 90, 240]


@given(pages)
def test_retrace_loses_no_ink_and_leaves_one_stroke_when_all_may_be_bridged(drawing):
    traced = retrace(drawing, max_gap=1000)
    assert (traced.stroke_lengths > 0).sum() == min(1, (drawing.stroke_lengths > 0).sum())
    assert stray_length(drawing, traced) == 0


@pytest.mark.slow
def test_retrace_hardly_strays_from_real_pages():
    real = [rescale(page, size=200) for page in read_drawings(public("sketches/look_f16.npz"), "valid")]
    traced = [retrace(page) for page in real]
    assert sum(map(stray_length, traced, real)) <= 0.01 * sum(page.length for page in real)
    assert np.mean([page.stroke_count <= 6 for page in traced]) >= 0.98
