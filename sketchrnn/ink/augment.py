"""Random changes that leave a drawing the same kind of drawing."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from sketchrnn.errors import require
from sketchrnn.ink import transforms
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.simplify import simplify
from sketchrnn.kernels import kernel

_NEAR_END = np.arange(-2, 2)


class Changes(NamedTuple):
    """Which kinds of change one drawing gets."""

    mirrored: bool = False
    reversed: bool = False
    reordered: bool = False
    bent: bool = False


@dataclass(frozen=True)
class Augment:
    scale: float = 0.0  # each axis is stretched by up to this fraction
    drop: float = 0.0  # the chance that a point inside a stroke is skipped
    rotate: float = 0.0  # degrees either way
    warp: float = 0.0  # a smooth bend, by about this fraction of the drawing's size
    simplify: float = 0.0  # simplify again, with an epsilon up to this fraction of its size
    slant: float = 0.0  # the top leans by up to this fraction of the height
    shift: float = 0.0  # each stroke moves by about this fraction of its size,
    jitter: float = 0.0  # and each point by about this
    flip: float = 0.0  # the chance that a stroke is drawn from its other end
    chance: float = 1.0  # that a drawing gets the changes above; the rest keep exact verticals and sizes
    refit: bool = False  # put it back in its corner at its size, if all the data shares a corner
    mirror: bool = False
    reverse: bool = False
    # These two change the order too, so they go with `reverse`.
    restart: bool = False  # begin at another stroke
    reroute: float = 0.0  # the chance of going round a loop the other way

    def __post_init__(self) -> None:
        for name in ("scale", "drop", "warp", "simplify", "slant", "shift", "jitter", "flip"):
            require(0 <= getattr(self, name) < 1, f"augment.{name} must be at least 0 and under 1.")
        require(0 <= self.chance <= 1, "augment.chance must be from 0 to 1.")

    def allowing(self, *, mirror: bool, reverse: bool, refit: bool) -> "Augment":
        kept = replace(self, mirror=self.mirror and mirror, refit=self.refit and refit)
        return kept if reverse else replace(kept, reverse=False, restart=False, reroute=0.0)

    def choose(self, rng: Generator) -> Changes:
        bends = any((self.scale, self.drop, self.rotate, self.warp, self.simplify))
        bends = bends or any((self.slant, self.shift, self.jitter, self.flip))
        chances = self.mirror / 2, self.reverse / 2, 0.75 * bool(self.restart or self.reroute), self.chance * bends
        return Changes(*(rng.random(len(chances)) < chances).tolist())

    def __call__(
        self, drawing: Drawing, rng: Generator, changes: Changes | None = None, *, size: float | None = None
    ) -> Drawing:
        """`size` stands in for the drawing's own, as a line's height does for its length."""
        changes = changes or self.choose(rng)
        if changes.mirrored:
            drawing = transforms.mirror(drawing)
        if changes.reversed:
            drawing = transforms.reverse(drawing)
        if changes.reordered and self.restart and drawing.stroke_count > 1:
            drawing = drawing.pick(np.roll(np.arange(drawing.stroke_count), rng.integers(drawing.stroke_count)))
        if changes.reordered and self.reroute:
            drawing = reroute(drawing, rng, chance=self.reroute)
        return self._bend(drawing, rng, size) if changes.bent else drawing

    def _bend(self, drawing: Drawing, rng: Generator, size: float | None) -> Drawing:
        before = drawing
        if self.drop:
            drawing = drop_points(drawing, rng, chance=self.drop)
        if self.simplify:
            drawing = simplify(drawing, epsilon=rng.uniform(0, self.simplify) * drawing.size)
        if self.warp:
            drawing = warp(drawing, rng, strength=self.warp, size=size)
        if self.flip:
            drawing = flip_strokes(drawing, rng, chance=self.flip)
        if self.shift or self.jitter:
            shifts = rng.normal(0, self.shift, (drawing.stroke_count, 2)).repeat(np.diff(drawing.offsets), 0)
            drawing = transforms.translate(drawing, (size or drawing.size) * rng.normal(shifts, self.jitter))
        if self.slant:
            drawing = drawing.moved(drawing.points @ [[1, 0], [rng.uniform(-self.slant, self.slant), 1]])
        if self.rotate:
            drawing = transforms.rotate(drawing, degrees=rng.uniform(-self.rotate, self.rotate))
        if self.scale:
            drawing = transforms.scale(drawing, rng.uniform(1 - self.scale, 1 + self.scale, 2))
        if self.refit:
            drawing = transforms.translate(transforms.rescale(drawing, size=before.size), before.bounds[0])
        return drawing


def drop_points(drawing: Drawing, rng: Generator, *, chance: float) -> Drawing:
    """Skip points at random, but never the two at either end of a stroke, so short strokes keep their corners."""
    keep = rng.random(len(drawing.points)) >= chance
    if len(keep):
        keep.put(drawing.offsets[:, None] + _NEAR_END, True, mode="clip")
    return drawing.where(keep)


def flip_strokes(drawing: Drawing, rng: Generator, *, chance: float) -> Drawing:
    index, counts, offsets = np.arange(len(drawing.points)), np.diff(drawing.offsets), drawing.offsets
    flipped = (rng.random(len(counts)) < chance).repeat(counts)
    return drawing.take(np.where(flipped, (offsets[:-1] + offsets[1:] - 1).repeat(counts) - index, index), offsets)


def warp(drawing: Drawing, rng: Generator, *, strength: float, size: float | None = None) -> Drawing:
    """Bend the page by a few waves about as long as the drawing. Lines that met still meet."""
    size = size or drawing.size or 1
    waves, pushes = rng.normal(0, 5 / size, (2, 4)), rng.normal(0, strength * size / 2**0.5, (4, 2))
    return drawing.moved(drawing.points + np.sin(drawing.points @ waves + rng.uniform(0, 2 * np.pi, 4)) @ pushes)


def reroute(drawing: Drawing, rng: Generator, *, chance: float) -> Drawing:
    """Where a line comes back to one of its points, go round that loop the other way. The picture stays."""
    wanted = np.flatnonzero(rng.random(len(drawing.points)) < chance)
    return drawing.take(_reroute(drawing.points, drawing.offsets, wanted, drawing.size / 100), drawing.offsets)


@kernel
def _reroute(points: Floats, offsets: Ints, wanted: Ints, touch: float) -> Ints:
    order = np.arange(len(points))
    for i in wanted:
        a, stop = order[i], offsets[np.searchsorted(offsets, i, side="right")]
        for j in range(i + 3, min(stop, i + 1000)):
            if (points[a, 0] - points[order[j], 0]) ** 2 + (points[a, 1] - points[order[j], 1]) ** 2 < touch * touch:
                order[i : j + 1] = order[i : j + 1][::-1].copy()
                break
    return order
