"""Pages of strokes in which writing is known from drawing: notes, lists, captions, and sheets of small doodles."""

from functools import reduce

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.resample import resample, subdivide
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.transforms import rescale, rotate, scale, translate
from sketchrnn.synth.shapes import shapes
from tracer.captions import write_captions
from tracer.subjects import Box, Subjects, any_of, dots_and_loops, fitted, hatching, part_of, ruled_shape

_NOTHING = Drawing.from_strokes([])
_LAYOUTS = {"notes": 0.1, "both": 0.1, "caption": 0.06, "sheet": 0.2, "figures": 0.54}


def notebook_page(rng: Generator, subjects: Subjects) -> tuple[Drawing, Drawing]:
    """Its writing, and all else."""
    layout = rng.choice(list(_LAYOUTS), p=list(_LAYOUTS.values()))
    whole: Box = (0, 0, rng.uniform(0.6, 1.0), rng.uniform(0.5, 1.0))
    text, figures = _NOTHING, _NOTHING
    if layout == "notes":
        text = _notes(rng, subjects, whole)
    elif layout == "sheet":
        figures = _sheet(rng, subjects, whole)
    elif layout == "figures":
        figures = _figures(rng, subjects, part_of(rng, whole, 0.75, 1))
        text = write_captions(rng, subjects, figures, whole)
    else:
        cut = whole[3] * (rng.uniform(0.3, 0.7) if layout == "both" else rng.uniform(0.8, 0.95))
        above, below = (*whole[:3], cut), (0, cut + 0.01, *whole[2:])
        figures = (_sheet if rng.random() < 0.3 else _figures)(rng, subjects, above)
        text = _notes(rng, subjects, below if layout == "both" else part_of(rng, below, 0.3, 1))
        if rng.random() < 0.5:
            text = translate(text, (0, -whole[3] - 0.01))
    angle = np.radians(rng.normal(0, rng.choice([2, 12])))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    epsilon = rng.choice([0, 0, 0.002, 0.005])  # some pages arrive simplified
    text, figures = (simplify(part.moved(part.points @ turn), epsilon=float(epsilon)) for part in (text, figures))
    return text, figures


def _notes(rng: Generator, subjects: Subjects, box: Box) -> Drawing:
    """Lines that fill the width, or the short ones of a list."""
    pitch = min(np.exp(rng.uniform(np.log(0.03), np.log(0.2))), box[3] - box[1])
    height, ragged = pitch * rng.uniform(0.45, 1.25), rng.random() < 0.4
    first, words = int(rng.integers(len(subjects.lines))), list[Drawing]()
    for top in np.arange(box[1], box[3] - 0.99 * pitch, pitch)[: rng.choice([1, 3, 99, 99, 99])]:
        x, end = box[0] + rng.uniform(0, 0.03), box[2] - ragged * rng.uniform(0, 0.8) * (box[2] - box[0])
        while x < end or not words:
            line = subjects.lines[(first := first + 1) % len(subjects.lines)]  # neighbours share a writer
            line = rescale(line, size=1)
            line = translate(scale(line, height * rng.uniform(0.8, 1) / max(line.bounds[1, 1], 0.03)), (x, top))
            x = line.bounds[1, 0] + height * rng.uniform(0.3, 1)
            words.append(line.where(line.points[:, 0] < max(box[2], line.bounds[0, 0] + 2 * height)))
    return _worn(rng, reduce(Drawing.then, words))


def _figures(rng: Generator, subjects: Subjects, box: Box) -> Drawing:
    count = rng.choice([1, 1, 1, 1, 2, 4, 7])
    parts = [fitted(subjects.figure(rng), box if count == 1 else part_of(rng, box, 0.15, 0.7)) for _ in range(count)]
    parts += [extra(rng, part_of(rng, box, 0.1, 0.6)) for extra in (hatching, ruled_shape) if rng.random() < 0.15]
    figures = reduce(Drawing.then, parts)
    return _roughen_lines(rng, figures) if rng.random() < 0.25 else _worn(rng, figures)


