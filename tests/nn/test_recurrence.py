import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from oracle import compare_with_oracle
from support import scribbles, tiny_network

from sketchrnn import load
from sketchrnn.nn import onednn, products
from sketchrnn.nn.cell import PlainCell, cell
from sketchrnn.nn.cell_numba import NumbaCell
from sketchrnn.nn.packing import Packing
from sketchrnn.nn.products import Linear
from sketchrnn.nn.recurrence import LSTM
from sketchrnn.nn.scratch import reusing_buffers, scratch
from sketchrnn.synth.shapes import shapes


@pytest.mark.parametrize("backend", [NumbaCell, PlainCell])
@given(
    lengths=st.lists(st.integers(1, 9), min_size=1, max_size=6),
    units=st.sampled_from([3, 16, 37, 64]),
    layer_norm=st.booleans(),
    dropout=st.sampled_from([0.0, 0.3]),
)
def test_outputs_and_every_gradient_match_the_plain_cell_on_ragged_batches(
    backend, lengths, units, layer_norm, dropout
):
    compare_with_oracle(backend, lengths, units, layer_norm, dropout)


@pytest.mark.parametrize("has_gemm", [True, False])
def test_a_batch_of_several_blocks_matches_too(has_gemm, monkeypatch):
    monkeypatch.setattr(products, "IS_FAST", has_gemm and products.IS_FAST)
    compare_with_oracle(NumbaCell, list(range(5, 55, 2)), 128, True, 0.1)


def test_without_layer_norm_the_cell_is_torchs_lstm():
    torch.manual_seed(0)
    theirs, x, hidden, memory = torch.nn.LSTMCell(3, 5), torch.randn(2, 3), torch.randn(2, 5), torch.randn(2, 5)
    gates = x @ theirs.weight_ih.T + hidden @ theirs.weight_hh.T
    ours = cell(gates, memory, torch.empty(0, 5), (theirs.bias_ih + theirs.bias_hh).view(4, 5), 1.0)
    torch.testing.assert_close(ours, theirs(x, (hidden, memory)))


def test_a_new_layer_is_orthogonal_and_remembers():
    layer = LSTM(5, 8)
    for block in layer.weight[:, :8].detach().split(8):
        torch.testing.assert_close(block @ block.T, torch.eye(8))
    assert layer.bias.sum(1).tolist() == [0, 8, 0, 0, 0]


@pytest.mark.parametrize("rng", [None, np.random.default_rng(0)])
def test_dropout_drops_at_its_rate(rng):
    assert LSTM(1, 50, dropout=0.1).mask(2001, rng).float().mean() == pytest.approx(0.9, abs=0.005)


@torch.no_grad()
def test_stepping_equals_unrolling_while_sequences_leave():
    layer, packing = LSTM(4, 16).eval(), Packing.of(np.array([4, 2, 1]))
    inputs, state, context = torch.randn(7, 4), torch.randn(3, 32), torch.randn(3, 64)
    stepper, outputs = layer.stepper(state.clone(), context), []
    for rows in inputs.split(packing.sizes):
        stepper.narrow(torch.arange(len(rows)))
        outputs.append(stepper(rows).clone())
    torch.testing.assert_close(torch.cat(outputs), layer(inputs, packing, state, context))


def test_a_second_backward_pass_is_an_error_and_not_a_wrong_gradient():
    loss = LSTM(2, 8)(torch.randn(3, 2), Packing.of(np.array([3]))).sum()
    loss.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="only once"):
        loss.backward()


@pytest.mark.parametrize("rows", [1, 33, 1100])
def test_the_blocked_linear_layer_is_torchs(rows):
    layer, x = Linear(7, 9), torch.randn(rows, 7, requires_grad=True)
    outputs = layer(x), torch.nn.functional.linear(x, layer.weight, layer.bias)
    ours, theirs = ([y, *torch.autograd.grad(y.square().mean(), [x, *layer.parameters()])] for y in outputs)
    torch.testing.assert_close(ours, theirs)


def test_reused_buffers_never_overlap_one_that_is_still_held():
    with reusing_buffers():
        like = torch.empty(0)
        scratch(like, 1000)
        held = scratch(like, 10, 10).fill_(1)[3:]
        address = scratch(like, 300).fill_(2).data_ptr()
        assert held.eq(1).all()
        del held
        assert scratch(like, 100).data_ptr() < address


def test_without_gemm_or_onednn_the_plain_twins_give_the_same(monkeypatch):
    def outcome():
        network = tiny_network().eval()
        loss = network.loss(scribbles(60))
        return loss, *torch.autograd.grad(loss, network.head.weight), load("guess").logits(shapes(2))

    fast = outcome()
    monkeypatch.setattr(products, "IS_FAST", False)
    monkeypatch.setattr(onednn, "_works", lambda _: False)
    for name in ("linear", "convolve_relu"):
        monkeypatch.delattr(onednn, name)
    torch.testing.assert_close(outcome(), fast, atol=1e-4, rtol=1e-4)
