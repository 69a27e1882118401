"""`.npz` archives: stroke-3, as Magenta and Quick, Draw! publish them, or our own sets."""

import logging
import math
import pickle
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy

from sketchrnn.errors import NO_MEMORY, InputError, require
from sketchrnn.files import replacing
from sketchrnn.formats import unpickle
from sketchrnn.formats.archives import require_fitting
from sketchrnn.formats.compressed import allowance
from sketchrnn.formats.drawings import Drawings, starts_of
from sketchrnn.formats.outputs import MARK
from sketchrnn.formats.parsed import from_rows
from sketchrnn.formats.set_file import HEADER, REVIEW_STATE, checked_splits
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.stroke3 import from_stroke3, to_stroke3

log = logging.getLogger(__name__)

MAX_POINTS = 500_000_000
_BYTES_A_POINT, _LEAST_POINTS = 6, 20  # a drawing takes the time and memory of so many, however few it has
_BLOCK = 10_000  # drawings
_KEYS = {"train": ("train", "training"), "valid": ("valid", "val", "validation", "dev"), "test": ("test", "testing")}
_SPLIT_OF = {key: split for split, keys in _KEYS.items() for key in keys}
_START = 0, 0, 1, 0, 0  # which Magenta puts before each drawing of a batch


class NpzContent(NamedTuple):
    """One consistent read of an `.npz`."""

    splits: dict[str, Drawings]
    header: dict[str, Any]  # empty for a foreign file
    review_state: bytes | None  # JSON, in a data set of format 2


def read_npz(path: Path) -> dict[str, Drawings]:
    """Return the splits as they are stored, without the decisions of a sidecar."""
    return read_npz_content(path).splits


def read_npz_content(path: Path, name: str | None = None) -> NpzContent:
    """The sources of stroke-3 drawings begin with `name`, by default the file's."""
    with path.open("rb") as file:
        _refuse_impostor(path, file)
        try:
            with zipfile.ZipFile(file) as archive:
                members = _members(archive, path.stat().st_size)
            if HEADER not in members:
                return NpzContent(_splits(path, name or path.name, members), {}, None)
            splits, header = checked_splits(members)
            return NpzContent(splits, header, members[REVIEW_STATE].tobytes() if REVIEW_STATE in members else None)
        except InputError as error:
            raise InputError(f"{path} cannot be read: {error}.") from error
        except MemoryError as error:
            raise InputError(f"{path} cannot be read: {NO_MEMORY}.") from error
        except Exception as error:  # a damaged zip or pickle can raise nearly anything
            raise InputError(f"{path} is damaged ({type(error).__name__}). Download or write it again.") from error


def write_magenta(path: Path, splits: Mapping[str, Sequence[Drawing]]) -> None:
    """Stroke-3 in pickled arrays. Magenta's loader needs all three splits, so a missing one repeats the one before."""
    arrays: dict[str, Any] = {}
    drawings: Sequence[Drawing] = []
    for name in ("train", "valid", "test"):
        drawings = splits.get(name) or drawings
        arrays[name] = np.fromiter((to_stroke3(d).astype(np.float32) for d in drawings), object, len(drawings))
    with replacing(path) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = MARK
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array_header_1_0(member, npy.header_data_from_array_1_0(array))
                # Under NumPy 1's module name, which NumPy 2 reads too. Protocol 3 spells names as lines.
                member.write(pickle.dumps(array, 3).replace(b"cnumpy._core.multiarray\n", b"cnumpy.core.multiarray\n"))


def _refuse_impostor(path: Path, file: IO[bytes]) -> None:
    head = file.read(512).removeprefix(b"\xef\xbb\xbf").lstrip()
    require(head, f"{path} is empty.")
    advice = "not a NumPy archive. Download the raw file."
    require(not head.startswith(b"<"), f"{path} is a saved web page (HTML), {advice}")
    require(not head.startswith(b"version https://git-lfs"), f"{path} is a Git LFS pointer, {advice}")
    require(head.startswith(b"PK"), f"{path} is not a NumPy .npz archive.")
    require(zipfile.is_zipfile(file), f"{path} is truncated, like an incomplete download. Download it again.")


