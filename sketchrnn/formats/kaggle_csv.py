"""Kaggle's CSV of doodles: a `drawing` column, and any of `word`, `recognized`, `key_id`, `text` and `writer`."""

import csv
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from sketchrnn.errors import InputError
from sketchrnn.formats.drawings import starts_of
from sketchrnn.formats.ndjson import MALFORMED
from sketchrnn.formats.parsed import MAX_RECORD_BYTES, Block, from_rows, recognized_flags
from sketchrnn.formats.stroke_lists import parse_drawings
from sketchrnn.formats.text_file import open_text

_ROWS, _MOST_BEFORE = 4000, 50
_NOTES = {"label": "word", "text": "text", "writer": "writer"}


def stream_csv(path: Path, source: str) -> Iterator[Block]:
    csv.field_size_limit(MAX_RECORD_BYTES)
    with open_text(path) as file:
        names, delimiter, done = _heading(file)
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        while block := list(itertools.islice(reader, _ROWS)):
            rows = {number: cells for number, cells in enumerate(block, done + 1) if any(map(str.strip, cells))}
            if odd := next((number for number, cells in rows.items() if len(cells) != len(names)), None):
                raise InputError(f"row {odd} has {len(rows[odd])} cells, not {len(names)}")
            if rows:
                columns = (list(map(str.strip, column)) for column in zip(*rows.values(), strict=True))
                yield _records(list(rows), dict(zip(names, columns, strict=True)), source)
            done += len(block)


def _heading(file: IO[str]) -> tuple[list[str], str, int]:
    """The columns' names, what parts them, and their row's number. A title or Excel's `sep=;` may come first."""
    for number, line in enumerate(itertools.islice(file, _MOST_BEFORE), 1):
        delimiter = max(",;\t|", key=line.count)  # spreadsheets in much of Europe separate with semicolons
        names = [name.strip().lower() for name in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
        if names.count("drawing") == 1:
            return names, delimiter, number
    raise InputError("it must have a heading row that names one column `drawing`")


def _records(numbers: list[int], columns: dict[str, list[str]], source: str) -> Block:
    texts, blank = list(map(str.encode, columns["drawing"])), [""] * len(numbers)
    starts = starts_of([len(text) + 1 for text in texts])
    data = np.frombuffer(b"\n".join([*texts, b""]), np.uint8)
    points, point_starts, stroke_starts, stops = parse_drawings(data, starts[:-1])
    if (whole := np.append(stops + 1 == starts[1 : len(stops) + 1], False).argmin()) < len(numbers):
        raise InputError(f"row {numbers[whole]}: {MALFORMED}")
    notes = {note: [cell or None for cell in columns.get(name, blank)] for note, name in _NOTES.items()}
    drawings = from_rows(points, point_starts, stroke_starts, source, columns.get("key_id", numbers), **notes)
    return Block(drawings, recognized_flags(columns.get("recognized", blank), numbers, "row"))
