"""The HyperLSTM of Ha, Dai and Le (2016), as Magenta's SketchRNN configures it.

A small LSTM reads the main one's input and hidden state. From its output come, for each gate, a factor for the input's
product, a factor for the recurrent product, and a shift. Both cells run on the back ends of a plain LSTM, so only what
lies between them has its gradient written here.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from sketchrnn.nn.backends import backend_for
from sketchrnn.nn.cell import Gradients, Tape
from sketchrnn.nn.packing import Packing
from sketchrnn.nn.products import matmul_by, outer_sum, project
from sketchrnn.nn.recurrence import LSTM, steps_of
from sketchrnn.nn.scratch import scratch

_SIGNALS = 12  # four factors for the input's product, four for the recurrent one, and four shifts


class HyperLSTM(nn.Module):
    """A state is the main cell's and then the small one's, and so is a context."""

    def __init__(
        self, inputs: int, units: int, *, layer_norm: bool = True, dropout: float = 0.0, hyper_units: int = 256,
        embedding: int = 32,
    ) -> None:  # fmt: skip
        super().__init__()
        self.main = LSTM(inputs, units, layer_norm=layer_norm, dropout=dropout)
        self.hyper = LSTM(units + inputs, hyper_units, layer_norm=layer_norm)
        self.state_size, self.context_size = 2 * (units + hyper_units), 4 * (units + hyper_units)
        # Every factor starts at 0.1, and every shift at 0.
        is_factor = (torch.arange(_SIGNALS) < 8).float()[:, None, None]
        noise = 0.01 * torch.randn(_SIGNALS, embedding, hyper_units)
        self.embed = nn.Parameter(((1 - is_factor) * noise).flatten(0, 1))
        self.embed_bias = nn.Parameter(torch.ones(8 * embedding))
        self.expand = nn.Parameter((is_factor * 0.1 / embedding).repeat(1, embedding, units))
        self.gate_bias = nn.Parameter(torch.zeros(4 * units))

    def forward(
        self, inputs: Tensor, packing: Packing, state: Tensor, context: Tensor, rng: np.random.Generator | None = None
    ) -> Tensor:
        own, small = context.tensor_split([self.main.context_size], 1)
        driven = torch.addmm(own.index_select(0, packing.sequence), inputs, self.main.weight[:, self.main.units :].T)
        keep = self.main.mask(len(state) + len(inputs), rng)
        return _Unrolled.apply(self, packing, keep, inputs, driven, state, small, *self.parameters())

    def stepper(self, state: Tensor, context: Tensor) -> "HyperStepper":
        return HyperStepper(self, state, context)


class _Pass:
    """The tapes of both cells, and their steps. `driven` is the input's product with the main cell's weight."""

    def __init__(self, layer: HyperLSTM, state: Tensor, context: Tensor, rows: int, keep: Tensor) -> None:
        main, hyper = layer.main, layer.hyper
        self.layer, self.backend = layer, main.backend or backend_for(state)

        def tape(cell: LSTM, width: int, context: Tensor, keep: Tensor) -> Tape:
            states, memories, gates = (scratch(state, rows, n) for n in (width, cell.units, 4 * cell.units))
            return Tape(
                states, memories, gates, context.contiguous(), cell.gain, cell.bias, keep, 1 / (1 - cell.dropout)
            )

        self.main = tape(main, main.units, layer.gate_bias.expand(len(state), -1), keep)
        self.hyper = tape(hyper, hyper.weight.shape[1], context, keep[:0])
        self.recurrent, self.embedded = scratch(state, rows, 4 * main.units), scratch(state, rows, len(layer.embed))
        self.hyper_hidden, self.hidden, self.inputs = self.hyper.states.tensor_split(
            [hyper.units, hyper.units + main.units], 1
        )
        self.begin(slice(len(state)), state)
        self._cells = self.backend(self.main), self.backend(self.hyper)
        self._by_main = matmul_by(main.weight[:, : main.units], rows=len(state), rounding=main.rounding)
        self._by_hyper = matmul_by(hyper.weight, rows=len(state), rounding=main.rounding)
        self._by_embed = matmul_by(layer.embed, rows=len(state))
        self._embed_bias = nn.functional.pad(layer.embed_bias, (0, len(layer.embed) - len(layer.embed_bias)))

    def begin(self, rows: slice | Tensor, state: Tensor) -> None:
        own, small = state.tensor_split([self.layer.main.state_size], 1)
        self.hidden[rows], self.main.memories[rows] = own.chunk(2, 1)
        self.hyper_hidden[rows], self.hyper.memories[rows] = small.chunk(2, 1)

    def forward(self, driven: Tensor, before: int, at: int) -> None:
        (main, hyper), rows = self._cells, len(driven)
        now = slice(at, at + rows)
        self.recurrent[now] = self._by_main(self.hidden[before : before + rows])
        hyper.forward_all(self._by_hyper, [(before, at, rows)])
        torch.add(self._by_embed(self.hyper_hidden[now]), self._embed_bias, out=self.embedded[now])
        for_input, for_recurrent, shift = self._signals(now)
        sums = torch.empty_like(driven)
        shift.addcmul_(for_input, _by_gate(driven))
        torch.addcmul(shift, for_recurrent, _by_gate(self.recurrent[now]), out=_by_gate(sums))
        main.forward(sums, before, at)
        self.hidden[now] = self.main.states[now]

    def backward(self, d_states: Tensor, driven: Tensor, packing: Packing) -> tuple[Tensor, ...]:
        """The gradients of `_Unrolled`'s tensors. Those of the products take the products' places on the tapes."""
        layer, count, rounding = self.layer, len(self.main.context), self.layer.main.rounding
        units, small = layer.main.units, layer.hyper.units
        d_main, d_hyper = Gradients.zeros(d_states, count), Gradients.zeros(scratch(driven, len(driven), small), count)
        main, hyper = self.backend(self.main, d_main), self.backend(self.hyper, d_hyper)
        through_main = matmul_by(layer.main.weight[:, :units].T, rows=count, rounding=rounding)
        through_hyper = matmul_by(layer.hyper.weight[:, : small + units].T, rows=count, rounding=rounding)
        through_embed = matmul_by(layer.embed.T, rows=count)
        d_driven, d_expand = scratch(driven, *driven.shape), torch.zeros_like(layer.expand)
        d_hidden, d_hyper_hidden = d_main.memory[:0], d_hyper.memory[:0]
        for before, at, rows in reversed(steps_of(packing.sizes)):
            now, given = slice(at, at + rows), slice(at - count, at - count + rows)
            main.backward(d_hidden, before, at, rows)
            d_sums, recurrent = _by_gate(self.main.gates[now]), _by_gate(self.recurrent[now])
            for_input, for_recurrent, _ = self._signals(now)
            d_signals = torch.cat([d_sums * _by_gate(driven[given]), d_sums * recurrent, d_sums])
            torch.mul(d_sums, for_input, out=_by_gate(d_driven[given]))
            torch.mul(d_sums, for_recurrent, out=recurrent)
            embedded = _by_gate(self.embedded[now], _SIGNALS)
            d_expand.baddbmm_(embedded.mT, d_signals)
            embedded.copy_(d_signals @ layer.expand.mT)
            d_hyper.states[given] = through_embed(self.embedded[now])
            hyper.backward(d_hyper_hidden, before, at, rows)
            d_both = through_hyper(self.hyper.gates[now]).to(driven.dtype)
            d_hyper_hidden = d_both[:, :small].contiguous()
            d_hidden = d_both[:, small:] + through_main(self.recurrent[now])

        d_gates, d_embedded, previous = self.hyper.gates[count:], self.embedded[count:], packing.previous
        d_recurrent = outer_sum(self.recurrent[count:], self.hidden, previous, rounding=rounding)
        return (
            project(d_gates, layer.hyper.weight[:, small + units :].T, rounding=rounding),
            d_driven,
            torch.cat([d_hidden, d_main.memory, d_hyper_hidden, d_hyper.memory], 1),
            d_hyper.context,
            outer_sum(d_embedded, self.hyper_hidden[count:]),
            d_embedded[:, : len(layer.embed_bias)].sum(0),
            d_expand,
            d_main.context.sum(0),
            nn.functional.pad(d_recurrent, (0, self.inputs.shape[1])),
            *d_main.of_norms(self.main),
            outer_sum(d_gates, self.hyper.states, previous, rounding=rounding),
            *d_hyper.of_norms(self.hyper),
        )

    def _signals(self, rows: slice) -> tuple[Tensor, ...]:
        """Three of (gate, row, unit). They are cheaper to work out twice than to store."""
        return (_by_gate(self.embedded[rows], _SIGNALS) @ self.layer.expand).chunk(3)


def _by_gate(rows: Tensor, gates: int = 4) -> Tensor:
    return rows.unflatten(1, (gates, -1)).transpose(0, 1)


class _Unrolled(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, layer: HyperLSTM, packing: Packing, keep: Tensor, inputs: Tensor, driven: Tensor, state: Tensor,
        context: Tensor, *_parameters: Tensor,
    ) -> Tensor:  # fmt: skip
        count = len(state)
        ctx.tapes, ctx.packing = _Pass(layer, state, context, count + len(inputs), keep), packing
        ctx.tapes.inputs.index_copy_(0, packing.previous, inputs)
        for before, at, rows in steps_of(packing.sizes):
            ctx.tapes.forward(driven[at - count :][:rows], before, at)
        ctx.save_for_backward(driven)
        return ctx.tapes.main.states[count:]

    @staticmethod
    def backward(ctx: Any, *d_outputs: Tensor) -> tuple[Tensor | None, ...]:
        tapes, ctx.tapes = ctx.tapes, None
        if tapes is None:
            raise RuntimeError("A HyperLSTM's backward pass overwrites its tapes, so it can run only once.")
        return None, None, None, *tapes.backward(d_outputs[0].contiguous(), *ctx.saved_tensors, ctx.packing)


class HyperStepper:
    def __init__(self, layer: HyperLSTM, state: Tensor, context: Tensor) -> None:
        self._layer, self._by_input = layer, matmul_by(layer.main.weight[:, layer.main.units :], rows=len(state))
        self._use(state, *context.clone().tensor_split([layer.main.context_size], 1))

    def __call__(self, inputs: Tensor) -> Tensor:
        self._pass.inputs.copy_(inputs)
        self._pass.forward(self._by_input(inputs) + self._context, 0, 0)
        return self._pass.main.states

    def restart(self, rows: Tensor, state: Tensor, context: Tensor) -> None:
        self._pass.begin(rows, state)
        self._context[rows], self._pass.hyper.context[rows] = context.tensor_split([self._context.shape[1]], 1)

    def narrow(self, rows: Tensor) -> None:
        old = self._pass
        state = torch.cat([old.hidden, old.main.memories, old.hyper_hidden, old.hyper.memories], 1)
        self._use(state[rows], self._context[rows], old.hyper.context[rows])

    def _use(self, state: Tensor, context: Tensor, hyper_context: Tensor) -> None:
        no_dropout = torch.empty(0, self._layer.main.units, dtype=torch.uint8, device=state.device)
        self._pass, self._context = _Pass(self._layer, state, hyper_context, len(state), no_dropout), context
