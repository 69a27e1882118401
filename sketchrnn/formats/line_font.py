"""Single-line fonts: SVG fonts, and Hershey's own `.jhf`. Each gives every character's ink, y down, and advance."""

import re
from pathlib import Path

from sketchrnn.errors import require
from sketchrnn.formats.painted.curves import flatten, path_curves
from sketchrnn.formats.xml_file import read_xml
from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.transforms import scale

Shapes = dict[str, tuple[Drawing, float]]


def read_svg_font(path: Path) -> Shapes:
    font = read_xml(path).find(".//{*}font")
    require(font is not None, "it is a picture, not an SVG font")
    assert font is not None
    shapes = {}
    for glyph in font.iterfind("{*}glyph"):
        if glyph.get("d") and len(glyph.get("unicode", "")) == 1:
            advance = float(glyph.get("horiz-adv-x") or font.get("horiz-adv-x") or 0)
            ink = flatten(path_curves(glyph.attrib["d"]), tolerance=max(advance, 1) / 200)
            shapes[glyph.attrib["unicode"]] = scale(ink, (1, -1)), advance
    return shapes


def read_hershey(path: Path) -> Shapes:
    """Glyphs follow ASCII from the space on: a number, a count of pairs, the margins, then points counted from R."""
    text, shapes, at = re.sub(r"[\r\n]", "", path.read_text("utf-8-sig")), {}, 0
    for code in range(32, 127):
        if not text[at:].strip():
            break
        count = text[at + 5 : at + 8].strip()
        require(
            count.isdigit() and at + 8 + 2 * int(count) <= len(text), f"glyph {code - 31} is not in Hershey's format"
        )
        pairs, at = re.findall("..", text[at + 8 : at + 8 + 2 * int(count)]), at + 8 + 2 * int(count)
        left, right = map(ord, pairs[0])
        strokes: list[list[tuple[int, int]]] = [[]]
        for pair in pairs[1:]:
            if pair == " R":
                strokes.append([])
            else:
                strokes[-1].append((ord(pair[0]) - left, ord(pair[1]) - ord("R") - 9))
        shapes[chr(code)] = Drawing.from_strokes(strokes), float(right - left)
    return shapes
