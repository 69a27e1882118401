"""What the reader is shown: lines of handwriting end to end on one strip, so that no padding is computed.

A line comes twice, as pen maps and as the pen's path. Both are read along the page and not in the order of
writing, so a dot or a bar that was added late is found where it belongs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.maps import CHANNELS, pen_maps
from sketchrnn.ink.resample import resample
from sketchrnn.nn.packing import moved

ROWS, STRIDE = 24, 2  # a frame is this many columns
REACH = 3  # frames, or steps of the path; no kernel reaches further, so this gap keeps lines apart
MAP_FEATURES = CHANNELS.index("order")  # how many strokes came before says nothing of a letter
PATH_FEATURES = 8
MAX_COLUMNS, MAX_STEPS = 40_000, 400_000  # about 5,000 characters
_COLUMNS_A_UNIT, _MARGIN, _STEP = 3.2, 3, 0.4
_HALF_HEIGHT = 3.0  # units; tall and deep letters are squeezed, which leaves most rows to the small ones


class View(NamedTuple):
    maps: Floats  # (rows, columns, features), with a whole number of frames
    path: Floats  # (steps, features)
    places: Ints  # (steps,) the frame of each

    @property
    def frames(self) -> int:
        return self.maps.shape[1] // STRIDE

    @property
    def movements(self) -> Floats:
        """(steps, 3) how far the pen went across and down, and how it turned."""
        return self.path[:, 1:4]


def view_of(levelled: Drawing) -> View:
    (left, right), travel = levelled.bounds[:, 0], np.hypot(*np.diff(levelled.points, axis=0).T).sum()
    fits = (right - left) * _COLUMNS_A_UNIT < MAX_COLUMNS and travel / _STEP < MAX_STEPS
    require(fits, f"{levelled.origin} is past the limit of about 5,000 characters in a line.")
    even = resample(levelled, spacing=_STEP)

    def on_grid(points: Floats) -> Floats:
        x, y = points.T
        return np.column_stack(
            [(x - left) * _COLUMNS_A_UNIT + _MARGIN, (np.tanh(y / _HALF_HEIGHT) + 1) * (ROWS - 1) / 2]
        )

    placed = levelled.moved(on_grid(levelled.points))
    columns = STRIDE * int((placed.bounds[1, 0] + _MARGIN) // STRIDE + 1)
    maps = pen_maps(placed, rows=ROWS, columns=columns)[..., :MAP_FEATURES]
    return View(maps, _path(even), (on_grid(even.points)[:, 0] / STRIDE + 0.5).astype(int))


def _path(even: Drawing) -> Floats:
    """At each step: the height, the move on the paper, how it turned, whether the pen lands or lifts, and its jump."""
    moves, lifts = even.segments / _STEP, even.lifts
    before, lands = np.roll(moves, 1, 0), np.roll(lifts, 1)
    turn = before[:, 0] * moves[:, 1] - before[:, 1] * moves[:, 0]
    jumps = np.tanh(np.diff(even.points, axis=0, prepend=even.points[:1]) / 2) * lands[:, None]
    return np.column_stack([np.tanh(even.points[:, 1] / _HALF_HEIGHT) * 2, moves, turn, lands, lifts, 2 * jumps])


@dataclass
class Strip:
    maps: Tensor  # (1, rows, columns, features)
    inside: Tensor  # (frames,) 1 within a line, and 0 in the gaps
    path: Tensor  # (1, 1, steps, features)
    on_path: Tensor  # (steps,)
    places: Tensor  # (steps,) the frame that each lies in
    starts: list[int]  # each line's first frame,
    frames: list[int]  # and how many it has

    @classmethod
    def of(cls, views: Sequence[View]) -> "Strip":
        frames = [view.frames for view in views]
        (starts, inside), (firsts, on_path) = _end_to_end(frames), _end_to_end([len(view.path) for view in views])
        maps = np.zeros((1, ROWS, STRIDE * len(inside), MAP_FEATURES), np.float32)
        path = np.zeros((1, 1, len(on_path), PATH_FEATURES), np.float32)
        places = np.zeros(len(on_path), np.int64)
        for view, start, first in zip(views, starts.tolist(), firsts.tolist(), strict=True):
            maps[0, :, STRIDE * start : STRIDE * (start + view.frames)] = view.maps
            steps = slice(first, first + len(view.path))
            path[0, 0, steps], places[steps] = view.path, start + view.places
        tensor = torch.from_numpy
        return cls(tensor(maps), tensor(inside), tensor(path), tensor(on_path), tensor(places), starts.tolist(), frames)

    def to(self, device: torch.device) -> "Strip":
        return moved(self, device)

    def split(self, rows: Tensor) -> list[Tensor]:
        """Each line's share of a row for every frame."""
        return [rows[start : start + count] for start, count in zip(self.starts, self.frames, strict=True)]


def _end_to_end(lengths: list[int]) -> tuple[Ints, Floats]:
    """Where each begins, and a mask of them all. oneDNN compiles kernels for each length, so masks come in a few."""
    starts = np.cumsum([0, *(length + REACH for length in lengths)])
    needed = int(starts[-1])
    mask = np.zeros(needed + -needed % max(32, 1 << max(needed.bit_length() - 4, 0)), np.float32)
    for start, length in zip(starts.tolist(), lengths, strict=False):
        mask[start : start + length] = 1
    return starts[:-1], mask
