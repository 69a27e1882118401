"""A set's main kind of drawing, and one form for it: one facing, place and size, and one way to start.

A model learns one kind far sooner than a whole sketchbook. A drawing may show the kind in only a part of itself, as a
standing figure shows a bust.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sketchrnn.collage.cuts import parts_of
from sketchrnn.collage.looks import Looks, edge_maps, frame_of
from sketchrnn.collage.once import once
from sketchrnn.collage.remix import as_one_line, is_one_line
from sketchrnn.collage.template import best_views, main_template
from sketchrnn.ink.drawing import Drawing, Floats, Ints, spread
from sketchrnn.ink.transforms import mirror, rescale, translate
from sketchrnn.prep.piece import PAGE

_MOST_SEARCHED = 4000  # drawings of a class
_FEWEST = 30  # members, where there are so many
# A member's points, over the set's median. With fewer it is unfinished, and more are learned as a tangle.
_WHOLE, _CROPPED = (0.85, 1.5), (0.45, 1.0)
_UNUSUAL = 1.0  # the cost of points outside that range: such a view is taken only for want of another


@dataclass(frozen=True)
class Kind:
    looks: Looks
    templates: dict[str, Floats]  # for each class
    points: tuple[float, float]
    size: float
    share: float  # of the drawings, that are members
    is_one_line: bool
    crop: bool
    mirror: bool

    @classmethod
    def find(
        cls, drawings: Sequence[Drawing], favourites: Sequence[Drawing] = (), *, count: int, crop: bool, mirror: bool
    ) -> "Kind":
        """With about `count` members in each class. It is that of the `favourites`, where a class has some."""
        classes, liked = _by_class(drawings), _by_class(favourites)
        searched = [drawing for own in classes.values() for drawing in own]
        lengths, one_line = [len(drawing.points) for drawing in favourites or searched], is_one_line(searched)
        crop = crop and one_line  # where the pen lifts, the artist has already said what belongs together
        low, high = np.median(lengths) * np.array(_CROPPED if crop and not favourites else _WHOLE)
        usual = len(searched) / len(classes)
        share = min(count, max(usual / 2, min(usual, _FEWEST))) / usual
        views = [view for drawing in spread(searched, 1500) for view in _views(drawing, crop)]
        size = float(np.median([drawing.size for drawing in searched]))
        kind = cls(Looks.of(edge_maps(views)), {}, (float(low), float(high)), size, share, one_line, crop, mirror)
        for label, own in classes.items():
            _, looks, costs, starts = kind._seen(liked.get(label, own), crop=crop and label not in liked)
            members = len(starts) if label in liked else math.ceil(share * len(own))
            kind.templates[label] = main_template(looks, starts, members=members, costs=costs, mirror=mirror)
        return kind

    def members(self, drawings: Sequence[Drawing], favourites: Sequence[Drawing] = ()) -> list[Drawing]:
        """The favourites, whole, and then the drawings that are most of this kind. All are in its form."""
        found, liked = [self.form(drawing, crop=False) for drawing in favourites], set(favourites)
        for label, own in _by_class([drawing for drawing in drawings if drawing not in liked]).items():
            views, scores = self._best(own, label, crop=self.crop)
            count = math.ceil(self.share * len(own)) - sum((drawing.label or "") == label for drawing in liked)
            found += [self.placed(self._line(views[i])) for i in np.argsort(-scores, kind="stable")[: max(count, 0)]]
        return found

    def form(self, drawing: Drawing, *, crop: bool = True) -> Drawing:
        (view,), _ = self._best([drawing], drawing.label or "", crop=crop and self.crop)
        return self.placed(self._line(view))

    def placed(self, drawing: Drawing) -> Drawing:
        """At the kind's size, with the middle of its ink at (0, 0)."""
        drawing = rescale(drawing, size=self.size)
        return translate(drawing, -frame_of(drawing)[0])

    def _line(self, view: Drawing) -> Drawing:
        line = as_one_line(rescale(once(view), size=PAGE)) if self.is_one_line else view
        return replace(view, points=line.points, offsets=line.offsets, times=None)

    def _best(self, drawings: Sequence[Drawing], label: str, *, crop: bool) -> tuple[list[Drawing], Floats]:
        views, looks, costs, starts = self._seen(drawings, crop=crop)
        templates = [self.templates[label]] if label in self.templates else list(self.templates.values())
        rows, scores = best_views((looks @ np.transpose(templates)).max(1, keepdims=True) - costs[:, None], starts)
        places, sides = np.divmod(rows[:, 0], 1 + self.mirror)
        return [mirror(views[i]) if side else views[i] for i, side in zip(places, sides, strict=True)], scores[:, 0]

    def _seen(self, drawings: Sequence[Drawing], *, crop: bool) -> tuple[list[Drawing], Floats, Floats, Ints]:
        """All views; a row of looks and a cost for each side of each; and the row where each drawing's begin."""
        each, sides = [_views(drawing, crop) for drawing in drawings], 1 + self.mirror
        views = [view for own in each for view in own]
        maps, lengths = edge_maps(views), np.array([len(view.points) for view in views])
        looks = self.looks.of_sides(maps, mirror=self.mirror).reshape(sides * len(views), -1)
        costs = _UNUSUAL * ((lengths < self.points[0]) | (lengths > self.points[1]))
        return views, looks, costs.repeat(sides), sides * np.cumsum([0, *map(len, each[:-1])])

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Kind":
        return replace(cls(**plain), looks=Looks(**plain["looks"]))


def _views(drawing: Drawing, crop: bool) -> list[Drawing]:
    parts = parts_of(drawing) if crop else []
    return [drawing, *(replace(part, label=drawing.label, source=drawing.source) for part in parts)]


def _by_class(drawings: Sequence[Drawing]) -> dict[str, list[Drawing]]:
    classes: dict[str, list[Drawing]] = {}
    for drawing in spread(drawings, 25 * _MOST_SEARCHED):
        classes.setdefault(drawing.label or "", []).append(drawing)
    return {label: spread(own, _MOST_SEARCHED) for label, own in classes.items()}
