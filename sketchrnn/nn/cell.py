"""The layer-normed LSTM cell in plain torch: its definition, and the oracle for the fused back ends.

A back end does one step's pointwise work on a `Tape`. The step reads rows from `before` on and
writes rows from `at` on.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import torch
from einops import rearrange
from torch import Tensor
from torch.nn import functional as F

EPSILON = 1e-5


def cell(gates: Tensor, memory: Tensor, gain: Tensor, bias: Tensor, keep: Tensor | float) -> tuple[Tensor, Tensor]:
    """The next hidden state and memory, from the summed gates.

    `gain` and `bias` have a row for each gate and a fifth for the memory. A `gain` with no rows
    turns layer norm off. `keep` is the dropout mask on the candidate, already scaled.
    """
    gates = rearrange(gates, "row (gate unit) -> row gate unit", gate=4)
    normed = gain.shape[0] > 0
    # The input, forget, candidate and output gates.
    i, f, g, o = ((_norm(gates) * gain[:4] if normed else gates) + bias[:4]).unbind(1)
    memory = f.sigmoid() * memory + i.sigmoid() * g.tanh() * keep
    return o.sigmoid() * (_norm(memory) * gain[4] + bias[4] if normed else memory).tanh(), memory


def _norm(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], eps=EPSILON)


class Tape(NamedTuple):
    """What a layer's steps read and write."""

    states: Tensor  # (rows, units + inputs): a hidden state, then the input that it meets next
    memories: Tensor  # (rows, units)
    gates: Tensor  # (rows, 4 * units): their sums, which the backward pass turns into their gradients
    context: Tensor  # (sequences, 4 * units), added to the gates at every step
    gain: Tensor
    bias: Tensor
    keep: Tensor  # (rows, units) of uint8, or no rows when there is no dropout
    scale: float  # dropout's, for a candidate that is kept


class Gradients(NamedTuple):
    """What the backward steps read and add to. All but `states` have one row a sequence."""

    states: Tensor  # (rows - sequences, units): the gradient of the layer's output
    memory: Tensor
    context: Tensor
    gain: Tensor  # (sequences, 5, units)
    bias: Tensor

    @classmethod
    def zeros(cls, d_states: Tensor, sequences: int) -> "Gradients":
        units = d_states.shape[1]
        shapes = (units,), (4 * units,), (5, units), (5, units)
        return cls(d_states, *(d_states.new_zeros(sequences, *shape) for shape in shapes))

    def of_norms(self, tape: Tape) -> tuple[Tensor, Tensor]:
        return self.gain.sum(0)[: len(tape.gain)], self.bias.sum(0)[: len(tape.bias)]


Matmul = Callable[[Tensor], Tensor]
Steps = list[tuple[int, int, int]]  # for each: the first row it reads, the first it writes, and how many


class Backend(ABC):
    def __init__(self, tape: Tape, gradients: Gradients | None = None) -> None:
        self.tape, self.gradients = tape, gradients

    @abstractmethod
    def forward(self, product: Tensor, before: int, at: int) -> None:
        """`product` is the weight times the rows of `states` from `before` on."""

    @abstractmethod
    def backward(self, d_later: Tensor, before: int, at: int, rows: int) -> None:
        """`d_later` is the next step's gradient for this hidden state, and lacks the sequences that end here."""

    def forward_all(self, multiply: Matmul, steps: Steps) -> None:
        for before, at, rows in steps:
            self.forward(multiply(self.tape.states[before : before + _even(rows)])[:rows], before, at)

    def backward_all(self, multiply: Matmul, steps: Steps) -> Tensor:
        """Returns the gradient of the first hidden states."""
        d_hidden = self.tape.memories[:0]
        for before, at, rows in reversed(steps):
            self.backward(d_hidden, before, at, rows)
            d_hidden = multiply(self.tape.gates[at : at + _even(rows)])[:rows]
        return d_hidden


def _even(rows: int) -> int:
    """oneDNN keeps half a megabyte of code for each number of rows, so now and then multiply one row for nothing."""
    return rows + rows % 2


class PlainCell(Backend):
    def forward(self, product: Tensor, before: int, at: int) -> None:
        tape, rows = self.tape, len(product)
        now = slice(at, at + rows)
        tape.gates[now] = product + tape.context[:rows]
        hidden, memory = cell(tape.gates[now], tape.memories[before:][:rows], tape.gain, tape.bias, self._keep(now))
        tape.states[now, : hidden.shape[1]], tape.memories[now] = hidden, memory

    def backward(self, d_later: Tensor, before: int, at: int, rows: int) -> None:
        tape, d, now = self.tape, self.gradients, slice(at, at + rows)
        assert d is not None
        d_hidden = d.states[at - len(d.memory) :][:rows] + F.pad(
            d_later.to(d.memory.dtype), (0, 0, 0, rows - len(d_later))
        )
        inputs = (tape.gates[now], tape.memories[before:][:rows], tape.gain, tape.bias)
        gates, memory, gain, bias = leaves = [x.detach().clone().requires_grad_() for x in inputs]
        with torch.enable_grad():
            outputs = cell(gates, memory, gain, bias, self._keep(now))
        found = torch.autograd.grad(outputs, leaves, (d_hidden, d.memory[:rows]), materialize_grads=True)
        tape.gates[now], d.memory[:rows] = found[:2]
        d.context[:rows] += found[0]
        d.gain[0, : len(gain)] += found[2]
        d.bias[0, : len(bias)] += found[3]

    def _keep(self, rows: slice) -> Tensor | float:
        return self.tape.keep[rows].to(self.tape.gates.dtype) * self.tape.scale if len(self.tape.keep) else 1.0
