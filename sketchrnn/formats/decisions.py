"""The user's review decisions, and the keys that identify the drawings that they apply to."""

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sketchrnn.errors import require
from sketchrnn.formats.drawings import Splits

CHOICES = ("drop", "keep", "star")
Box = tuple[float, float, float, float]  # left, top, right and bottom, as fractions of a page's picture
WHOLE_PAGE: Box = (0.0, 0.0, 1.0, 1.0)
Keys = dict[str, list[str]]  # for each split, the key of each drawing
JSON_ERRORS = (ValueError, TypeError, KeyError, AttributeError, RecursionError)  # from JSON of the wrong structure

_DIGEST = re.compile("[0-9a-f]{16}")


@dataclass(frozen=True)
class Decision:
    """A choice about one drawing."""

    choice: str
    box: Box = WHOLE_PAGE  # identifies the drawing after a new recipe or trace has changed its key
    is_inherited: bool = False  # copied from an input set, so the next `prepare` replaces it

    def __post_init__(self) -> None:
        require(self.choice in CHOICES, f"a choice must be one of {', '.join(CHOICES)}, not {self.choice!r:.40}")
        object.__setattr__(self, "box", parse_box(self.box))


@dataclass(frozen=True)
class ReviewState:
    """What a data set stores beside its drawings. It contains no stroke, picture or path."""

    decisions: dict[str, Decision] = field(default_factory=dict)  # by drawing key
    turns: dict[str, int] = field(default_factory=dict)  # clockwise quarter turns, by page digest
    keys: Keys | None = None  # of the set's own drawings; None if `compute_keys` gives them
    catalog_digest: str | None = None  # None if the set's drawings are the only candidates
    page_store_digest: str | None = None  # None if no input was a page file
    collection_ids: list[str] = field(default_factory=list)  # path digests of the inputs that are not in the page store

    def __post_init__(self) -> None:
        for turn_count in self.turns.values():
            require(type(turn_count) is int and 0 <= turn_count < 4, f"turns must be 0 to 3, got {turn_count!r:.40}")
        for digest in (self.catalog_digest, self.page_store_digest):
            require(digest is None or is_digest(digest), f"a digest must be 16 hexadecimal digits, got {digest!r:.40}")

    def to_json(self) -> bytes:
        """Return the UTF-8 JSON that `from_json` reads."""
        return json.dumps(self, default=vars).encode()

    @classmethod
    def from_json(cls, data: bytes) -> "ReviewState":
        """Return the state in `data`, or raise one of `JSON_ERRORS`."""
        fields = json.loads(data)
        decisions = {key: Decision(**entry) for key, entry in fields["decisions"].items()}
        return cls(**fields | {"decisions": decisions})

    def get_keys(self, choice: str) -> set[str]:
        """Return the keys of the drawings whose decision is `choice`."""
        return {key for key, decision in self.decisions.items() if decision.choice == choice}


def compute_keys(*split_groups: Splits) -> list[Keys]:
    """Return `PAGE-DRAWING`, two digests, for each drawing. Exact copies, in any group, get the suffix -2, -3, ..."""
    counts = Counter[str]()

    def make_key(page: int, digest: int) -> str:
        key = f"{page:016x}-{digest:016x}"
        counts[key] += 1
        return key if counts[key] == 1 else f"{key}-{counts[key]}"

    return [
        {name: list(map(make_key, table.pages.tolist(), table.digests.tolist())) for name, table in splits.items()}
        for splits in split_groups
    ]


def get_page(key: str) -> str:
    """Return the page digest in a drawing's key."""
    return key.partition("-")[0]


def is_digest(text: str) -> bool:
    """Return whether `text` is 16 hexadecimal digits, and so is safe in a file name."""
    return bool(_DIGEST.fullmatch(text))


def parse_box(sides: Any) -> Box:
    """Return four finite numbers from JSON as a `Box`."""
    left, top, right, bottom = map(float, sides)
    require(np.isfinite([left, top, right, bottom]).all(), "a box must be four numbers")
    return left, top, right, bottom
