"""Run the decoder on its own output.

The network steps on its device. Choosing the next point is a few operations a drawing, so one
compiled loop does it on the host. When a drawing ends, the next takes its row, so the products stay full.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from sketchrnn.draw.batch import END, LIFT, START
from sketchrnn.draw.head import draw_move, framing, turning
from sketchrnn.draw.network import Network
from sketchrnn.draw.senses import sense
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.nn.mixture import choose
from sketchrnn.nn.products import matmul_by
from sketchrnn.nn.shards import shard_count, side_by_side

_AT_ONCE, _POINTS_AT_ONCE = 4096, 2_000_000
_ROWS_A_CORE = 128  # enough for a product's full speed, and few enough to stay in cache
_IDLE = -1


@torch.inference_mode()
def unroll(
    network: Network,
    z: Tensor,
    class_ids: Tensor,
    rngs: Sequence[np.random.Generator],
    *,
    temperature: float,
    max_points: int,
    given: Floats,
    may_end: bool = False,
) -> list[Drawing]:
    """One drawing for each row of `z`. Each has its own generator, so none depends on the others.

    All begin with the stroke-3 rows in `given`, and add at most `max_points`: at least one, unless they `may_end`.
    """
    scaled = given / (network.habits.scale, network.habits.scale, 1)

    def draw(part: Ints) -> list[Drawing]:
        uniforms = np.stack([rngs[i].random((max_points, 4)) for i in part])
        return _unroll(network, *network.conditions(z[part], class_ids[part]), uniforms, temperature, scaled, may_end)

    drawings: list[Drawing] = []
    at_once = min(max(_POINTS_AT_ONCE // (len(given) + max_points), 1), _AT_ONCE)
    for first in range(0, len(z), at_once):
        batch = np.arange(first, min(first + at_once, len(z)))
        for part in side_by_side(draw, np.array_split(batch, shard_count(len(batch), network.device))):
            drawings += part
    return drawings


def _unroll(
    network: Network, state: Tensor, context: Tensor, uniforms: Floats, temperature: float, given: Floats,
    may_end: bool,
) -> list[Drawing]:  # fmt: skip
    count, config, size, device = len(uniforms), network.config, network.encoding.size, network.device
    begun = width = min(count, _ROWS_A_CORE) if device.type == "cpu" else count
    decoder, holds = network.decoder.stepper(state[:width], context[:width]), np.arange(width)
    head, bias = matmul_by(network.head.weight, rows=width), network.head.bias.detach().cpu().numpy()
    paths, lengths = np.zeros((count, len(given) + uniforms.shape[1] + 1, 3)), np.zeros(count, int)
    paths[:, 0, 2] = 1
    inputs, (views, anchors) = np.empty((width, len(START)), np.float32), network.encoding.blank_senses(width)
    _start(holds, paths[0, :1], size, inputs, views, anchors)
    # Lifting and ending are never the likeliest thing to do, so a cooled pen scribbles on for ever.
    pen_temperature = temperature if config.cool_pen else min(10 * temperature, 1.0)
    fixed = config.mixtures, turning(config), framing(config), size, temperature, pen_temperature, given, may_end
    while len(holds):
        hidden = decoder(network.perceive(torch.from_numpy(inputs).to(device), torch.from_numpy(views).to(device)))
        raw = head(hidden).cpu().numpy() + bias
        idle = _advance(raw, holds, inputs, views, anchors, *fixed, uniforms, paths, lengths)
        if len(idle) and begun < count:
            rows = idle[: count - begun]
            new = slice(begun, begun + len(rows))
            holds[rows], begun = np.arange(new.start, new.stop), new.stop
            decoder.restart(torch.from_numpy(rows), state[new], context[new])
            _start(rows, paths[0, :1], size, inputs, views, anchors)
        elif 6 * len(idle) >= len(holds):  # narrowing copies every row, so it waits until it is worth that
            going = np.flatnonzero(holds != _IDLE)
            holds, inputs, views, anchors = holds[going], inputs[going], views[going], anchors[going]
            decoder.narrow(torch.from_numpy(going))
    return [_drawing(path[1 : length + 1], network.habits.scale) for path, length in zip(paths, lengths, strict=True)]


@kernel
def _start(rows: Ints, origin: Floats, size: float, inputs: Floats, views: Floats, anchors: Floats) -> None:
    for row in rows:
        inputs[row] = START
        sense(origin, size, views[row], anchors[row])


def _drawing(path: Floats, scale: float) -> Drawing:
    return Drawing(path[:, :2] * scale, np.concatenate([[0], np.flatnonzero(path[:-1, 2]) + 1, [len(path)]]))


@kernel
def _advance(
    raw: Floats, holds: Ints, inputs: Floats, views: Floats, anchors: Floats,
    mixtures: int, turned: int, framed: int, size: float, temperature: float, pen_temperature: float,
    given: Floats, may_end: bool, uniforms: Floats, paths: Floats, lengths: Ints,
) -> Ints:  # fmt: skip
    """Add a point to the drawing that each row `holds`, or end it. Returns the rows that are idle."""
    for row, drawing in enumerate(holds):
        if drawing == _IDLE:
            continue
        path, step = paths[drawing], lengths[drawing]
        if step < len(given):
            dx, dy, pen = given[step, 0], given[step, 1], int(given[step, 2])
        else:
            out, chance = raw[row], uniforms[drawing, step - len(given)]
            pen = choose(out[: 3 if may_end or step > len(given) else END], pen_temperature, chance[0])
            if pen == END:
                holds[row] = _IDLE
                continue
            seen = path[: step + 1], views[row], anchors[row]
            dx, dy = draw_move(out[3:], mixtures, turned, framed, size, *seen, temperature, chance[1:])
        path[step + 1] = path[step, 0] + dx, path[step, 1] + dy, 1.0 if pen == LIFT else 0.0
        lengths[drawing] += 1
        if step + 2 == len(path):
            holds[row] = _IDLE
        inputs[row] = 0
        inputs[row, 0], inputs[row, 1], inputs[row, 2 + pen] = dx, dy, 1
        sense(path[: step + 2], size, views[row], anchors[row])
    return np.flatnonzero(holds == _IDLE)
