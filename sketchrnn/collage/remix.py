"""Remixes: collages of a drawing and a few that look like it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from sketchrnn.collage.graft import graft
from sketchrnn.collage.looks import Looks, build_of, edge_maps
from sketchrnn.collage.once import once
from sketchrnn.collage.template import main_template
from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import Drawing, Ints, spread, strip_directories
from sketchrnn.ink.seeds import generators
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.transforms import mirror, rescale, translate
from sketchrnn.prep.piece import PAGE

MOST_PARENTS = 20_000
_NEIGHBOURS = 20
_SAME = 0.85  # two drawings that look more alike than this are one
_SHARES = {2: [(0.35, 0.65)], 3: [(0.42, 0.58), (0.25, 0.35)]}  # of the ink, that each graft replaces
# The logs of a typical drawing's proportions and points, less the medians. Long single lines remix into tangles.
_USUAL_STROKES, _USUAL_LINE = ((-0.45, -0.15), (0.45, 0.4)), ((-0.45, -0.6), (0.45, 0.0))
_SCRAP = 0.15  # of the ink, below which a piece that a cut has left adrift is dropped


def remix(
    drawings: Iterable[Drawing], n: int = 16, seed: int = 0, *, favourites: Sequence[Drawing] = (), mirror: bool = True
) -> list[Drawing]:
    """Collages, each with its parents in its `source`. They begin from `favourites`, or else from typical drawings.

    With `mirror`, a mirror image may be a parent.
    """
    rngs = generators(n, seed)
    remixer = Remixer([*favourites, *spread(Drawings(drawings), MOST_PARENTS)], mirror=mirror)
    liked = set(favourites)
    stocks = [place for place, drawing in enumerate(remixer.drawings) if drawing in liked] or remixer.typical()
    return [remixer(int(rng.choice(stocks)), rng) for rng in rngs]


class Remixer:
    """A remix stays within its class, and is one line if most of the drawings are."""

    def __init__(self, drawings: Sequence[Drawing], *, mirror: bool, parents: int = 3, tries: int = 2) -> None:
        """Each graft is the best of so many `tries`, with other neighbours."""
        self._shares, self._tries = _SHARES[parents], tries
        self.drawings = [drawing for drawing in dict.fromkeys(drawings) if drawing.size]
        self.is_one_line = is_one_line(self.drawings)
        self._classes = np.unique([drawing.label or "" for drawing in self.drawings], return_inverse=True)[1]
        require(np.bincount(self._classes, minlength=1).max() > 1, "A remix needs two different drawings of one class.")
        looks = Looks.of(maps := edge_maps(self.drawings))
        self._looks = looks.of_sides(maps, mirror=mirror)
        self._builds = np.array([build_of(drawing) for drawing in self.drawings])
        self._inks: dict[int, Drawing] = {}

    def typical(self) -> Ints:
        """The drawings of each class's main kind."""
        chosen = []
        for own in (np.flatnonzero(self._classes == each) for each in np.flatnonzero(np.bincount(self._classes) > 1)):
            build = self._builds[own] - np.median(self._builds[own], 0)
            costs = abs(build - build.clip(*_USUAL_LINE if self.is_one_line else _USUAL_STROKES)).sum(1)
            step, count, sides = 1 + len(own) // 2000, max(len(own) // 5, min(len(own), 50)), self._looks.shape[1]
            some = self._looks[own[::step]].reshape(-1, self._looks.shape[2])
            starts = np.arange(0, len(some), sides)
            own_costs = costs[::step].repeat(sides)
            template = main_template(some, starts, members=count // step, costs=own_costs, mirror=sides == 2)
            chosen.append(own[np.argsort(costs - (self._looks[own] @ template).max(1), kind="stable")[:count]])
        return np.concatenate(chosen)

    def __call__(self, stock: int, rng: Generator) -> Drawing:
        """It has the size and the place of the drawing that it begins from."""
        first, ink, parents = self.drawings[stock], self._ink(stock, 0), [stock]
        tried = rng.permutation(self._neighbours(stock))
        for share in self._shares:
            some, tried = tried[: self._tries], tried[self._tries :]
            if grafts := [(*graft(ink, self._ink(*scion), rng, share=share), scion[0]) for scion in some.tolist()]:
                ink, _, parent = min(grafts, key=lambda each: each[1])
                parents.append(parent)
        ink = as_one_line(ink) if self.is_one_line else _in_order_of(self._ink(stock, 0), ink)
        names = " + ".join(_name(self.drawings[parent], parent) for parent in parents)
        placed = translate(rescale(ink, size=first.size), first.bounds[0])
        return replace(placed, label=first.label, source=f"remix of {names}")

    def _neighbours(self, stock: int) -> Ints:
        """Rows of a drawing's place, and whether it is mirrored."""
        likeness = (self._looks.reshape(-1, self._looks.shape[2]) @ self._looks[stock, 0]).reshape(len(self._looks), -1)
        best = likeness.max(1)
        # Looks are blind to proportions and to the amount of detail.
        unlike = np.where(best > _SAME, 2, -best) + abs(self._builds - self._builds[stock]) @ (0.15, 0.1)
        others = np.flatnonzero((self._classes == self._classes[stock]) & (np.arange(len(best)) != stock))
        others = others[np.argsort(unlike[others], kind="stable")[:_NEIGHBOURS]]
        return np.column_stack([others, likeness[others].argmax(1)])

    def _ink(self, place: int, is_mirrored: int) -> Drawing:
        if place not in self._inks:
            ink = rescale(replace(self.drawings[place], times=None), size=PAGE)
            self._inks[place] = once(ink) if self.is_one_line else ink
        return mirror(self._inks[place]) if is_mirrored else self._inks[place]


def is_one_line(drawings: Sequence[Drawing]) -> bool:
    return 2 * sum(drawing.stroke_count == 1 for drawing in drawings) > len(drawings)


def as_one_line(ink: Drawing) -> Drawing:
    """From its upper end. `ink` is about 200 units in size."""
    from sketchrnn.prep.retrace import retrace  # slow to import, and sampling does not need it

    lines = simplify(retrace(ink, max_gap=PAGE / 12), epsilon=PAGE / 200)
    lengths = lines.stroke_lengths
    kept = lines.pick(np.flatnonzero(lengths >= min(_SCRAP * lengths.sum(), lengths.max())))
    line = (simplify(retrace(kept, max_gap=np.inf), epsilon=PAGE / 200) if kept.stroke_count > 1 else kept).points
    return Drawing.from_strokes([line if line[0, 1] <= line[-1, 1] else line[::-1]])


def _name(drawing: Drawing, place: int) -> str:
    """Without its folder, since a remix may be passed on."""
    return strip_directories(drawing.origin) if drawing.source else f"drawing {place}"


def _in_order_of(stock: Drawing, ink: Drawing) -> Drawing:
    """Each stroke comes when the stock's pen was near it."""
    from scipy.spatial import KDTree  # slow to import

    moments = KDTree(stock.points).query(ink.points)[1]
    return ink.pick(np.argsort([np.median(own) for own in np.split(moments, ink.offsets[1:-1])], kind="stable"))
