"""Turn files into a data set: read, split by page, and run a recipe on every page."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from sketchrnn.data.splits import split_by_page
from sketchrnn.formats.choice import Choice
from sketchrnn.formats.decisions import WHOLE_PAGE, Box
from sketchrnn.formats.drawings import Drawings, Splits
from sketchrnn.formats.read import SPLITS, Reading, read_files
from sketchrnn.formats.scan import Scan
from sketchrnn.ink.drawing import Drawing, Floats, Ints, spread
from sketchrnn.ink.transforms import project
from sketchrnn.parallel import on_all_cores
from sketchrnn.prep.piece import Piece
from sketchrnn.prep.recipe import Outcome, Recipe

_EXAMPLES = 12
_NO_PEN = "print or paint, with no pen's line"


@dataclass
class Prepared:
    recipe: Recipe
    unread: list[str] = field(default_factory=list)
    count: int = 0  # of the pages that were read
    came_split: bool = False  # whether an input had held-out drawings of its own
    pages: Splits = field(default_factory=dict)  # those that the recipe ran on, as they were read
    scans: dict[int, Scan] = field(default_factory=dict)  # by page, of those that were pictures
    pieces: list[tuple[str, Piece]] = field(default_factory=list)  # all that the recipe made, each with its split
    splits: Splits = field(default_factory=dict)  # the drawings that are kept
    examples: list[Outcome] = field(default_factory=list)  # a few pages, with every stage
    before: Counter[str] = field(default_factory=Counter)  # the length of ink on each side of a joining step
    after: Counter[str] = field(default_factory=Counter)

    @property
    def aside(self) -> list[Piece]:
        return [piece for _, piece in self.pieces if piece.reason]

    @cached_property
    def stroke_pages(self) -> Drawings:
        """The pages that the recipe ran on and that were not pictures."""
        pages = Drawings.joined(self.pages.values())
        return pages.where(~np.isin(pages.pages, list(self.scans)))

    @cached_property
    def _stroke_page_bounds(self) -> dict[int, Floats]:
        return {page.digest: page.bounds for page in self.stroke_pages}

    def list_pages(self) -> set[str]:
        """Return the hexadecimal digest of every page, whether or not a drawing of it is kept."""
        tables = [*self.splits.values(), Drawings([piece.drawing for piece in self.aside])]
        return {f"{page:016x}" for table in tables for page in table.pages.tolist()}

    def compute_box(self, piece: Piece) -> Box:
        """Return a piece's bounding box, as fractions of its page's picture or of the extent of its page's strokes."""
        drawing = piece.on_page
        if not drawing.stroke_count:
            return WHOLE_PAGE
        if scan := self.scans.get(drawing.page):
            fractions = project(drawing.points, scan.traced.to_picture)
        else:
            low, high = self._stroke_page_bounds[piece.cut_from]
            fractions = (drawing.points - low) / np.where(high > low, high - low, 1)
        left, top = fractions.min(axis=0).round(4).tolist()
        right, bottom = fractions.max(axis=0).round(4).tolist()
        return left, top, right, bottom

    def figures(self) -> dict[str, Any]:
        return {
            "pages": self.count,
            "drawings": sum(map(len, self.splits.values())),
            **{name: len(self.splits.get(name, [])) for name in SPLITS},
            "length_added": math.prod(self.after[step] / ink for step, ink in self.before.items() if ink) - 1.0,
            "dropped": dict(Counter(piece.reason for piece in self.aside)),
            "blank": [piece.drawing.origin for piece in self.aside if not piece.drawing.stroke_count],
            "unread": self.unread,
        }

    def losses(self) -> list[str]:
        """What the user must be told was left out."""
        figures = self.figures()
        lines = [f"Left out: {problem}" for problem in self.unread]
        lines += [f"Dropped {count:,}: {reason}." for reason, count in figures["dropped"].items()]
        # A page is named with the reason for its largest piece.
        empty = {p.drawing.origin: p.reason for p in sorted(self.aside, key=lambda p: p.unit * p.drawing.length)}
        for _, piece in self.pieces:
            if not piece.reason:
                empty.pop(piece.drawing.origin, None)
        names = sorted(empty)
        lines += [f"No drawing came from {name} ({empty[name]})." for name in names[:_EXAMPLES]]
        if len(names) > _EXAMPLES:
            lines.append(f"No drawing came from {len(names) - _EXAMPLES:,} more pages.")
        return lines


