"""The built-in hand, as three fonts: printed, joined up, and some of each."""

import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np

from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.smooth import smooth
from sketchrnn.ink.transforms import translate
from sketchrnn.synth.font import Font, Glyph, is_marked
from sketchrnn.synth.text import ALPHABET

_GAP = 0.3  # after a printed letter


@cache
def builtin_fonts() -> list[Font]:
    ways: dict[str, list[Glyph]] = defaultdict(list)
    for line in Path(__file__).with_name("hand.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            name, style, path = line.split(" ", 2)
            char, ink = chr(int(name[2:], 16)) if len(name) > 1 else name, _ink(path)
            advance = ink.strokes[0][-1, 0] if style == "c" else ink.bounds[1, 0] + _GAP
            ways[char].append(Glyph(ink, advance, 1 if is_marked(char) else ink.stroke_count, style == "c"))
    for char in ALPHABET:
        letter, *accent = list(unicodedata.normalize("NFD", char))
        if accent:
            ways[char] = [_accented(glyph, letter, ways[accent[0]][0].ink) for glyph in ways[letter]]

    def font(name: str, *styles: bool) -> Font:
        def chosen(char: str) -> list[Glyph]:
            # People who join their letters often print their capitals.
            return [g for g in ways[char] if g.joins in styles or (True in styles and char.isupper())] or ways[char]

        return Font(name, {char: chosen(char) for char in ALPHABET if char != " "}, "builtin")

    return [font("printed", False), font("joined", True), font("mixed", False, True)]


def _ink(path: str) -> Drawing:
    # A point given twice has no tangent, which makes it a corner.
    strokes = [
        [point.rstrip("!").split(",") for point in stroke.split() for _ in range(1 + point.endswith("!"))]
        for stroke in path.split("|")
    ]
    ink = smooth(Drawing.from_strokes(np.array(stroke, float) * (0.1, -0.1) for stroke in strokes))
    return subdivide(simplify(ink, epsilon=0.008), spacing=0.3)


def _accented(glyph: Glyph, letter: str, accent: Drawing) -> Glyph:
    ink = glyph.ink.pick(np.arange(1)) if letter == "i" else glyph.ink
    (left, top), (right, _) = ink.bounds
    above = accent.bounds[1, 1] < 0
    return glyph._replace(ink=ink.then(translate(accent, ((left + right) / 2, top * above))))