def _members(archive: zipfile.ZipFile, size: int) -> dict[str, Any]:
    require_fitting(archive, size)
    members = {}
    for member in archive.infolist():
        if member.filename.endswith(".npy") and not member.filename.startswith("__MACOSX"):
            with archive.open(member) as file:
                members[member.filename.removesuffix(".npy")] = _array(file, member.file_size)
    return members


def _array(file: IO[bytes], size: int) -> Any:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        return unpickle.unpickle(file)
    require(max([math.prod(shape) * dtype.itemsize, *shape]) <= size, "an array claims more data than it holds")
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _splits(path: Path, name: str, members: dict[str, Any]) -> dict[str, Drawings]:
    names = [key for known in _SPLIT_OF for key in members if key.lower() == known]
    require(names, f"it has no train, valid or test array (found: {', '.join(members)[:200] or 'nothing'})")
    if others := [key for key, held in members.items() if key not in names and _may_be_drawings(held)]:
        log.warning(f"{path}: left out, since they are not named train, valid or test: {', '.join(others)[:200]}.")
    # A pickle can repeat a drawing for a few bytes, so its points are held to what could have been stored.
    room, splits = min(MAX_POINTS, allowance(path.stat().st_size) // _BYTES_A_POINT), dict[str, list[Drawings]]()
    limit = f"it expands past the limit of {room:,} points for a file of its size"
    for key in names:
        records = members[key] if isinstance(members[key], np.ndarray) else unpickle.items(members[key])
        tables = splits.setdefault(_SPLIT_OF[key.lower()], [])
        for first in range(0, len(records), _BLOCK):
            block = list(records[first : first + _BLOCK])
            walked, known = [], dict[int, tuple[Floats, Ints]]()
            for index, record in enumerate(block, first):
                if id(record) not in known:
                    known[id(record)] = _walked(record, f"drawing {index} of {key}")
                walked.append(known[id(record)])
                require((room := room - max(len(walked[-1][0]), _LEAST_POINTS)) >= 0, limit)
            keys = [f"{key}/{index}" for index in range(first, first + len(walked))]
            tables.append(_table(walked, keys, name))
    return {split: Drawings.joined(tables) for split, tables in splits.items()}


def _may_be_drawings(held: Any) -> bool:
    return not isinstance(held, np.ndarray) or held.ndim == 3


def _unpadded(rows: Floats) -> Floats:
    """Stroke-3, from that or from stroke-5, without the rows that make drawings equally long."""
    if rows.ndim == 2 and rows.shape[1] == 5:
        rows = rows[1:] if tuple(rows[0]) == _START else rows
        dx, dy, _, lifts, ended = rows.T
        # The row that says the end is a point only if it moves.
        is_real = (ended.cumsum() == ended) & ((ended == 0) | (dx != 0) | (dy != 0))
        rows = np.column_stack([dx, dy, lifts])[is_real]
    if rows.ndim != 2 or not len(rows) or rows[-1].any():
        return rows
    return rows[: np.flatnonzero(rows.any(1)).max(initial=-1) + 1]


def _walked(record: Any, name: str) -> tuple[Floats, Ints]:
    try:
        rows = unpickle.numbers(record)
        require(rows.dtype.kind in "biuf", "it is not an array of numbers")
        return from_stroke3(_unpadded(rows) if rows.size else np.empty((0, 3)))
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: {error}") from error


def _table(walked: list[tuple[Floats, Ints]], keys: list[str], name: str) -> Drawings:
    points, ends = zip(*walked, strict=True)
    strokes = np.array([len(own) for own in ends])
    bounds = np.append(0, np.concatenate(ends) + starts_of([len(own) for own in points])[:-1].repeat(strokes))
    return from_rows(np.concatenate(points), bounds, starts_of(strokes), name, keys)
