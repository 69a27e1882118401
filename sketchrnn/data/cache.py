"""The folder of downloads and prepared data sets. Anything in it can be deleted."""

import hashlib
import os
import zipfile
from collections.abc import Callable, Iterable
from pathlib import Path

from filelock import FileLock


def in_cache(name: str) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sketchrnn"
    return Path(os.environ.get("SKETCHRNN_CACHE") or home) / name


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The cache's file of that name. Of jobs that start together, one calls `make` and the others wait."""
    path = in_cache(name)
    if not _is_whole(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{path}.lock"):
            if not _is_whole(path):
                make(path)
    return path


def _is_whole(path: Path) -> bool:
    """An archive's index is at its end, so one that was cut short has none."""
    return zipfile.is_zipfile(path) if path.suffix == ".npz" else path.exists()


def content_key(files: Iterable[Path], *settings: object) -> str:
    key = hashlib.sha256(repr(settings).encode())
    for path in files:
        if path.is_file() and os.access(path, os.R_OK):
            with path.open("rb") as file:
                key.update(hashlib.file_digest(file, "sha256").digest())
    return key.hexdigest()[:12]
