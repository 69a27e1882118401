"""Many drawings as a few plain columns, so that choosing among millions builds none of them."""

from collections import UserList
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sketchrnn.ink.drawing import NOTES, Drawing, Flags, Ints, digest_of, stamp_of, strip_directories

Columns = dict[str, NDArray[Any]]
Splits = dict[str, "Drawings"]
# Columns with a run of values for each drawing, and the columns that say where each run starts.
RUNS = {"points": "point_starts", "stroke_ends": "stroke_starts", "times": "time_starts"}
TEXTS = {f"{note}_bytes": f"{note}_starts" for note in NOTES}  # the same, with a run for each word
DERIVED = ("digests", "pages")


class Drawings(UserList[Drawing]):
    """It builds a `Drawing` when one is asked for. A list's other methods build them all, and work on that list."""

    def __init__(self, drawings: Iterable[Drawing] = (), *, columns: Columns | None = None) -> None:
        if isinstance(drawings, Drawings):
            columns = drawings.columns
        self._held: Columns | list[Drawing] = list(drawings) if columns is None else columns

    @property
    def columns(self) -> Columns:
        if isinstance(self._held, list):
            self._held = _columns_of(self._held)
        return self._held

    @property
    def data(self) -> list[Drawing]:
        if not isinstance(self._held, list):
            self._held = list(self)
        return self._held

    @data.setter
    def data(self, drawings: list[Drawing]) -> None:
        self._held = drawings

    @classmethod
    def joined(cls, parts: Iterable["Drawings"]) -> "Drawings":
        parts = [part for part in parts if part]
        if len(parts) < 2:
            return parts[0] if parts else cls()
        columns = {}
        for values, starts in (RUNS | TEXTS).items():
            columns[values] = np.concatenate([part.columns[values] for part in parts])
            columns[starts] = starts_of(np.concatenate([np.diff(part.columns[starts]) for part in parts]))
        for note in NOTES:
            firsts = starts_of([len(part.columns[f"{note}_starts"]) - 1 for part in parts]).tolist()
            codes = ((part.columns[note], first) for part, first in zip(parts, firsts, strict=False))
            columns[note] = np.concatenate([np.where(own < 0, own, own + first) for own, first in codes])
        known = [name for name in DERIVED if all(name in part.columns for part in parts)]
        return cls(columns=columns | {name: np.concatenate([part.columns[name] for part in parts]) for name in known})

    def where(self, keep: Flags) -> "Drawings":
        if keep.all():
            return self
        columns = {name: self.columns[name][keep] for name in DERIVED if name in self.columns}
        for values, starts in RUNS.items():
            columns[values], columns[starts] = kept_runs(self.columns[values], self.columns[starts], keep)
        for note in NOTES:
            codes, text, starts = self.columns[note][keep], f"{note}_bytes", f"{note}_starts"
            used = np.bincount(codes + 1, minlength=len(self.columns[starts]))[1:] > 0
            columns[note] = np.append(used.cumsum() - 1, -1)[codes].astype(np.int32)
            columns[text], columns[starts] = kept_runs(self.columns[text], self.columns[starts], used)
        return Drawings(columns=columns)

    def replacing(self, places: Sequence[int], drawings: Sequence[Drawing]) -> "Drawings":
        """With other geometry in these places, which must rise. The notes stay, and so do the pages."""
        new, columns = Drawings(drawings), self.columns | {"pages": self.pages}
        columns.pop("digests", None)
        for values, starts in RUNS.items():
            counts, cuts = np.diff(columns[starts]), columns[starts][np.add.outer(places, (0, 1)).ravel()]
            pieces = np.split(columns[values], cuts)
            pieces[1::2], counts[list(places)] = new._runs(values), np.diff(new.columns[starts])
            columns[values], columns[starts] = np.concatenate(pieces), starts_of(counts)
        return Drawings(columns=columns)

    def with_default(self, note: str, value: str) -> "Drawings":
        """With this note on the drawings that have none."""
        if self.has(note, bool).all():
            return self
        if not self.words(note):  # which needs no work for each drawing
            return Drawings(columns=self.columns | note_columns(note, [value]) | {note: np.zeros(len(self), np.int32)})
        return Drawings(columns=self.columns | note_columns(note, [own or value for own in self.notes(note)]))

    def strip_source_directories(self) -> "Drawings":
        """Return the same drawings with no directory name in their sources."""
        if b"/" not in self.columns["source_bytes"].tobytes():
            return self
        sources = [source and strip_directories(source) for source in self.notes("source")]
        return Drawings(columns=self.columns | note_columns("source", sources))

    @property
    def lengths(self) -> Ints:
        return np.diff(self.columns["point_starts"])

    @property
    def stroke_counts(self) -> Ints:
        return np.diff(self.columns["stroke_starts"])

    @property
    def digests(self) -> Ints:
        if "digests" not in self.columns:
            runs = zip(self._runs("points"), self._runs("stroke_ends"), strict=True)
            self.columns["digests"] = np.fromiter((digest_of(*run) for run in runs), np.int64, len(self))
        return self.columns["digests"]

    @property
    def pages(self) -> Ints:
        if "pages" not in self.columns:
            self.columns["pages"] = self.digests
            if b"@" in self.columns["source_bytes"].tobytes():
                stamps = np.array([stamp_of(source) for source in self.notes("source")], np.int64)
                self.columns["pages"] = np.where(stamps < 0, self.digests, stamps)
        return self.columns["pages"]

    @property
    def labels(self) -> list[str]:
        return sorted(self.words("label"))

    def words(self, note: str) -> list[str]:
        """The distinct values of one of the notes."""
        return list(dict.fromkeys(self.every_word(note)))

    def every_word(self, note: str) -> list[str]:
        """By its code. One may stand twice after joining."""
        text, starts = self.columns[f"{note}_bytes"].tobytes(), self.columns[f"{note}_starts"].tolist()
        return [text[start:stop].decode(errors="surrogatepass") for start, stop in pairwise(starts)]

    def notes(self, note: str) -> list[str | None]:
        """Each drawing's."""
        words = [*self.every_word(note), None]
        return [words[code] for code in self.columns[note].tolist()]

    def has(self, note: str, fitting: Callable[[str], object]) -> Flags:
        """Whether each drawing has the note, with a fitting value."""
        return np.array([*(bool(fitting(word)) for word in self.every_word(note)), False])[self.columns[note]]

    def __len__(self) -> int:
        return len(self._held) if isinstance(self._held, list) else len(self._held["point_starts"]) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(self._held, list):
            return self._held[index]
        if isinstance(index := range(len(self))[index], range):
            return [self[i] for i in index]
        points, ends, times = (self._span(values, starts, index) for values, starts in RUNS.items())
        notes = {note: self._word(note, code) for note in NOTES if (code := self._held[note].item(index)) >= 0}
        return Drawing(points, np.concatenate([[0], ends]), times if len(times) else None, **notes)

    def __iter__(self) -> Iterator[Drawing]:
        return map(self.__getitem__, range(len(self)))

    def __copy__(self) -> "Drawings":
        return Drawings(self)

    def _span(self, values: str, starts: str, index: int) -> NDArray[Any]:
        start, stop = self.columns[starts][index : index + 2].tolist()
        return self.columns[values][start:stop]

    def _runs(self, values: str) -> Iterable[NDArray[Any]]:
        column = self.columns[values]
        return (column[start:stop] for start, stop in pairwise(self.columns[RUNS[values]].tolist()))

    def _word(self, note: str, code: int) -> str:
        return self._span(f"{note}_bytes", f"{note}_starts", code).tobytes().decode(errors="surrogatepass")


