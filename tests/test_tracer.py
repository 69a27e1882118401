"""The code that trains the bundled tracing networks."""

import numpy as np
import pytest
import torch
from photos import FIGURES, blank, drawn
from PIL import Image, ImageDraw

from sketchrnn.nn.convolution import channels_last
from sketchrnn.prep import unet
from sketchrnn.synth.shapes import shapes
from tracer import train
from tracer.examples import ink_example
from tracer.network import UNet
from tracer.real_pages import load_real_pages
from tracer.subjects import Subjects

NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 192, 3), np.uint8))


def compute_torch_logits(network):
    return network.eval()(channels_last(torch.from_numpy(unet.features(NOISE))[None]))[0].detach().numpy()


@pytest.fixture(scope="module")
def subjects():
    return Subjects(shapes(6), figures=FIGURES)


@pytest.fixture(scope="module")
def real_pages(tmp_path_factory):
    directory = tmp_path_factory.mktemp("scans")
    scan = drawn(blank("white"), FIGURES[0], pen=2)
    for y in range(30, 950, 40):
        ImageDraw.Draw(scan).line((0, y + 5, 45, y), "black", 7)
    scan.save(directory / "bound.png")
    drawn(blank("#d0d0d0"), FIGURES[0]).save(directory / "gray.png")
    return load_real_pages(sorted(directory.iterdir()))


@pytest.mark.parametrize("target", train.TARGETS)
def test_numpy_runs_a_trained_network_as_torch_does(target, subjects, tmp_path, monkeypatch):
    options = train.TrainOptions(steps=2, out=tmp_path / "new.npz", lr=0.01, batch_size=2, reuse=1)
    expected = compute_torch_logits(train.train_network(target, subjects, options))

    bundled = {name: values.shape for name, values in unet._weights(target).items()}
    monkeypatch.setattr(unet, "BUNDLED", tmp_path)
    monkeypatch.setattr(unet, "_weights", unet._weights.__wrapped__)
    assert np.allclose(unet.segment("new", NOISE), expected, atol=0.01 * expected.std() + 1e-3)
    assert {name: values.shape for name, values in unet._weights("new").items()} == bundled


def test_fine_tuning_starts_from_the_bundled_function():
    network = UNet(train.TARGETS["ink"][1])
    network.load_arrays(unet._weights("ink"))
    assert np.allclose(compute_torch_logits(network), unet.segment("ink", NOISE), atol=1e-2)


def test_pseudo_labels_mark_the_pen_and_not_the_binding(real_pages):
    (page,) = real_pages  # the gray one is skipped
    darkness, is_pen, is_known = np.moveaxis(np.asarray(page) > 127, 2, 0)
    is_binding = darkness & (np.arange(page.width) < 100)
    assert not is_pen[is_binding].any()
    assert is_known[is_binding].all()
    assert is_pen[darkness & ~is_binding].mean() > 0.99


def test_ink_examples_depend_only_on_the_seed(subjects, real_pages, monkeypatch):
    monkeypatch.setattr(subjects, "real_pages", real_pages)
    first, second = ([ink_example(np.random.default_rng(seed), subjects) for seed in range(12)] for _ in range(2))
    assert np.array_equal(first, second)
    assert 0 < np.mean(first, axis=(0, 1, 2))[3] < 64
