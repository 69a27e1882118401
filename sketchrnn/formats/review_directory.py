"""The directory beside a data set: immutable, content-addressed files that the set refers to by digest."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from sketchrnn.errors import InputError, cause_of
from sketchrnn.files import replacing
from sketchrnn.formats.decisions import JSON_ERRORS
from sketchrnn.formats.drawings import DERIVED, Splits
from sketchrnn.formats.npz import read_npz_content
from sketchrnn.formats.set_file import write_splits

CATALOG = "catalog"
PAGE_STORE = "pages"


class ReviewDirectory:
    """`NAME.review`, beside the file that `set_path` resolves to."""

    def __init__(self, set_path: Path) -> None:
        self.set_path = set_path.resolve() if set_path.is_symlink() else set_path
        self.path = self.set_path.with_suffix(".review")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Exclude every other writer of this set, such as a second `review` or a `prepare`."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path / ".lock").acquire()
        except OSError as error:
            raise InputError(f"{self.path} could not be written: {error.strerror}.") from error
        with lock:
            yield

    def get_picture_path(self, page: str) -> Path:
        """Return the path of a page's JPEG, by the page's hexadecimal digest."""
        return self.path / "pictures" / f"{page}.jpg"

    def list_pictured_pages(self) -> set[str]:
        """Return the digests of the pages that have a JPEG."""
        return {path.stem for path in self.path.glob("pictures/*.jpg")}

    def write_picture(self, page: str, jpeg: bytes) -> None:
        """Store a page's JPEG, unless it is stored already."""
        path = self.get_picture_path(page)
        if jpeg and not path.exists():
            with replacing(path) as file:
                file.write(jpeg)

    def get_tables_path(self, kind: str, digest: str) -> Path:
        """Return the path of a file of `kind`, which is `CATALOG` or `PAGE_STORE`."""
        return self.path / f"{kind}-{digest}.npz"

    def write_tables(self, kind: str, tables: Splits, metadata: dict[str, Any]) -> str:
        """Store `tables` and their JSON `metadata`, and return the digest that names the file."""
        content_hash = hashlib.sha256(json.dumps([list(tables), metadata]).encode())
        for table in tables.values():
            for name in sorted(table.columns.keys() - set(DERIVED)):
                content_hash.update(np.ascontiguousarray(table.columns[name]).data)
        digest = content_hash.hexdigest()[:16]
        write_splits(self.get_tables_path(kind, digest), tables, **metadata)
        return digest

    def read_tables[Parsed](
        self, kind: str, digest: str | None, parse: Callable[[Splits, dict[str, Any]], Parsed]
    ) -> Parsed | None:
        """Return `parse(tables, metadata)` of a stored file, or None if there is no such file."""
        if digest is None or not (path := self.get_tables_path(kind, digest)).exists():
            return None
        try:
            content = read_npz_content(path)
            return parse(content.splits, content.header)
        except (*JSON_ERRORS, IndexError) as error:
            cause = "its content is damaged" if isinstance(error, InputError) else cause_of(error)
            raise InputError(f"{path} cannot be read: {cause}. Restore it from a backup, or delete it.") from error
