import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import circle, scribbles

from sketchrnn import Drawing, InputError
from sketchrnn.ink import transforms
from sketchrnn.ink.augment import drop_points
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.smooth import smooth
from sketchrnn.ink.stroke3 import from_stroke3

drawings = st.integers(0, 10_000).map(lambda seed: scribbles(1, longest=60, seed=seed)[0])


def test_a_drawing_cannot_be_changed_through_its_arrays():
    points = np.zeros((2, 2))
    drawing = Drawing(points, [0, 2])
    points[0] = 9
    assert not drawing.points.any()
    with pytest.raises(ValueError, match="read-only"):
        drawing.strokes[0][0] = 1


@pytest.mark.parametrize("strokes", [[[(0, np.nan)]], [[(np.inf, 0)]], [[(1, 2, 3)]]])
def test_bad_points_are_refused(strokes):
    with pytest.raises(InputError):
        Drawing.from_strokes(strokes)


def test_stroke3_flags_the_last_point_of_each_stroke():
    drawing = Drawing.from_strokes([[(1, 1), (4, 5)], [(0, 0)]])
    assert drawing.to_stroke3().tolist() == [[1, 1, 0], [3, 4, 1], [-4, -5, 1]]
    assert drawing.length == 5


@given(drawings)
def test_round_trips(drawing):
    points, ends = from_stroke3(drawing.to_stroke3())
    again = Drawing(points, np.append(0, ends))
    assert np.allclose(again.points, drawing.points)
    assert np.array_equal(again.offsets, drawing.offsets)
    assert transforms.reverse(transforms.reverse(drawing)) == drawing
    assert np.allclose(transforms.mirror(drawing).bounds, drawing.bounds)
    assert pickle.loads(pickle.dumps(drawing)) == drawing


def distance_to_line(point, line):
    start, step = line[:-1], np.diff(line, axis=0)
    along = np.clip(((point - start) * step).sum(1) / (step**2).sum(1), 0, 1)
    return np.hypot(*(start + along[:, None] * step - point).T).min()


@given(drawings, st.floats(0.1, 20))
def test_simplifying_moves_no_point_further_than_epsilon(drawing, epsilon):
    for before, after in zip(drawing.strokes, simplify(drawing, epsilon=epsilon).strokes, strict=True):
        assert np.array_equal(before[[0, -1]], after[[0, -1]])
        assert len(after) == 1 or max(distance_to_line(point, after) for point in before) <= epsilon + 1e-9


@given(drawings, st.integers(3, 30))
def test_a_point_budget_keeps_every_stroke(drawing, budget):
    fitted = simplify(drawing, epsilon=0, max_points=budget)
    assert len(fitted.points) == min(budget, len(drawing.points))
    assert fitted.stroke_count == drawing.stroke_count


def test_simplifying_keeps_the_tip_of_a_retraced_stroke():
    spike = Drawing.from_strokes([[(0, 0), (5, 0), (10, 0), (3, 0)]])
    assert simplify(spike).points.tolist() == [[0, 0], [10, 0], [3, 0]]


def test_smoothing_an_octagon_comes_closer_to_its_circle():
    radii = np.hypot(*smooth(Drawing.from_strokes([circle(9)])).points[6:-6].T)
    assert 49 < radii.min() <= radii.max() < 50.5  # the octagon's own edges dip to 46.2


def test_dropping_points_spares_the_ends_of_strokes():
    drawing = Drawing.from_strokes([circle(4), circle(2004)])
    short, long = drop_points(drawing, np.random.default_rng(0), chance=0.1).strokes
    assert len(short) == 4
    assert 1750 < len(long) < 1860
    assert np.array_equal(long[[0, 1, -2, -1]], circle(2004)[[0, 1, -2, -1]])


@pytest.mark.parametrize("turns", [3, 2000])
def test_a_spiral_too_deep_to_split_by_the_book_stays_within_epsilon(turns):
    spiral = Drawing.from_strokes([circle(20 * turns, turns=turns) * np.linspace(0.2, 1, 20 * turns)[:, None]])
    kept = np.flatnonzero(np.isin(spiral.points[:, 0], simplify(spiral, epsilon=2).points[:, 0]))
    span = kept.searchsorted(np.arange(20 * turns)).clip(1)
    start = spiral.points[kept[span - 1]]
    (ax, ay), (bx, by) = (spiral.points[kept[span]] - start).T, (spiral.points - start).T
    assert (abs(ax * by - ay * bx) <= 2 * np.hypot(ax, ay)).all() and len(kept) < 15 * turns


@given(st.integers(0, 2**32))
def test_stroke_3_and_padded_stroke_5_give_the_drawing_back(seed):
    (drawing,) = scribbles(1, seed=seed)
    five = drawing.to_stroke5()
    assert (five[:, 2:].sum(1) == 1).all() and five[:, 3].sum() == drawing.stroke_count
    padded = np.vstack([five, five[-1:].repeat(3, 0)])
    for again in (Drawing.from_stroke3(drawing.to_stroke3()), Drawing.from_stroke5(padded)):
        assert np.allclose(again.points, drawing.points) and again.offsets.tolist() == drawing.offsets.tolist()
