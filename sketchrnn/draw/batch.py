"""Drawings as the network's packed stroke-5 rows: dx, dy, and whether the pen stays, lifts or ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from sketchrnn.collage.looks import layout_of
from sketchrnn.draw import senses
from sketchrnn.draw.architecture import Architecture, Habits
from sketchrnn.ink.augment import Changes
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.stroke3 import to_stroke3
from sketchrnn.nn.packing import Packing, moved
from sketchrnn.nn.shards import side_by_side

STAY, LIFT, END = range(3)
START = (0, 0, 1, 0, 0)
_LONGEST_PADDED = 1024  # a longer batch is too rare to be worth a graph


class Example(NamedTuple):
    rows: Floats  # stroke-3, in the data's units
    noise: Floats  # the standard normal draw that becomes z
    class_id: int  # the class, counted from 1; 0 for any
    layout: Floats  # empty unless the encoder looks at it
    changes: Changes = Changes()
    slips: Floats | None = None  # how far off each point is when the decoder sees it; the moves it must make lead back


@dataclass
class Shard:
    """Examples packed for one core or device. The decoder takes one step more than the encoder, for the end."""

    places: Tensor  # (drawings,) where each stood in the batch
    points: Tensor  # (drawings,) how many each has
    class_ids: Tensor
    changes: Tensor
    noise: Tensor  # (drawings, latent)
    layouts: Tensor
    writing: Packing
    inputs: Tensor  # (points + drawings, 5)
    views: Tensor
    anchors: Tensor
    targets: Tensor
    reading: Packing  # of the rows of `inputs` after the start tokens
    backwards: Tensor  # the rows of `inputs` that read each drawing from its end
    is_padded: bool  # to one of a few lengths, with rows that cost nothing

    def to(self, device: torch.device) -> "Shard":
        return moved(self, device)


class Encoding:
    """How one network wants its drawings. It holds no weights, so worker processes can have it."""

    def __init__(self, config: Architecture, habits: Habits) -> None:
        self.scale, self.size = habits.scale, habits.size / habits.scale
        self.cornered = habits.corner is not None
        self.latent_size = config.latent_size if config.encoder else 0
        self._anywhere, self._has_layout = config.anywhere, config.encoder and config.layout
        self.view_size = senses.BEARINGS * config.bearings + senses.CANVAS * (config.canvas > 0)
        self.anchor_shape = senses.CHANNELS, config.anchors
        self.class_ids = {label: class_id for class_id, label in enumerate(habits.labels, 1)} if config.classes else {}

    def example(self, drawing: Drawing, rng: Generator, *, whole: bool, unbent: Drawing | None = None) -> Example:
        """If the drawing was stored in `whole` numbers, spread each offset over the unit it was rounded from.

        Otherwise a density could pile up on exact values, and earn a score that means nothing.
        The layout is that of the `unbent` drawing, if one is given: a shaken line has other angles.
        """
        rows = to_stroke3(drawing)
        if self._anywhere:
            rows[0, :2] = rng.uniform(-0.25, 0.25, 2) * self.scale
        if whole:
            rows[:, :2] += rng.random((len(rows), 2)) - 0.5
        noise, class_id = rng.standard_normal(self.latent_size, np.float32), self.class_ids.get(drawing.label or "", 0)
        return Example(rows, noise, class_id, layout_of(unbent or drawing) if self._has_layout else noise[:0])

    def held_out(self, drawings: Sequence[Drawing]) -> list[Example]:
        """Examples whose noise depends on the drawing alone, so a score depends on no batch, order or seed."""
        return [self.example(d, np.random.default_rng(d.digest), whole=is_whole(d)) for d in drawings]

    def collate(self, examples: Sequence[Example], shards: int, *, padded: bool = False) -> list[Shard]:
        order = np.argsort([-len(example.rows) for example in examples], kind="stable")
        # Dealing by length, to and fro, gives every shard the same work.
        owners = np.resize(np.r_[:shards, shards - 1 : -1 : -1], len(order))
        return side_by_side(lambda owner: self._shard(examples, order[owners == owner], padded), range(shards))

    def _shard(self, examples: Sequence[Example], places: Ints, padded: bool) -> Shard:
        chosen = [examples[place] for place in places]
        lengths = np.array([len(example.rows) for example in chosen])
        rows = np.concatenate([example.rows for example in chosen]) / (self.scale, self.scale, 1)

        # One table holds every drawing between a start token and an end token.
        starts = (lengths + 2).cumsum() - (lengths + 2)
        table, paths = np.zeros((len(rows) + 2 * len(chosen), 5), np.float32), np.ones((len(rows) + 2 * len(chosen), 3))
        table[starts], table[starts + lengths + 1, 2 + END] = START, 1
        real = np.arange(len(rows)) + np.repeat(2 * np.arange(len(chosen)) + 1, lengths)
        table[real, :4], paths[real, 2] = np.column_stack([rows[:, :2], 1 - rows[:, 2], rows[:, 2]]), rows[:, 2]
        paths[:, :2] = table[:, :2].cumsum(0, np.float64)
        paths[:, :2] -= paths[starts, :2].repeat(lengths + 2, 0)

        # A move starts from the slipped point before. As a target it ends on the true point, and as an input beside it.
        slips = np.concatenate([np.zeros((len(e.rows), 2)) if e.slips is None else e.slips for e in chosen])
        slips, targets = slips / self.scale, table.copy()
        targets[real[1:], :2] -= slips[:-1] * (np.diff(real) == 1)[:, None]
        table[real, :2] = targets[real, :2] + slips
        paths[real, :2] += slips

        steps = _rung(int(lengths[0])) if padded and lengths[0] <= _LONGEST_PADDED else None
        reading, writing = Packing.of(lengths, steps), Packing.of(lengths + 1, steps and steps + 1)
        writer, wanted = writing.sequence.numpy(), writing.step.numpy()
        padding = wanted > lengths[writer]
        first, step = starts[writer], np.where(padding, 0, wanted)
        views, anchors = self.blank_senses(len(step))
        senses.sense_all(paths, first, step, self.size, views, anchors)
        row_at = np.cumsum([0, *writing.sizes])
        reader = reading.sequence.numpy()
        arrays = {
            "places": places.copy(),
            "points": lengths,
            "class_ids": np.array([example.class_id for example in chosen]),
            "changes": np.array([example.changes for example in chosen], np.float32),
            "noise": np.stack([example.noise for example in chosen]),
            "layouts": np.stack([example.layout for example in chosen]),
            "inputs": table.take(first + step, 0),
            "views": views,
            "anchors": anchors,
            "targets": targets.take(first + step + 1, 0) * ~padding[:, None],
            "backwards": row_at[(lengths[reader] - reading.step.numpy()).clip(0)] + reader,
        }
        return Shard(
            writing=writing,
            reading=reading,
            is_padded=bool(steps),
            **{name: torch.from_numpy(a) for name, a in arrays.items()},
        )

    def blank_senses(self, rows: int) -> tuple[Floats, Floats]:
        return np.empty((rows, self.view_size), np.float32), np.empty((rows, *self.anchor_shape), np.float32)


def _rung(length: int) -> int:
    """The next of 16, 32, 48, 64, 80, 96, 112, 128, 160, 192, ...: few lengths, and at most a quarter too long."""
    unit = max(16, 1 << max(length.bit_length() - 3, 0))
    return -(-length // unit) * unit


def is_whole(drawing: Drawing) -> bool:
    return bool((drawing.points == drawing.points.round()).all())
