import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import PAPER, batch, circle, scribbles, tiny_network

from sketchrnn import Drawing, InputError
from sketchrnn.draw import sampler
from sketchrnn.draw.architecture import Habits
from sketchrnn.draw.config import DrawSettings, Objective
from sketchrnn.draw.metrics import metrics
from sketchrnn.draw.model import SketchRNN
from sketchrnn.draw.module import DrawModule
from sketchrnn.draw.network import Losses, Network
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.stroke3 import to_stroke3
from sketchrnn.ink.transforms import scale


@pytest.mark.parametrize("changes", [{}, PAPER, {"encoder": False}, {"layer_norm": False}])
def test_a_drawing_costs_the_same_alone_and_among_longer_ones(changes):
    model, drawings = SketchRNN(tiny_network(**changes)), scribbles(40)
    alone = torch.cat([torch.stack(model.losses([drawing])) for drawing in drawings], 1)
    torch.testing.assert_close(torch.stack(model.losses(drawings)), alone, atol=1e-3, rtol=1e-5)


def test_shards_give_the_gradient_of_the_whole_batch():
    network, drawings = tiny_network(dropout=0.0), scribbles(21)
    weights = torch.arange(21.0)

    def gradient(shards):
        loss = (sum(network(batch(network, drawings, shards))[:3]) * weights).mean() / 100
        return torch.autograd.grad(loss, list(network.parameters()))

    torch.testing.assert_close(gradient(3), gradient(1), atol=1e-4, rtol=1e-4)


def test_two_passes_with_one_z_differ_only_in_training_mode():
    network = tiny_network()
    shards = batch(network, scribbles(5))
    assert not torch.equal(network.train()(shards).offsets, network(shards).offsets)
    assert torch.equal(network.eval()(shards).offsets, network(shards).offsets)


def test_each_point_and_one_end_token_are_scored():
    network = tiny_network().eval()
    network.head.weight.data[:3] = network.head.bias.data[:3] = 0
    losses = network(batch(network, scribbles(9)))
    torch.testing.assert_close(losses.pen, (losses.points + 1) * math.log(3))


def test_costs_are_in_the_datas_own_units():
    network, drawings = tiny_network(encoder=False), scribbles(5)
    before = SketchRNN(network).losses(drawings)
    larger = Network(network.config, Habits.of(Drawings([scale(drawing, 10) for drawing in scribbles(20)])))
    larger.load_state_dict(network.state_dict())
    after = SketchRNN(larger).losses([scale(drawing, 10) for drawing in drawings])
    torch.testing.assert_close(after.offsets, before.offsets + 2 * math.log(10) * before.points, rtol=1e-5, atol=1e-3)


def test_only_whole_numbers_get_noise_and_it_is_seeded():
    real = Drawing.from_strokes([circle(200)])
    whole = real.moved(real.points.round())
    exact, noisy, again = tiny_network().encoding.held_out([real, whole, whole])
    assert np.array_equal(exact.rows, to_stroke3(real))
    assert np.array_equal(noisy.rows, again.rows)
    assert 0.45 < abs(noisy.rows - to_stroke3(whole)).max() <= 0.5


def test_magentas_terms_divide_by_the_data_sets_longest_drawing_and_floor_the_kl():
    network = tiny_network().eval()
    network.habits = replace(network.habits, scale=1.0, longest=250)
    losses = network(batch(network, scribbles(4)))
    objective, means = Objective(per="longest", kl_floor=0.2, free_nats=0), Losses(*torch.stack(losses).mean(1))
    module = DrawModule(SketchRNN(network), DrawSettings(objective=objective))
    reconstruction, kl = module.terms(means)
    torch.testing.assert_close(reconstruction, (losses.offsets + losses.pen).sum() / (4 * 250))
    assert kl.item() == pytest.approx(0.2)
    assert module.terms(means._replace(kl=torch.tensor(6.0)))[1] == 1


def test_sampling_is_seeded_and_a_drawing_does_not_depend_on_its_batch():
    model = SketchRNN(tiny_network())
    many = model.sample(40, 0.8, seed=3)
    assert many == model.sample(40, 0.8, seed=3) != model.sample(40, 0.8, seed=4)
    assert len({len(drawing.points) for drawing in many}) > 3
    for alone, together in zip(model.sample(3, 0.8, seed=3), many, strict=False):
        assert np.allclose(alone.points, together.points, atol=1e-2)


