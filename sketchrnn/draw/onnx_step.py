"""One decoder step as an ONNX graph."""

from dataclasses import asdict
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from sketchrnn.draw.network import Network
from sketchrnn.errors import require
from sketchrnn.nn.cell import cell
from sketchrnn.nn.onnx import export_onnx
from sketchrnn.nn.recurrence import LSTM

OUTPUTS = ("raw", "next_hidden", "next_memory")


class DecoderStep(nn.Module):
    """Where `first` is 1, the state comes from z and the class, and the one passed in is ignored."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        self.names = list(self.example(1))

    def example(self, rows: int) -> dict[str, Tensor]:
        """Random values for each input that this network has."""
        net, rng = self.network, np.random.default_rng(rows)
        units, encoding = net.config.decoder_size, net.encoding
        sizes = {"point": 5, "hidden": units, "memory": units, "sight": encoding.view_size, "z": encoding.latent_size}
        inputs = {name: torch.tensor(rng.normal(size=(rows, size))).float() for name, size in sizes.items() if size}
        inputs["first"] = torch.arange(rows).remainder(2).float()[:, None]
        return inputs | ({"kind": torch.arange(rows) % (len(encoding.class_ids) + 1)} if encoding.class_ids else {})

    def forward(self, *values: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        inputs = dict(zip(self.names, values, strict=True))
        net, point, first = self.network, inputs["point"], inputs["first"]
        lstm = cast(LSTM, net.decoder)
        start, context = net.conditions(inputs.get("z", point), inputs.get("kind", point))
        hidden, memory = torch.where(first > 0, start, torch.cat([inputs["hidden"], inputs["memory"]], 1)).chunk(2, 1)
        gates = torch.cat([hidden, net.perceive(point, inputs.get("sight", point))], 1) @ lstm.weight.T
        hidden, memory = cell(gates + context, memory, lstm.gain, lstm.bias, 1.0)
        return net.head(hidden), hidden, memory


def to_onnx(network: Network) -> bytes:
    require(network.config.cell == "lstm", "Only a model with model.cell=lstm can be exported to ONNX.")
    step = DecoderStep(network)
    return export_onnx(step, step.example, OUTPUTS, asdict(network.config) | asdict(network.habits))
