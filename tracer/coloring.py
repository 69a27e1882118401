"""Color that follows a drawing and is no part of its line: crayon, marker and wash."""

import numpy as np
from scipy import ndimage

from sketchrnn.ink.drawing import Floats
from tracer.plane import Plane, paint, stain


def color_regions(picture: Floats, plane: Plane, ink: Floats) -> None:
    """Fill some of the regions that `ink` (rows, columns) bounds, spilling over its lines as a hand does."""
    rng = plane.rng
    labels, region_count = ndimage.label(ink < 0.5)
    color_count = int(rng.integers(1, 4))
    color_indices = rng.integers(color_count + plane.chance(0.5), size=region_count + 1)
    if plane.chance(0.7):  # the background is seldom colored
        color_indices[np.bincount(labels.ravel()).argmax()] = color_count
    medium = rng.choice(["crayon", "marker", "wash"], p=[0.55, 0.17, 0.28])
    is_gray = medium != "marker" and plane.chance(0.2)
    spill = plane.between(0.004, 0.02)
    for color_index in range(color_count):
        region = ((color_indices == color_index)[labels] & (labels > 0)).astype(np.float32)
        depth = ndimage.uniform_filter(region, max(3, int(spill * plane.zoom)))
        depth = depth - rng.uniform(0.2, 0.5) + 0.12 * np.clip(plane.noise(1.5 * spill, 1, 2), -1.5, 1.5)
        color = rng.permutation([rng.uniform(0.6, 1.1), rng.uniform(0.25, 1), rng.uniform(0.05, 0.45)])
        if is_gray:
            color = np.full(3, rng.uniform(0.45, 0.8))
        if medium == "wash":
            stain(picture, color, _compute_wash_coverage(plane, depth))
            continue
        coverage = _compute_scribble_coverage(plane, depth, is_grainy=medium == "crayon")
        stain(picture, color, coverage)
        picture *= 1 - rng.uniform(0, 0.2) * coverage * plane.anyhow().noise(plane.between(0.003, 0.01), 6).clip(0, 2)
        if medium == "crayon":  # wax partly covers the line
            paint(picture, color * picture.max(), rng.uniform(0, 0.4) * coverage)


def _compute_scribble_coverage(plane: Plane, depth: Floats, *, is_grainy: bool) -> Floats:
    """Streaks of one direction, wherever `depth` is positive."""
    rng = plane.rng
    streaks = plane.anyhow().noise(plane.between(0.003, 0.012), plane.between(5, 25), 2)
    coverage = rng.uniform(0.55, 1.15) + rng.uniform(0.08, 0.3) * streaks + rng.uniform(0, 0.2) * plane.noise(0.08)
    if is_grainy:
        coverage += rng.uniform(0.05, 0.3) * plane.noise(plane.between(0.001, 0.004))
    return np.clip(coverage, 0, 1) * np.clip(10 * (depth + 0.08 * np.clip(streaks, -1, 1)), 0, 1)


def _compute_wash_coverage(plane: Plane, depth: Floats) -> Floats:
    """Uneven pigment with a dried rim, wherever `depth` is positive."""
    rng = plane.rng
    pigment = rng.uniform(0.25, 0.8) + rng.uniform(0.05, 0.3) * plane.noise(plane.between(0.02, 0.15), 1, 3)
    rim = rng.uniform(0, 0.3) * np.exp(-np.square(depth / 0.1))
    return np.clip(pigment + rim, 0, 1) * np.clip(depth * plane.between(3, 30), 0, 1)


def bleed_ink(picture: Floats, plane: Plane, ink: Floats, color: Floats) -> None:
    """Let a wet brush pull pale clouds of `color` out of the line in `ink` (rows, columns)."""
    window = max(3, int(plane.between(0.01, 0.06) * plane.zoom))
    halo = ndimage.uniform_filter(ndimage.uniform_filter(ink, window), window)
    halo /= max(halo.max(), 1e-3)
    wetness = np.clip(0.5 + 0.6 * plane.noise(plane.between(0.03, 0.15), 1, 2), 0, 1)
    cloud = np.clip((halo * wetness - 0.1) * plane.between(1, 8), 0, 1)
    stain(picture, color, plane.rng.uniform(0.1, 0.45) * cloud * (1 + 0.25 * plane.noise(0.02, 1, 2)))
