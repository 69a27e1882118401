"""Recipes: lists of steps, written in YAML, that turn a page into drawings.

What a step sets aside still goes through the later steps, so that it is a finished drawing if it is restored.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from sketchrnn.errors import InputError, require
from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.simplify import simplify
from sketchrnn.prep.gaps import close_gaps
from sketchrnn.prep.join import join
from sketchrnn.prep.limits import misfit
from sketchrnn.prep.piece import Piece
from sketchrnn.prep.retrace import retrace
from sketchrnn.prep.separate import figures_and_specks, group_strokes, separate
from sketchrnn.prep.splice import splice
from sketchrnn.prep.tracing import Tracing

SHIPPED = Path(__file__).with_name("recipes")
_EDITS: dict[str, Callable[..., Drawing]] = {
    "join": join,
    "splice": splice,
    "retrace": retrace,
    "close_gaps": close_gaps,
    "simplify": simplify,
}
_JOINING = ("join", "splice", "retrace")
_FUNCTIONS: dict[str, Callable[..., Any]] = {**_EDITS, "separate": separate, "filter": misfit}
_OPTIONS = {
    "trace": list(inspect.signature(Tracing).parameters),
    **{name: list(inspect.signature(step).parameters)[1:] for name, step in _FUNCTIONS.items()},
    "find_figures": [],
    "drop_writing": [],
    "drop_fragments": [],
    "drop_duplicates": [],  # which compares pages, and so is left to `data.prepare`
}
Step = tuple[str, dict[str, Any]]


@dataclass
class Outcome:
    """What became of a page."""

    pieces: list[Piece]
    stages: list[list[Drawing]] = field(default_factory=list)  # the page, then what each step kept
    lengths: list[tuple[str, float, float]] = field(default_factory=list)  # before and after each joining step

    @property
    def kept(self) -> list[Drawing]:
        return [piece.drawing for piece in self.pieces if not piece.reason]


@dataclass(frozen=True)
class Recipe:
    name: str
    steps: tuple[Step, ...]
    tracing: tuple[Tracing, ...] = ()  # its `trace` steps, which are carried out as pictures are read

    @classmethod
    def load(cls, name: str) -> "Recipe":
        """A shipped recipe by its name, or the user's own by its path."""
        shipped = {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
        path = shipped.get(name, Path(name))
        require(path.is_file(), f"There is no recipe {name}. Give a YAML file, or one of: {', '.join(shipped)}.")
        try:
            content = yaml.safe_load(path.read_bytes())
            listed = isinstance(content, dict) and list(content) == ["steps"] and isinstance(content["steps"], list)
            require(listed, "a recipe holds one list, under `steps:`")
            steps = list(map(_step, content["steps"]))
            tracing = tuple(Tracing(**options) for name, options in steps if name == "trace")
            rest = tuple(steps[len(tracing) :])
            require("trace" not in dict(rest), "trace must come before the other steps")
            require("drop_duplicates" not in dict(rest[:-1]), "drop_duplicates must be the last step")
            return cls(path.stem, rest, tracing)
        except (yaml.YAMLError, InputError) as error:
            raise InputError(f"{path}: {' '.join(str(error).split())}") from error

    def joined_by(self, method: str) -> "Recipe":
        """The same, with its joining done by `retrace`, or by the `seed` method: join and splice."""
        wanted = ["retrace"] if method == "retrace" else ["join", "splice"]
        places = [i for i, (name, _) in enumerate(self.steps) if name in _JOINING]
        if [self.steps[i][0] for i in places] == wanted:
            return self
        rest, at = [step for i, step in enumerate(self.steps) if i not in places], min(places, default=0)
        return replace(self, steps=(*rest[:at], *((name, {}) for name in wanted), *rest[at:]))

    def __call__(self, page: Drawing, *, reason: str | None = None) -> Outcome:
        """With a `reason`, the whole page is set aside."""
        if not page.stroke_count:
            return Outcome([Piece.of(page, "blank: no ink was found")], [[]] * (len(self.steps) + 1))
        whole = Piece.of(page, reason)
        outcome = Outcome([whole.enlarged(page) if self.steps else whole])
        for name, options in self.steps:
            outcome.stages.append(outcome.kept)
            outcome.pieces = _apply(name, options, outcome)
        outcome.stages.append(outcome.kept)
        return outcome


def _apply(name: str, options: dict[str, Any], outcome: Outcome) -> list[Piece]:
    pieces = outcome.pieces
    if name in _EDITS:
        return [_edited(name, options, piece, outcome) for piece in pieces]
    if name == "separate":
        split = partial(figures_and_specks, **(separate.__kwdefaults__ or {}) | options)
        return [part for piece in pieces for part in _split_piece(piece, split)]
    if name == "find_figures":
        from sketchrnn.prep.figures import find_figures  # slow to import

        return [part for piece in pieces for part in _split_piece(piece, find_figures)]
    if name == "filter":
        return [piece.set_aside(misfit(piece.drawing, **options)) for piece in pieces]
    kept, aside = [piece for piece in pieces if not piece.reason], [piece for piece in pieces if piece.reason]
    if name == "drop_writing" and kept and not kept[0].drawing.text:  # ink with a text is meant to be writing
        return _without_writing(kept, aside)
    if name == "drop_fragments":
        return _without_fragments(kept, aside)
    return pieces


def _edited(name: str, options: dict[str, Any], piece: Piece, outcome: Outcome) -> Piece:
    if reason := misfit(piece.drawing, max_strokes=options.get("max_points") or None):
        return piece.set_aside(reason)
    try:
        result = _EDITS[name](piece.drawing, **options)
    except InputError as error:  # one page must not stop the others
        return piece.set_aside(str(error))
    if name in _JOINING and not piece.reason:
        outcome.lengths.append((name, piece.drawing.length, result.length))
    return replace(piece, drawing=result)


def _split_piece(piece: Piece, split: Callable[[Drawing], tuple[list[Drawing], list[Drawing]]]) -> list[Piece]:
    if piece.reason:
        return [piece]
    figures, specks = split(piece.drawing)
    small = [piece.enlarged(speck).set_aside("a speck, such as a page number") for speck in specks]
    return [*map(piece.enlarged, figures), *small]


def _without_writing(kept: list[Piece], aside: list[Piece]) -> list[Piece]:
    """A page's writing is set aside as one piece, and not letter by letter. It may lie within a figure's box."""
    from sketchrnn.prep.marks import label_marks  # slow to import
    from sketchrnn.prep.writing import are_writing

    pieces = kept + aside
    inks = [piece.on_page for piece in pieces]
    groups = [group_strokes(label_marks(ink)) for ink in inks]
    verdicts = iter(are_writing([ink.pick(mark) for ink, marks in zip(inks, groups, strict=True) for mark in marks]))
    others = list[Piece]()
    letters = list[Piece]()
    for piece, marks in zip(pieces, groups, strict=True):
        is_writing = np.zeros(piece.drawing.stroke_count, bool)
        for mark in marks:
            is_writing[mark] = next(verdicts)
        others += piece.select_strokes(~is_writing)
        letters += piece.select_strokes(is_writing)
    return [*others, Piece.joined(letters, "writing")] if letters else pieces


def _without_fragments(kept: list[Piece], aside: list[Piece]) -> list[Piece]:
    from sketchrnn.prep.fragments import are_fragments  # slow to import

    verdicts = are_fragments([piece.on_page for piece in kept], [piece.on_page for piece in aside])
    return [p.set_aside("a fragment") if verdict else p for p, verdict in zip(kept, verdicts, strict=True)] + aside


def _step(entry: Any) -> Step:
    require(isinstance(entry, str) or (isinstance(entry, dict) and len(entry) == 1), f"{entry!r:.60} is not one step")
    name, options = (entry, None) if isinstance(entry, str) else next(iter(entry.items()))
    require(name in _OPTIONS, f"there is no step {name}. The steps are: {', '.join(_OPTIONS)}")
    require(isinstance(options or {}, dict), f"{name} takes options by name")
    for key, value in (options or {}).items():
        require(
            key in _OPTIONS[name], f"{name} has no option {key}. Its options: {', '.join(_OPTIONS[name]) or 'none'}"
        )
        kinds = (int,) if key.endswith(("points", "strokes")) else (int, float)
        is_number = type(value) in kinds and value >= 0
        require(is_number or name == "trace", f"{name}: {key} must be a plain number, 0 or more")
    return name, options or {}
