import numpy as np
import pytest
from support import circle, paint, stray_length

from sketchrnn import Drawing
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.smooth import smooth
from sketchrnn.synth.tracers import trace_glyph

LOOPED_L = smooth(
    Drawing.from_strokes([[(60, 340), (190, 220), (250, 80), (200, 40), (150, 130), (180, 300), (330, 340)]])
)


def traced(strokes):
    return trace_glyph(np.array(paint(strokes, pen=10, mode="L")) < 128)


def visits(drawing, places):
    """The places, in the order that the pen passes them."""
    near = np.linalg.norm(subdivide(drawing, spacing=2).points[:, None] - np.array(list(places.values())), axis=2) < 14
    names = [list(places)[i] for i in near.nonzero()[1]]
    return [name for name, before in zip(names, [None, *names], strict=False) if name != before]


def test_a_looped_l_is_one_stroke_that_goes_in_up_round_down_and_out():
    ink = traced(LOOPED_L.strokes)
    places = {"in": (60, 340), "up": (250, 80), "round": (200, 40), "down": (150, 130), "out": (330, 340)}
    assert ink["loops"].stroke_count == 1 and visits(ink["loops"], places) == list(places)
    assert ink["simple"].stroke_count > 1


def test_the_simple_tracer_goes_over_nothing_twice_and_the_other_comes_back_down_a_stem():
    strokes = [[(40, 300), (360, 300)], [(200, 300), (200, 60)]]
    ink = traced(strokes)
    assert (ink["simple"].stroke_count, ink["loops"].stroke_count) == (2, 1)
    assert [ink[name].length for name in ("simple", "loops")] == pytest.approx([560, 800], rel=0.04)
    halfway = subdivide(ink["loops"], spacing=1).points
    going, coming = halfway[abs(halfway[:, 1] - 180) < 1][[0, -1], 0]
    assert 2 < going - coming < 10


def test_of_two_branches_it_takes_the_one_reaching_less_far_right_first():
    for up, down in ((150, 260), (260, 150)):
        ink = traced(
            [[(20, 200), (380, 200)], [(200, 200), (200, 120), (up, 40)], [(200, 200), (200, 280), (down, 360)]]
        )
        main = ink["loops"]
        order = visits(main, {"up": (up, 40), "down": (down, 360)})
        assert order == (["up", "down"] if up < down else ["down", "up"]) or main.stroke_count == 2


@pytest.mark.parametrize(
    ("strokes", "count"),
    [
        ([circle(60, 100, (200, 200))], 1),
        ([[(80, 80), (320, 320)], [(320, 80), (80, 320)]], 2),
        ([[(200, 150), (200, 350)], [(200, 80)]], 2),
        ([circle(60, 80, (200, 250)), [(280, 250), (280, 30)]], 1),
    ],
    ids=["o", "x", "i", "d"],
)
def test_both_tracers_cover_a_letter_and_stay_on_it(strokes, count):
    ink, letter = traced(strokes), Drawing.from_strokes(strokes)
    assert ink["loops"].stroke_count == count
    assert all(stray_length(a, b, within=9) == 0 for each in ink.values() for a, b in ((each, letter), (letter, each)))
