"""Streaming Quick, Draw! files into arrays, beside plain loops that only parse them."""

import gzip
import json
import struct
import tempfile
from collections.abc import Iterator
from pathlib import Path

from measure import Row, seconds

from sketchrnn import read_drawings
from sketchrnn.formats.ndjson import stream_ndjson
from sketchrnn.formats.quickdraw_bin import stream_bin


def rows(shared: Path) -> Iterator[Row]:
    text = gzip.decompress((shared / "data/quickdraw/simplified-344-classes.ndjson.gz").read_bytes()) * 12
    drawings = [json.loads(line)["drawing"] for line in text.splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        ndjson, binary = Path(folder, "a.ndjson"), Path(folder, "a.bin")
        ndjson.write_bytes(text)
        binary.write_bytes(b"".join(map(record, drawings)))
        for path, stream, loop in ((binary, stream_bin, struct_loop), (ndjson, stream_ndjson, json_loop)):
            plain = seconds(lambda loop=loop, path=path: loop(path), 3)
            jobs = {
                "stream": lambda s=stream, p=path: sum(1 for _ in s(p, p.name)),
                "`read_drawings`": lambda p=path: read_drawings(p),
            }
            for name, job in jobs.items():
                ours = seconds(job, 3)
                against = f"{plain / ours:.1f} x a `{loop.__name__.split('_')[0]}` loop"
                yield (
                    f"{name} `{path.suffix}`",
                    f"{len(drawings):,} drawings",
                    f"{len(drawings) / ours:,.0f} a second",
                    against,
                )


def record(strokes: list[list[list[int]]]) -> bytes:
    head = struct.pack("<Q2sbIH", 1, b"US", 1, 0, len(strokes))
    return head + b"".join(struct.pack("<H", len(xs)) + bytes(xs) + bytes(ys) for xs, ys in strokes)


def struct_loop(path: Path) -> None:
    with path.open("rb") as file:
        while head := file.read(17):
            strokes = []
            for _ in range(struct.unpack("<Q2sbIH", head)[-1]):
                (count,) = struct.unpack("<H", file.read(2))
                strokes.append([struct.unpack(f"{count}B", file.read(count)) for _ in "xy"])


def json_loop(path: Path) -> None:
    with path.open() as file:
        for line in file:
            json.loads(line)
