"""Paper, and all that is on it but the pen's line: print, wear, and paint."""

from functools import cache
from pathlib import Path

import numpy as np
from matplotlib import get_data_path
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage

from sketchrnn.ink.drawing import Floats
from sketchrnn.synth.text import builtin_sentences
from tracer.pens import Pen
from tracer.plane import Plane, channels, length, paint, repeat, stain
from tracer.subjects import Box, tangle

_PRINT = [(0.35, 0.55, 0.85), (0.3, 0.7, 0.8), (0.4, 0.4, 0.42), (0.3, 0.65, 0.4), (0.9, 0.45, 0.3), (0.55, 0.4, 0.8)]


def paper_colour(rng: Generator) -> Floats:
    kind = rng.choice(["white", "tinted", "toned", "dark"], p=[0.57, 0.12, 0.13, 0.18])
    if kind == "white":
        return rng.uniform(0.88, 1) - rng.uniform(0, 0.14) * np.array([0, 0.3, 1]) * rng.choice([1, 1, -0.2])
    if kind == "tinted":
        return np.array([0.97, 0.94, rng.uniform(0.45, 0.75)]) if rng.random() < 0.4 else rng.uniform(0.6, 1, 3)
    if kind == "toned":
        return rng.uniform(0.5, 0.82) * (1 - rng.uniform(0, 0.45) * np.array([0, 0.45, 1]))
    return rng.uniform(0, 0.22) + rng.uniform(0, 0.3, 3) * (rng.random() < 0.4)


def blank_paper(plane: Plane, colour: Floats) -> Floats:
    shade = 1 + plane.between(0.002, 0.03) * plane.noise(plane.between(0.0008, 0.005))
    if plane.chance(0.5):  # mottled, or laid
        shade += plane.between(0.003, 0.03) * plane.noise(plane.between(0.006, 0.08), plane.between(0.5, 3), 2)
    if plane.chance(0.15):  # fibres and flecks
        flecks = plane.anyhow().noise(plane.between(0.0008, 0.002), plane.between(1, 7))
        shade -= plane.between(0.05, 0.3) * np.clip(flecks - plane.rng.uniform(1.7, 2.8), 0, 1)
    if plane.chance(0.15):  # dust
        shade -= 3 * np.clip(plane.noise(plane.between(0.0008, 0.0014)) - plane.rng.uniform(3.3, 4), 0, 0.2)
    if plane.chance(0.1):  # crumpled
        for _ in range(3):
            ridge = plane.anyhow().noise(plane.between(0.06, 0.3), 3, 2)
            shade += plane.between(0.01, 0.07) * np.clip(ridge * 60, -1, 1) * np.exp(-3 * abs(ridge))
    for _ in range(plane.rng.integers(1, 4) * plane.chance(0.15)):  # folded
        crease = plane.turned(float(plane.rng.choice([0, np.pi / 2, plane.rng.uniform(0, 3)])), plane.rng.random(2))
        side = crease.y + 0.001 * plane.noise(0.04)
        shade += plane.rng.normal(0, 0.06) * np.clip(side * 500, -1, 1) * np.exp(-abs(side) / plane.between(0.01, 0.3))
        shade -= plane.rng.uniform(-0.05, 0.14) * plane.along(side, plane.between(0.001, 0.004))
    return channels(colour) + (shade - 1) * channels(np.maximum(colour, 0.4))


def print_on(picture: Floats, plane: Plane, width: float, colour: Floats, pen: Pen) -> None:
    """Rules, squares or dots. Print that is as dark as the pen is finer, or it could not be told from it."""
    rng, pitch = plane.rng, plane.between(0.012, 0.06)
    tint = np.array(_PRINT[rng.integers(len(_PRINT))]) * rng.uniform(0.8, 1.1)
    strength, line = rng.uniform(0.2, 1), plane.between(0.0005, 0.0022)
    if plane.chance(0.25):
        tint = np.full(3, rng.uniform(0.05, 0.4))
    if colour.mean() < 0.4:
        tint = np.full(3, rng.uniform(0.4, 0.8))
    like_pen = np.linalg.norm(tint - tint.mean() - (pen.colour - pen.colour.mean())) < 0.25
    if strength * abs(tint - colour).max() > 0.7 * pen.contrast(colour) and (like_pen or plane.chance(0.5)):
        line = min(line, 0.5 * pen.width)
    cover = _ruling(plane.turned(rng.normal(0, 0.004) + np.pi / 2 * plane.chance(0.1), rng.random(2)), pitch, line)
    if plane.chance(0.4):
        margin = rng.uniform(0, 0.08)
        cover *= plane.inside(plane.box(margin, rng.uniform(0, 0.15), width - margin, 1 - margin))
    paint(picture, tint, strength * cover * np.clip(1 + plane.between(0.02, 0.3) * plane.noise(0.004), 0, 1.1))
    if plane.chance(0.4):
        margin, red = rng.uniform(0.06, 0.2), tint if plane.chance(0.4) else (0.88, 0.3, 0.36)
        double = abs(plane.x - margin) - rng.choice([0, 0.003]).item()
        paint(picture, red, max(strength, 0.4) * plane.along(double, min(line * rng.uniform(1, 1.4), 0.002)))


