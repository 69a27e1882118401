"""Where a mark can be seen: within its clips, on a ground of another colour, and under nothing opaque."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely

from sketchrnn.formats.painted.marks import Area, Colour, Mark, geometry_of
from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints

_MOST_STEPS = 20_000


class Layer(NamedTuple):
    mark: Mark
    lines: Drawing  # what a pen would draw for it
    area: Area | None = None  # what it paints over, if it is a broad shape or an eraser,
    paint: Colour | None = None  # and with what


class Stack:
    """Layers in the order that they are painted. `step` is how finely a line is looked at."""

    def __init__(self, layers: list[Layer], paper: Colour, *, step: float) -> None:
        self._layers, self._paper, self._step = layers, paper, step
        # A little smaller, so that a shape hides no neighbour's edge that runs along its own.
        areas = [layer.area and layer.mark.clipped(layer.area).buffer(-step) for layer in layers]
        self._areas = shapely.STRtree(areas)
        shapely.prepare(self._areas.geometries)

    def visible_strokes(self) -> Iterator[tuple[Layer, Floats]]:
        """Yield each visible part of a stroke with its layer, in painting order."""
        for level, layer in enumerate(self._layers):
            for stroke in layer.lines.strokes:
                yield from ((layer, part) for part in self._visible_parts(level, stroke))

    def _visible_parts(self, level: int, stroke: Floats) -> list[Floats]:
        mark, line = self._layers[level].mark, geometry_of(stroke)
        others = sorted(other for other in self._areas.query(line, "intersects").tolist() if other != level)
        clips = [clip for clip in mark.clips if not clip.covers(line)]
        if not others and not clips:
            return [stroke] if _shows(mark, self._paper) else []
        points, is_corner = subdivide_stroke(stroke, self._step)
        seen = self._seen(level, others, points)
        for clip in clips:
            seen &= shapely.contains_xy(clip, points)
        return split_visible_runs(points, is_corner, seen)

    def _seen(self, level: int, others: list[int], points: Floats) -> Flags:
        mark = self._layers[level].mark
        seen, is_open = np.full(len(points), _shows(mark, self._paper)), np.ones(len(points), bool)
        for other in reversed(others):  # from the top down, until every point has met a cover or its ground
            paint = self._layers[other].paint
            if paint and (other < level or paint.is_opaque):
                within = is_open & shapely.contains_xy(self._areas.geometries[other], points)
                seen[within] = other < level and _shows(mark, paint.over(self._paper))
                is_open &= ~within
                if not is_open.any():
                    break
        return seen


def _shows(mark: Mark, ground: Colour) -> bool:
    colours = mark.colours if mark.is_fill_meant else mark.colours[:1]
    return any(colour.shows_on(ground) for colour in colours)


def find_runs(flags: Flags) -> Ints:
    """Return the start and stop index (runs, 2) of each run of true values."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def split_visible_runs(points: Floats, is_corner: Flags, is_visible: Flags) -> list[Floats]:
    """Return a stroke for each visible run of `points`, made of the run's two ends and its corners."""
    runs = find_runs(is_visible)
    is_kept = is_corner.copy()
    is_kept[(runs - (0, 1)).ravel()] = True
    # What is left of a line at the very edge of a cover is no dot.
    return [points[a:b][is_kept[a:b]] for a, b in runs if b - a > 3 or b - a == len(points)]


def subdivide_stroke(stroke: Floats, step: float) -> tuple[Floats, Flags]:
    """With more points along it, and which of them are its own."""
    lengths = np.hypot(*np.diff(stroke, axis=0).T)
    steps = np.ceil(lengths / max(step, lengths.sum() / _MOST_STEPS)).clip(1).astype(int)
    own = np.concatenate([[0], steps.cumsum()])
    places = np.arange(own[-1] + 1)
    return np.column_stack([np.interp(places, own, values) for values in stroke.T]), np.isin(places, own)
