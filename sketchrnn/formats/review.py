"""Read and commit a data set together with its review decisions.

The `.npz` is the only commit point: it holds the kept drawings, the decisions and the digests of its files in the
review directory. Those files are written before its rename, and deleted only after a rename has unreferenced them.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from sketchrnn.errors import InputError, cause_of
from sketchrnn.formats.catalog import Catalog, apply_turns, check_keys
from sketchrnn.formats.decisions import JSON_ERRORS, Keys, ReviewState, compute_keys, get_page, is_digest
from sketchrnn.formats.drawings import Splits
from sketchrnn.formats.npz import read_npz_content
from sketchrnn.formats.review_directory import CATALOG, PAGE_STORE, ReviewDirectory
from sketchrnn.formats.set_file import VERSION, header_of, write_splits
from sketchrnn.formats.sidecar import Sidecar


class ReviewedSet:
    """A snapshot of any `.npz` of drawings and its decisions. Foreign drawings' sources begin with `name`."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path = path
        self.directory = ReviewDirectory(path)
        self.sidecar = Sidecar(path)
        self._signature = self._get_signature()
        content = read_npz_content(path, name)
        self._stored_splits = content.splits
        self.is_foreign = not content.header
        self.is_prepared = bool(content.header.get("review"))
        self.uses_sidecar = content.review_state is None
        self.state = (
            self.sidecar.read_state() if content.review_state is None else self._parse_state(content.review_state)
        )

    def _parse_state(self, review_state: bytes) -> ReviewState:
        try:
            state = ReviewState.from_json(review_state)
            if state.keys is not None:
                check_keys(self._stored_splits, state.keys)
        except JSON_ERRORS as error:
            raise InputError(f"{self.path} cannot be read: its decisions are damaged: {cause_of(error)}.") from error
        return state

    def _get_signature(self) -> list[tuple[int, int, int]]:
        stats = [path.stat() for path in (self.path, self.sidecar.decisions_file) if path.exists()]
        return [(stat.st_ino, stat.st_mtime_ns, stat.st_size) for stat in stats]

    def is_current(self) -> bool:
        """Return whether the files are unchanged since this snapshot was read or committed."""
        return self._signature == self._get_signature()

    def get_splits(self, *, starred: bool = False) -> Splits:
        """Return the kept drawings, or with `starred` only those that have a star."""
        splits = self._stored_splits
        keys = self.state.keys
        if self.uses_sidecar and (self.state.decisions or self.state.turns):
            splits, keys = self.catalog.apply_decisions(self.state)
        if not starred:
            return splits
        stars = self.state.get_keys("star")
        return {
            name: table.where(np.array([key in stars for key in keys[name]] if keys else [False] * len(table), bool))
            for name, table in splits.items()
        }

    @cached_property
    def stored_catalog(self) -> Catalog | None:
        """The catalog that the set refers to, or None if it refers to none or the file is missing."""
        return self.directory.read_tables(CATALOG, self.state.catalog_digest, Catalog.from_tables)

    @property
    def is_catalog_missing(self) -> bool:
        """Whether the set refers to a catalog that is not in its review directory, as a lone copy does."""
        return self.state.catalog_digest is not None and self.stored_catalog is None

    @cached_property
    def catalog(self) -> Catalog:
        """Every candidate that is available. Without a stored catalog, they are the set's own drawings."""
        if self.uses_sidecar:
            return self.sidecar.read_catalog(self._stored_splits)
        if self.stored_catalog:
            return self.stored_catalog
        keys = self.state.keys or compute_keys(self._stored_splits)[0]
        inverse_turns = {page: -turn_count for page, turn_count in self.state.turns.items()}
        splits = {name: apply_turns(table, keys[name], inverse_turns) for name, table in self._stored_splits.items()}
        return Catalog(splits, keys)

    def commit_decisions(self, state: ReviewState) -> None:
        """Store new decisions and turns. The caller holds `directory.lock()`, and has checked `is_current`."""
        if self.is_foreign:
            self.sidecar.write_state(state)
            self.state = state
            self._signature = self._get_signature()
            return
        catalog = self.catalog
        if self.uses_sidecar and self.is_prepared:
            catalog = replace(catalog, splits=strip_source_directories(catalog.splits))
        with remove_new_files_on_error(self.directory):
            if not self.stored_catalog:
                state = replace(state, catalog_digest=self.directory.write_tables(CATALOG, *catalog.to_tables()))
            self._stored_splits, self.state = commit_set(self.directory, catalog, state, is_prepared=self.is_prepared)
        if self.uses_sidecar:
            remove_files(set(self.sidecar.list_files()))
        self.uses_sidecar = False
        self.catalog = self.stored_catalog = catalog
        self._signature = self._get_signature()


def commit_set(
    directory: ReviewDirectory, catalog: Catalog, state: ReviewState, *, is_prepared: bool
) -> tuple[Splits, ReviewState]:
    """Atomically replace the set by the candidates that `state` keeps. Return the splits and the state as stored."""
    splits, keys = catalog.apply_decisions(state)
    stored_keys: Keys | None = keys if state.decisions or state.turns else None
    state = replace(state, keys=stored_keys)
    write_splits(directory.set_path, splits, review_state=state.to_json(), review=is_prepared)
    return splits, state


def list_referenced_files(directory: ReviewDirectory, catalog: Catalog, state: ReviewState) -> set[Path]:
    """Return the paths in `directory` that a set with this catalog and state can refer to."""
    pages = {get_page(key) for key in catalog.notes}
    paths = {directory.get_picture_path(page) for page in pages if is_digest(page)}
    for kind, digest in ((CATALOG, state.catalog_digest), (PAGE_STORE, state.page_store_digest)):
        if digest:
            paths.add(directory.get_tables_path(kind, digest))
    return paths


@contextmanager
def remove_new_files_on_error(directory: ReviewDirectory) -> Iterator[None]:
    """Delete the files that the block added to `directory` if it fails before it has replaced the set."""

    def list_files() -> set[Path]:
        return {*directory.path.glob("*.npz"), *directory.path.glob("pictures/*.jpg")}

    def get_set_inode() -> int | None:
        return directory.set_path.stat().st_ino if directory.set_path.exists() else None

    existing_files = list_files()
    set_inode = get_set_inode()
    try:
        yield
    except BaseException:
        if get_set_inode() == set_inode:  # an interrupt can also arrive just after the rename
            remove_files(list_files() - existing_files)
        raise


def remove_files(paths: set[Path]) -> None:
    """Delete unreferenced files. One that cannot be deleted only wastes space, so that is no error."""
    for path in paths:
        with suppress(OSError):
            path.unlink()


def strip_source_directories(splits: Splits) -> Splits:
    """Return `splits` with no directory name in any drawing's source."""
    return {name: table.strip_source_directories() for name, table in splits.items()}


def describe_missing_sidecar(path: Path) -> str | None:
    """Return a message if `path` is a prepared set of format 1 whose decisions, if it has any, cannot be found."""
    header = header_of(path)
    sidecar = Sidecar(path)
    if not header.get("review") or header.get("version") == VERSION or sidecar.list_files():
        return None
    return f"{path} keeps its decisions in {sidecar.path}, which is missing, so it may include dropped drawings."


def read_review_state(path: Path) -> ReviewState:
    """Return the decisions of an `.npz`. The drawings of a file that has a sidecar instead are not read."""
    has_embedded_state = header_of(path).get("version") == VERSION
    return ReviewedSet(path).state if has_embedded_state else Sidecar(path).read_state()
