"""TrueType, OpenType and WOFF fonts, as a picture of each glyph."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import ImageFont

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Flags

_SMALL_LETTER = 44  # pixels high, at which the eye of an e stays open
_LARGEST = 1500


def render_glyphs(path: Path, characters: str) -> Iterator[tuple[str, Flags, tuple[int, int], float]]:
    """Of those that the font has: each one's ink, where its top left lies from the pen, and its advance."""
    with TTFont(path, lazy=True) as tables:
        known = tables.getBestCmap() or {}
    font = ImageFont.truetype(path, 100, layout_engine=ImageFont.Layout.BASIC)
    height = np.median([-font.getbbox(letter, anchor="ls")[1] for letter in "acemnorx"])
    font = font.font_variant(size=round(100 * _SMALL_LETTER / max(height, 15)))
    for char in characters:
        if ord(char) in known:
            left, top, right, bottom = font.getbbox(char, anchor="ls")
            require(max(right - left, bottom - top) < _LARGEST, f"its {char} is far larger than a letter")
            picture, corner = font.getmask2(char, "L", anchor="ls")
            mask = np.frombuffer(bytes(picture), np.uint8).reshape(picture.size[::-1]) > 80
            if mask.any():
                yield char, mask, corner, font.getlength(char)