def _ruling(plane: Plane, pitch: float, line: float) -> Floats:
    kinds = [
        "ruled",
        "squared",
        "graph",
        "dots",
        "crosses",
        "triangles",
        "offset dots",
        "staves",
        "guides",
        "hexagons",
        "slanted",
    ]
    kind = plane.rng.choice(kinds, p=[0.2, 0.17, 0.08, 0.17, 0.03, 0.06, 0.04, 0.08, 0.06, 0.03, 0.08])
    x, y = repeat(plane.x, pitch), repeat(plane.y, pitch)
    if kind == "ruled":
        return plane.along(y, line)
    if kind in ("squared", "graph"):
        cover = plane.along(np.minimum(abs(x), abs(y)), line)
        if kind == "squared":
            return cover
        fine = pitch / plane.rng.choice([2, 4, 5]).item()
        between = np.minimum(abs(repeat(plane.x, fine)), abs(repeat(plane.y, fine)))
        return np.maximum(cover, plane.rng.uniform(0.4, 0.9) * plane.along(between, min(line / 2, fine / 6)))
    if kind in ("dots", "offset dots"):
        if kind == "offset dots":
            x = repeat(plane.x + np.rint(plane.y / pitch) * pitch / 2, pitch * 1.155)
        return plane.along(length(x, y), min(line * plane.rng.uniform(1.5, 3), pitch / 5))
    if kind == "crosses":
        arms = plane.inside(np.maximum(abs(x), abs(y)) - pitch * plane.rng.uniform(0.08, 0.2))
        return plane.along(np.minimum(abs(x), abs(y)), line) * arms
    if kind == "triangles":
        ways = [abs(repeat(plane.turned(third * np.pi / 3).y, pitch)) for third in range(3)]
        return plane.along(np.minimum.reduce(ways), line)
    if kind == "slanted":  # diamonds, or a calligrapher's guides
        angle = plane.rng.uniform(0.3, 1.3)
        ways = [abs(repeat(plane.turned(way).y, pitch)) for way in (angle, float(plane.rng.choice([-angle, 0])))]
        return plane.along(np.minimum.reduce(ways), line)
    if kind == "hexagons":
        cells = [
            (abs(repeat(plane.x + k * pitch / 2, pitch)), abs(repeat(plane.y + k * pitch * 0.866, pitch * 1.732)))
            for k in (0, 1)
        ]
        reach = np.minimum.reduce([np.maximum(a, 0.5 * a + 0.866 * b) for a, b in cells])
        return plane.along(reach - pitch / 2, line)
    if kind == "staves":
        gap = pitch / 4 + 0.003
        within = repeat(plane.y, gap * plane.rng.uniform(8, 12))
        return plane.along(repeat(within, gap), line) * (abs(within) < 2.5 * gap)
    dashes = plane.inside(abs(repeat(plane.x, pitch / 3)) - pitch / 10)
    solid = plane.along(y, line) * (dashes if plane.chance(0.3) else 1)
    return np.maximum(solid, plane.along(repeat(plane.y + pitch / 2, pitch), line) * dashes)