def _roughen_lines(rng: Generator, drawing: Drawing) -> Drawing:
    """Return `drawing` as a brush or a soft pencil traces: wobbling, in pieces, and with scraps beside its lines."""
    passes = []
    for keep_probability in (rng.uniform(0.65, 1), rng.uniform(0.05, 0.4)):
        fine = resample(drawing, spacing=0.007)
        drift = ndimage.gaussian_filter1d(rng.normal(0, rng.uniform(0.003, 0.015), fine.points.shape), 2, axis=0)
        passes.append(_drop_pieces(rng, fine.moved(fine.points + drift), keep_probability))
    return reduce(Drawing.then, passes)


def _sheet(rng: Generator, subjects: Subjects, box: Box) -> Drawing:
    """Small drawings in rows, often all of one kind, as close as words or further apart."""
    pitch = min(np.exp(rng.uniform(np.log(0.05), np.log(0.3))), box[3] - box[1])
    kind, gap, stray = rng.choice(["mixed", "alike", "plain"]), rng.uniform(0.05, 0.7), rng.choice([0, 0.05, 0.2])
    squeeze = rng.choice([1, 1, rng.uniform(0.3, 1)])
    models = [subjects.figure(rng) for _ in range(12 if kind == "mixed" else 1)]
    if kind == "plain":
        models = [_plain_shape(rng) for _ in range(rng.choice([1, 1, 3]))]
    models = [rescale(scale(model, (float(squeeze), 1)), size=pitch * rng.uniform(0.55, 0.95)) for model in models]
    doodles: list[Drawing] = []
    for top in np.arange(box[1], box[3] - 0.99 * pitch, pitch)[: rng.choice([1, 99, 99, 99])]:
        x = box[0]
        while x < box[2] - pitch / 2 or not doodles:
            doodle = any_of(rng, models)
            doodle = doodle.moved(doodle.points @ (np.eye(2) + rng.normal(0, 0.08, (2, 2))))
            doodles.append(translate(doodle, (x, top) - doodle.bounds[0] + rng.normal(0, stray * pitch, 2)))
            x += max(float(np.ptp(doodle.points[:, 0])), pitch / 3) * (1 + gap)
    if rng.random() < 0.1:
        doodles.append(dots_and_loops(rng, box))
    return _worn(rng, reduce(Drawing.then, doodles))


def _plain_shape(rng: Generator) -> Drawing:
    kind, angles = (
        rng.choice(["built in", "polygon", "star", "smiley", "heart", "flower"]),
        np.linspace(0, 2 * np.pi, 41),
    )
    ring = np.column_stack([np.sin(angles), -np.cos(angles)])
    if kind == "built in":
        return shapes(6, seed=int(rng.integers(1000)))[rng.integers(6)]
    if kind == "polygon":
        strokes = [ring[np.linspace(0, 40, rng.choice([4, 5, 41])).astype(int)]]
    elif kind == "star":
        strokes = [
            ring[::4] * np.resize([1, 0.42], 11)[:, None] if rng.random() < 0.6 else ring[np.arange(6) * 16 % 40]
        ]
    elif kind == "smiley":
        eye = ring * rng.choice([0.001, 0.1])
        strokes = [ring, 0.6 * ring[13:28], eye - (0.35, 0.3), eye - (-0.35, 0.3)]
    elif kind == "heart":
        strokes = [np.column_stack([np.sin(angles) ** 3, -0.8 * np.cos(angles) + 0.35 * np.cos(2 * angles)])]
    else:
        strokes = [ring * (0.7 + 0.3 * np.cos(5 * angles))[:, None], 0.2 * ring]
    return rotate(Drawing.from_strokes(strokes), degrees=rng.normal(0, 20))


def _worn(rng: Generator, drawing: Drawing) -> Drawing:
    """Sometimes with gaps, as a faint line traces."""
    if rng.random() < 0.75:
        return drawing
    return _drop_pieces(rng, subdivide(drawing, spacing=0.008), 0.8)


def _drop_pieces(rng: Generator, fine: Drawing, keep_probability: float) -> Drawing:
    cuts = np.union1d(fine.offsets, np.flatnonzero(rng.random(len(fine.points)) < rng.uniform(0.05, 0.25)))
    pieces = fine.take(np.arange(len(fine.points)), cuts)
    return pieces.pick(np.flatnonzero(np.append(True, rng.random(pieces.stroke_count - 1) < keep_probability)))
