"""Faces drawn in one line: the built-in data set.

The pen goes from one eye to the other, down the nose, round the mouth, out to the jaw, round the
head and into the hair. Each part has several styles. The head is about 2 units wide, centred on 0.
"""

import numpy as np
from numpy.random import Generator

from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.smooth import smooth
from sketchrnn.ink.transforms import mirror, rescale, rotate


def faces(count: int, *, seed: int = 0) -> list[Drawing]:
    return [_face(np.random.default_rng([seed, index]), f"faces#{seed}/{index}") for index in range(count)]


def _face(rng: Generator, source: str) -> Drawing:
    features = np.concatenate([_eyes(rng), _nose(rng), _mouth(rng)])
    features[:, 0] += rng.uniform(-0.13, 0.13)  # the head turns a little
    line = np.concatenate([features, _outline(rng), _hair(rng)])
    line = (line + rng.normal(0, 0.006, line.shape)) * (rng.uniform(0.8, 1.08), 1)
    face = rotate(smooth(Drawing.from_strokes([line], source=source)), degrees=rng.uniform(-10, 10))
    return simplify(rescale(mirror(face) if rng.random() < 0.5 else face, size=200), epsilon=0.9)


def _arc(x: float, y: float, rx: float, ry: float, start: float, stop: float) -> Floats:
    """Part of an ellipse. Angles are in turns, clockwise from the right."""
    angles = 2 * np.pi * np.linspace(start, stop, 2 + int(12 * abs(stop - start)))
    return np.column_stack([x + rx * np.cos(angles), y + ry * np.sin(angles)])


def _eyes(rng: Generator) -> Floats:
    x, y, width = rng.uniform(0.36, 0.46), rng.uniform(-0.3, -0.15), rng.uniform(0.19, 0.26)
    style = rng.choice(["glasses", "open", "shut"], p=[0.3, 0.5, 0.2])
    if style == "glasses":
        left = _arc(-x, y, width + 0.04, width * rng.uniform(0.8, 1.1), 0, 1)
    elif style == "open":
        lid = rng.uniform(0.11, 0.16)
        upper = [(-x - width, y), (-x - width / 2, y - 0.8 * lid)]
        rest = [(-x + width / 2, y - 0.8 * lid), (-x + width, y)]
        left = np.concatenate([upper, _arc(-x, y - lid + 0.11, 0.085, 0.11, -0.25, 0.75), rest])
    else:
        left = _arc(-x, y, width, float(rng.choice([-0.13, 0.11])), 0.5, 0)
    right = left[::-1] * (-1, 1)
    back = {"glasses": right[:0], "open": _arc(x, y, width, 0.13, 0, 0.5)[1:], "shut": right[-2::-1]}[str(style)]
    return np.concatenate([left, [(0, y - 0.06)], right, back])


def _nose(rng: Generator) -> Floats:
    tip, reach = rng.uniform(0.24, 0.36), rng.uniform(0.14, 0.25)
    if rng.random() < 0.5:
        return np.array([(0.05, 0), (-reach, tip - 0.03), (-reach + 0.02, tip), (0.05, tip + 0.04)])
    return np.concatenate([[(0.07, 0)], _arc(0, tip - 0.06, 0.7 * reach, 0.1, -0.05, 0.55), [(0, tip + 0.08)]])


def _mouth(rng: Generator) -> Floats:
    y, half = rng.uniform(0.54, 0.62), rng.uniform(0.24, 0.42)
    style = rng.choice(["grin", "lips", "round"], p=[0.45, 0.4, 0.15])
    if style == "grin":
        return np.concatenate([[(0, y), (half, y - 0.05)], _arc(0, y - 0.05, half, 0.3, 0.06, 0.5), [(0, y)]])
    if style == "round":
        return _arc(0, y + 0.08, 0.16, 0.13, -0.25, 0.75)
    corner = y + rng.uniform(-0.03, 0.08)
    upper = [(0, y), (-0.1, y - 0.05), (-half, corner), (0, y + 0.09), (half, corner), (0.1, y - 0.05), (0, y)]
    return np.array([*upper[:3], (0, y + 0.22), *upper[4:], *upper[1:5]])


def _outline(rng: Generator) -> Floats:
    """From the right of the jaw, under the chin, over the crown and down to where it began."""
    jaw = _arc(0, 0, 1, rng.uniform(1.08, 1.3), 0, 0.5)
    jaw[:, 0] *= 1 - rng.uniform(-0.1, 0.25) * jaw[:, 1] ** 2
    ear = _arc(-1, -0.12, 0.17, 0.17, 0.3, 0.72) if rng.random() < 0.5 else jaw[:0]
    crown = _arc(0, -0.3, 0.98, rng.uniform(0.75, 0.9), 0.53, 0.97)
    return np.concatenate([jaw[2:], ear, crown, ear[::-1] * (-1, 1), jaw[:3], jaw[1::-1], [(1, -0.4)]])


def _hair(rng: Generator) -> Floats:
    """From the right temple across to the left."""
    style = rng.choice(["curls", "spikes", "parting", "long", "hat"])
    if style == "curls":
        loops, radius = rng.integers(4, 7), rng.uniform(0.17, 0.23)
        t = np.linspace(0, 1, 6 * loops + 1)
        path = np.column_stack([1.02 * np.cos(np.pi * t), -0.45 - 0.8 * np.sin(np.pi * t)])
        spin = np.pi * t * (2 * loops + 1)
        return path + radius * np.column_stack([np.cos(spin), -np.sin(spin)])
    if style == "spikes":
        t = np.linspace(0.06, 0.94, 2 * rng.integers(5, 9) + 1)
        out = 1 + rng.uniform(0.25, 0.45) * (np.arange(len(t)) % 2)
        return np.column_stack([out * np.cos(np.pi * t), -0.3 - 0.85 * out * np.sin(np.pi * t)])
    if style == "hat":
        brim, top = rng.uniform(1.25, 1.5), -rng.uniform(1.4, 1.75)
        return np.array([(0.9, -0.7), (brim, -0.7), (0.8, -0.85), (0.7, top), (-0.7, top), (-0.8, -0.85),
                         (-brim, -0.7), (0, -0.62), (0.9, -0.7)])  # fmt: skip
    part = rng.uniform(-0.45, 0.45)
    fringe = [(part / 2 + 0.45, -0.6), (part, -1), (part / 2 - 0.45, -0.6), (-1, -0.4)]
    if style == "parting":
        return np.array(fringe)
    fall = rng.uniform(0.7, 1.3)
    return np.concatenate([fringe, [(-1.1, fall), (-1.4, fall)], _arc(0, -0.3, 1.22, 1.05, 0.5, 1), [(1.4, fall)]])
