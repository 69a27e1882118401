"""The cell fused for CUDA: one program a row, in float32 whatever the products are in.

A step is too small to fill a GPU, so its time is that of its waits. Each kernel therefore loads everything first,
and normalises the four gates at once.
"""

import triton
import triton.language as tl
from torch import Tensor

from sketchrnn.nn.cell import EPSILON, Backend, Gradients, Tape

_EPSILON = tl.constexpr(EPSILON)


class TritonCell(Backend):
    def __init__(self, tape: Tape, gradients: Gradients | None = None) -> None:
        super().__init__(tape, gradients)
        units, normed, dropped = tape.memories.shape[1], len(tape.gain) > 0, len(tape.keep) > 0
        block = triton.next_power_of_2(units)
        # An empty tensor has no address, so something that is never read stands in for it.
        gain, keep = tape.gain if normed else tape.bias, tape.keep if dropped else tape.bias
        shared = tape.memories, tape.gates, gain, tape.bias, keep
        self.shared = *(part.detach() for part in shared), tape.scale
        self.fixed = {"UNITS": units, "BLOCK": block, "NORMED": normed, "DROPPED": dropped}
        self.fixed["num_warps"] = min(max(block // 128, 1), 16)

    def forward(self, product: Tensor, before: int, at: int) -> None:
        states, context = self.tape.states, self.tape.context.detach()
        forward_kernel[(len(product),)](
            product.contiguous(), context, states, before, at, *self.shared, states.stride(0), **self.fixed
        )

    def backward(self, d_later: Tensor, before: int, at: int, rows: int) -> None:
        d = self.gradients
        assert d is not None
        later = d_later.contiguous() if len(d_later) else d.memory.new_empty(1, dtype=d_later.dtype)
        backward_kernel[(rows,)](later, *d, before, at, len(d_later), at - len(d.memory), *self.shared, **self.fixed)


@triton.jit
def _tanh(x: tl.tensor) -> tl.tensor:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def _apart(gates: tl.tensor) -> tl.tensor:
    """(units, 4) as the input, forget, candidate and output gates."""
    i_and_g, f_and_o = tl.split(tl.reshape(gates, gates.shape[0], 2, 2))
    i, g = tl.split(i_and_g)
    f, o = tl.split(f_and_o)
    return i, f, g, o


@triton.jit
def _together(i: tl.tensor, f: tl.tensor, g: tl.tensor, o: tl.tensor) -> tl.tensor:
    return tl.reshape(tl.join(tl.join(i, g), tl.join(f, o)), i.shape[0], 4)


@triton.jit
def _mean(x: tl.tensor, UNITS: tl.constexpr) -> tl.tensor:
    return tl.sum(x, 0, keep_dims=True) / UNITS


@triton.jit
def _norm(x: tl.tensor, inside: tl.tensor, UNITS: tl.constexpr, NORMED: tl.constexpr) -> tl.tensor:
    """`x` normalised over its units, and 1 / deviation. It must be 0 past the last unit."""
    inverse = 1.0
    if NORMED:
        x = tl.where(inside, x - _mean(x, UNITS), 0.0)
        inverse = tl.rsqrt(_mean(x * x, UNITS) + _EPSILON)
    return x * inverse, inverse


@triton.jit
def _before_norm(
    d: tl.tensor, normed: tl.tensor, inverse: tl.tensor, UNITS: tl.constexpr, NORMED: tl.constexpr
) -> tl.tensor:
    if NORMED:
        d = (d - _mean(d, UNITS) - normed * _mean(d * normed, UNITS)) * inverse
    return d


@triton.jit
def _places(UNITS: tl.constexpr, BLOCK: tl.constexpr) -> tl.tensor:
    """Where a row's units lie and which are real, and the same for the (units, 4) of its gates."""
    unit = tl.arange(0, BLOCK)
    return unit, unit < UNITS, unit[:, None] + UNITS * tl.arange(0, 4), unit[:, None] < UNITS


@triton.jit
def _affine(
    gain: tl.tensor, bias: tl.tensor, inside: tl.tensor, NORMED: tl.constexpr, BIASED: tl.constexpr
) -> tl.tensor:
    return tl.load(gain, inside, 0.0) if NORMED else 1.0, tl.load(bias, inside, 0.0) if BIASED else 0.0


@triton.jit
def _kept(keep: tl.tensor, scale: tl.tensor, inside: tl.tensor, DROPPED: tl.constexpr) -> tl.tensor:
    return tl.load(keep, inside, 0).to(tl.float32) * scale if DROPPED else tl.where(inside, 1.0, 0.0)


@triton.jit
def _add_to(total: tl.tensor, part: tl.tensor, inside: tl.tensor) -> None:
    """Each row has its own sums, so their order is fixed. An atomic only saves waiting for the old value."""
    tl.atomic_add(total, part, inside, sem="relaxed")


@triton.jit(do_not_specialize=["before", "at"])
def forward_kernel(
    product: tl.tensor, context: tl.tensor, states: tl.tensor, before: tl.tensor, at: tl.tensor,
    memories: tl.tensor, gates: tl.tensor, gain: tl.tensor, bias: tl.tensor, keep: tl.tensor, scale: tl.tensor,
    WIDTH: tl.constexpr, UNITS: tl.constexpr, BLOCK: tl.constexpr, NORMED: tl.constexpr, DROPPED: tl.constexpr,
) -> None:  # fmt: skip
    row = tl.program_id(0).to(tl.int64)
    unit, inside, gate, in_gates = _places(UNITS, BLOCK)
    sums = tl.load(product + row * 4 * UNITS + gate, in_gates, 0.0).to(tl.float32)
    sums += tl.load(context + row * 4 * UNITS + gate, in_gates, 0.0)
    gate_gain, gate_bias = _affine(gain + gate, bias + gate, in_gates, NORMED, True)
    memory_gain, memory_bias = _affine(gain + 4 * UNITS + unit, bias + 4 * UNITS + unit, inside, NORMED, NORMED)
    old = tl.load(memories + (before + row) * UNITS + unit, inside, 0.0)
    kept = _kept(keep + (at + row) * UNITS + unit, scale, inside, DROPPED)

    i, f, g, o = _apart(_norm(sums, in_gates, UNITS, NORMED)[0] * gate_gain + gate_bias)
    memory = tl.sigmoid(f) * old + tl.sigmoid(i) * _tanh(g) * kept
    hidden = tl.sigmoid(o) * _tanh(_norm(memory, inside, UNITS, NORMED)[0] * memory_gain + memory_bias)

    tl.store(gates + (at + row) * 4 * UNITS + gate, sums, in_gates)
    tl.store(memories + (at + row) * UNITS + unit, memory, inside)
    tl.store(states + (at + row) * WIDTH + unit, hidden, inside)


@triton.jit(do_not_specialize=["before", "at", "later_rows", "out"])
def backward_kernel(
    d_later: tl.tensor, d_states: tl.tensor, d_memory: tl.tensor, d_context: tl.tensor,
    d_gain: tl.tensor, d_bias: tl.tensor, before: tl.tensor, at: tl.tensor, later_rows: tl.tensor, out: tl.tensor,
    memories: tl.tensor, gates: tl.tensor, gain: tl.tensor, bias: tl.tensor, keep: tl.tensor, scale: tl.tensor,
    UNITS: tl.constexpr, BLOCK: tl.constexpr, NORMED: tl.constexpr, DROPPED: tl.constexpr,
) -> None:  # fmt: skip
    row = tl.program_id(0).to(tl.int64)
    unit, inside, gate, in_gates = _places(UNITS, BLOCK)
    sums = tl.load(gates + (at + row) * 4 * UNITS + gate, in_gates, 0.0)
    gate_gain, gate_bias = _affine(gain + gate, bias + gate, in_gates, NORMED, True)
    memory_gain, memory_bias = _affine(gain + 4 * UNITS + unit, bias + 4 * UNITS + unit, inside, NORMED, NORMED)
    old = tl.load(memories + (before + row) * UNITS + unit, inside, 0.0)
    memory = tl.load(memories + (at + row) * UNITS + unit, inside, 0.0)
    kept = _kept(keep + (at + row) * UNITS + unit, scale, inside, DROPPED)
    d_hidden = tl.load(d_states + (out + row) * UNITS + unit, inside, 0.0)
    d_hidden += tl.load(d_later + row * UNITS + unit, unit < tl.where(row < later_rows, UNITS, 0), 0.0).to(tl.float32)
    d_new = tl.load(d_memory + row * UNITS + unit, inside, 0.0)

    normed_sums, sums_inverse = _norm(sums, in_gates, UNITS, NORMED)
    normed_memory, memory_inverse = _norm(memory, inside, UNITS, NORMED)
    i, f, g, o = _apart(normed_sums * gate_gain + gate_bias)
    i, f, g, o = tl.sigmoid(i), tl.sigmoid(f), _tanh(g), tl.sigmoid(o)
    shown = _tanh(normed_memory * memory_gain + memory_bias)
    d_shown = d_hidden * o * (1 - shown * shown)
    d_new += _before_norm(d_shown * memory_gain, normed_memory, memory_inverse, UNITS, NORMED)
    d_i, d_f = d_new * kept * g * i * (1 - i), d_new * old * f * (1 - f)
    d_gates = _together(d_i, d_f, d_new * kept * i * (1 - g * g), d_hidden * shown * o * (1 - o))
    d_sums = _before_norm(d_gates * gate_gain, normed_sums, sums_inverse, UNITS, NORMED)

    tl.store(gates + (at + row) * 4 * UNITS + gate, d_sums, in_gates)
    tl.store(d_memory + row * UNITS + unit, d_new * f, inside)
    _add_to(d_context + row * 4 * UNITS + gate, d_sums, in_gates)
    _add_to(d_bias + row * 5 * UNITS + gate, d_gates, in_gates)
    if NORMED:
        _add_to(d_gain + row * 5 * UNITS + gate, d_gates * normed_sums, in_gates)
        _add_to(d_bias + (row * 5 + 4) * UNITS + unit, d_shown, inside)
        _add_to(d_gain + (row * 5 + 4) * UNITS + unit, d_shown * normed_memory, inside)
