"""From the arrays that a parser fills to `Drawings`, with none of them built."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchrnn.errors import InputError
from sketchrnn.formats.drawings import Columns, Drawings, kept_runs, note_columns, starts_of
from sketchrnn.ink.drawing import Flags, Floats, Ints
from sketchrnn.kernels import kernel

BLOCK = 1 << 21  # bytes
MAX_RECORD_BYTES = 64 << 20
_TRUTHS = dict.fromkeys(("true", "yes", "1", "1.0", "", "none"), True) | dict.fromkeys(
    ("false", "no", "0", "0.0"), False
)


class Block(NamedTuple):
    """A part of a file that is streamed."""

    drawings: Drawings
    recognized: Flags


def recognized_flags(values: list[Any], places: list[int], kind: str) -> Flags:
    """As JSON, a spreadsheet or a person writes them. A `kind` of place is a line or a row."""
    truths = [value if type(value) is bool else _TRUTHS.get(str(value).strip().lower()) for value in values]
    if None in truths:
        raise InputError(f"{kind} {places[truths.index(None)]}: recognized is neither true nor false")
    return np.array(truths, bool)


def from_rows(rows: NDArray[Any], bounds: Ints, stroke_starts: Ints, name: str, keys: Any, **notes: Any) -> Drawings:
    """`rows` are x, y and perhaps a time or NaN, and strokes begin at `bounds`. A source is `name#key`."""
    starts = bounds[stroke_starts]
    points, times, time_starts = rows[:, :2], np.empty(0), np.zeros_like(starts)
    if rows.dtype == np.float64:
        narrow, is_exact, first_bad = _narrowed(rows)
        if first_bad >= 0:
            key = keys[starts.searchsorted(first_bad, "right") - 1]
            raise InputError(f"drawing {key}: a value is not a finite number")
        points = narrow if is_exact else np.ascontiguousarray(points)
    if rows.shape[1] == 3 and not (is_untimed := np.isnan(rows[:, 2])).all():
        is_timed = np.diff(np.flatnonzero(is_untimed).searchsorted(starts)) == 0
        times, time_starts = kept_runs(rows[:, 2], starts, is_timed)[0], starts_of(np.diff(starts) * is_timed)
    columns = {"points": points, "point_starts": starts, "times": times, "time_starts": time_starts}
    columns |= {"stroke_ends": bounds[1:] - starts[:-1].repeat(np.diff(stroke_starts)), "stroke_starts": stroke_starts}
    for note in ("label", "text", "writer"):
        if notes.get(note, []).count(None) < len(notes.get(note, [])):
            columns |= note_columns(note, [None if value is None else str(value) for value in notes[note]])
        else:
            columns |= note_columns(note, []) | {note: np.full(len(keys), -1, np.int32)}
    return Drawings(columns=columns | _sources(name, keys))


def _sources(name: str, keys: Any) -> Columns:
    if not isinstance(keys, np.ndarray):
        return note_columns("source", [f"{name}#{key}" for key in keys])
    text, starts = _numbered(np.frombuffer(f"{name}#".encode(), np.uint8), keys)
    return {"source": np.arange(len(keys), dtype=np.int32), "source_bytes": text, "source_starts": starts}


@kernel
def _numbered(prefix: Ints, keys: Ints) -> tuple[Ints, Ints]:
    """Each unsigned key in digits after the prefix, and where each starts. Python would take longer than parsing."""
    at, ten = len(keys) * (len(prefix) + 20), np.uint64(10)
    text, starts = np.empty(at, np.uint8), np.full(len(keys) + 1, at)
    for i in range(len(keys) - 1, -1, -1):
        key = keys[i]
        while key or at == starts[i + 1]:
            at -= 1
            text[at], key = ord("0") + key % ten, key // ten
        for byte in prefix[::-1]:
            at -= 1
            text[at] = byte
        starts[i] = at
    return text[at:], starts - at


@kernel
def _narrowed(rows: Floats) -> tuple[Ints, bool, int]:
    """The points in a quarter of the memory, whether that changes no bit, and the first row that is not finite."""
    narrow, is_exact = np.empty((len(rows), 2), np.int16), True
    for i in range(len(rows)):
        if not (np.isfinite(rows[i, 0]) and np.isfinite(rows[i, 1])) or np.isinf(rows[i, -1]):
            return narrow, False, i
        for axis in range(2):
            narrow[i, axis] = min(max(rows[i, axis], -(2.0**15)), 2.0**15 - 1)
            is_exact &= narrow[i, axis] == rows[i, axis] and np.signbit(rows[i, axis]) == (narrow[i, axis] < 0)
    return narrow, is_exact, -1
