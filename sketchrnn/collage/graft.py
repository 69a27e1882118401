"""Lay one drawing on another, cut through both, and join a side of each."""

import numpy as np
from numpy.random import Generator

from sketchrnn.collage.cuts import clip, crossings
from sketchrnn.collage.looks import ink_of
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.prep.chains import end_indices, follow

_CUTS, _FITTED = 32, 130
_REACH = 0.09  # of the drawing's size: loose ends this near are joined
_STIFFNESS = 0.15  # how firmly the fit is held to a plain stretch


def graft(stock: Drawing, scion: Drawing, rng: Generator, *, share: tuple[float, float]) -> tuple[Drawing, float]:
    """`stock` with a `share` of its ink replaced, and how badly the ends met: 0 if exactly, 1 for each stray one."""
    ink, other = ink_of(stock), ink_of(scion)
    fit = _fit(other, ink)
    scion = scion.moved(scion.points @ fit[:2] + fit[2])
    angles, shares = rng.uniform(0, 2 * np.pi, _CUTS), rng.uniform(*share, _CUTS)
    normals, reach = np.column_stack([np.cos(angles), np.sin(angles)]), _REACH * (stock.size or 1)
    depths = np.sort(normals @ np.concatenate([ink, other @ fit[:2] + fit[2]]).T)
    cuts = np.column_stack([normals, depths[np.arange(_CUTS), ((1 - shares) * depths.shape[1]).astype(int)]])
    costs = _mismatches(stock.points, stock.offsets, scion.points, scion.offsets, cuts, reach)
    best = cuts[costs.argmin()]
    return _joined(clip(stock, best), clip(scion, -best), reach), float(costs.min())


def _joined(first: tuple[Drawing, Ints], second: tuple[Drawing, Ints], reach: float) -> Drawing:
    both, ours, theirs = first[0].then(second[0]), first[1], second[1] + 2 * first[0].stroke_count
    points = both.points.copy()
    partner = _meet(points, end_indices(both), ours, theirs, reach)
    return follow(both.moved(points), partner)[0]


def _meet(points: Floats, ends: Ints, ours: Ints, theirs: Ints, reach: float) -> Ints:
    """Pair loose ends, nearest first, and move them together. One that is left over runs into a joint nearby."""
    gaps = np.linalg.norm(points[ends[ours], None] - points[ends[theirs]], axis=2)
    pairs = sorted((gaps[i, j], ours[i], theirs[j]) for i, j in np.argwhere(gaps < reach))
    partner, is_moved = np.full(len(ends), -1), np.zeros(len(ends), bool)
    for _, a, b in pairs:
        if not (is_moved[a] or is_moved[b]):
            points[ends[a]] = points[ends[b]] = (points[ends[a]] + points[ends[b]]) / 2
            partner[a], partner[b], is_moved[a], is_moved[b] = b, a, True, True
    for _, a, b in pairs:
        if is_moved[a] != is_moved[b]:
            stray, joint = (b, a) if is_moved[a] else (a, b)
            points[ends[stray]], is_moved[stray] = points[ends[joint]], True
    return partner


@kernel
def _mismatches(a: Floats, a_offsets: Ints, b: Floats, b_offsets: Ints, cuts: Floats, reach: float) -> Floats:
    costs = np.zeros(len(cuts))
    for k, cut in enumerate(cuts):
        ours, theirs = crossings(a, a_offsets, cut), crossings(b, b_offsets, cut)
        for own, others in ((ours, theirs), (theirs, ours)):
            for place in own:
                costs[k] += min(np.abs(others - place).min() / reach, 1.5) if len(others) else 1.5
        costs[k] += 0.5 * abs(len(ours) - len(theirs))
    return costs


def _fit(ink: Floats, target: Floats) -> Floats:
    """The (3, 2) affine map that lays `ink` on `target`, by iterated closest points in both directions."""
    ink, target = ink[:: 1 + len(ink) // _FITTED], target[:: 1 + len(target) // _FITTED]
    middle, own, wanted = ink.mean(0), ink.std(0) + 1e-9, target.std(0) + 1e-9
    spread, size = np.hypot(*own), np.hypot(*wanted)
    stretch = ((wanted / size + 0.05) / (own / spread + 0.05)).clip(0.8, 1.25)
    rows = np.column_stack([(ink - middle) / spread, np.ones(len(ink))])
    fit = plain = np.vstack([np.diag(size * stretch), target.mean(0)])
    for _ in range(4):
        squares, products = _moments(rows, rows @ fit, np.ascontiguousarray(target), 0.15 * size)
        hold = _STIFFNESS * squares[2, 2] * np.diag([1, 1, 0])
        fit = np.linalg.solve(squares + hold, products + hold @ plain)
    return np.vstack([fit[:2] / spread, fit[2] - middle @ fit[:2] / spread])


@kernel
def _moments(rows: Floats, moved: Floats, target: Floats, near: float) -> tuple[Floats, Floats]:
    """The normal equations of each point and its nearest in the other drawing. Distant pairs count little."""
    count = len(moved)
    gaps, pairs = np.full(count + len(target), np.inf), np.zeros((count + len(target), 2), np.int64)
    for i in range(count):
        for j in range(len(target)):
            gap = (moved[i, 0] - target[j, 0]) ** 2 + (moved[i, 1] - target[j, 1]) ** 2
            for k in (i, count + j):
                if gap < gaps[k]:
                    gaps[k], pairs[k, 0], pairs[k, 1] = gap, i, j
    squares, products = np.zeros((3, 3)), np.zeros((3, 2))
    for k, (i, j) in enumerate(pairs):
        for a in range(3):
            weighted = rows[i, a] / (1 + gaps[k] / near**2)
            for b in range(3):
                squares[a, b] += weighted * rows[i, b]
            for b in range(2):
                products[a, b] += weighted * target[j, b]
    return squares, products
