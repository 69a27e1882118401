"""What a model can take. Each function will `warn` what it changed or left out."""

from collections.abc import Callable, Sequence

import numpy as np

from sketchrnn.errors import InputError, require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.spellings import Spellings
from sketchrnn.ink.drawing import Drawing, Flags
from sketchrnn.ink.simplify import simplify
from sketchrnn.synth.text import tidy

Warn = Callable[[str], object]

# Training keeps about 25 KB a point, so a batch of longer drawings would not fit most machines.
MAX_POINTS = 100_000
MAX_COORDINATE = 1e12
_VAST = 10


def usable(drawings: Sequence[Drawing], name: str, warn: Warn, max_points: int | None = None) -> Drawings:
    """The drawings that have points, simplified to `max_points`."""
    table = Drawings(drawings)
    table = _kept(table, table.lengths > 0, "no points", name, warn)
    if max_points:
        table = _kept(table, table.stroke_counts <= max_points, f"more than {max_points} strokes", name, warn)
        if long := np.flatnonzero(table.lengths > max_points).tolist():
            warn(f"{name}: {_drawings(len(long))} simplified to fit {max_points} points.")
            table = table.replacing(long, [simplify(table[i], epsilon=0, max_points=max_points) for i in long])
    if table and table.lengths.max() > MAX_POINTS:
        origin = table[int(table.lengths.argmax())].origin
        raise InputError(f"{origin} is past the limit of {MAX_POINTS:,} points. Set dataset.max_points.")
    points = table.columns["points"]
    if table and max(points.max(), -float(points.min())) > MAX_COORDINATE:
        owner = table.columns["point_starts"].searchsorted(abs(points).max(1).argmax(), "right") - 1
        raise InputError(f"{table[int(owner)].origin} has a coordinate past the limit of {MAX_COORDINATE:g}.")
    return table


def of_usual_size(table: Drawings, name: str, warn: Warn) -> Drawings:
    """To measure a set by. A few drawings in other units would otherwise decide its scale."""
    points, starts = table.columns["points"], table.columns["point_starts"][:-1]
    sizes = (np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts).astype(float)).max(1)
    is_vast = sizes > _VAST * (np.median(sizes) or np.inf)
    if is_vast.any():
        names = ", ".join(table[int(place)].origin for place in np.flatnonzero(is_vast)[:5])
        count = _drawings(int(is_vast.sum()))
        warn(f"{name}: {count} over {_VAST} times the usual size, and not counted in the scale, such as {names}.")
    return table.where(~is_vast)


def of_known_classes(table: Drawings, labels: list[str], name: str, warn: Warn) -> Drawings:
    table = Spellings(labels)(table)
    known = table.has("label", set(labels).__contains__)
    require(known.any(), f"{name} has no drawing labelled with one of the model's classes.")
    return _kept(table, known, "their label is none of the model's classes", name, warn)


def with_texts(table: Drawings, name: str, warn: Warn) -> Drawings:
    written = table.has("text", tidy)
    require(written.any(), f"{name} has no ink with a `text`.")
    return _kept(table, written, "they have no text", name, warn)


def _kept(table: Drawings, keep: Flags, reason: str, name: str, warn: Warn) -> Drawings:
    if not keep.all():
        warn(f"{name}: {_drawings(int((~keep).sum()))} left out: {reason}.")
    return table.where(keep)


def _drawings(count: int) -> str:
    return f"{count:,} drawing{'s' * (count > 1)}"
