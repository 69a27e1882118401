"""An LSTM layer as one autograd node.

A step is one product and one fused cell. Each hidden state is stored beside the input that it meets
next, so one product covers both and nothing is copied between steps. The weight's gradient is one
large product after the loop.
"""

from itertools import accumulate
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sketchrnn.nn.backends import backend_for
from sketchrnn.nn.cell import Backend, Gradients, Steps, Tape
from sketchrnn.nn.packing import Packing
from sketchrnn.nn.products import Linear, Rounding, matmul_by, outer_sum, project
from sketchrnn.nn.scratch import scratch

_ALIGNED = 16  # cuBLAS has its fast kernels only for rows that are a multiple of this


class LSTM(nn.Module):
    def __init__(self, inputs: int, units: int, *, layer_norm: bool = True, dropout: float = 0.0) -> None:
        super().__init__()
        self.units, self.dropout = units, dropout
        self.state_size, self.context_size = 2 * units, 4 * units
        self.backend: type[Backend] | None = None  # by default, the fastest for the device
        self.rounding: Rounding = None
        # Filled in place: on the meta device, where models are loaded, `cat` or `/` would import torch's compiler.
        self.weight = nn.Parameter(torch.empty(4 * units, units + inputs))
        for gate in self.weight.data[:, :units].chunk(4):
            gate.copy_(nn.init.orthogonal_(torch.empty(units, units)))
        self.weight.data[:, units:] = torch.empty(4 * units, inputs).uniform_(-1, 1).div_(inputs**0.5)
        self.gain = nn.Parameter(torch.ones(5 if layer_norm else 0, units))
        self.bias = nn.Parameter(torch.zeros(5 if layer_norm else 4, units))
        self.bias.data[1] = 1  # start by remembering

    def forward(
        self,
        inputs: Tensor,
        packing: Packing,
        state: Tensor | None = None,
        context: Tensor | None = None,
        rng: np.random.Generator | None = None,
    ) -> Tensor:
        """The hidden state after each row of `inputs`.

        `state` is each sequence's first hidden state and memory, side by side. `context` is added to
        its gates at every step. `rng` draws the dropout on a CPU, where threads cannot share torch's.
        """
        count = packing.sizes[0]
        state = inputs.new_zeros(count, self.state_size) if state is None else state
        context = inputs.new_zeros(count, self.context_size) if context is None else context
        keep = self.mask(count + len(inputs), rng)
        fixed = packing, keep, 1 / (1 - self.dropout), self.backend or backend_for(inputs), self.rounding
        weight: Tensor = self.weight
        if weight.is_cuda and (spare := -weight.shape[1] % _ALIGNED):
            inputs, weight = nn.functional.pad(inputs, (0, spare)), nn.functional.pad(weight, (0, spare))
        return Unrolled.apply(inputs, state, context, weight, self.gain, self.bias, *fixed)

    def stepper(self, state: Tensor, context: Tensor) -> "LSTMStepper":
        return LSTMStepper(self, state, context)

    def mask(self, rows: int, rng: np.random.Generator | None) -> Tensor:
        device, shape = self.weight.device, (rows, self.units)
        if not (self.training and self.dropout):
            return torch.empty(0, self.units, dtype=torch.uint8, device=device)
        if rng is None or device.type != "cpu":
            return (torch.rand(shape, device=device) >= self.dropout).view(torch.uint8)
        # Four draws from each raw word: several times as fast as torch's generator.
        draws = rng.bit_generator.random_raw(rows * self.units // 4 + 1).view(np.uint16)[: rows * self.units]
        return torch.from_numpy(draws >= int(self.dropout * 2**16)).view(torch.uint8).view(shape)


def configure(module: nn.Module, **settings: Any) -> None:
    """Set `backend` or `rounding` on every layer in a module."""
    for layer in module.modules():
        if isinstance(layer, LSTM | Linear):
            vars(layer).update(settings)


def steps_of(sizes: list[int]) -> Steps:
    starts = [0, *accumulate([sizes[0], *sizes])]
    return list(zip(starts, starts[1:], sizes, strict=False))


class Unrolled(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, state: Tensor, context: Tensor, weight: Tensor, gain: Tensor, bias: Tensor,
        packing: Packing, keep: Tensor, scale: float, backend: type[Backend], rounding: Rounding,
    ) -> Tensor:  # fmt: skip
        count, units, width = len(state), bias.shape[1], weight.shape[1]
        states, memories, gates = (scratch(state, count + len(inputs), n) for n in (width, units, 4 * units))
        states[:count, :units], memories[:count] = state.chunk(2, 1)
        states[:, units:].index_copy_(0, packing.previous, inputs)
        tape = Tape(states, memories, gates, context.contiguous(), gain, bias, keep, scale)

        backend(tape).forward_all(matmul_by(weight, rows=count, rounding=rounding), steps_of(packing.sizes))

        ctx.save_for_backward(weight)
        ctx.tape, ctx.packing, ctx.backend, ctx.rounding = tape, packing, backend, rounding
        return states[count:, :units]

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        (d_states,), (weight,), tape, packing = d_outputs, ctx.saved_tensors, ctx.tape, ctx.packing
        if tape is None:
            raise RuntimeError("An LSTM's backward pass overwrites its tape, so it can run only once.")
        ctx.tape = None
        count, units = len(tape.context), d_states.shape[1]
        d = Gradients.zeros(d_states.contiguous(), count)

        multiply = matmul_by(weight[:, :units].T, rows=count, rounding=ctx.rounding)
        d_hidden = ctx.backend(tape, d).backward_all(multiply, steps_of(packing.sizes))

        d_gates = tape.gates[count:]
        return (
            project(d_gates, weight[:, units:].T, rounding=ctx.rounding) if ctx.needs_input_grad[0] else None,
            torch.cat([d_hidden, d.memory], 1),
            d.context,
            outer_sum(d_gates, tape.states, packing.previous, rounding=ctx.rounding),
            *d.of_norms(tape),
            *[None] * 5,
        )


class LSTMStepper:
    """A layer run one step at a time, in place, for inputs that depend on its outputs."""

    def __init__(self, layer: LSTM, state: Tensor, context: Tensor) -> None:
        hidden, memory = state.chunk(2, 1)
        states = nn.functional.pad(hidden, (0, layer.weight.shape[1] - layer.units))
        no_dropout = torch.empty(0, layer.units, dtype=torch.uint8, device=state.device)
        self._multiply, self._backend = matmul_by(layer.weight, rows=len(state)), layer.backend or backend_for(state)
        gates = torch.empty_like(context)
        self._use(Tape(states, memory.clone(), gates, context.clone(), layer.gain, layer.bias, no_dropout, 1.0))

    def __call__(self, inputs: Tensor) -> Tensor:
        """The next hidden states, which the call after this one overwrites."""
        self._inputs.copy_(inputs)
        self._cell.forward_all(self._multiply, [(0, 0, len(inputs))])
        return self._hidden

    def restart(self, rows: Tensor, state: Tensor, context: Tensor) -> None:
        self._hidden[rows], self._tape.memories[rows] = state.chunk(2, 1)
        self._tape.context[rows] = context

    def narrow(self, rows: Tensor) -> None:
        tape = self._tape
        self._use(tape._replace(states=tape.states[rows], memories=tape.memories[rows], context=tape.context[rows]))

    def _use(self, tape: Tape) -> None:
        self._tape, self._cell = tape, self._backend(tape)
        self._hidden, self._inputs = tape.states.tensor_split([tape.memories.shape[1]], 1)
