"""Google's binary format. A file holds one class, and is named for it.

Little-endian: key u64, country 2 bytes, recognised i8, time u32, stroke count u16, then for each stroke a
point count u16, its x bytes and its y bytes.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sketchrnn.errors import require
from sketchrnn.formats.compressed import open_bytes
from sketchrnn.formats.parsed import BLOCK, MAX_RECORD_BYTES, Block, from_rows
from sketchrnn.ink.drawing import Ints
from sketchrnn.kernels import kernel

_HEADER = 17


def stream_bin(path: Path, name: str) -> Iterator[Block]:
    # Browsers save full/binary/cat.bin as full_binary_cat.bin.
    label, rest, done = path.name.split(".")[0].removeprefix("full_binary_"), b"", 0
    with open_bytes(path) as file:
        while block := file.read(BLOCK):
            data = np.frombuffer(rest + block, np.uint8)
            starts, points, point_starts, stroke_starts = _parse(data)
            heads, rest = starts[:-1], data[starts[-1] :].tobytes()
            wrong = np.flatnonzero(data[heads + 10] > 1)
            sound = not len(wrong) and len(rest) < MAX_RECORD_BYTES
            require(sound, f"record {done + 1 + wrong.min(initial=len(heads))} is not in the Quick, Draw! format")
            keys = data[heads[:, None] + np.arange(8)].view("<u8")[:, 0]
            drawings = from_rows(points, point_starts, stroke_starts, name, keys)
            yield Block(drawings.with_default("label", label), data[heads + 10] > 0)
            done += len(heads)
    require(not rest, f"it is cut off in record {done + 1}")


def is_whole_file(content: bytes) -> bool:
    data = np.frombuffer(content, np.uint8)
    starts = _parse(data)[0]
    return bool(0 < starts[-1] == len(data) and (data[starts[:-1] + 10] <= 1).all())


@kernel
def _parse(data: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The whole records: where they start, their points, and the starts of strokes and of each one's strokes."""
    points, point_starts = np.empty((len(data) // 2, 2), np.uint8), np.empty(len(data) // 4 + 1, np.int64)
    starts, stroke_starts = np.zeros(len(data) // _HEADER + 1, np.int64), np.zeros(len(data) // _HEADER + 1, np.int64)
    records = strokes = at = point_starts[0] = 0
    while at + _HEADER <= len(data):
        left, at = int(data[at + 15]) + 256 * int(data[at + 16]), at + _HEADER
        while left and at + 2 <= len(data):
            count, first = int(data[at]) + 256 * int(data[at + 1]), point_starts[strokes]
            if at + 2 + 2 * count > len(data):
                break
            for i in range(count):
                points[first + i, 0], points[first + i, 1] = data[at + 2 + i], data[at + 2 + count + i]
            strokes += count > 0
            point_starts[strokes], left, at = first + count, left - 1, at + 2 + 2 * count
        if left:
            break
        records += 1
        starts[records], stroke_starts[records] = at, strokes
    strokes = stroke_starts[records]
    return (
        starts[: records + 1],
        points[: point_starts[strokes]],
        point_starts[: strokes + 1],
        stroke_starts[: records + 1],
    )
