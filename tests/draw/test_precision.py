"""What rounding the factors of products does to a SketchRNN."""

import pytest
import torch
from support import PAPER, batch, costs_and_gradients, scribbles, tiny_network, tiny_settings

from sketchrnn.nn import tile
from sketchrnn.nn.recurrence import configure
from sketchrnn.nn.shards import cores_lent_to_shards
from sketchrnn.runs.fit import fit

needs_x86 = pytest.mark.skipif(not tile.IS_FAST, reason="needs AVX2")


def errors(network, rounding):
    """Of the costs and of each gradient, as fractions of their sizes."""
    shards = batch(network.eval(), scribbles(80))
    exact = costs_and_gradients(network, torch.stack(network(shards)))
    configure(network, rounding=rounding)
    rounded = costs_and_gradients(network, torch.stack(network(shards)))
    return [(a - b).norm() / b.norm() for a, b in zip(rounded, exact, strict=True) if b.any()]


@pytest.mark.parametrize("has_onednn", [True, False])
def test_bf16_stays_near_float32(has_onednn, monkeypatch):
    monkeypatch.setattr(torch.backends.mkldnn, "enabled", has_onednn)
    found = errors(tiny_network(), torch.bfloat16)
    assert found[0] > 0
    assert all(error < 0.1 for error in found)


@needs_x86
@pytest.mark.parametrize("changes", [{}, PAPER, {"decoder_size": 64}, {"layer_norm": False}, {"cell": "hyper"}])
def test_int16_stays_ten_times_as_near(changes):
    with cores_lent_to_shards():
        found = errors(tiny_network(**changes), torch.int16)
    assert found[0] > 0
    assert all(error < 0.01 for error in found)


def test_without_its_kernels_int16_is_float32(monkeypatch):
    monkeypatch.setattr("sketchrnn.nn.products.IS_FAST", False)
    with cores_lent_to_shards():
        assert not any(errors(tiny_network(), torch.int16))


@needs_x86
def test_a_run_rounds_unless_float32_is_asked_for_and_ends_in_much_the_same_place(tmp_path, monkeypatch):
    monkeypatch.setattr("sketchrnn.nn.shards._cores", lambda: 2)  # one for each shard, on any machine
    auto, exact = (fit(tiny_settings(precision=name), tmp_path / name)["nll"] for name in ("auto", "float32"))
    assert 0 < abs(auto - exact) < 1e-3
