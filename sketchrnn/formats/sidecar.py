"""Review directory format 1, whose decisions are in `decisions.json` and are applied when the set is read.

A data set of format 1 has one until its next write migrates it. A foreign `.npz` is never written, so it keeps one.
"""

import json
import logging
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from sketchrnn.errors import InputError, cause_of, require
from sketchrnn.files import write_text
from sketchrnn.formats.catalog import Catalog, Note
from sketchrnn.formats.decisions import JSON_ERRORS, WHOLE_PAGE, Decision, ReviewState, compute_keys
from sketchrnn.formats.drawings import Drawings, Splits
from sketchrnn.formats.npz import read_npz
from sketchrnn.formats.review_directory import ReviewDirectory

log = logging.getLogger(__name__)

VERSION = 1


class Sidecar:
    """The format 1 files of the set at `set_path`, any of which may be absent."""

    def __init__(self, set_path: Path) -> None:
        self.set_path = set_path
        self.path = set_path.with_suffix(".review")  # a symlink may have been reviewed under its own name
        if not (self.path / "decisions.json").exists():
            self.path = ReviewDirectory(set_path).path
        self.decisions_file = self.path / "decisions.json"
        self.notes_file = self.path / "pieces.json"
        self.aside_file = self.path / "aside.npz"
        self.pages_file = self.path / "pages.npz"

    def list_files(self) -> list[Path]:
        """Return the files that exist."""
        paths = (self.decisions_file, self.notes_file, self.aside_file, self.pages_file)
        return [path for path in paths if path.exists()]

    def read_state(self) -> ReviewState:
        """Return the decisions and the turns."""
        return _read_json(self.decisions_file, _parse_state) or ReviewState()

    def write_state(self, state: ReviewState) -> None:
        """Write the decisions and the turns, with one decision a line."""
        header = json.dumps({"version": VERSION, "turns": state.turns})[:-1]
        lines = [
            f"{json.dumps(key)}: {json.dumps({'choice': decision.choice, 'box': decision.box})}"
            for key, decision in state.decisions.items()
        ]
        write_text(self.decisions_file, header + ', "drawings": {\n' + ",\n".join(lines) + "\n}}\n")

    def read_catalog(self, kept: Splits) -> Catalog:
        """Return the set's own drawings, `kept`, followed in each split by those that were set aside."""
        set_digest, notes = _read_json(self.notes_file, _parse_notes) or (None, {})
        if set_digest != _compute_set_digest(kept):
            if notes:
                log.warning(f"{self.path} was made for another {self.set_path.name}, so it can restore nothing.")
            return Catalog(kept, compute_keys(kept)[0])
        aside = read_npz(self.aside_file)
        kept_keys, aside_keys = compute_keys(kept, aside)
        splits = {}
        keys = {}
        for name in kept | aside:
            splits[name] = Drawings.joined([kept.get(name, Drawings()), aside.get(name, Drawings())])
            keys[name] = kept_keys.get(name, []) + aside_keys.get(name, [])
            for key, drawing in zip(keys[name], splits[name], strict=True):
                if key in notes:
                    notes[key] = replace(notes[key], path=drawing.origin)
        return Catalog(splits, keys, notes, Drawings.joined(read_npz(self.pages_file).values()))


def _compute_set_digest(splits: Splits) -> str:
    return f"{sum(sum(table.digests.tolist()) for table in splits.values()) % 2**64:016x}"


def _parse_state(content: dict[str, Any]) -> ReviewState:
    entries = content["drawings"].items()
    decisions = {key: Decision(entry["choice"], entry.get("box", WHOLE_PAGE)) for key, entry in entries}
    return ReviewState(decisions, content.get("turns", {}))


def _parse_notes(content: dict[str, Any]) -> tuple[str, dict[str, Note]]:
    return content["set"], {key: Note(**entry) for key, entry in content["drawings"].items()}


def _read_json[Parsed](path: Path, parse: Callable[[dict[str, Any]], Parsed]) -> Parsed | None:
    if not path.exists():
        return None
    try:
        content = json.loads(path.read_bytes())
        require(content["version"] == VERSION, f"its format, {content['version']}, needs a newer sketchrnn")
        return parse(content)
    except JSON_ERRORS as error:
        raise InputError(f"{path} cannot be read: {cause_of(error)}. Repair it, or move it away.") from error
