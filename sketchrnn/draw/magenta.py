"""The JSON that `@magenta/sketch` loads in a browser, and in which Google publishes its models."""

import base64
import json
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import torch
from einops import rearrange

from sketchrnn.draw.architecture import Architecture, Habits
from sketchrnn.draw.network import Network
from sketchrnn.draw.sampler import unroll
from sketchrnn.errors import InputError, require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.seeds import generators
from sketchrnn.nn.recurrence import LSTM

_LARGEST = 10  # weights are stored as 16-bit shares of this
_GATE_ORDER = [0, 2, 1, 3]  # TensorFlow puts the candidate before the forget gate
_MOST_BYTES, _MOST_POINTS = 256 << 20, 5000
_PLAIN = Architecture(
    encoder=False, layer_norm=False, bearings=False, canvas=0, anchors=0, told=False, codes=0, classes=False
)
_MEASURED = 64  # drawings


def to_magenta(network: Network, name: str) -> str:
    config, units = network.config, network.config.decoder_size
    extras = {
        "an encoder": config.encoder,
        f"a {config.cell} decoder": config.cell != "lstm",
        "layer norm": config.layer_norm,
        f"{config.mixtures} mixtures": config.mixtures != 20,
        "senses of the page": config.bearings or config.anchors,
        "classes": network.encoding.class_ids,
    }
    extra = ", ".join(what for what, has in extras.items() if has)
    require(not extra, f"Magenta's format cannot hold {name}, which has {extra}. Train with experiment=magenta.")

    lstm = cast(LSTM, network.decoder)
    kernel = rearrange(lstm.weight, "(gate unit) input -> gate unit input", gate=4)[_GATE_ORDER]
    kernel, bias = rearrange(kernel, "gate unit input -> input (gate unit)"), lstm.bias[_GATE_ORDER]
    bias[2] = bias[2] - 1  # its cell adds the forget bias itself
    weights = [network.head.weight.T, network.head.bias, kernel[units:], kernel[:units], bias.ravel()]
    arrays = [weight.detach().cpu().numpy() for weight in weights]
    require(max(abs(array).max() for array in arrays) <= _LARGEST, f"{name} has weights past Magenta's limit of 10.")
    packed = [base64.b64encode((array * 32767 / _LARGEST).round().astype("<i2").tobytes()).decode() for array in arrays]
    info = {
        "name": name,
        "mode": 2,
        "version": 6,
        "max_seq_len": network.habits.longest,
        "scale_factor": network.habits.scale,
    }
    return json.dumps([info, [array.shape for array in arrays], packed])


def from_magenta(path: Path) -> Network:
    require(path.stat().st_size <= _MOST_BYTES, f"{path} is past the limit of {_MOST_BYTES >> 20} MiB for a model.")
    try:
        info, shapes, packed = json.loads(path.read_bytes())
        require(info["mode"] == 2, f"{path} is not a model that Magenta can draw from alone. Take its .gen.json file.")
        head, head_bias, incoming, recurrent, bias = (_unpacked(*pair) for pair in zip(packed, shapes, strict=True))
        scale, longest = float(info["scale_factor"]), int(info["max_seq_len"])
        is_sound = 0 < scale < 1e9 and 0 < longest <= _MOST_POINTS
        require(is_sound, f"{path} has an impossible scale_factor or max_seq_len.")

        kernel = rearrange(torch.cat([recurrent, incoming]), "input (gate unit) -> gate unit input", gate=4)
        kernel, bias = kernel[_GATE_ORDER], bias.view(4, -1)[_GATE_ORDER]
        bias[1] += 1
        weights = {"decoder.weight": kernel.flatten(0, 1), "decoder.gain": bias[:0], "decoder.bias": bias}
        with torch.device("meta"):
            habits = Habits(scale, longest, longest, 1, growth=[], size=scale, slack=0, corner=None, start=[0, 0])
            network = Network(replace(_PLAIN, decoder_size=len(head)), habits)
        network.load_state_dict(weights | {"head.weight": head.T.contiguous(), "head.bias": head_bias}, assign=True)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, RuntimeError, OverflowError) as error:
        raise InputError(f"{path} is damaged, or is not a model of @magenta/sketch.") from error
    network.habits = _measured_habits(network.eval())
    return network


def _unpacked(text: str, shape: list[int]) -> torch.Tensor:
    shares = np.frombuffer(base64.b64decode(text), "<i2").reshape(shape)
    return torch.tensor(shares * (_LARGEST / 32767)).float()


def _measured_habits(network: Network) -> Habits:
    """The file tells nothing else of its training drawings, so the model's own stand in for them."""
    scale, longest, nothing = network.habits.scale, network.habits.longest, torch.zeros(_MEASURED, 0)
    drawn = unroll(
        network, nothing, nothing, generators(_MEASURED, 0), temperature=0.8, max_points=longest, given=np.empty((0, 3))
    )
    return replace(Habits.of(Drawings(drawn)), scale=scale, longest=longest)
