"""What a page lies on, and what lies about."""

from functools import cache

import numpy as np
from skimage import data

from sketchrnn.ink.drawing import Floats
from tracer.paper import blank_paper, paper_colour, print_on, render_text, type_on
from tracer.pens import Pen
from tracer.plane import Plane, channels, length, paint, repeat
from tracer.subjects import tangle

_PHOTOS = ("brick", "grass", "gravel", "coffee", "chelsea", "rocket", "astronaut")  # all free of copyright


@cache
def _photo(name: str) -> Floats:
    pixels = np.atleast_3d(getattr(data, name)()).astype(np.float32) / 255
    return np.moveaxis(pixels, 2, 0)


def any_colour(plane: Plane) -> Floats:
    rng = plane.rng
    return (rng.uniform(0.03, 0.95) + rng.normal(0, rng.choice([0.015, 0.2]), 3)).clip(0.02, 1)


def surface(plane: Plane, paper: Floats) -> Floats:
    rng, colour = plane.rng, any_colour(plane)
    kinds = ["plain", "like paper", "wood", "marble", "cloth", "mat", "spots", "speckle", "blotches", "photo"]
    kind = rng.choice(kinds, p=[0.14, 0.13, 0.2, 0.08, 0.11, 0.08, 0.04, 0.07, 0.05, 0.1])
    plane = plane.anyhow() if plane.chance(0.5) else plane.turned(rng.normal(0, 0.08) + np.pi / 2 * plane.chance(0.5))
    if kind == "wood":
        colour = rng.uniform(0.25, 0.9) * (1 - rng.uniform(0.2, 0.7) * np.array([0, 0.52, 1]))
    elif kind == "like paper" or (kind == "marble" and plane.chance(0.7)):
        colour = (paper + rng.normal(-0.04, 0.05) + rng.normal(0, 0.02, 3)).clip(0.02, 1)
    picture, pitch = plane.flat(colour), plane.between(0.02, 0.25)
    if kind == "wood":
        picture *= 1 + plane.between(0.03, 0.2) * plane.noise(plane.between(0.002, 0.02), plane.between(8, 50), 2)
        rings = np.sin(plane.y * plane.between(40, 300) + rng.uniform(1, 6) * plane.noise(0.12, 5, 2))
        picture *= 1 - rng.uniform(0, 0.3) * (rings * rings) ** 2
        picture *= 1 - rng.uniform(0.3, 0.9) * plane.chance(0.4) * plane.along(repeat(plane.y, 0.15 + pitch), 0.005)
    elif kind == "marble":
        for _ in range(2):
            vein = plane.anyhow().noise(plane.between(0.1, 0.5), 2, 4)
            paint(picture, any_colour(plane) * 0.7, rng.uniform(0.3, 1) * np.exp(-abs(vein) * plane.between(5, 50)))
    elif kind == "cloth":
        for axis in (plane.x, plane.y)[: rng.integers(1, 3)]:
            stripes = plane.along(repeat(axis + 0.004 * plane.noise(0.2), pitch), pitch * rng.uniform(0.1, 0.5))
            paint(picture, any_colour(plane), rng.uniform(0.4, 1) * stripes)
    elif kind == "mat":
        lines = np.minimum(abs(repeat(plane.x, pitch)), abs(repeat(plane.y, pitch)))
        paint(picture, any_colour(plane), plane.along(lines, plane.between(0.001, 0.008)))
    elif kind == "spots":
        spots = length(repeat(plane.x, pitch), repeat(plane.y, pitch)) - pitch * rng.uniform(0.08, 0.4)
        paint(picture, any_colour(plane), plane.inside(spots))
    elif kind == "speckle":
        picture += plane.between(0.03, 0.2) * plane.noise(plane.between(0.002, 0.03), 1, 2)
    elif kind == "blotches":
        for _ in range(3):
            paint(picture, any_colour(plane), np.clip(8 * (plane.noise(pitch / 2, 1, 2) - 0.6), 0, 1))
    elif kind == "photo":
        photo, zoom = _photo(str(rng.choice(_PHOTOS))), plane.between(150, 900)
        rows, columns = (
            abs(repeat(axis * zoom, 2 * side - 2)).astype(int)
            for axis, side in zip((plane.y, plane.x), photo.shape[1:], strict=True)
        )
        picture = photo[:, rows, columns] * channels(0.5 + colour * 0.8)
    return picture * (1 + plane.between(0.003, 0.05) * plane.noise(plane.between(0.001, 0.1)))


def cast_shadow(picture: Floats, plane: Plane, distance: Floats, height: float) -> None:
    """Of a thing with this signed distance, which is about to be painted."""
    shift = np.rint(plane.rng.normal(0, height, 2) * plane.zoom).astype(int)
    rows, columns = ((np.arange(side) + by).clip(0, side - 1) for side, by in zip(distance.shape, shift, strict=True))
    soft = height * plane.rng.uniform(1, 4)
    picture *= 1 - plane.rng.uniform(0.12, 0.6) * plane.inside(distance[rows][:, columns] - soft / 4, soft)


