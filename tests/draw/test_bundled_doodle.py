"""The bundled `doodle`, and how a model with classes finishes a beginning."""

import numpy as np
import pytest
from support import circle, public

from sketchrnn import Drawing, load, read_drawings
from sketchrnn.guess.critic import clearness
from sketchrnn.guess.metrics import recognised_share
from sketchrnn.ink.transforms import scale, translate
from sketchrnn.runs.load import locate

EARS = [(-78, -56), (-80, -135), (-25, -86)], [(25, -86), (78, -138), (80, -54)]
HEAD = Drawing.from_strokes([circle(40, 100)[:, ::-1] * (-1, -0.88), *EARS])


@pytest.fixture(scope="module")
def doodle():
    return load("doodle", "cpu")


def test_it_is_small_and_draws_every_class_recognisably(doodle):
    assert locate("doodle").stat().st_size < 10e6 and len(doodle.labels) == 34
    assert recognised_share(load("guess"), doodle.sample(200)) > 0.85


def test_a_head_with_ears_is_finished_as_a_cat_at_any_size_and_place(doodle):
    shares = doodle.recognises(HEAD)
    assert next(iter(shares)) == "cat" and sum(shares.values()) == pytest.approx(1)
    for given in (HEAD, translate(scale(HEAD, 0.01), 500)):
        wholes = doodle.complete(given, 8)
        assert wholes[0].label == "cat" and all(np.array_equal(w.points[:46], given.points) for w in wholes)
        assert 1 <= np.median([whole.size for whole in wholes]) / given.size < 1.8


@pytest.mark.slow
def test_real_first_strokes_are_finished_as_what_they_were_meant_to_be(doodle):
    firsts = [d.pick(np.arange(1)) for d in read_drawings(public("quickdraw/mixed-dev.ndjson.gz"))[::50]]
    assert recognised_share(load("guess"), [doodle.complete(first, 1)[0] for first in firsts]) > 0.75


def test_it_chooses_the_clearest_of_each_class_in_its_share_and_keeps_doing_so_once_exported(doodle, shell):
    drawn = doodle.sample(12, 0.8, label="duck") + doodle.sample(4, label="apple")
    best, guesser = doodle.best(drawn, 4), load("guess")
    assert sorted(drawing.label for drawing in best) == ["apple", "duck", "duck", "duck"]
    assert clearness(guesser, [d for d in best if d.label == "duck"]).min() > np.median(clearness(guesser, drawn[:12]))
    shell("sketchrnn", "export", "doodle", "--out", "a.ckpt")
    assert load("a.ckpt").best(drawn, 4) == best
