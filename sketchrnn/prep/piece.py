"""A drawing on its way through a recipe, with where on its page it came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sketchrnn.ink.drawing import Drawing, Flags, Floats
from sketchrnn.ink.transforms import rescale

PAGE = 200.0  # the size that a recipe gives to each page, and to each figure that it separates


@dataclass(frozen=True)
class Piece:
    drawing: Drawing
    cut_from: int  # the digest of the page as it was read,
    corner: Floats  # where its (0, 0) is on that page,
    unit: float  # and the length there of one of its units
    reason: str | None = None  # why it is set aside
    twin: str | None = None  # the page that it repeats

    @classmethod
    def of(cls, page: Drawing, reason: str | None = None) -> "Piece":
        return cls(page, page.digest, np.zeros(2), 1.0, reason)

    @classmethod
    def joined(cls, pieces: Sequence["Piece"], reason: str) -> "Piece":
        """Pieces of one page, as they stood there."""
        ink = Drawing.from_strokes(stroke for piece in pieces for stroke in piece.on_page.strokes)
        whole = replace(pieces[0].drawing, points=ink.points, offsets=ink.offsets, times=None)
        return cls(whole, pieces[0].cut_from, np.zeros(2), 1.0, reason).enlarged(whole)

    def enlarged(self, part: Drawing) -> "Piece":
        """A part of this piece, at full size."""
        corner, unit = self.corner + part.bounds[0] * self.unit, self.unit * part.size / PAGE
        return replace(self, drawing=rescale(part, size=PAGE), corner=corner, unit=unit)

    def select_strokes(self, is_selected: Flags) -> list["Piece"]:
        """Return the flagged strokes as one piece at full size, or no piece if there are none."""
        if is_selected.all():
            return [self]
        return [self.enlarged(self.drawing.pick(np.flatnonzero(is_selected)))] if is_selected.any() else []

    def set_aside(self, reason: str | None) -> "Piece":
        """The first reason stands."""
        return replace(self, reason=reason) if reason and not self.reason else self

    @property
    def on_page(self) -> Drawing:
        return self.drawing.moved(self.corner + self.drawing.points * self.unit)