def prepare(
    inputs: list[Path],
    recipe: Recipe,
    *,
    only: Callable[[Reading], bool] | None = None,
    valid_share: float = 0.1,
    seed: int = 0,
    choice: Choice | None = None,
    bar: bool = False,
) -> Prepared:
    """The recipe runs on every file, or `only` on some."""
    readings = read_files(inputs, choice or Choice(), bar=bar, tracing=recipe.tracing)
    return prepare_readings(readings, recipe, only=only, valid_share=valid_share, seed=seed, bar=bar)


def prepare_readings(
    readings: Iterable[Reading],
    recipe: Recipe,
    *,
    only: Callable[[Reading], bool] | None,
    valid_share: float,
    seed: int,
    bar: bool,
    get_priority: Callable[[Prepared, Piece], int] | None = None,
) -> Prepared:
    """As `prepare`. Of two scans of a figure, the one with the lower `get_priority` is kept, or else the first."""
    prepared = Prepared(recipe)
    raw: list[Ints] = []
    page_reasons: dict[int, str] = {}

    def tables() -> Iterator[Splits]:
        for reading in readings:
            splits = _take_in(prepared, reading)
            if reading.set_aside_reason:
                page_reasons.update(dict.fromkeys(splits["train"].pages.tolist(), reading.set_aside_reason))
            if reading.scans or reading.set_aside_reason or (recipe.steps and (not only or only(reading))):
                # A set that was saved from Python need not have sources.
                splits = {name: table.with_default("source", reading.name) for name, table in splits.items()}
                raw.extend(table.pages for table in splits.values())
            yield splits

    pages, finished = split_by_page(tables(), share=valid_share, seed=seed), dict[str, Drawings]()
    prepared.count, to_cook = sum(map(len, pages.values())), np.concatenate([np.empty(0, np.int64), *raw])
    for name, table in pages.items():  # the rest stay as columns, since there may be millions
        is_raw = np.isin(table.pages, to_cook) if len(to_cook) else np.zeros(len(table), bool)
        prepared.pages[name], finished[name] = table.where(is_raw), table.where(~is_raw & (table.lengths > 0))
        prepared.pieces += [(name, recipe(page).pieces[0]) for page in table.where(~is_raw & (table.lengths == 0))]
    _cook_all(prepared, bar)
    if page_reasons:
        pieces = prepared.pieces
        prepared.pieces = [(name, piece.set_aside(page_reasons.get(piece.drawing.page))) for name, piece in pieces]
    if "drop_duplicates" in dict(recipe.steps):
        _set_duplicates_aside(prepared, get_priority)
    if not (finished.get("train") or any(name == "train" and not piece.reason for name, piece in prepared.pieces)):
        # Only pages that were held out had a drawing.
        prepared.pieces = [("train" if name == "valid" else name, piece) for name, piece in prepared.pieces]
    for split in SPLITS:
        cooked = Drawings([piece.drawing for name, piece in prepared.pieces if name == split and not piece.reason])
        prepared.splits[split] = Drawings.joined([cooked, finished.get(split, Drawings())])
    if not prepared.examples:
        examples = spread([page for own in finished.values() for page in spread(own, _EXAMPLES)], _EXAMPLES)
        prepared.examples = [Outcome([Piece.of(page)], [[page]] * (len(recipe.steps) + 1)) for page in examples]
    return prepared


