"""What each network is shown of a simplified doodle."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from sketchrnn.ink.drawing import Drawing, Flags, Floats
from sketchrnn.ink.maps import pen_maps
from sketchrnn.ink.transforms import centre
from sketchrnn.kernels import kernel
from sketchrnn.prep.doodle import ROWS, doodle_rows

SIDE, STEPS, PATH_FEATURES = 32, 64, 6
View = tuple[Floats, ...]


def picture_and_path(doodle: Drawing) -> View:
    """Pen maps, (32, 32, 12), and the pen's whole way in equal steps, (1, 64, 6)."""
    placed = centre(doodle, box=SIDE - 1, margin=0.5)
    return pen_maps(placed, rows=SIDE, columns=SIDE), _path(placed.points * (4 / (SIDE - 1)) - 2, placed.lifts)


def classic(doodle: Drawing) -> View:
    """The classic rows, and how many are real."""
    rows = doodle_rows(doodle)
    return np.pad(rows, ((0, ROWS - len(rows)), (0, 0))), np.array(len(rows))


def stacked(views: Sequence[View]) -> list[Tensor]:
    return [torch.from_numpy(np.stack(parts)) for parts in zip(*views, strict=True)]


@kernel
def _path(points: Floats, lifts: Flags) -> Floats:
    """At each step: where the pen is, its heading, how much of the step was in the air, and the whole way's length."""
    along, aloft = np.zeros(len(points)), np.zeros(len(points))
    for i in range(1, len(points)):
        step = np.hypot(points[i, 0] - points[i - 1, 0], points[i, 1] - points[i - 1, 1]) + 1e-6
        along[i], aloft[i] = along[i - 1] + step, aloft[i - 1] + step * lifts[i - 1]
    marks, path = np.linspace(0, along[-1], STEPS + 1), np.empty((1, STEPS, PATH_FEATURES), np.float32)
    for feature, values in enumerate((points[:, 0].copy(), points[:, 1].copy(), aloft)):
        found = np.interp(marks, along, values)
        path[0, :, 2 + feature] = (found[1:] - found[:-1]) / (marks[1] + 1e-6)
        if feature < 2:
            path[0, :, feature] = found[1:]
    path[0, :, 5] = np.log1p(along[-1]) - 2
    return path
