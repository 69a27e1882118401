"""The catalog: every candidate drawing of a data set, whether it is kept, set aside or dropped."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from sketchrnn.errors import require
from sketchrnn.formats.decisions import WHOLE_PAGE, Box, Keys, ReviewState, get_page, parse_box
from sketchrnn.formats.drawings import Drawings, Splits
from sketchrnn.ink.transforms import rotate_quarter_turns

_STROKE_PAGES = "stroke_pages"  # the name of their table, beside the splits


@dataclass(frozen=True)
class Note:
    """What `prepare` recorded about a candidate."""

    box: Box = WHOLE_PAGE
    reason: str | None = None  # why it is set aside
    twin: str | None = None  # the page that it repeats
    cut_from: str | None = None  # the digest of its page, where that was strokes and not a picture
    path: str | None = None  # its source with the directories, which the data set omits
    is_sideways: bool = False  # whether its page was probably photographed sideways

    def __post_init__(self) -> None:
        object.__setattr__(self, "box", parse_box(self.box))


_EMPTY_NOTE = Note()


class UnreadableFile(NamedTuple):
    """An input that gave no page."""

    name: str
    problem: str


@dataclass(frozen=True)
class Catalog:
    """The candidates, before any decision is applied."""

    splits: Splits
    keys: Keys
    notes: dict[str, Note] = field(default_factory=dict)  # by key; only for drawings that a recipe made
    stroke_pages: Drawings = field(default_factory=Drawings)  # the pages that `Note.cut_from` refers to
    unreadable_files: list[UnreadableFile] = field(default_factory=list)

    def get_note(self, key: str) -> Note:
        """Return a candidate's note, which is empty if no recipe made it."""
        return self.notes.get(key, _EMPTY_NOTE)

    def list_keys(self) -> list[str]:
        """Return the keys of all splits, in order."""
        return [key for keys in self.keys.values() for key in keys]

    def apply_decisions(self, state: ReviewState) -> tuple[Splits, Keys]:
        """Return the kept drawings, with their pages' turns applied, and their keys."""
        set_aside = {key for key, note in self.notes.items() if note.reason}
        excluded = (set_aside - state.decisions.keys()) | state.get_keys("drop")
        splits = {}
        kept_keys = {}
        for name, table in self.splits.items():
            is_kept = np.array([key not in excluded for key in self.keys[name]], bool)
            for index in np.flatnonzero(table.lengths == 0):  # a blank page has nothing to restore
                is_kept[index] &= self.keys[name][index] not in set_aside
            if is_kept.any() or name == "train":
                kept_keys[name] = list(compress(self.keys[name], is_kept))
                splits[name] = apply_turns(table.where(is_kept), kept_keys[name], state.turns)
        return splits, kept_keys

    def to_tables(self) -> tuple[Splits, dict[str, Any]]:
        """Return the tables and the JSON metadata that `from_tables` reads."""
        metadata = {
            "keys": self.keys,
            "notes": {key: vars(note) for key, note in self.notes.items()},
            "unreadable_files": self.unreadable_files,
        }
        return self.splits | {_STROKE_PAGES: self.stroke_pages}, metadata

    @classmethod
    def from_tables(cls, tables: Splits, metadata: dict[str, Any]) -> "Catalog":
        """Return the catalog that `to_tables` stored."""
        splits = {name: tables[name] for name in metadata["keys"]}
        check_keys(splits, metadata["keys"])
        notes = {key: Note(**entry) for key, entry in metadata["notes"].items()}
        unreadable_files = [UnreadableFile(*entry) for entry in metadata["unreadable_files"]]
        return cls(splits, metadata["keys"], notes, tables[_STROKE_PAGES], unreadable_files)


def apply_turns(table: Drawings, keys: list[str], turns: Mapping[str, int]) -> Drawings:
    """Return `table` with each drawing rotated clockwise by the quarter turns of its page."""
    indices = [index for index, key in enumerate(keys) if turns.get(get_page(key))] if turns else []
    rotated = [rotate_quarter_turns(table[index], turns[get_page(keys[index])]) for index in indices]
    return table.replacing(indices, rotated) if indices else table


def check_keys(splits: Splits, keys: Keys) -> None:
    """Raise `InputError` unless each drawing has one key."""
    drawing_counts = {name: len(table) for name, table in splits.items()}
    key_counts = {name: sum(isinstance(key, str) for key in split_keys) for name, split_keys in keys.items()}
    require(drawing_counts == key_counts, "its keys do not match its drawings")
