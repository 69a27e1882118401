"""What SketchRNN asks of a decoder, and the ones that `model.cell` can name."""

from collections.abc import Callable
from typing import Any, Protocol

from numpy.random import Generator
from torch import Tensor

from sketchrnn.errors import require
from sketchrnn.nn.hyper import HyperLSTM
from sketchrnn.nn.packing import Packing
from sketchrnn.nn.recurrence import LSTM


class Stepper(Protocol):
    def __call__(self, inputs: Tensor) -> Tensor:
        """The next hidden states, from a row of inputs for each sequence."""

    def restart(self, rows: Tensor, state: Tensor, context: Tensor) -> None:
        """Begin new sequences in these rows."""

    def narrow(self, rows: Tensor) -> None:
        """Go on with only these sequences."""


class Decoder(Protocol):
    """An `nn.Module`. Each sequence has a first `state`, and a `context` for every step, both from z and its class."""

    state_size: int
    context_size: int

    def __call__(self, inputs: Tensor, packing: Packing, state: Tensor, context: Tensor, rng: Generator) -> Tensor:
        """The hidden state after each packed row. Shards run in threads, so dropout must draw from `rng`."""

    def stepper(self, state: Tensor, context: Tensor) -> Stepper: ...


DECODERS: dict[str, Callable[..., Decoder]] = {"lstm": LSTM, "hyper": HyperLSTM}


def register_decoder(name: str, build: Callable[..., Decoder]) -> None:
    """`model.cell=name` then calls `build(inputs, units, layer_norm=..., dropout=...)`."""
    DECODERS[name] = build


def build_decoder(name: str, inputs: int, units: int, **options: Any) -> Decoder:
    advice = f"Choose from {', '.join(DECODERS)}, or call sketchrnn.register_decoder first."
    require(name in DECODERS, f"There is no decoder called {name}, which model.cell names. {advice}")
    return DECODERS[name](inputs, units, **options)
