"""Prepare inputs into a data set that may exist already, without losing its pages or its decisions."""

import hashlib
import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from sketchrnn.data.carry_over import History, carry_over_decisions
from sketchrnn.data.cataloging import build_catalog
from sketchrnn.data.page_store import PageStore, StoredFile, get_relative_path
from sketchrnn.data.prepare import Prepared, prepare_readings
from sketchrnn.data.prepare_options import PrepareOptions
from sketchrnn.errors import InputError, require
from sketchrnn.formats.catalog import Catalog, UnreadableFile
from sketchrnn.formats.classes import PictureClasses
from sketchrnn.formats.decisions import Decision, ReviewState, get_page
from sketchrnn.formats.drawings import Splits
from sketchrnn.formats.folders import list_files
from sketchrnn.formats.read import Reading, read_files
from sketchrnn.formats.review import (
    ReviewedSet,
    commit_set,
    describe_missing_sidecar,
    list_referenced_files,
    remove_files,
    remove_new_files_on_error,
)
from sketchrnn.formats.review_directory import CATALOG, ReviewDirectory
from sketchrnn.formats.set_file import header_of
from sketchrnn.formats.sidecar import Sidecar
from sketchrnn.prep.piece import Piece

log = logging.getLogger(__name__)

_MAX_NAMED_PAGES = 5


