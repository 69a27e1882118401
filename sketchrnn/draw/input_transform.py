"""Bring a user's drawing to a model's scale, place and density of points, and an ending back."""

from dataclasses import dataclass, replace

import numpy as np

from sketchrnn.collage.kind import Kind
from sketchrnn.draw.architecture import GROWTH, Habits
from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.transforms import reverse, scale, translate


@dataclass(frozen=True)
class InputTransform:
    original: Drawing
    native: Drawing
    zoom: float | Floats
    shift: Floats

    @classmethod
    def whole(cls, drawing: Drawing, habits: Habits) -> "InputTransform":
        zoom = habits.size / (drawing.size or 1)
        if habits.corner is None:
            return cls.beginning(drawing, habits, drawing.size or None)
        return cls._placed(drawing, habits, zoom, habits.corner - zoom * drawing.bounds[0])

    @classmethod
    def beginning(cls, drawing: Drawing, habits: Habits, size: float | None) -> "InputTransform":
        require(len(drawing.points), "The given drawing has no points.")
        require(size is None or 0 < size < np.inf, f"size must be above 0, not {size}.")
        zoom = habits.size / size if size else _usual_zoom(drawing, habits)
        shift = habits.start - zoom * drawing.points[0]
        if habits.corner is not None:  # keep it on the page
            low, high = zoom * drawing.bounds
            shift = np.maximum(np.minimum(shift, np.add(habits.corner, habits.size) - high), habits.corner - low)
        return cls._placed(drawing, habits, zoom, shift)

    @classmethod
    def _placed(cls, drawing: Drawing, habits: Habits, zoom: float, shift: Floats) -> "InputTransform":
        budget = max(4 * habits.longest, drawing.stroke_count)
        native = simplify(drawing.moved(drawing.points * zoom + shift), epsilon=habits.slack, max_points=budget)
        return cls(drawing, native, zoom, shift)

    def placings(self, habits: Habits, kind: Kind | None) -> list["InputTransform"]:
        """Other places where it could stand, if the data has a page or a form."""
        steps = np.linspace(-0.2, 0.2, 7) * habits.size if habits.corner or kind else [0]
        ways = self._in_forms_of(kind, habits) if kind else [self]
        return [way._moved(np.array([x, y])) for way in ways for x in steps for y in steps]

    def _in_forms_of(self, kind: Kind, habits: Habits) -> list["InputTransform"]:
        """It may face either way, and a line may be drawn from either end."""
        natives = [self.native]
        if kind.is_one_line:
            from sketchrnn.prep.retrace import single_line  # slow to import

            line = simplify(single_line(self.native), epsilon=habits.slack)
            natives = [line, reverse(line)]
        flips = np.array([(1, 1), (-1, 1)])[: 1 + kind.mirror]
        ways = [
            replace(self, native=scale(native, flip), zoom=self.zoom * flip, shift=self.shift * flip)
            for native in natives
            for flip in flips
        ]
        return [way._moved(habits.start - way.native.points[0]) for way in ways]

    def zoomed(self, by: float) -> "InputTransform":
        return replace(
            self, native=self.native.moved(self.native.points * by), zoom=self.zoom * by, shift=self.shift * by
        )

    def _moved(self, by: Floats) -> "InputTransform":
        return replace(self, native=translate(self.native, by), shift=self.shift + by)

    def ended(self, whole: Drawing) -> Drawing:
        """The original's strokes, then what `whole` adds to the native drawing, as strokes of their own."""
        given = len(self.native.points)
        first = given if whole.lifts[given - 1] else given - 1  # a line that goes on starts where it stopped
        ending = whole.where(np.arange(len(whole.points)) >= first)
        return replace(
            self.original.then(ending.moved((ending.points - self.shift) / self.zoom)),
            label=whole.label or self.original.label,
        )


def _usual_zoom(drawing: Drawing, habits: Habits) -> float:
    """The zoom at which the drawing is as large as the data's beginnings with as many points."""
    if not drawing.size:
        return 1.0
    zooms = np.geomspace(0.1, 1, 12) * habits.size / drawing.size
    simple = [simplify(drawing, epsilon=habits.slack / zoom) for zoom in zooms]
    typical = np.interp([len(d.points) for d in simple], GROWTH, habits.growth)
    return float(zooms[abs(np.log(zooms * drawing.size / np.maximum(typical, 1e-9))).argmin()])
