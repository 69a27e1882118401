"""Give strokes a hand's timing. Lengths are in x-heights, and times in milliseconds."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.simplify import simplify
from sketchrnn.kernels import kernel

_TICK = 10.0  # a tablet's 100 samples a second
_LIFT = 120.0
_MEDIAN, _SIGMA = 0.4, 0.35  # of a movement's lognormal, in parts of its duration


def steady(ink: Drawing, *, speed: float) -> Drawing:
    """The same lines at one pace."""
    ink = subdivide(ink, spacing=0.2 * speed)
    takes = np.hypot(*ink.segments.T) * _TICK / (0.2 * speed) + _LIFT * ink.lifts
    return replace(ink, times=takes.cumsum() - takes)


def lognormal(ink: Drawing, rng: Generator, *, speed: float, care: float) -> Drawing:
    """Each stroke again, as overlapping movements between jittered targets, each with a bell of speed.

    With less `care` the targets are fewer and further off, and the movements overlap more.
    """
    targets = simplify(ink, epsilon=0.1 - 0.08 * care)
    reach = np.hypot(*targets.segments.T)
    # A target misses by less where the moves beside it are small, or every tiny loop would be lost.
    miss = (0.065 - 0.045 * care) * np.maximum(reach, np.roll(reach, 1)).clip(0.2, 0.6)[:, None] / 0.5
    aims = targets.points + miss * rng.standard_normal(targets.points.shape)
    rows, offsets = _move(aims, targets.offsets, 110 / speed, 0.17 + 0.13 * care)
    return replace(ink, points=rows[:, :2], offsets=offsets, times=rows[:, 2])


@kernel
def _move(aims: Floats, offsets: Ints, pace: float, apart: float) -> tuple[Floats, Ints]:
    moves = aims[1:] - aims[:-1]
    reach = np.hypot(moves[:, 0], moves[:, 1]) + 1e-9
    takes, starts = pace * np.sqrt(0.2 + reach), np.zeros(len(moves))
    rows = np.zeros((int(2 * takes.sum() / _TICK) + 3 * len(aims), 3))
    cuts, clock = np.zeros(len(offsets), np.int64), 0.0
    for stroke in range(len(offsets) - 1):
        first, last, at, ticks = offsets[stroke], offsets[stroke + 1] - 1, cuts[stroke], 0
        for i in range(first, last):
            if i > first:
                # The sharper the turn, the longer a movement waits for the one before.
                turn = (
                    1 - (moves[i, 0] * moves[i - 1, 0] + moves[i, 1] * moves[i - 1, 1]) / reach[i] / reach[i - 1]
                ) / 2
                gap = (apart + 0.3 * turn) * (takes[i] + takes[i - 1]) / 2
                starts[i] = max(starts[i - 1] + _MEDIAN * (takes[i - 1] - takes[i]) + gap, 0.0)
            done, tick = 0.0, int(starts[i] / _TICK)
            while done < 1:
                tick += 1
                share = (tick * _TICK - starts[i]) / takes[i]
                now = 1.0 if share > 0.9 else 0.5 + 0.5 * math.erf(math.log(share / _MEDIAN + 1e-9) / _SIGMA / 2**0.5)
                rows[at + tick, 0] += (now - done) * moves[i, 0]
                rows[at + tick, 1] += (now - done) * moves[i, 1]
                done = now
            ticks = max(ticks, tick)
        rows[at, 0], rows[at, 1], rows[at, 2] = aims[first, 0], aims[first, 1], clock
        for row in range(at + 1, at + ticks + 1):
            rows[row, 0] += rows[row - 1, 0]
            rows[row, 1] += rows[row - 1, 1]
            rows[row, 2] = rows[row - 1, 2] + _TICK
        cuts[stroke + 1], clock = at + ticks + 1, rows[at + ticks, 2] + _LIFT
    return rows[: cuts[-1]], cuts
