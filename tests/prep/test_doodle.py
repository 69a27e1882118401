import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import circle, public, scribble

from sketchrnn import Drawing, encode_doodle, read_drawings, simplify_doodle
from sketchrnn.ink.transforms import scale, translate


def test_raw_drawings_become_googles_own_simplified_ones():
    twins = {d.source.split("#")[1]: d for d in read_drawings(public("quickdraw/simplified-344-classes.ndjson.gz"))}
    raw = read_drawings(public("quickdraw/raw-twins.ndjson.gz"))
    pairs = [(simplify_doodle(drawing), twins[drawing.source.split("#")[1]]) for drawing in raw]
    strokes = [np.array_equal(*both) for a, b in pairs for both in zip(a.strokes, b.strokes, strict=True)]
    assert np.mean([ours.digest == theirs.digest for ours, theirs in pairs]) > 0.94
    assert np.mean(strokes) > 0.985


@given(st.integers(0, 1000), st.sampled_from([4, 3, 0.01]))
def test_size_and_place_do_not_change_the_simplified_drawing(seed, zoom):
    raw = scribble(np.random.default_rng(seed), 40)
    simple = simplify_doodle(raw)
    assert simple == simplify_doodle(translate(scale(raw, zoom), (7, -90)))
    assert simple.points.min() >= 0 and 240 < simple.size <= 255


def test_the_classic_rows_begin_with_a_position_and_flag_each_strokes_start():
    rows = encode_doodle(Drawing.from_strokes([[(10, 30), (110, 30)], [(60, 10), (60, 50)]]))
    assert rows.shape == (200, 3) and not rows[4:].any()
    assert np.allclose(rows[:4], [(0, 0.2, 1), (1, 0, 0), (-0.5, -0.2, 1), (0, 0.4, 0)], atol=0.005)


@pytest.mark.parametrize("rings", [40, 300])
def test_a_long_drawing_is_simplified_further_and_not_cut(rings):
    strokes = [circle(40, 30 + i % 7, (i * 200 / rings, 0)) for i in range(rings)]
    rows = encode_doodle(Drawing.from_strokes(strokes))
    assert rows[:, 2].sum() == min(rings, 200)
    assert rows[:, 0].sum() > 0.9