def _take_in(prepared: Prepared, reading: Reading) -> Splits:
    prepared.unread += [reading.problem] if reading.problem else []
    prepared.scans |= {scan.digest: scan for scan in reading.scans.values()}
    splits = dict(reading.splits)
    prepared.came_split |= any(table for name, table in splits.items() if name != "train")
    if reading.scans:
        digests = {source: scan.digest for source, scan in reading.scans.items()}  # a PDF may have pages of paths too
        splits["train"] = Drawings([page.stamped(digests.get(str(page.source), page.page)) for page in splits["train"]])
    return splits


def _cook_all(prepared: Prepared, bar: bool) -> None:
    names = [name for name, table in prepared.pages.items() for _ in range(len(table))]
    shown = spread(range(len(names)), _EXAMPLES)
    jobs = []
    for index, page in enumerate(page for table in prepared.pages.values() for page in table):
        page, reason = page.stamped(page.page), None
        if not page.stroke_count and (scan := prepared.scans.get(page.page)):
            page, reason = replace(scan.traced.other_marks, label=page.label, source=page.source), _NO_PEN
        jobs.append((page, reason, index in shown))
    # Retracing costs ten times what the other steps do.
    points = sum(len(page.points) for page, _, _ in jobs) * (10 if "retrace" in dict(prepared.recipe.steps) else 1)
    worth = len(jobs) > 1 and points > 1_500_000
    outcomes = on_all_cores(
        partial(_cook, prepared.recipe), jobs, worth_it=worth, bar="Preparing" if bar and jobs else None
    )
    prepared.examples = [outcomes[index] for index in shown]
    for name, outcome in zip(names, outcomes, strict=True):
        prepared.pieces += [(name, piece) for piece in outcome.pieces]
        for step, before, after in outcome.lengths:
            prepared.before.update({step: before})
            prepared.after.update({step: after})


def _cook(recipe: Recipe, job: tuple[Drawing, str | None, bool]) -> Outcome:
    page, reason, shown = job
    outcome = recipe(page, reason=reason)
    return outcome if shown else replace(outcome, stages=[])


def _set_duplicates_aside(prepared: Prepared, get_priority: Callable[[Prepared, Piece], int] | None) -> None:
    """Pages that share a figure also go to one split, so that validation is on new figures whatever is restored."""
    from sketchrnn.prep.duplicates import originals  # slow to import

    pieces = [piece for _, piece in prepared.pieces]
    order = [place for place, piece in enumerate(pieces) if not piece.reason]
    if get_priority:
        order.sort(key=lambda index: get_priority(prepared, pieces[index]))
    split_of = {piece.drawing.page: name for name, piece in prepared.pieces}
    leader: dict[int, int] = {}  # for a page, one whose split it follows
    copies: dict[int, list[Drawing]] = {}

    def lead(page: int) -> int:
        return lead(leader[page]) if page in leader else page

    for later, first in sorted(originals([pieces[place].drawing for place in order]).items()):
        piece, earlier = pieces[order[later]], copies.setdefault(first, [pieces[order[first]].drawing])
        if twin := next((other for other in earlier if _could_be_one_page(prepared, piece.drawing, other)), None):
            pieces[order[later]] = replace(piece, reason="a second scan", twin=twin.origin)
        else:
            earlier.append(piece.drawing)
        if lead(piece.drawing.page) != lead(earlier[0].page):
            leader[lead(piece.drawing.page)] = lead(earlier[0].page)
    moved = {page: split_of[lead(page)] for page in leader}
    prepared.pieces = [
        (moved.get(piece.drawing.page, name), piece) for (name, _), piece in zip(prepared.pieces, pieces, strict=True)
    ]


def _could_be_one_page(prepared: Prepared, *drawings: Drawing) -> bool:
    looks = [scan.traced.look for drawing in drawings if (scan := prepared.scans.get(drawing.page))]
    return len(looks) < 2 or not (looks[0] and looks[1]) or looks[0].could_be(looks[1])
