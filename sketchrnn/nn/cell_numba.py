"""The cell fused for CPUs: a row's work happens in the first-level cache, without the GIL.

The backward pass works out the activations again, which is cheaper than storing them.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from sketchrnn.ink.drawing import Floats, Ints
from sketchrnn.kernels import kernel, prefer_wide_vectors
from sketchrnn.nn import gemm
from sketchrnn.nn.cell import EPSILON, Backend, Gradients, Matmul, Steps, Tape
from sketchrnn.nn.factors import Factors
from sketchrnn.nn.products import Panels

f32 = np.float32
# Loops vectorise only if sums may be reordered and division need not raise. NaN still spreads.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp", "nsz"}}
_OPTIONS["_nrt"] = False  # nothing is allocated, so skip the atomic reference count on every slice


class NumbaCell(Backend):
    """Where the product is `gemm`'s, it runs all the steps in one call, so that shards never wait for the GIL."""

    def __init__(self, tape: Tape, gradients: Gradients | None = None) -> None:
        super().__init__(tape, gradients)
        work = tape.memories.new_ones(14, max(tape.memories.shape[1], 5))  # torch aligns it; numba would not
        self._tape = (*(part.detach().numpy() for part in (*tape[:-1], work)), f32(tape.scale))
        self._gradients = tuple(part.numpy() for part in gradients or ())

    def forward(self, product: Tensor, before: int, at: int) -> None:
        _forward_from(product.float().numpy(), before, at, self._tape)

    def backward(self, d_later: Tensor, before: int, at: int, rows: int) -> None:
        _backward(d_later.float().numpy(), before, at, rows, self._tape, self._gradients)

    def forward_all(self, multiply: Matmul, steps: Steps) -> None:
        if not (isinstance(multiply, Panels) and multiply.is_whole):
            return super().forward_all(multiply, steps)
        return _forward_all(multiply.panels, multiply.band, np.array(steps), self._tape)

    def backward_all(self, multiply: Matmul, steps: Steps) -> Tensor:
        if not (isinstance(multiply, Panels) and multiply.is_whole):
            return super().backward_all(multiply, steps)
        d_hidden = torch.empty_like(self.tape.memories[: len(self.tape.context)])
        _backward_all(multiply.panels, multiply.band, np.array(steps), d_hidden.numpy(), self._tape, self._gradients)
        return d_hidden


@kernel(inline="always", **_OPTIONS)
def _tanh(x: Any) -> Any:
    """A minimax rational fit on [-8, 8], good to float32's precision. The library's tanh does not vectorise."""
    x = f32(8) if x > f32(8) else f32(-8) if x < f32(-8) else x
    s = x * x
    top = f32(1.344374015e-1) + s * (f32(3.570694803e-3) + s * (f32(2.187964739e-5) + s * f32(1.520910083e-8)))
    low = f32(4.677706800e-1) + s * (f32(2.616101432e-2) + s * (f32(3.409809286e-4) + s * f32(8.513846567e-7)))
    return x * (f32(1) + s * top) / (f32(1) + s * low)


@kernel(**_OPTIONS)
def _activate(x: Floats, k: int, gain: Floats, bias: Floats, unit: Floats, out: Floats) -> Any:
    """Fill row `k` of `unit` with `x` normalised, and of `out` with its activation. Returns 1 / deviation."""
    prefer_wide_vectors()
    n = len(x)
    # The sigmoid of gates 0, 1 and 3 is a shifted tanh.
    half, shift = (f32(1), f32(0)) if k == 2 or k == 4 else (f32(0.5), f32(0.5))
    if not len(gain):
        for j in range(n):
            out[k, j] = half * _tanh(half * (x[j] + bias[k, j] if k < 4 else x[j])) + shift
        return f32(1)
    mean = spread = f32(0)
    for j in range(n):
        mean += x[j]
    mean /= f32(n)
    for j in range(n):
        spread += (x[j] - mean) * (x[j] - mean)
    inverse = f32(1) / np.sqrt(spread / f32(n) + f32(EPSILON))
    for j in range(n):
        unit[k, j] = (x[j] - mean) * inverse
    for j in range(n):
        out[k, j] = half * _tanh(half * (unit[k, j] * gain[k, j] + bias[k, j])) + shift
    return inverse


@kernel(**_OPTIONS)
def _through_norm(d: Floats, k: int, gain: Floats, unit: Floats, inverse: Any, d_gain: Floats, d_bias: Floats) -> None:
    """Turn `d`, the gradient before activation `k`, into the gradient before its norm."""
    prefer_wide_vectors()
    n = len(d)
    for j in range(n):
        d_bias[k, j] += d[j]
    if not len(gain):
        return
    mean = slope = f32(0)
    for j in range(n):
        d_gain[k, j] += d[j] * unit[k, j]
    for j in range(n):
        mean += d[j] * gain[k, j]
        slope += d[j] * gain[k, j] * unit[k, j]
    mean, slope = mean / f32(n), slope / f32(n)
    for j in range(n):
        d[j] = (d[j] * gain[k, j] - mean - unit[k, j] * slope) * inverse


