"""The report on how pages became a data set."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.scan import Scan
from sketchrnn.ink.drawing import Drawing, Ints, spread
from sketchrnn.prep.piece import Piece
from sketchrnn.prep.recipe import Outcome, Recipe
from sketchrnn.report.page import Markup, page, table, tag
from sketchrnn.report.sheet import sheet_svg

_PICTURED = 12  # dropped drawings for each reason
_SIDE = 160


def preparation_report(
    recipe: Recipe,
    figures: dict[str, Any],
    kept: Sequence[Drawings],
    aside: Sequence[Piece],
    examples: Sequence[Outcome],
    scans: Mapping[int, Scan],
) -> str:
    counts = ("pages", "drawings", "train", "valid", "test")
    # A step that only drops has a section of its own.
    shown = [place for place, (name, _) in enumerate(recipe.steps) if not name.startswith(("drop_", "filter"))]
    steps = [" ".join([name, *(f"{k}={v}" for k, v in options.items())]) for name, options in recipe.steps]
    stages = []
    for outcome in examples:
        source = outcome.pieces[0].drawing
        name = tag("div", _picture(scans.get(source.page)), tag("div", tag("small", source.origin)))
        stages.append([name, _stage(outcome.stages[0]), *(_stage(outcome.stages[place + 1]) for place in shown)])
    return page(
        f"Prepared with the recipe {recipe.name}",
        table([*counts, "length added"], [[*(f"{figures[c]:,}" for c in counts), f"{figures['length_added']:.1%}"]]),
        _histogram([split.lengths for split in kept], "points"),
        _histogram([split.stroke_counts for split in kept], "strokes"),
        tag("h2", "Step by step, a colour a stroke"),
        tag("figure", table(["page", "as read", *(steps[place] for place in shown)], stages)),
        tag("h2", "Left out"),
        *(tag("p", problem) for problem in figures["unread"]),
        *(_dropped(reason, [p for p in aside if p.reason == reason], scans) for reason in figures["dropped"]),
        tag("p", "Nothing." * (not aside and not figures["unread"])),
    )


def _picture(scan: Scan | None) -> Markup:
    if not (scan and scan.jpeg):
        return Markup("")
    from PIL import Image

    picture = Image.open(io.BytesIO(scan.jpeg))
    picture.thumbnail((2 * _SIDE, 2 * _SIDE))
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=70)
    return Markup(f'<img alt="the page" src="data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}">')


def _stage(drawings: list[Drawing]) -> Markup:
    strokes, points = sum(d.stroke_count for d in drawings), sum(len(d.points) for d in drawings)
    caption = f"{strokes} stroke{'s' * (strokes != 1)}, {points} points" if drawings else "nothing"
    return tag("div", Markup(sheet_svg(drawings, colours=True, width=_SIDE)), tag("div", tag("small", caption)))


def _histogram(counts_by_split: list[Ints], name: str) -> Markup:
    """Plain rectangles, because importing matplotlib takes as long as tracing a photo."""
    values = np.concatenate([np.empty(0, int), *counts_by_split])
    step = int(values.max(initial=0)) // 50 + 1
    counts = np.bincount(values // step, minlength=10)
    width, unit = 440 / len(counts), 100 / max(int(counts.max()), 1)
    bars = (
        f'<rect x="{20 + i * width:.1f}" y="{120 - n * unit:.1f}" width="{0.9 * width:.1f}" height="{n * unit:.1f}"/>'
        for i, n in enumerate(counts)
    )
    ticks = range(0, len(counts), -(-len(counts) // 10))
    labels = (f'<text x="{20 + (i + 0.45) * width:.1f}" y="136">{i * step}</text>' for i in ticks)
    return Markup(
        f'<svg width="480" height="160" viewBox="0 0 480 160" font-size="12" text-anchor="middle">'
        f'<g fill="#47a">{"".join(bars)}</g>{"".join(labels)}'
        f'<text x="240" y="154">{name} a drawing; the tallest bar is {counts.max():,}</text></svg>'
    )


def _dropped(reason: str, pieces: list[Piece], scans: Mapping[int, Scan]) -> Markup:
    cards = []
    for piece in spread(pieces, _PICTURED):
        drawing = piece.drawing
        ink = sheet_svg([drawing], colours=True, width=_SIDE) if drawing.stroke_count else ""
        caption = f"{drawing.origin}, of {piece.twin}" if piece.twin else drawing.origin
        cards.append(tag("li", _picture(scans.get(drawing.page)), Markup(ink), tag("div", tag("small", caption))))
    names = ", ".join(dict.fromkeys(piece.drawing.origin for piece in pieces))
    return tag(
        "section",
        tag("h3", f"{len(pieces):,}: {reason}"),
        tag("menu", *cards),
        tag("details", tag("summary", "From these pages"), names),
    )
