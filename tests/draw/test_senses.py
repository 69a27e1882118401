import numpy as np
import pytest
import torch
from support import PAPER, batch, scribbles, tiny_network

from sketchrnn.draw.model import SketchRNN
from sketchrnn.draw.senses import BEARINGS, CANVAS, CHANNELS, SIDE, sense
from sketchrnn.nn.recurrence import LSTM, LSTMStepper


def sensed(*rows, anchors=3):
    view, found = np.empty(BEARINGS + CANVAS, np.float32), np.empty((CHANNELS, anchors), np.float32)
    sense(np.array([(0, 0, 1), *rows], float), 200.0, view, found)
    return view[BEARINGS:].reshape(2, SIDE, SIDE), found


def test_the_fine_grid_turns_with_the_pen_and_the_coarse_one_stays_upright():
    (fine, coarse), _ = sensed((100, 0, 0), (100, 100, 0))
    assert np.argwhere(fine).tolist() == [[4, x] for x in range(5)]
    assert np.argwhere(coarse).tolist() == [[y, 4] for y in range(5)]


def test_a_lifted_pen_leaves_no_ink():
    assert not sensed((100, 90, 1), (100, 100, 0))[0].any()


def test_anchors_are_the_nearest_earlier_points_and_empty_places_are_ruled_out():
    points = (50, 0, 0), (1, 1, 0), (30, 0, 0), (0, 8, 0), (1, 0, 0)
    assert sensed(*points)[1][:2].T.tolist() == [[0, 1], [-1, 8], [29, 0]]
    assert (sensed(*points, anchors=6)[1][2] < -1000).tolist() == [False] * 4 + [True] * 2


def test_no_step_sees_its_own_target_or_anything_later():
    network, (drawing,) = tiny_network(), scribbles(1, longest=60, seed=1)
    points = drawing.points.copy()
    points[10:] += 33
    (a,), (b,) = (batch(network, [d]) for d in (drawing, drawing.moved(points)))
    for name in ("inputs", "views", "anchors"):
        assert torch.equal(getattr(a, name)[:11], getattr(b, name)[:11])
        assert not torch.equal(getattr(a, name)[11], getattr(b, name)[11])


@pytest.mark.parametrize("changes", [{}, PAPER])
def test_sampling_feeds_the_decoder_what_training_would(monkeypatch, changes):
    network, fed = tiny_network(encoder=False, **changes), []
    network.head.bias.data[2] = -9

    class Spy(LSTMStepper):
        def __call__(self, inputs):
            fed.append(inputs.clone())
            return super().__call__(inputs)

    monkeypatch.setattr(LSTM, "stepper", lambda *given: Spy(*given))
    (shard,) = batch(network, SketchRNN(network).sample(1, 1.0, max_points=25))
    torch.testing.assert_close(torch.cat(fed), network.perceive(shard.inputs, shard.views)[:25], atol=1e-3, rtol=1e-3)
