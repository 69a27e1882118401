"""The one geometry type. Every operation takes and returns it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sketchrnn.errors import require

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

_STAMP = re.compile(r"@([0-7][0-9a-f]{15})$")
# Up to the last slash, unless that is the one in an .npz drawing's `#train/12`. A directory name may contain a #.
_DIRECTORIES = re.compile(r"^.*/(?!\d+(@[0-9a-f]{16})?$)", re.DOTALL)


@dataclass(frozen=True, eq=False, slots=True)
class Drawing:
    """Pen strokes in absolute coordinates, y down. Stroke `k` is `points[offsets[k]:offsets[k + 1]]`."""

    points: Floats  # (n, 2)
    offsets: Ints  # (strokes + 1,)
    times: Floats | None = None  # (n,)
    label: str | None = None
    text: str | None = None
    writer: str | None = None
    source: str | None = None

    def __post_init__(self) -> None:
        points, offsets = _frozen(self.points, np.float64), _frozen(self.offsets, np.int64)
        require(points.ndim == 2 and points.shape[1] == 2, "points must be pairs of x and y")
        require(np.isfinite(points).all(), "a point is not a finite number")
        spans = offsets.ndim == 1 and len(offsets) and offsets[0] == 0 and offsets[-1] == len(points)
        require(spans and (offsets[1:] > offsets[:-1]).all(), "stroke offsets must rise from 0 to the number of points")
        object.__setattr__(self, "points", points)
        object.__setattr__(self, "offsets", offsets)
        if self.times is not None:
            times = _frozen(self.times, np.float64)
            require(times.shape == (len(points),) and np.isfinite(times).all(), "each point needs one finite time")
            object.__setattr__(self, "times", times)

    @classmethod
    def from_strokes(cls, strokes: Iterable[ArrayLike], **known: Any) -> Drawing:
        """Build a drawing from (n, 2) arrays. `known` sets the other fields, such as `label`."""
        arrays = [array for stroke in strokes if (array := np.asarray(stroke, np.float64)).size]
        require(all(a.ndim == 2 and a.shape[1] == 2 for a in arrays), "a stroke must be a list of x, y pairs")
        return cls(np.concatenate([np.empty((0, 2)), *arrays]), np.cumsum([0, *map(len, arrays)]), **known)

    @classmethod
    def from_stroke3(cls, rows: ArrayLike, **known: Any) -> Drawing:
        """From rows of dx, dy and whether the pen then lifts. The first row starts from (0, 0)."""
        from sketchrnn.ink.stroke3 import from_stroke3  # which needs numba

        points, ends = from_stroke3(np.asarray(rows))
        return cls(points, np.append(0, ends), **known)

    @classmethod
    def from_stroke5(cls, rows: ArrayLike, **known: Any) -> Drawing:
        """From rows of dx, dy and one of three flags: the pen stays, lifts, or has ended, as on all padding."""
        rows = np.asarray(rows)
        require(rows.ndim == 2 and rows.shape[1] == 5, f"stroke-5 has five columns, and its shape is {rows.shape}")
        dx, dy, _, lifts, ended = rows.T
        return cls.from_stroke3(np.column_stack([dx, dy, lifts])[ended.cumsum() == 0], **known)

    def to_stroke3(self) -> Floats:
        from sketchrnn.ink.stroke3 import to_stroke3

        return to_stroke3(self)

    def to_stroke5(self) -> Floats:
        """With one more row, for the end."""
        dx, dy, lifts = self.to_stroke3().T
        return np.vstack([np.column_stack([dx, dy, 1 - lifts, lifts, np.zeros_like(dx)]), (0, 0, 0, 0, 1)])

    @property
    def strokes(self) -> list[Floats]:
        return [self.points[start:stop] for start, stop in pairwise(self.offsets.tolist())]

    @property
    def stroke_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def lifts(self) -> Flags:
        """For each point, whether the pen leaves the paper after it."""
        lifts = np.zeros(len(self.points), bool)
        lifts[self.offsets[1:] - 1] = True
        return lifts

    @property
    def bounds(self) -> Floats:
        """`[[left, top], [right, bottom]]`; zeros for an empty drawing."""
        if not len(self.points):
            return np.zeros((2, 2))
        columns = np.ascontiguousarray(self.points.T)
        return np.array([columns.min(1), columns.max(1)])

    @property
    def stroke_bounds(self) -> Floats:
        """(2, strokes, 2): each stroke's left and top, then its right and bottom."""
        return np.array([extreme.reduceat(self.points, self.offsets[:-1]) for extreme in (np.minimum, np.maximum)])

    @property
    def size(self) -> float:
        """The longer side of the bounding box."""
        low, high = self.bounds
        return float((high - low).max())

    @property
    def segments(self) -> Floats:
        """For each point, the step to the next in its stroke; zero for a stroke's last."""
        steps = np.empty_like(self.points)
        steps[:-1] = self.points[1:] - self.points[:-1]
        steps[self.offsets[1:] - 1] = 0
        return steps

    @property
    def stroke_lengths(self) -> Floats:
        return np.add.reduceat(np.hypot(*self.segments.T), self.offsets[:-1])

    @property
    def length(self) -> float:
        """How far the pen travels on the paper."""
        return float(self.stroke_lengths.sum())

    @property
    def digest(self) -> int:
        """63 bits that depend on the geometry alone."""
        return digest_of(self.points, self.offsets[1:])

    @property
    def page(self) -> int:
        """The digest of the page that this was cut from, which `prepare` puts at the end of `source`, or its own."""
        return stamp if (stamp := stamp_of(self.source)) >= 0 else self.digest

    @property
    def origin(self) -> str:
        """Its source, as people would name it."""
        return _STAMP.sub("", self.source or "a drawing")

    def stamped(self, page: int) -> Drawing:
        """Marked as cut from the page with this digest."""
        return replace(self, source=f"{self.origin}@{page:016x}")

    def moved(self, points: Floats) -> Drawing:
        """The same strokes, with every point in a new place."""
        return self._with(points, self.offsets, self.times)

    def take(self, index: Ints, offsets: Ints) -> Drawing:
        """New strokes made of this drawing's points, which bring their times along."""
        times = None if self.times is None else self.times[index]
        return self._with(self.points.take(index, 0), offsets, times)

    def _with(self, points: Floats, offsets: Ints, times: Floats | None) -> Drawing:
        return Drawing(points, offsets, times, self.label, self.text, self.writer, self.source)

    def where(self, keep: Flags) -> Drawing:
        """Only the flagged points. A stroke that keeps none is gone."""
        index = np.flatnonzero(keep)
        offsets = index.searchsorted(self.offsets)
        return self.take(index, offsets if (offsets[1:] > offsets[:-1]).all() else np.unique(offsets))

    def pick(self, strokes: Ints) -> Drawing:
        """These strokes, in this order."""
        return self.take(*spans(self.offsets[strokes], self.offsets[strokes + 1]))

    def then(self, other: Drawing) -> Drawing:
        """This drawing with the other's strokes after its own. Times stay only if both have them."""
        times = None if self.times is None or other.times is None else np.concatenate([self.times, other.times])
        offsets = np.concatenate([self.offsets, other.offsets[1:] + len(self.points)])
        return self._with(np.concatenate([self.points, other.points]), offsets, times)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Drawing) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in self.__slots__
        )

    def __hash__(self) -> int:
        return self.digest

    def __repr__(self) -> str:
        known = "".join(f", {name}={value!r}" for name in NOTES if (value := getattr(self, name)) is not None)
        return f"Drawing({self.stroke_count} strokes, {len(self.points)} points{known})"


NOTES = ("label", "text", "writer", "source")


def digest_of(points: NDArray[Any], stroke_ends: Ints) -> int:
    data = np.asarray(points, np.float64).tobytes() + bytes(8) + np.asarray(stroke_ends, np.int64).tobytes()
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest()) >> 1


def stamp_of(source: str | None) -> int:
    """The page's digest at the end of a source, or -1."""
    stamp = _STAMP.search(source or "")
    return int(stamp[1], 16) if stamp else -1


def strip_directories(source: str) -> str:
    """Return a drawing's source from its file's name on, so that it can be shared."""
    return _DIRECTORIES.sub("", source)


def spread[Item](items: Sequence[Item], most: int) -> list[Item]:
    """At most so many, at even steps through them all."""
    return list(items[:: max(1, -(-len(items) // most))])


def spans(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The numbers of all these ranges in a row, and the offsets of the ranges among them."""
    offsets = np.concatenate([[0], (stops - starts).cumsum()])
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], stops - starts), offsets


def _frozen(values: ArrayLike, dtype: type) -> NDArray[Any]:
    array: NDArray[Any] = np.array(values, dtype, order="C")
    array.flags.writeable = False
    return array
