"""A font as pen paths. Lengths are in x-heights, and the baseline is y = 0."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.transforms import scale


class Glyph(NamedTuple):
    ink: Drawing
    advance: float
    body: int = 1  # strokes; the rest are dots and bars, which wait until the pen has to lift
    joins: bool = False  # whether it is made to run into its neighbours


@dataclass(frozen=True)
class Font:
    name: str
    glyphs: dict[str, list[Glyph]]  # the ways of writing each character
    kind: str  # outline, single_line or builtin
    ascent: float = 1.9
    descent: float = 0.9

    def covers(self, text: str) -> bool:
        return self.glyphs.keys() >= set(text) - {" "}

    @classmethod
    def of(cls, name: str, kind: str, shapes: Mapping[str, tuple[Drawing, float]]) -> "Font":
        """From each character's ink and advance in any units, without those that only stand in for another."""
        shapes = {char: shape for char, shape in shapes.items() if shape[0].stroke_count}

        def reach(letters: str, side: int) -> float:
            ends = [shapes[char][0].bounds[side, 1] for char in letters if char in shapes]
            return float(np.median(ends)) if ends else 0.0

        base = reach("acemnorsuvwx", 1) or reach("ABDEHLMNRT", 1)
        small, tall, deep = base - reach("acemnorsuvwx", 0), base - reach("bdhkl", 0), reach("gpqy", 1) - base
        if not (small > 0 and tall + deep > 1.4 * small):  # its small letters are capitals
            shapes = {char: shape for char, shape in shapes.items() if not char.islower()}
            small = 0.6 * (base - reach("ABDEHLMNRT", 0))
            tall, deep = 1.7 * small, small
        require(small > 0, "it has no Latin letters")
        glyphs = {}
        for char, (ink, advance) in shapes.items():
            plain = unicodedata.normalize("NFD", char)[0]
            if plain == char or plain not in shapes or shapes[plain][0].digest != ink.digest:
                ink = scale(ink.moved(ink.points - (0, base)), 1 / small)
                glyphs[char] = [Glyph(subdivide(ink, spacing=0.3), advance / small, body=_body(char, ink, kind))]
        return cls(name, glyphs, kind, max(tall / small, 1.2), max(deep / small, 0.3))


def _body(char: str, ink: Drawing, kind: str) -> int:
    return 1 if kind == "outline" or is_marked(char) else ink.stroke_count


def is_marked(char: str) -> bool:
    return char in "ijtx" or len(unicodedata.normalize("NFD", char)) > 1