@cache
def _typeset() -> Floats:
    sheet, sentences = Image.new("L", (2048, 2048)), builtin_sentences()
    for row in range(64):
        name = ("DejaVuSans", "DejaVuSerif", "STIXGeneral", "DejaVuSansMono-Bold")[row // 16]
        font = ImageFont.truetype(Path(get_data_path(), f"fonts/ttf/{name}.ttf"), 22)
        text = " ".join(sentences[(7 * row + k) % len(sentences)] for k in range(9))
        ImageDraw.Draw(sheet).text((0, 32 * row), text.upper() if row % 16 > 12 else text, 255, font)
    return np.asarray(sheet.filter(ImageFilter.BoxBlur(0.5)), np.float32) / 255


def type_on(picture: Floats, plane: Plane, width: float, *, whole: bool) -> None:
    """Printed text: a heading or a footer, or a `whole` page of it."""
    rng, pitch = plane.rng, plane.between(0.012, 0.03)
    top = rng.uniform(0.05, 0.3) if whole else rng.choice([rng.uniform(0.02, 0.08), rng.uniform(0.9, 0.95)]).item()
    left = rng.uniform(0.05, 0.12 if whole else 0.7 * width)
    lines = int(rng.uniform(0.2, 0.9 - top) / pitch) if whole else 1
    box = left, top, width - 0.06 if whole else left + rng.uniform(0.03, 0.3), top + lines * pitch
    paint(picture, np.full(3, rng.uniform(0.05, 0.5)), render_text(plane, box, line_pitch=pitch))


def render_text(plane: Plane, box: Box, *, line_pitch: float) -> Floats:
    """Return the coverage (rows, columns) of printed text that fills `box`."""
    is_inside = plane.box(*box) < 0
    rows = (plane.y[is_inside] - box[1]) * 32 / line_pitch + 32 * plane.rng.integers(64)
    columns = plane.x[is_inside] * 32 / line_pitch
    coverage = np.zeros_like(plane.x)
    coverage[is_inside] = ndimage.map_coordinates(_typeset(), [rows, columns], order=1, mode="grid-wrap")
    return coverage


def soil(picture: Floats, plane: Plane, width: float) -> None:
    """A cup's ring, a smudge, or foxing."""
    rng, kind = plane.rng, plane.rng.choice(["ring", "smudge", "foxing"])
    here = plane.turned(rng.uniform(0, 3), rng.uniform(0, (width, 1)))
    brown = np.array([0.75, 0.52, 0.28]) * rng.uniform(0.7, 1.1)
    if kind == "ring":
        off = abs(length(here.x, here.y) - rng.uniform(0.08, 0.2) + 0.001 * plane.noise(0.02))
        rim = off - plane.between(0.002, 0.008) * (1 + 0.6 * plane.noise(0.08))
        stain(picture, brown, rng.uniform(0.2, 0.6) * (plane.inside(rim) + 0.5 * plane.along(rim, 0.0015)))
    elif kind == "smudge":
        spot = np.exp(-((here.x / rng.uniform(0.05, 0.3)) ** 2) - (here.y / rng.uniform(0.015, 0.15)) ** 2)
        stain(picture, np.full(3, 0.4), spot * rng.uniform(0.1, 0.5) * (1 + 0.3 * here.noise(0.004, 5)))
    else:
        stain(picture, brown, 0.5 * (plane.noise(plane.between(0.005, 0.03), 1, 2) - rng.uniform(1.5, 2.6)))


def paint_on(picture: Floats, plane: Plane, width: float, count: int) -> None:
    """Watercolour, whose edges dry darker than its middle, or gouache."""
    rng, opaque = plane.rng, plane.chance(0.15) or picture.mean() < 0.3
    rough, rim, rim_width = plane.between(0.0003, 0.003), rng.uniform(0, 0.5), plane.between(0.001, 0.008)
    mottle = 1 + rng.uniform(0, 0.3) * plane.noise(0.1, 1, 2) + rng.uniform(0, 0.12) * plane.noise(0.002)
    ragged = rough * plane.noise(0.008, 1, 2)
    for _ in range(count):
        colour = rng.permutation([rng.uniform(0.65, 1), rng.uniform(0.2, 0.9), rng.uniform(0.05, 0.45)])
        colour = np.full(3, rng.uniform(0.2, 0.6)) if plane.chance(0.12) else colour
        here, radius = plane.turned(rng.uniform(0, 3), rng.uniform(0.1, (width - 0.1, 0.9))), plane.between(0.04, 0.3)
        if plane.chance(0.2):  # a stroke of a broad brush
            line = tangle(rng, 4)
            line = line.moved((line.points - line.points.mean(0)) / line.size * rng.uniform(0.2, 0.7))
            cover = here.strokes(line, rng.uniform(0.06, 0.16))[0] * (0.6 + 0.12 * here.noise(0.005, 30))
            stain(picture, colour, cover * mottle * rng.uniform(0.3, 0.9))
            continue
        edge = length(here.x, here.y * rng.uniform(0.6, 1.6)) - radius + ragged
        edge += rng.uniform(0.03, 0.3) * radius * plane.noise(radius * rng.uniform(0.3, 1), 1, 2)
        body = plane.inside(edge, plane.between(0.001, 0.04) if plane.chance(0.5) else 0)
        if opaque:
            paint(picture, colour, np.clip(body * rng.uniform(0.6, 1.1) * (0.7 + 0.3 * mottle), 0, 1))
        else:
            dried = rim * np.exp(-((edge / rim_width) ** 2)) * (body if plane.chance(0.5) else 1)
            stain(picture, colour, body * mottle * rng.uniform(0.15, 0.8) + dried)
