"""Labelled doodles of a few strokes each: the built-in data set for guessing."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from sketchrnn.ink.augment import Augment
from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.resample import subdivide
from sketchrnn.prep.doodle import simplify_doodle

_HAND = Augment(scale=0.2, rotate=8, warp=0.02, shift=0.015)


def shapes(count: int, *, seed: int = 0) -> list[Drawing]:
    """The classes take turns."""
    drawings = []
    for index in range(count):
        rng, label = np.random.default_rng([seed, index]), list(_SHAPES)[index % len(_SHAPES)]
        ideal = Drawing.from_strokes(_SHAPES[label](rng), label=label, source=f"shapes#{seed}/{index}")
        drawings.append(simplify_doodle(_HAND(subdivide(ideal, spacing=0.2), rng)))
    return drawings


def _around(turns: Floats, radius: float | Floats = 1.0) -> Floats:
    """Anticlockwise from the top."""
    return -np.column_stack([radius * np.sin(2 * np.pi * turns), radius * np.cos(2 * np.pi * turns)])


def _ring(radius: float = 1.0) -> Floats:
    return _around(np.linspace(0, 1, 25), radius)


def _sun(rng: Generator) -> list[Floats]:
    rays = np.linspace(0, 1, rng.integers(6, 11), endpoint=False)
    return [_ring(), *(_around(np.array([ray, ray]), np.array([1.1, rng.uniform(1.7, 2.1)])) for ray in rays)]


def _clock(rng: Generator) -> list[Floats]:
    hands = (_around(np.full(2, rng.random()), np.array([0, reach])) for reach in (0.8, 0.5))
    return [_ring(), *hands]


def _snail(rng: Generator) -> list[Floats]:
    shell = _around(np.linspace(0, rng.uniform(2.2, 3), 60), np.linspace(1, 0.1, 60))
    body = np.array([(-0.7, 0.7), (-1.6, 1.2), (1.3, 1.2), (1.7, 0.6), (1.6, 0), (1.2, 0), (1.1, 0.6), (0.7, 0.7)])
    return [shell, body, np.array([(1.3, 0), (1.2, -0.6)]), np.array([(1.5, 0), (1.8, -0.6)])]


def _house(rng: Generator) -> list[Floats]:
    walls = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)])
    door = np.array([(-0.3, 1), (-0.3, 0.1), (0.3, 0.1), (0.3, 1)]) + np.array([rng.uniform(-0.4, 0.4), 0])
    return [walls, np.array([(-1, -1), (0, -rng.uniform(1.7, 2.3)), (1, -1)]), door]


def _envelope(rng: Generator) -> list[Floats]:
    sheet = np.array([(-1.5, -1), (-1.5, 1), (1.5, 1), (1.5, -1), (-1.5, -1)])
    return [sheet, np.array([(-1.5, -1), (0, rng.uniform(-0.2, 0.4)), (1.5, -1)])]


def _star(rng: Generator) -> list[Floats]:
    crossed = _around(np.arange(6) * 0.4 + 0.4)
    return [crossed if rng.random() < 0.6 else _around(np.linspace(0, 1, 11), np.resize([1, 0.42], 11))]


_SHAPES: dict[str, Callable[[Generator], list[Floats]]] = {
    "clock": _clock, "envelope": _envelope, "house": _house, "snail": _snail, "star": _star, "sun": _sun,
}  # fmt: skip
