"""Where the page's work is kept. Each drawing or line is a file of its own, so savers never share one."""

import threading
import uuid
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sketchrnn.errors import InputError, require
from sketchrnn.files import write_text
from sketchrnn.formats.ndjson_out import ndjson_line
from sketchrnn.formats.read import read_drawings
from sketchrnn.ink.drawing import Drawing
from sketchrnn.nn.checkpoint import BEST

KINDS = ("drawings", "doodles", "lines")
BASE = "base"
_DELETED = ".deleted"  # hidden, so that nothing trains on it


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self._lock = folder, threading.Lock()

    def save(self, kind: str, drawing: Drawing) -> None:
        """It is whole and on the disk when this returns, in place of an earlier save of the same ink."""
        ending = f"-{drawing.digest:016x}.ndjson"
        with self._lock:
            earlier = next((self.folder / kind).glob(f"*{ending}"), None)
            _write(earlier or self.folder / kind / f"{_now()}{ending}", drawing)

    def files(self, kind: str) -> dict[str, Path]:
        """By name, the latest first."""
        return dict(sorted(((path.stem, path) for path in (self.folder / kind).glob("[!.]*.ndjson")), reverse=True))

    def counts(self) -> dict[str, int]:
        return {kind: len(self.files(kind)) for kind in KINDS}

    def amend(self, kind: str, name: str, **notes: Any) -> None:
        with self._lock:
            path = self._find(kind, name)
            _write(path, replace(read_saved(path), **notes))

    def delete(self, kind: str, name: str) -> None:
        with self._lock:
            _move(self._find(kind, name), self.folder / _DELETED / kind)

    def restore(self, kind: str, name: str) -> None:
        with self._lock:
            path = self._find(f"{_DELETED}/{kind}", name)
            is_back = any((self.folder / kind).glob(f"*-{name.rpartition('-')[2]}.ndjson"))
            require(not is_back, "That ink has been saved again since.")
            _move(path, self.folder / kind)

    def new_reader(self) -> Path:
        return self.folder / "readers" / f"{_now()}-{uuid.uuid4().hex[:8]}"

    def readers(self) -> dict[str, Path]:
        """The personalised ones, the latest first."""
        return {path.parent.name: path.parent for path in sorted(self.folder.glob(f"readers/*/{BEST}"), reverse=True)}

    def reader_in_use(self) -> str:
        """The one last chosen, or else the latest."""
        names, note = [*self.readers(), BASE], self.folder / "readers/in-use.txt"
        chosen = note.read_text(errors="replace").strip() if note.is_file() else None
        return chosen if chosen in names else names[0]

    def use_reader(self, name: str) -> None:
        write_text(self.folder / "readers/in-use.txt", f"{name}\n")

    def _find(self, kind: str, name: str) -> Path:
        files = self.files(kind)
        require(name in files, "That is not there any more.")
        return files[name]


def read_saved(path: Path) -> Drawing:
    drawings = read_drawings(path)
    require(len(drawings) == 1, f"{path} holds {len(drawings):,} drawings, so the page did not save it.")
    return drawings[0]


def _write(path: Path, drawing: Drawing) -> None:
    write_text(path, ndjson_line(drawing, decimals=6))


def _move(path: Path, folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.replace(folder / path.name)
    except OSError as error:
        raise InputError(f"{path} could not be moved to {folder}: {error.strerror}.") from error


def _now() -> str:
    return datetime.now(UTC).strftime("%Y%m%d-%H%M%S%f")