class SetUpdate:
    """One `prepare` into `path`: construct it, call `prepare`, and then `commit`.

    With `replace_pages`, the set will hold only the inputs' pages. With `force`, a damaged set at `path` is replaced,
    and an input set is accepted although its decisions are missing.
    """

    def __init__(self, path: Path, *, replace_pages: bool = False, force: bool = False) -> None:
        self.path = path
        self.directory = ReviewDirectory(path)
        self._replace_pages = replace_pages
        self._force = force
        self._read_previous_set()
        if message := describe_missing_sidecar(path):
            log.warning(message)
        self._previous_store = PageStore.read(self.directory, self.previous_state.page_store_digest)
        self._files: list[StoredFile] = []
        self._collection_ids: list[str] = []
        self._unreadable_files: list[UnreadableFile] = []
        self._starred_digests: set[int] = set()
        self._input_names: set[str] = set()
        self._options = PrepareOptions()

    def _read_previous_set(self) -> None:
        self._previous_set: ReviewedSet | None = None
        try:
            self._previous_set = ReviewedSet(self.path) if header_of(self.path) else None
        except InputError as error:
            require(self._force, f"{error} To replace it, give --force.")
        self.previous_state = self._previous_set.state if self._previous_set else Sidecar(self.path).read_state()
        self._previous_catalog = self._previous_set.catalog if self._previous_set else Catalog({}, {})
        self._history = History(self._previous_catalog, self.previous_state.decisions)

    def list_stored_names(self) -> list[str]:
        """Return the names of the page files that the set has already."""
        return [file.reading.name for file in (self._previous_store or PageStore()).files]

    def prepare(self, inputs: list[Path], options: PrepareOptions) -> Prepared:
        """Run the recipe on the pages of `inputs` and on the set's other stored pages. Nothing is written."""
        self._options = options = self._inherit_options(inputs, options)
        recipe = options.get_recipe()
        traces = (self._previous_store or PageStore()).get_traces()
        picture_classes: PictureClasses = "all" if options.classes else "none"
        readings = read_files(
            inputs, bar=True, paths=True, tracing=recipe.tracing, traces=traces, picture_classes=picture_classes
        )

        def get_priority(prepared: Prepared, piece: Piece) -> int:
            return self._history.get_status(f"{piece.drawing.page:016x}", prepared.compute_box(piece))

        return prepare_readings(
            self._add_stored_pages(readings),
            recipe,
            only=options.is_recipe_for,
            valid_share=0.1 if options.valid_share is None else options.valid_share,
            seed=options.seed or 0,
            bar=True,
            get_priority=get_priority,
        )

    def _inherit_options(self, inputs: list[Path], options: PrepareOptions) -> PrepareOptions:
        """Pages that are not among `inputs` keep the options that they were prepared with, unless others are given."""
        store = self._previous_store
        if self._replace_pages or store is None:
            return options
        input_paths = {PurePosixPath(get_relative_path(path, self.directory)) for path in list_files(inputs)}
        stored_paths = [PurePosixPath(file.relative_path) for file in store.files if not file.reading.set_aside_reason]
        if all(input_paths.intersection([path, *path.parents]) for path in stored_paths):  # a parent can be a .zip
            return options
        merged = PrepareOptions.from_dict(store.options | options.to_dict())
        if merged.recipe and not options.recipe:
            log.warning(f"Using the recipe {merged.recipe.name}, which {self.path} was prepared with.")
        return merged

    def _add_stored_pages(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        """Record each input as it is read, and then yield the stored files that the inputs do not replace."""
        for reading in readings:
            self._record_input(reading)
            yield reading
        if self._previous_store and not self._replace_pages:
            retained_files = self._previous_store.select_retained_files(self._files)
            self._files += retained_files
            yield from (file.reading for file in retained_files)
            if page_count := sum(len(file.pages) for file in retained_files if not file.reading.set_aside_reason):
                log.warning(f"{self.path} keeps {page_count:,} pages that are not among the inputs; see --replace.")

    def _record_input(self, reading: Reading) -> None:
        if reading.warning and not self._force:
            raise InputError(f"{reading.warning} Restore that directory, or give --force to use all its drawings.")
        if reading.warning:
            log.warning(reading.warning)
        self._input_names.add(reading.name)
        self._starred_digests |= reading.starred_digests
        if reading.problem:
            self._unreadable_files.append(UnreadableFile(reading.name, reading.problem))
            return
        relative_path = get_relative_path(reading.name, self.directory)
        if reading.is_page_file:
            self._files.append(StoredFile(relative_path, reading))
        else:
            self._collection_ids.append(hashlib.sha256(relative_path.encode(errors="replace")).hexdigest()[:16])

    def check_for_losses(self, prepared: Prepared) -> None:
        """Raise `InputError` if the set has drawings whose pages are neither in `prepared` nor in its page store."""
        if self._replace_pages or not self._previous_set:
            return
        stored_files = (self._previous_store or PageStore()).files
        known_pages = {f"{digest:016x}" for file in stored_files for digest in file.list_page_digests()}
        known_pages |= prepared.list_pages()
        lost_keys = [key for key in self._previous_catalog.list_keys() if get_page(key) not in known_pages]
        if not lost_keys:
            return
        state = self.previous_state
        is_store_complete = self._previous_store is not None or state.page_store_digest is None
        if is_store_complete and state.collection_ids and set(state.collection_ids) <= set(self._collection_ids):
            log.warning(f"Removed {len(lost_keys):,} drawings from {self.path}, since its inputs no longer have them.")
            return
        page_count = len(set(map(get_page, lost_keys)))
        raise InputError(
            f"{self.path} would lose {len(lost_keys):,} drawings from {page_count:,} pages that are not among the "
            f"inputs or in {self.directory.path}. Add their files as inputs, choose another --out, or give --replace."
        )

    def commit(self, prepared: Prepared) -> Splits:
        """Write the set with its decisions applied and return its splits. Any failure leaves the set as it was."""
        catalog = build_catalog(prepared, self._list_unreadable_files())
        with self.directory.lock():
            if not (self._previous_set and self._previous_set.is_current()):
                self._read_previous_set()  # `review` or another `prepare` may have written it meanwhile
            self.check_for_losses(prepared)
            state = ReviewState(
                decisions=self._merge_decisions(prepared, catalog),
                turns=self.previous_state.turns,
                collection_ids=self._collection_ids,
            )
            with remove_new_files_on_error(self.directory):
                if self._files:
                    store = PageStore(self._files, self._options.to_dict())
                    state = replace(state, page_store_digest=store.write(self.directory))
                if catalog.notes or catalog.unreadable_files or state.turns or state.get_keys("drop"):
                    state = replace(state, catalog_digest=self.directory.write_tables(CATALOG, *catalog.to_tables()))
                splits, state = commit_set(self.directory, catalog, state, is_prepared=True)
            previous_files = list_referenced_files(self.directory, self._previous_catalog, self.previous_state)
            remove_files(previous_files - list_referenced_files(self.directory, catalog, state))
            remove_files(set(Sidecar(self.path).list_files()))
        self._log_warnings(catalog, state)
        return splits

    def _list_unreadable_files(self) -> list[UnreadableFile]:
        """An earlier unreadable file stays listed until it is deleted or is an input again."""
        earlier_files = [] if self._replace_pages else self._previous_catalog.unreadable_files
        earlier_files = [file for file in earlier_files if file.name not in self._input_names]
        return [file for file in earlier_files if Path(file.name).is_file()] + self._unreadable_files

    def _merge_decisions(self, prepared: Prepared, catalog: Catalog) -> dict[str, Decision]:
        """The set's own decisions take precedence over the stars of an input set."""
        previous_decisions = self.previous_state.decisions.items()
        own_decisions = {key: decision for key, decision in previous_decisions if not decision.is_inherited}
        decisions = carry_over_decisions(self._release_superseded_pages(own_decisions), catalog, self._history)
        if not self._starred_digests:
            return decisions
        from_stars = [piece for _, piece in prepared.pieces if piece.cut_from in self._starred_digests]
        starred_digests = [*self._starred_digests, *(piece.drawing.digest for piece in from_stars)]
        for split, table in catalog.splits.items():
            for index in np.flatnonzero(np.isin(table.digests, starred_digests)):
                key = catalog.keys[split][index]
                note = catalog.get_note(key)
                if not note.reason:
                    decisions.setdefault(key, Decision("star", note.box, is_inherited=True))
        return decisions

    def _release_superseded_pages(self, decisions: dict[str, Decision]) -> dict[str, Decision]:
        """A star or a restore must not keep ink in the set that the user has just erased or covered in its file."""
        pages = PageStore(self._files).list_superseded_pages()
        pages -= (self._previous_store or PageStore()).list_superseded_pages()
        keys = {key for key, decision in decisions.items() if get_page(key) in pages and decision.choice != "drop"}
        if keys:
            log.warning(f"{len(keys):,} starred or restored drawings are set aside, since their files have changed.")
        return {key: decision for key, decision in decisions.items() if key not in keys}

    def _log_warnings(self, catalog: Catalog, state: ReviewState) -> None:
        if unmatched_count := len(state.decisions.keys() - set(catalog.list_keys())):
            log.warning(f"{unmatched_count:,} decisions match no drawing now. They apply again if theirs return.")
        notes = catalog.notes.items()
        names = sorted({str(note.path) for key, note in notes if note.is_sideways and get_page(key) not in state.turns})
        if names:
            examples = ", ".join(map(repr, names[:_MAX_NAMED_PAGES]))
            log.warning(f"{len(names):,} pages may be sideways, such as {examples}. In `review`, T turns a page.")
