"""sketchrnn's own data set format: the columns of `Drawings` in an uncompressed `.npz`, which can be memory-mapped."""

import json
import struct
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from sketchrnn.errors import require
from sketchrnn.files import replacing
from sketchrnn.formats.drawings import DERIVED, RUNS, TEXTS, Columns, Drawings
from sketchrnn.ink.drawing import NOTES

VERSION = 2
_PLAIN_VERSION = 1  # format 2 adds only the review state, so a set without one is still format 1
HEADER = "sketchrnn"
REVIEW_STATE = "review"


def write_splits(
    path: Path, tables: Mapping[str, Drawings], *, compact: bool = False, review_state: bytes = b"", **about: Any
) -> None:
    """`about` holds plain values to keep beside the splits. With `compact`, whole numbers may stay integers."""
    header = {"version": VERSION if review_state else _PLAIN_VERSION, **about}
    arrays: dict[str, Any] = {HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8)}
    if review_state:
        arrays[REVIEW_STATE] = np.frombuffer(review_state, np.uint8)
    for split, table in tables.items():
        columns = table.columns | {"digests": table.digests, "pages": table.pages}
        columns["points"] = columns["points"] if compact else columns["points"].astype(np.float64, copy=False)
        arrays |= {f"{split}.{name}": column for name, column in columns.items()}
    with replacing(path) as file:
        np.savez(file, **arrays)


def map_splits(path: Path) -> tuple[dict[str, Drawings], dict[str, Any]]:
    """Open a file of our own writing without reading it. Also gives what was kept about its splits."""
    whole, members = np.asarray(np.memmap(path, np.uint8, "r")), {}
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            # A member's data follows a 30-byte header that ends with the lengths of two more fields.
            file.seek(member.header_offset + 26)
            file.seek(sum(struct.unpack("<HH", file.read(4))), 1)
            npy.read_magic(file)
            shape, _, dtype = npy.read_array_header_1_0(file)
            members[member.filename.removesuffix(".npy")] = np.ndarray(shape, dtype, whole, file.tell())
    return _tables(members)


def header_of(path: Path) -> dict[str, Any]:
    """What was kept about a set's splits. Any other file has nothing, and reading it will say why."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(f"{HEADER}.npy") as member:
            return dict(json.loads(member.read(1 << 16).partition(b"\n")[2]))
    except (OSError, KeyError, ValueError, TypeError, zipfile.BadZipFile):
        return {}


def checked_splits(members: Columns) -> tuple[dict[str, Drawings], dict[str, Any]]:
    """The splits and the header among the arrays of a file that anyone may have written. Every drawing can be built."""
    tables, header = _tables({key: column for key, column in members.items() if key.partition(".")[2] not in DERIVED})
    for split, table in tables.items():
        require(_is_sound(table), f"the arrays of its {split:.40} split do not fit together")
    return tables, header


def _tables(members: Columns) -> tuple[dict[str, Drawings], dict[str, Any]]:
    about = json.loads(members[HEADER].tobytes())
    require(about["version"] in (_PLAIN_VERSION, VERSION), f"its format, {about['version']}, needs a newer sketchrnn")
    splits: dict[str, Columns] = {}
    for key, column in members.items():
        split, _, name = key.partition(".")
        if name:
            splits.setdefault(split, {})[name] = column
    return {split: Drawings(columns=columns) for split, columns in splits.items()}, about


def _is_sound(table: Drawings) -> bool:
    columns = table.columns
    kinds = {"points": "fiu", "times": "fiu"} | dict.fromkeys(TEXTS, "u")
    for name, column in columns.items():
        if column.shape[1:] != (2,) * (name == "points") or column.dtype.kind not in kinds.get(name, "i"):
            return False
    for values, starts in (RUNS | TEXTS).items():
        if columns[starts][0] or columns[starts][-1] != len(columns[values]) or (np.diff(columns[starts]) < 0).any():
            return False
    counts = {len(columns[starts]) - 1 for starts in RUNS.values()} | {len(columns[note]) for note in NOTES}
    if len(counts) > 1 or not all(np.isfinite(columns[name]).all() for name in ("points", "times")):
        return False
    ends, lengths, strokes = columns["stroke_ends"], table.lengths, table.stroke_counts
    bounds = np.append(0, ends + columns["point_starts"][:-1].repeat(strokes))
    return bool(
        (np.diff(bounds) > 0).all()
        and (bounds[columns["stroke_starts"]] == columns["point_starts"]).all()
        and np.isin(np.diff(columns["time_starts"]) / lengths.clip(0.5), (0, 1)).all()
        and all(((columns[note] >= -1) & (columns[note] < len(table.every_word(note)))).all() for note in NOTES)
    )
