"""One JSON object a line, with `drawing`, and any of `word`, `recognized`, `key_id`, `text` and `writer`."""

import codecs
import io
import json
import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from sketchrnn.errors import InputError, require
from sketchrnn.formats.compressed import open_bytes
from sketchrnn.formats.json_rows import rows_as_lines
from sketchrnn.formats.parsed import BLOCK, MAX_RECORD_BYTES, Block, from_rows, recognized_flags
from sketchrnn.formats.stroke_lists import parse_drawings
from sketchrnn.ink.drawing import Ints
from sketchrnn.kernels import kernel

_THREADS = min(os.cpu_count() or 1, 4)
_KEY = np.frombuffer(b'"drawing"', np.uint8)
_QUOTE, _BACKSLASH, _COLON, _NEWLINE, _SPACE, _BRACE, _END_BRACE, _COMMA, _ZERO = b'"\\:\n {},0'
MALFORMED = "its drawing is not a list of strokes, each of plain numbers with as many xs as ys"


def stream_ndjson(path: Path, name: str) -> Iterator[Block]:
    """The kernels let go of the GIL, so blocks are parsed a few at a time."""
    with ThreadPoolExecutor(_THREADS) as pool:
        ahead: deque[Future[Block]] = deque()
        for block in _blocks(path):
            ahead.append(pool.submit(_records, *block, name))
            if len(ahead) > _THREADS:
                yield ahead.popleft().result()
        yield from (job.result() for job in ahead)


def _blocks(path: Path) -> Iterator[tuple[Ints, int]]:
    """Whole lines, and how many came before them."""
    done = 0
    with _open_lines(path) as file:
        while block := file.read(BLOCK):
            rest = file.readline(MAX_RECORD_BYTES)
            require(len(rest) < MAX_RECORD_BYTES, f"a line is past the limit of {MAX_RECORD_BYTES >> 20} MiB")
            text = b"".join([block if done else block.removeprefix(codecs.BOM_UTF8), rest, b"\n"])
            yield (data := np.frombuffer(text, np.uint8)), done
            done += int(np.count_nonzero(data == _NEWLINE)) - 1


def _open_lines(path: Path) -> IO[bytes]:
    """The file itself if it has an object a line in UTF-8, and else its rows written so."""
    with open_bytes(path) as file:
        lines = iter(partial(file.readline, MAX_RECORD_BYTES), b"")
        first = next(filter(None, (line.removeprefix(codecs.BOM_UTF8).strip() for line in lines)), b"{}")
    if first.startswith(b"{") and first.endswith(b"}") and b"\r" not in first:
        return open_bytes(path)
    with open_bytes(path) as file:
        return io.BytesIO(b"".join(rows_as_lines(file)))


def _records(data: Ints, done: int, name: str) -> Block:
    lines, starts = _find_drawings(data, _KEY)
    numbers = (done + lines[:, 0]).tolist()
    if (starts < 0).any():
        raise InputError(f"line {numbers[starts.argmin()]} is not a JSON object with a drawing")
    rows, point_starts, stroke_starts, stops = parse_drawings(data, starts)
    if len(stops) < len(starts):
        raise InputError(f"line {numbers[len(stops)]}: {MALFORMED}")
    try:
        notes = json.loads(b"[" + _without_drawings(data, lines, starts, stops).tobytes() + b"]")
        require(len(notes) == len(lines), "a line holds more than one object")
    except ValueError:
        for number, (_, first, stop) in zip(numbers, lines, strict=True):
            _check_line(data[first:stop].tobytes(), number)
        raise
    keys = [note.get("key_id", number) for note, number in zip(notes, numbers, strict=True)]
    recognized = recognized_flags([note.get("recognized", True) for note in notes], numbers, "line")
    label, text, writer = ([note.get(key) for note in notes] for key in ("word", "text", "writer"))
    drawings = from_rows(rows, point_starts, stroke_starts, name, keys, label=label, text=text, writer=writer)
    return Block(drawings, recognized)


def _check_line(line: bytes, number: int) -> None:
    try:
        json.loads(line)
    except UnicodeError as error:
        raise InputError(f"line {number} is not in UTF-8, which is JSON's encoding") from error
    except ValueError as error:
        raise InputError(f"line {number} is not one whole JSON object") from error


@kernel
def _find_drawings(data: Ints, key: Ints) -> tuple[Ints, Ints]:
    """Each line that is not blank as (number, start, stop), and where its drawing starts, or -1."""
    stops = np.flatnonzero(data == _NEWLINE)
    lines, starts, count = np.empty((len(stops), 3), np.int64), np.full(len(stops), -1), 0
    for number, stop in enumerate(stops):
        at = stops[number - 1] + 1 if number else 0
        while at < stop and data[at] <= _SPACE:
            at += 1
        if at == stop:
            continue
        lines[count], depth, count = (number + 1, at, stop), 0, count + 1
        while at < stop and data[lines[count - 1, 1]] == _BRACE:
            depth += int(data[at] == _BRACE) - int(data[at] == _END_BRACE)
            first, at = at, at + 1
            if data[first] != _QUOTE:
                continue
            while at < stop and data[at] != _QUOTE:
                at += 1 + (data[at] == _BACKSLASH)
            at += 1
            named = depth == 1 and at - first == len(key) and at < stop
            for i in range(len(key) if named else 0):
                named &= data[first + i] == key[i]
            while named and at < stop and data[at] == _SPACE:
                at += 1
            if named and data[at] == _COLON:
                starts[count - 1] = at + 1
                break
    return lines[:count], starts[:count]


@kernel
def _without_drawings(data: Ints, lines: Ints, starts: Ints, stops: Ints) -> Ints:
    """The lines with 0 for each drawing, and commas between them."""
    out, size = np.empty(len(data) + len(lines), np.uint8), 0
    for line in range(len(lines)):
        for first, stop, then in ((lines[line, 1], starts[line], _ZERO), (stops[line], lines[line, 2], _COMMA)):
            for at in range(first, stop):
                out[size + at - first] = data[at]
            size += stop - first + 1
            out[size - 1] = then
    return out[: max(size - 1, 0)]
