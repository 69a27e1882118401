import copy
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from plain_hyper import plain_hyper
from support import tiny_settings

from sketchrnn import fit, load
from sketchrnn.nn.cell import PlainCell
from sketchrnn.nn.hyper import HyperLSTM
from sketchrnn.nn.packing import Packing
from sketchrnn.nn.recurrence import configure
from sketchrnn.nn.shards import cores_lent_to_shards


def shaken(units=8, hyper_units=6, **options):
    torch.manual_seed(0)
    layer = HyperLSTM(3, units, hyper_units=hyper_units, embedding=2, **options)
    for weight in layer.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    return layer


@given(
    lengths=st.lists(st.integers(1, 6), min_size=1, max_size=5),
    sizes=st.sampled_from([(8, 6), (21, 64), (64, 16)]),
    layer_norm=st.booleans(),
    dropout=st.sampled_from([0.0, 0.3]),
    way=st.sampled_from(["one core", "all cores", "plain cell"]),
)
def test_outputs_and_every_gradient_match_a_plain_loop(lengths, sizes, layer_norm, dropout, way):
    layer, packing = shaken(*sizes, layer_norm=layer_norm, dropout=dropout), Packing.of(np.sort(lengths)[::-1].copy())
    exact, count, rows = copy.deepcopy(layer).double(), len(lengths), sum(lengths)
    configure(layer, backend=PlainCell if way == "plain cell" else None)
    shapes = (rows, 3), (count, layer.state_size), (count, layer.context_size)
    given, upstream = [torch.randn(shape, requires_grad=True) for shape in shapes], torch.randn(rows, sizes[0])
    with cores_lent_to_shards() if way == "one core" else nullcontext():
        output = layer(given[0], packing, *given[1:], np.random.default_rng(0))
        found = [output, *torch.autograd.grad(output, [*given, *layer.parameters()], upstream)]

    def padded(packed):
        return packed.new_zeros(max(lengths), count, packed.shape[1]).index_put(
            (packing.step, packing.sequence), packed
        )

    given, mask = [each.detach().double().requires_grad_() for each in given], layer.main.mask
    keep = padded(mask(count + rows, np.random.default_rng(0))[count:].double()) / (1 - dropout) if dropout else None
    output = plain_hyper(exact, padded(given[0]), *given[1:], keep)[packing.step, packing.sequence]
    gradients = torch.autograd.grad(output, [*given, *exact.parameters()], upstream.double(), materialize_grads=True)
    for ours, theirs in zip(found, [output, *gradients], strict=True):
        slack = 1e-3 * max(1, theirs.detach().abs().max().item()) if theirs.numel() else 0
        torch.testing.assert_close(ours.double(), theirs, atol=slack, rtol=0)


def test_it_starts_as_magentas_does_with_every_factor_a_tenth_and_no_shift():
    layer = HyperLSTM(5, 16)
    assert (layer.hyper.units, layer.expand.shape[1], layer.hyper.dropout) == (256, 32, 0)
    embedded = torch.randn(256) @ layer.embed.T + torch.nn.functional.pad(layer.embed_bias, (0, 128))
    signals = (embedded.view(12, 1, 32) @ layer.expand)[:, 0]
    torch.testing.assert_close(signals, torch.tensor([0.1] * 8 + [0] * 4)[:, None].expand(-1, 16))


@torch.no_grad()
def test_stepping_equals_unrolling_while_sequences_restart_and_leave():
    layer, packing = shaken().eval(), Packing.of(np.array([4, 2, 1]))
    inputs, state, context = torch.randn(7, 3), torch.randn(3, layer.state_size), torch.randn(3, layer.context_size)
    stepper, outputs = layer.stepper(state.flip(0), context.flip(0)), []
    stepper(inputs[:3])
    stepper.restart(torch.arange(3), state, context)
    for rows in inputs.split(packing.sizes):
        stepper.narrow(torch.arange(len(rows)))
        outputs.append(stepper(rows).clone())
    torch.testing.assert_close(torch.cat(outputs), layer(inputs, packing, state, context))


@pytest.mark.slow
def test_a_run_with_it_learns_and_opens_and_draws(tmp_path):
    settings = tiny_settings(steps=20)
    untrained = fit(replace(tiny_settings(steps=1), model=replace(settings.model, cell="hyper")), tmp_path / "a")
    result = fit(replace(settings, model=replace(settings.model, cell="hyper")), tmp_path / "b")
    model = load(tmp_path / "b")
    assert result["nll"] < untrained["nll"]
    assert isinstance(model.network.decoder, HyperLSTM)
    assert model.sample(3, seed=1) == model.sample(3, seed=1)
    with pytest.raises(ValueError, match="hyper decoder"):
        model.to_magenta("b")