def lay_thing(picture: Floats, plane: Plane, *, kinds: list[str]) -> Floats:
    """One of these kinds of thing at the plane's origin, reaching along x. Gives its cover."""
    rng, kind = plane.rng, plane.rng.choice(kinds)
    body, height = plane.flat(any_colour(plane)), 0.008
    if kind == "pen":
        radius, reach = rng.uniform(0.011, 0.028), rng.uniform(0.4, 0.8)
        taper = np.clip(plane.x / rng.uniform(0.04, 0.09), 0, 1)
        distance = np.maximum(abs(plane.y) - radius * taper, np.maximum(-plane.x, plane.x - reach))
        paint(body, (0.85, 0.7, 0.5) if plane.chance(0.5) else any_colour(plane), (taper < 1).astype(np.float32))
        paint(body, any_colour(plane), plane.inside(reach * rng.uniform(0.6, 1) - plane.x))
        paint(body, (0.15, 0.15, 0.15), (taper < 0.3).astype(np.float32))
        if plane.chance(0.7):
            _draw_lettering(body, plane, left=rng.uniform(0.08, 0.2), height=radius * rng.uniform(0.9, 1.8))
        body *= 1 - rng.uniform(0, 0.5) * np.minimum((plane.y / radius) ** 2, 1)
        paint(body, (1, 1, 1), rng.uniform(0, 0.6) * plane.along(plane.y - radius / 3, radius / 3))
    elif kind == "fingers":
        radius, count = rng.uniform(0.028, 0.05), int(rng.choice([1, 1, 2, 4]))
        tips = [
            plane.box(rng.uniform(0, 0.06), 2.1 * radius * k, 2, radius * (2.1 * k + 2), radius) for k in range(count)
        ]
        distance = np.minimum.reduce([*tips, plane.box(0.25, -0.04, 2, 0.33, 0.12)])
        body = plane.flat(rng.uniform(0.3, 0.95) * np.array([1, rng.uniform(0.65, 0.82), rng.uniform(0.5, 0.66)]))
        body *= 1 - rng.uniform(0, 0.4) * np.exp(np.minimum(distance, 0) / 0.012) + 0.03 * plane.noise(0.004, 0.2)
    elif kind == "cup":
        radius = rng.uniform(0.04, 0.2)
        distance = length(plane.x - radius, plane.y) - radius
        paint(body, any_colour(plane), plane.inside(distance + radius * rng.uniform(0.1, 0.3)))
        height = 0.02
    elif kind == "cable":
        line = tangle(rng, 6)
        cover = plane.strokes(line.moved((line.points - line.bounds[0]) / line.size), plane.between(0.004, 0.02))[0]
        paint(picture, body, cover)
        return cover
    elif kind == "sticky note":
        distance = plane.box(-0.2, -0.17, 0.14, 0.17)
        height = 0.002
        body = blank_paper(plane, rng.permutation([1, rng.uniform(0.7, 1), rng.uniform(0.5, 0.9)]))
    elif kind == "sheet":
        distance, height, colour = plane.box(0, -0.5, 0.75, 0.5), 0.003, paper_colour(rng)
        body = blank_paper(plane, colour)
        if plane.chance(0.5):
            print_on(body, plane, 0.75, colour, Pen.any(plane, colour, clean=False))
        if plane.chance(0.5):
            type_on(body, plane.turned(0, (0, -0.5)), 0.75, whole=True)
    else:  # an eraser, a ruler, a clip, a phone or a keyboard
        long, wide = (plane.between(0.04, 0.18), 0.025) if kind == "eraser" else (plane.between(0.1, 1), 0.25)
        wide *= rng.uniform(0.3, 1.3)
        distance = plane.box(0, -wide, long, wide, rng.uniform(0, 0.008))
        pitch = plane.between(0.015, 0.09)
        keys = np.maximum(abs(repeat(plane.x, pitch)), abs(repeat(plane.y, pitch))) - pitch * 0.42
        paint(body, any_colour(plane), plane.inside(np.maximum(keys, distance + 0.01)) * plane.chance(0.5))
        if plane.chance(0.5):
            _draw_lettering(body, plane, left=0.01, height=min(wide, 0.05) * rng.uniform(0.6, 1.5))
    cast_shadow(picture, plane, distance, height)
    paint(picture, body, cover := plane.inside(distance))
    return cover


def _draw_lettering(body: Floats, plane: Plane, *, left: float, height: float) -> None:
    """Print a maker's name along the x axis of an object."""
    box = left, -height / 2, left + height * plane.rng.uniform(3, 10), height / 2
    color = np.full(3, float(body.mean() < 0.5)) if plane.chance(0.7) else any_colour(plane)
    paint(body, color, np.clip(1.5 * render_text(plane, box, line_pitch=height), 0, 1))
