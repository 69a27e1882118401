"""Bindings: twin-loop wire, coils, combs, rings, discs and thread, with their holes and perforations."""

import numpy as np
from numpy.random import Generator

from sketchrnn.ink.drawing import Drawing, Floats
from tracer.desk import any_colour
from tracer.plane import Plane, length, paint, repeat

_STYLES = {"twin loop": 0.36, "coil": 0.26, "comb": 0.06, "ring": 0.06, "disc": 0.04, "thread": 0.05, "holes": 0.17}


def draw_binding(picture: Floats, plane: Plane, *, both_sides: bool) -> Floats:
    """Paint a binding along x = 0, from y = 0 to 1, and return its coverage (rows, columns)."""
    rng = plane.rng
    style = str(rng.choice(list(_STYLES), p=list(_STYLES.values())))
    is_sparse = style == "ring" or (style == "holes" and plane.chance(0.6))
    pitch = rng.uniform(0.14, 0.4) if is_sparse else plane.between(0.018, 0.1 if style in ("disc", "thread") else 0.06)
    hole_radius = rng.uniform(0.008, 0.014) if is_sparse else min(pitch * rng.uniform(0.12, 0.3), 0.014)
    inset = rng.uniform(0.015, 0.06)
    centers = np.arange(rng.uniform(0.02, 0.02 + min(pitch, 0.2)), 0.98, pitch)

    x = abs(plane.x) if both_sides else plane.x
    y = repeat(plane.y - float(centers[0]), pitch)
    is_bound = (plane.y > centers[0] - pitch / 2) & (plane.y < centers[-1] + pitch / 2)
    if plane.chance(0.25):
        _draw_perforation(picture, plane, x - inset - rng.uniform(0.015, 0.04))
    if style == "thread":
        stitches = plane.along(x - inset * rng.integers(2), plane.between(0.001, 0.004)) * (abs(y) < 0.4 * pitch)
        paint(picture, any_colour(plane), stitches * is_bound)
        return stitches * is_bound

    is_round = plane.chance(0.45)
    hole_distance = length(x - inset, y) if is_round else np.maximum(abs(x - inset), abs(y))
    holes = plane.inside(hole_distance - hole_radius) * is_bound
    _draw_holes(picture, plane, holes)
    if style == "holes":
        return holes

    width = {"comb": 1.7 * hole_radius, "disc": 0.012, "ring": 0.009}.get(style, plane.between(0.002, 0.009))
    gap = max(hole_radius * rng.uniform(0.4, 0.9), 0.7 * width) if style == "twin loop" else 0
    wires = _build_wires(rng, centers, inset=inset, gap=gap, is_bent=style in ("twin loop", "coil", "ring"))
    return np.maximum(holes, _draw_wires(picture, plane, wires, width))


def _draw_perforation(picture: Floats, plane: Plane, distance: Floats) -> None:
    dash_pitch = plane.between(0.003, 0.012)
    dashes = plane.inside(abs(repeat(plane.y, dash_pitch)) - dash_pitch * plane.rng.uniform(0.15, 0.4))
    strength = plane.rng.uniform(0.1, 0.5) * np.clip(0.7 + 0.5 * plane.noise(0.05), 0, 1)
    picture *= 1 - strength * dashes * plane.along(distance, 0.001)


def _draw_holes(picture: Floats, plane: Plane, holes: Floats) -> None:
    """A hole shows the desk, or the edges of the sheets under it."""
    level = 1 + plane.rng.uniform(0, 0.6) * plane.noise(plane.between(0.002, 0.01), plane.between(1, 5))
    color = any_colour(plane) * plane.rng.uniform(0.2, 1)
    paint(picture, np.clip(plane.flat(color) * level, 0, 1), holes)


def _build_wires(rng: Generator, centers: Floats, *, inset: float, gap: float, is_bent: bool) -> Drawing:
    """One arc from each hole around the spine, or two that are `gap` from its center and join in the hole."""
    progress = np.linspace(0, 1, 9)
    span = inset + rng.uniform(0, 0.06)
    slope = rng.uniform(-0.4, 0.4) * is_bent
    bulge = rng.uniform(0, 0.35) * is_bent
    perspective = rng.uniform(0, 1.5)  # the camera sees the arcs at the page's ends from the side
    arcs = []
    for center in centers:
        own_bulge = bulge * (1 + perspective * (2 * center - 2))
        x = inset - span * progress
        y = center + span * (slope * progress + own_bulge * np.sin(2.4 * progress)) + rng.normal(0, 0.0004)
        arc = np.column_stack([x, y])
        spread = np.column_stack([0 * x, gap * np.minimum(0.5 + 4 * progress, 1)])
        arcs.append(np.concatenate([(arc + spread)[::-1], arc - spread]) if gap else arc)
    return Drawing.from_strokes(arcs)


def _draw_wires(picture: Floats, plane: Plane, wires: Drawing, width: float) -> Floats:
    rng = plane.rng
    shadows = wires.moved(wires.points + rng.normal(0, width, 2))
    picture *= 1 - rng.uniform(0, 0.35) * plane.strokes(shadows, 1.5 * width)[0]
    coverage = plane.strokes(wires, width)[0]
    color = np.full(3, rng.uniform(0.02, 0.2)) if plane.chance(0.65) else any_colour(plane)
    paint(picture, color, coverage)
    if plane.chance(0.6):
        glints = np.clip(rng.uniform(-0.5, 1) + plane.noise(0.012), 0, 1)
        paint(picture, (1, 1, 1), rng.uniform(0.2, 0.9) * glints * plane.strokes(wires, width / 3)[0])
    return coverage
