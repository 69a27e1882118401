"""What a pen draws on a page: doodles, single-line figures, writing, ruled shapes, hatching, dots and loops."""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np
import shapely
from numpy.random import Generator
from PIL import Image
from scipy.signal import lfilter

from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.smooth import smooth
from sketchrnn.ink.transforms import centre, rotate, translate
from sketchrnn.synth.builtin import builtin_fonts
from sketchrnn.synth.faces import faces
from sketchrnn.synth.lines import Synthesis, Synthesiser
from sketchrnn.synth.text import Texts, builtin_sentences

Box = Sequence[float]  # left, top, right, bottom


class Subjects:
    def __init__(
        self,
        doodles: Sequence[Drawing],
        handwriting: Sequence[Drawing] = (),
        figures: Sequence[Drawing] = (),
        real_pages: Sequence[Image.Image] = (),
    ) -> None:
        """`figures` are an artist's traced drawings, and `real_pages` come from `load_real_pages`."""
        self.figures = figures
        self.real_pages = real_pages
        synth = Synthesiser(builtin_fonts(), Texts(builtin_sentences()), Synthesis())
        self.doodles, self.faces = doodles, faces(200)
        self.lines = [synth.line(number, seed=0) for number in range(200 + len(handwriting) // 8)] + list(handwriting)

        rng = np.random.default_rng(0)
        words = re.findall("[A-Z]+", " ".join(builtin_sentences()).upper())
        capitals = [" ".join(rng.choice(words, rng.integers(1, 3))) for _ in range(300)]
        dates = [f"{rng.integers(1990, 2040)}-{rng.integers(1, 13)}-{rng.integers(1, 32)}" for _ in range(50)]
        numbers = [*map(str, range(1, 200)), *dates, *(date[2:].replace("-", "/") for date in dates)]
        self.capitals = [synth.line(index, seed=1, text=text) for index, text in enumerate(capitals)]
        self.capitals += [line for line in handwriting if line.text and line.text.isupper()]
        self.numbers = [synth.line(index, seed=2, text=text) for index, text in enumerate(numbers)]
        self.numbers += [line for line in handwriting if line.text and line.text.isdigit()]

    def page(self, rng: Generator, box: Box) -> Drawing:
        layout = rng.choice(["one", "several", "writing", "bare"], p=[0.55, 0.2, 0.07, 0.18])
        if layout == "writing":
            return self.writing(rng, box)
        if layout == "bare":
            near = part_of(rng, box, 0.15, 1.0)
            return subdivide(ruled_shape(rng, near), spacing=0.02).then(dots_and_loops(rng, near))
        boxes = [box] if layout == "one" else [part_of(rng, box, 0.15, 0.6) for _ in range(rng.integers(2, 8))]
        parts = [fitted(self.figure(rng), own) for own in boxes]
        for extra, share in ((hatching, 0.2), (ruled_shape, 0.3), (dots_and_loops, 0.6)):
            if rng.random() < share:
                parts.append(extra(rng, part_of(rng, box, 0.15, 1.0 if extra is ruled_shape else 0.5)))
        if rng.random() < 0.15:
            parts.append(fitted(any_of(rng, self.lines), part_of(rng, box, 0.3, 0.9)))
        for words in (self.capitals, self.capitals, self.numbers):
            if rng.random() < 0.25:
                parts.append(fitted(any_of(rng, words), part_of(rng, box, 0.08, 0.4)))
        return subdivide(reduce(Drawing.then, parts), spacing=0.02)

    def figure(self, rng: Generator) -> Drawing:
        if self.figures and rng.random() < 0.3:
            figure = any_of(rng, self.figures)
            return smooth(figure, steps=4) if rng.random() < 0.8 else figure
        kind = rng.choice(["doodle", "face", "tangle", "limbs"], p=[0.5, 0.1, 0.2, 0.2])
        if kind == "limbs":
            return outline_limbs(rng)
        if kind == "tangle":
            return tangle(rng, int(rng.integers(15, 110)))
        figure = any_of(rng, self.doodles if kind == "doodle" else self.faces)
        figure = smooth(figure, steps=4) if rng.random() < 0.7 else figure
        if rng.random() < 0.15:  # gone over several times, as in a rough sketch
            shifts = rng.normal(0, 0.007 * figure.size, (2, *figure.points.shape))
            drifts = [np.cumsum(shift, 0) / 3 % (0.03 * figure.size) for shift in shifts]
            figure = reduce(Drawing.then, (figure.moved(figure.points + drift) for drift in drifts), figure)
        return figure

    def writing(self, rng: Generator, box: Box) -> Drawing:
        pitch = rng.uniform(0.03, 0.09)
        tops = np.arange(box[1], max(box[3] - pitch, box[1] + 1e-3), pitch)
        lines = (fitted(any_of(rng, self.lines), (box[0], top, box[2], top + pitch)) for top in tops)
        return reduce(Drawing.then, lines)


def tangle(rng: Generator, turns: int) -> Drawing:
    """One wandering line, with long sweeps and tight knots."""
    heading = np.cumsum(rng.normal(rng.normal(0, 0.4), rng.uniform(0.6, 1.6), turns))
    steps = np.exp(rng.normal(0, 0.9, turns))[:, None] * np.column_stack([np.cos(heading), np.sin(heading)])
    points = lfilter([1], [1, -rng.uniform(0.9, 1)], steps, axis=0)  # drawn back towards the middle
    line = Drawing.from_strokes([points * (1, rng.uniform(1, 2))])
    return smooth(line) if rng.random() < 0.7 else line


def outline_limbs(rng: Generator) -> Drawing:
    """Return the outlines of narrow bands, which look like one broad stroke once they are colored in."""
    path = tangle(rng, int(rng.integers(5, 14)))
    bands = shapely.LineString(path.points).buffer(path.size * rng.uniform(0.012, 0.04))
    return Drawing.from_strokes(shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(bands)))


def any_of(rng: Generator, drawings: Sequence[Drawing]) -> Drawing:
    return drawings[int(rng.integers(len(drawings)))]


def part_of(rng: Generator, box: Box, least: float, most: float) -> Box:
    low, sides = np.array(box[:2]), np.subtract(box[2:], box[:2])
    part = sides * rng.uniform(least, most, 2)
    corner = low + (sides - part) * rng.random(2)
    return (*corner, *(corner + part))


def fitted(drawing: Drawing, box: Box) -> Drawing:
    return translate(centre(drawing, box=np.subtract(box[2:], box[:2]), margin=0), box[:2])


def hatching(rng: Generator, box: Box) -> Drawing:
    count, span = int(rng.integers(4, 22)), rng.uniform(3, 14)
    ends = [np.array([(0, row), (span, row)]) + rng.normal(0, (0.1 * span, 0.2), (2, 2)) for row in range(count)]
    lines = Drawing.from_strokes(ends if rng.random() < 0.6 else [np.concatenate(ends)])
    return fitted(rotate(lines, degrees=rng.uniform(0, 180)), box)


def ruled_shape(rng: Generator, box: Box) -> Drawing:
    """Lines as straight and as level as printed ones."""
    left, top, right, bottom = box
    frame = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]
    across = [[(left, y), (right, y)] for y in rng.uniform(top, bottom, rng.integers(1, 4))]
    down = [[(x, top), (x, bottom)] for x in rng.uniform(left, right, rng.integers(1, 4))]
    roof = [(left, bottom), ((left + right) / 2, top), (right, bottom), (left, bottom)]
    choices = [[frame], across[:1], down[:1], [roof], [frame, *across, *down], across + down]
    return Drawing.from_strokes(choices[rng.integers(len(choices))])


def dots_and_loops(rng: Generator, box: Box) -> Drawing:
    """Dots, ticks and tiny rings, anywhere or in a short row."""
    angles = np.linspace(0, 2 * np.pi, 17)
    ring, count = np.column_stack([np.cos(angles), np.sin(angles)]), int(rng.integers(2, 9))
    places = rng.uniform(box[:2], box[2:], (count, 2))
    if rng.random() < 0.3:
        places = places[0] + np.arange(count)[:, None] * (rng.uniform(0.015, 0.05), 0)
    marks = [np.zeros((1, 2)), rng.normal(0, 0.004, (2, 2)), ring * np.exp(rng.uniform(np.log(0.0018), np.log(0.012)))]
    odds = rng.dirichlet([0.5, 0.25, 0.6])
    return Drawing.from_strokes(place + marks[rng.choice(3, p=odds)] for place in places)
