"""The page store: each page file of a set as it was read or traced, so that `prepare` needs no file twice."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from sketchrnn.formats.drawings import Drawings, Splits
from sketchrnn.formats.read import Reading
from sketchrnn.formats.review_directory import PAGE_STORE, ReviewDirectory
from sketchrnn.formats.scan import Scan
from sketchrnn.ink.drawing import Drawing

SUPERSEDED = "an earlier version of its file"
_READING_FIELDS = ("name", "is_picture", "is_annotated", "trace_key", "set_aside_reason")


@dataclass(frozen=True)
class StoredFile:
    """A picture, PDF, SVG or pen file that the set was prepared from."""

    relative_path: str  # from the set's directory
    reading: Reading

    def list_page_digests(self) -> list[int]:
        """Return the digest of each page: of its picture if it was traced, and otherwise of its strokes."""
        scans = self.reading.scans
        return [scans[page.source].digest if page.source in scans else page.page for page in self.pages]

    @property
    def pages(self) -> Drawings:
        """One drawing for each page."""
        return self.reading.splits["train"]


@dataclass(frozen=True)
class PageStore:
    """The page files, and the options of the `prepare` that stored them."""

    files: list[StoredFile] = field(default_factory=list)
    options: dict[str, Any] = field(default_factory=dict)

    def get_traces(self) -> dict[str, list[Scan | Drawing]]:
        """Return the pages of each traced file by its trace key, as the file's reader would return them."""
        traces: dict[str, list[Scan | Drawing]] = {}
        for file in self.files:
            scans = file.reading.scans
            if file.reading.trace_key and all(scan.jpeg for scan in scans.values()):
                pages = [scans.get(str(page.source)) or replace(page, label=None) for page in file.pages]
                traces[file.reading.trace_key] = pages
        return traces

    def list_superseded_pages(self) -> set[str]:
        """Return the hexadecimal digests of the pages that are earlier versions of their files."""
        superseded_files = [file for file in self.files if file.reading.set_aside_reason == SUPERSEDED]
        return {f"{digest:016x}" for file in superseded_files for digest in file.list_page_digests()}

    def select_retained_files(self, new_files: Sequence[StoredFile]) -> list[StoredFile]:
        """Return the stored files, less the pages that `new_files` also have.

        Pages that a file at the same path no longer has are retained too, but are set aside.
        """
        new_paths = {file.relative_path for file in new_files}
        new_digests = {digest for file in new_files for digest in file.list_page_digests()}
        retained_files = []
        for file in self.files:
            reading = file.reading
            is_retained = np.array([digest not in new_digests for digest in file.list_page_digests()], bool)
            if not is_retained.all():
                pages = file.pages.where(is_retained)
                sources = set(pages.words("source"))
                scans = {source: scan for source, scan in reading.scans.items() if source in sources}
                reading = replace(reading, splits={"train": pages}, scans=scans, trace_key=None)
            if file.relative_path in new_paths:
                reading = replace(reading, set_aside_reason=SUPERSEDED)
            if is_retained.any():
                retained_files.append(StoredFile(file.relative_path, reading))
        return retained_files

    def write(self, directory: ReviewDirectory) -> str:
        """Store the pages and their pictures in `directory`, and return the store's digest."""
        entries = []
        other_marks = []
        for file in self.files:
            scans = file.reading.scans
            entry = {name: getattr(file.reading, name) for name in _READING_FIELDS}
            entry["relative_path"] = file.relative_path
            entry["page_count"] = len(file.pages)
            entry["scans"] = {source: _scan_to_dict(scan) for source, scan in scans.items()}
            entries.append(entry)
            for scan in scans.values():
                other_marks.append(scan.traced.other_marks)
                directory.write_picture(f"{scan.digest:016x}", scan.jpeg)
        tables = {"pages": Drawings.joined(file.pages for file in self.files), "other_marks": Drawings(other_marks)}
        return directory.write_tables(PAGE_STORE, tables, {"files": entries, "options": self.options})

    @classmethod
    def read(cls, directory: ReviewDirectory, digest: str | None) -> "PageStore | None":
        """Return the store with this digest, or None if `directory` does not have it."""

        def parse(tables: Splits, metadata: dict[str, Any]) -> PageStore:
            remaining_pages = iter(tables["pages"])
            other_marks = iter(tables["other_marks"])
            files = []
            for entry in metadata["files"]:
                pages = {page.source: page for page in islice(remaining_pages, entry["page_count"])}
                scans = {
                    source: _scan_from_dict(fields, pages[source], next(other_marks), directory)
                    for source, fields in entry["scans"].items()
                }
                fields = {name: entry[name] for name in _READING_FIELDS}
                reading = Reading({"train": Drawings(pages.values())}, scans=scans, is_page_file=True, **fields)
                files.append(StoredFile(entry["relative_path"], reading))
            return cls(files, metadata["options"])

        return directory.read_tables(PAGE_STORE, digest, parse)


def get_relative_path(path: str | Path, directory: ReviewDirectory) -> str:
    """Return `path` relative to the set's directory, which identifies a file from any working directory."""
    resolved = Path(path).resolve()
    start = directory.set_path.resolve().parent
    return Path(os.path.relpath(resolved, start) if resolved.drive == start.drive else resolved).as_posix()


def _scan_to_dict(scan: Scan) -> dict[str, Any]:
    return {"digest": scan.digest, "to_picture": scan.traced.to_picture.tolist(), "look": scan.traced.look}


def _scan_from_dict(fields: dict[str, Any], page: Drawing, other_marks: Drawing, directory: ReviewDirectory) -> Scan:
    # These import Pillow and SciPy, which a set of stroke files does not need.
    from sketchrnn.prep.look import Look
    from sketchrnn.prep.trace import Traced

    traced = Traced(
        drawing=replace(page, label=None, source=None),
        to_picture=np.array(fields["to_picture"], float),
        other_marks=other_marks,
        look=Look(*fields["look"]) if fields["look"] else None,
    )
    picture_path = directory.get_picture_path(f"{fields['digest']:016x}")
    return Scan(traced, picture_path.read_bytes() if picture_path.exists() else b"", fields["digest"])