def test_only_the_papers_model_lifts_its_pen_less_when_cool():
    shares = []
    for changes in ({}, PAPER):
        network = tiny_network(**changes)
        network.head.weight.data[:3], network.head.bias.data[:3] = 0, torch.tensor([0.8, 0.2, 1e-9]).log()
        shares.append(np.mean([d.lifts[:-1] for d in SketchRNN(network).sample(50, 0.5, max_points=100)]))
    assert shares == pytest.approx([0.2, 0.04 / 0.68], abs=0.02)


def test_a_drawing_longer_than_any_trained_on_encodes_and_decodes():
    model = SketchRNN(tiny_network())
    drawings = [Drawing.from_strokes([circle(90)]), *scribbles(20)]
    z = model.encode(drawings)
    assert z.shape == (21, 6)
    assert np.allclose(z[0], model.encode(drawings[0]), atol=1e-6)
    assert len(model.decode(z)) == 21


def test_mistakes_name_the_argument():
    model = SketchRNN(tiny_network())
    with pytest.raises(InputError, match="temperature"):
        model.sample(temperature=-1)
    with pytest.raises(InputError, match="rows of 6"):
        model.decode(np.zeros(5))
    with pytest.raises(InputError, match="no encoder"):
        SketchRNN(tiny_network(encoder=False)).encode(scribbles(1))


def test_a_drawing_is_the_same_in_a_row_that_another_has_left(monkeypatch):
    model = SketchRNN(tiny_network())
    side_by_side = model.sample(40, 0.8, max_points=4)
    monkeypatch.setattr(sampler, "_ROWS_A_CORE", 3)
    in_turn = model.sample(40, 0.8, max_points=4)
    assert {len(drawing.points) for drawing in in_turn} == {1, 2, 3, 4}
    for ours, theirs in zip(in_turn, side_by_side, strict=True):
        np.testing.assert_allclose(ours.to_stroke3(), theirs.to_stroke3(), atol=1e-2)


def test_the_papers_losses_are_of_normalised_offsets_over_the_longest_drawing():
    network, drawings = tiny_network(), scribbles(7, seed=3)
    model, habits = SketchRNN(network), network.habits
    losses, found = model.losses(drawings), metrics(model, drawings)
    network.habits = replace(habits, scale=1.0)  # then the data's own units are the normalised ones
    normalised = model.losses(drawings)
    assert found["L_R"] == pytest.approx(float((normalised.offsets + normalised.pen).mean() / habits.longest), abs=1e-5)
    assert found["L_KL"] == pytest.approx(float(losses.kl.mean() / 6))


def test_a_decoder_that_sees_slipped_points_is_asked_for_the_moves_to_the_true_ones():
    encoding, drawings = tiny_network().encoding, sorted(scribbles(3, seed=2), key=lambda d: -len(d.points))
    slips = [np.random.default_rng(0).normal(0, 3, drawing.points.shape) for drawing in drawings]
    examples = [example._replace(slips=own) for example, own in zip(encoding.held_out(drawings), slips, strict=True)]
    (shard,) = encoding.collate(examples, 1)
    (shaken,) = encoding.collate(
        encoding.held_out([d.moved(d.points + s) for d, s in zip(drawings, slips, strict=True)]), 1
    )
    torch.testing.assert_close((shard.inputs, shard.views), (shaken.inputs, shaken.views), atol=1e-2, rtol=0)
    for place, drawing in enumerate(drawings):
        own = shard.writing.sequence == place
        aims = shard.inputs[own, :2].cumsum(0) + shard.targets[own, :2]
        assert np.allclose(aims[:-1] * encoding.scale, drawing.points, atol=1e-2)


def test_weighting_jumps_changes_the_gradient_and_not_the_nats():
    network, found = tiny_network(dropout=0.0), []
    (shard,) = batch(network, scribbles(4))
    for network.jump_weight in (1.0, 3.0):
        table = network.losses(shard)
        found.append((table, torch.autograd.grad(table.sum(), network.head.bias)[0]))
    (table, plain), (same, weighted) = found
    torch.testing.assert_close((same, weighted[:3]), (table, 3 * plain[:3]))
    assert not torch.allclose(weighted[3:], plain[3:]) and not torch.allclose(weighted[3:], 3 * plain[3:])
