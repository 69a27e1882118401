"""A back end against the plain cell, run one sequence at a time in float64 under torch's own autograd."""

import numpy as np
import torch

from sketchrnn.nn.cell import cell
from sketchrnn.nn.packing import Packing
from sketchrnn.nn.recurrence import LSTM, Unrolled


def unroll_plainly(inputs, state, context, weight, gain, bias, packing, keep, scale):
    outputs, count = [None] * len(inputs), len(state)
    for sequence in range(count):
        hidden, memory = state[sequence, None].chunk(2, 1)
        for row in (packing.sequence == sequence).nonzero()[:, 0].tolist():
            gates = torch.cat([hidden, inputs[row, None]], 1) @ weight.T + context[sequence]
            hidden, memory = cell(gates, memory, gain, bias, keep[count + row].double() * scale if len(keep) else 1)
            outputs[row] = hidden
    return torch.cat(outputs)


def compare_with_oracle(backend, lengths, units, layer_norm, dropout, device="cpu"):
    torch.manual_seed(len(lengths))
    packing, count, rows = Packing.of(np.sort(lengths)[::-1].copy()), len(lengths), sum(lengths)
    layer = LSTM(5, units, layer_norm=layer_norm, dropout=dropout)
    values = [torch.randn(rows, 5), torch.randn(count, 2 * units), torch.randn(count, 4 * units), layer.weight]
    values += [layer.gain + 0.2 * torch.randn_like(layer.gain), layer.bias + 0.2 * torch.randn_like(layer.bias)]
    keep, scale, upstream = layer.mask(count + rows, None), 1 / (1 - dropout), torch.randn(rows, units)

    exact = [value.detach().double().requires_grad_() for value in values]
    output = unroll_plainly(*exact, packing, keep, scale)
    expected = [output, *torch.autograd.grad(output, exact, upstream.double(), materialize_grads=True)]

    fast = [value.detach().to(device).requires_grad_() for value in values]
    output = Unrolled.apply(*fast, packing.to(torch.device(device)), keep.to(device), scale, backend, False)
    found = [output, *torch.autograd.grad(output, fast, upstream.to(device))]

    for ours, theirs in zip(found, expected, strict=True):
        slack = 2e-4 * max(1, theirs.detach().abs().max().item()) if theirs.numel() else 0
        torch.testing.assert_close(ours.cpu().double(), theirs, atol=slack, rtol=0)