@kernel(**_OPTIONS)
def _scale_mask(keep: Floats, row: int, scale: Any, out: Floats) -> None:
    if len(keep):
        for j in range(keep.shape[1]):
            out[j] = f32(keep[row, j]) * scale


@kernel(**_OPTIONS)
def _forward(before: int, at: int, rows: int, tape: Any) -> None:
    """From the sums in `gates`."""
    prefer_wide_vectors()
    states, memories, gates, _, gain, bias, keep, work, scale = tape
    n = memories.shape[1]
    unit, act, kept, fresh = work[:5], work[5:10], work[10], work[11]
    for r in range(rows):
        sums, old, memory, hidden = gates[at + r], memories[before + r], memories[at + r], states[at + r]
        for k in range(4):
            _activate(sums[k * n : (k + 1) * n], k, gain, bias, unit, act)
        _scale_mask(keep, at + r, scale, kept)
        for j in range(n):
            fresh[j] = act[1, j] * old[j] + act[0, j] * act[2, j] * kept[j]
        _activate(fresh[:n], 4, gain, bias, unit, act)
        for j in range(n):
            memory[j], hidden[j] = fresh[j], act[3, j] * act[4, j]


@kernel(**_OPTIONS)
def _backward(d_later: Floats, before: int, at: int, rows: int, tape: Any, gradients: Any) -> None:
    prefer_wide_vectors()
    _, memories, gates, _, gain, bias, keep, work, scale = tape
    d_states, d_memory, d_context, d_gain, d_bias = gradients
    n, one = memories.shape[1], f32(1)
    unit, act, kept, d_hidden, d_new, inverse = work[:5], work[5:10], work[10], work[11], work[12], work[13]
    for r in range(rows):
        sums, old, d_old, d_out = gates[at + r], memories[before + r], d_memory[r], d_states[at - len(d_memory) + r]
        for k in range(4):
            inverse[k] = _activate(sums[k * n : (k + 1) * n], k, gain, bias, unit, act)
        inverse[4] = _activate(memories[at + r], 4, gain, bias, unit, act)
        _scale_mask(keep, at + r, scale, kept)

        for j in range(n):
            d_hidden[j] = d_out[j] + d_later[r, j] if r < len(d_later) else d_out[j]
        for j in range(n):
            d_new[j] = d_hidden[j] * act[3, j] * (one - act[4, j] * act[4, j])
        _through_norm(d_new[:n], 4, gain, unit, inverse[4], d_gain[0], d_bias[0])
        for j in range(n):
            d_new[j] += d_old[j]

        d_input, d_forget, d_candidate, d_output = sums[:n], sums[n : 2 * n], sums[2 * n : 3 * n], sums[3 * n :]
        for j in range(n):
            d_input[j] = d_new[j] * kept[j] * act[2, j] * act[0, j] * (one - act[0, j])
        for j in range(n):
            d_forget[j] = d_new[j] * old[j] * act[1, j] * (one - act[1, j])
        for j in range(n):
            d_candidate[j] = d_new[j] * kept[j] * act[0, j] * (one - act[2, j] * act[2, j])
        for j in range(n):
            d_output[j] = d_hidden[j] * act[4, j] * act[3, j] * (one - act[3, j])
        for j in range(n):
            d_old[j] = d_new[j] * act[1, j]
        for k in range(4):
            _through_norm(sums[k * n : (k + 1) * n], k, gain, unit, inverse[k], d_gain[0], d_bias[0])
        for j in range(4 * n):
            d_context[r, j] += sums[j]


@kernel(**_OPTIONS)
def _forward_from(product: Floats, before: int, at: int, tape: Any) -> None:
    gates, context = tape[2:4]
    for r in range(len(product)):
        for j in range(gates.shape[1]):
            gates[at + r, j] = product[r, j] + context[r, j]
        _forward(before + r, at + r, 1, tape)


@kernel(**_OPTIONS)
def _forward_all(panels: Factors, band: Factors, steps: Ints, tape: Any) -> None:
    states, _, gates, context = tape[:4]
    for before, at, rows in steps:
        gemm.multiply(states[before : before + rows], panels, band, context, gates[at : at + rows])
        _forward(before, at, rows, tape)


@kernel(**_OPTIONS)
def _backward_all(panels: Factors, band: Factors, steps: Ints, d_hidden: Floats, tape: Any, gradients: Any) -> None:
    gates, later = tape[2], 0
    for before, at, rows in steps[::-1]:
        _backward(d_hidden[:later], before, at, rows, tape, gradients)
        gemm.multiply(gates[at : at + rows], panels, band, d_hidden[:0], d_hidden)
        later = rows
