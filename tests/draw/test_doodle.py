"""experiment=doodle, at a tiny size, on the built-in shapes."""

from dataclasses import replace

import numpy as np
import pytest

from sketchrnn import compose, fit, load, write_drawings
from sketchrnn.draw.choosing import dealt
from sketchrnn.ink.transforms import scale, translate
from sketchrnn.synth.shapes import shapes


@pytest.mark.slow
def test_it_recognises_a_first_stroke_of_any_size_and_place_and_finishes_it_so(tmp_path):
    write_drawings(path := tmp_path / "shapes.npz", shapes(600))
    small = "model.decoder_size=64", "batch_size=32", "optim.steps=150", "optim.warmup=10", "optim.rate=0.015"
    fit(compose("experiment=doodle", "dataset=custom", f"dataset.path={path}", "logger=csv", *small), tmp_path / "run")
    model, wholes = load(tmp_path / "run", "cpu"), shapes(60, seed=1)
    firsts = [translate(scale(whole.pick(np.arange(1)), 0.01), 500) for whole in wholes]
    shares = [model.recognises(first) for first in firsts]
    assert model.temperature == 0.2 and sum(shares[0].values()) == pytest.approx(1)
    right = np.mean([next(iter(own)) == whole.label for own, whole in zip(shares, wholes, strict=True)])
    assert right > 2 / len(model.labels)  # twice chance: so short a run varies with the machine's rounding
    sizes = [model.finished_size(first) / (0.01 * whole.size) for first, whole in zip(firsts, wholes, strict=True)]
    assert np.median(sizes) == pytest.approx(1, abs=0.4)
    nameless = replace(firsts[0], label=None)
    assert [whole.label for whole in model.complete(nameless, 4)] == dealt(shares[0], 4)


def test_endings_are_dealt_in_proportion_with_the_likeliest_first():
    assert dealt({"cat": 0.6, "pig": 0.3, "ant": 0.1}, 4) == ["cat", "cat", "cat", "pig"]