def _columns_of(drawings: list[Drawing]) -> Columns:
    columns = {
        "points": np.concatenate([np.empty((0, 2)), *(d.points for d in drawings)]),
        "point_starts": starts_of([len(d.points) for d in drawings]),
        "stroke_ends": np.concatenate([np.empty(0, np.int64), *(d.offsets[1:] for d in drawings)]),
        "stroke_starts": starts_of([d.stroke_count for d in drawings]),
        "times": np.concatenate([np.empty(0), *(d.times for d in drawings if d.times is not None)]),
        "time_starts": starts_of([0 if d.times is None else len(d.times) for d in drawings]),
    }
    for note in NOTES:
        columns |= note_columns(note, [getattr(drawing, note) for drawing in drawings])
    return columns


def note_columns(note: str, values: Sequence[str | None]) -> Columns:
    words = [word for word in dict.fromkeys(values) if word is not None]
    codes = {word: code for code, word in enumerate(words)} | {None: -1}
    encoded = [word.encode(errors="surrogatepass") for word in words]
    return {
        note: np.fromiter(map(codes.__getitem__, values), np.int32, len(values)),
        f"{note}_bytes": np.frombuffer(b"".join(encoded), np.uint8),
        f"{note}_starts": starts_of(list(map(len, encoded))),
    }


def starts_of(counts: Sequence[int] | Ints) -> Ints:
    """Where each of these runs starts, and one more."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def kept_runs(values: NDArray[Any], starts: Ints, keep: Flags) -> tuple[NDArray[Any], Ints]:
    counts, row = np.diff(starts), values.shape[1:]
    # A flat mask costs a byte a number, where a mask of rows would be turned into indices of eight.
    return values.ravel()[keep.repeat(counts * np.prod(row, dtype=int))].reshape(-1, *row), starts_of(counts[keep])
