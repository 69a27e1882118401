"""Marks: the connected components of a drawing's ink."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.resample import resample
from sketchrnn.ink.simplify import simplify

TOUCH_FRACTION = 0.003  # of a drawing's size; strokes this close are connected
_SURROUNDED_FRACTION = 0.78  # of all directions
_MIN_SEGMENT_COUNT = 45
_MAX_SAMPLE_COUNT = 500_000


def sample_ink(drawing: Drawing, *, spacing: float) -> tuple[Floats, Ints]:
    """Return points (n, 2) about `spacing` apart along the strokes, and each point's stroke index (n,)."""
    samples = resample(drawing, spacing=max(spacing, drawing.length / _MAX_SAMPLE_COUNT, 1e-12))
    return samples.points, np.repeat(np.arange(samples.stroke_count), np.diff(samples.offsets))


def label_marks(drawing: Drawing, *, gap_fraction: float = TOUCH_FRACTION) -> Ints:
    """Return each stroke's mark index. Strokes within about `gap_fraction` of the drawing's size share a mark."""
    max_gap = gap_fraction * drawing.size
    if drawing.stroke_count < 2 or not max_gap:
        return np.zeros(drawing.stroke_count, int)
    points, stroke_indices = sample_ink(drawing, spacing=max_gap)
    # One point stands for each grid cell, so that a dense scribble has a bounded number of neighbors.
    cells = ((points - drawing.bounds[0]) * (2 / max_gap)).astype(np.int64)
    _, first_indices, cell_indices = np.unique(cells @ [1 << 32, 1], return_index=True, return_inverse=True)
    neighbors = KDTree(points[first_indices], balanced_tree=False).query_pairs(max_gap, output_type="ndarray")

    cell_strokes = stroke_indices[first_indices]
    links = np.concatenate([cell_strokes[neighbors], np.column_stack([stroke_indices, cell_strokes[cell_indices]])])
    links = links[links[:, 0] != links[:, 1]]
    graph = sparse.csr_array((np.ones(len(links), bool), links.T), shape=(drawing.stroke_count,) * 2)
    return connected_components(graph, directed=False)[1]


def is_surrounded(center: Floats, points: Floats) -> bool:
    """Return whether the densely sampled ink in `points` (n, 2) lies in nearly every direction from `center`."""
    dx, dy = (points - center).T
    sector_counts, _ = np.histogram(np.arctan2(dy, dx), bins=36, range=(-np.pi, np.pi))
    return bool(np.mean(sector_counts > 0) > _SURROUNDED_FRACTION)


def is_intricate(mark: Drawing) -> bool:
    """Return whether `mark` has enough segments, once simplified at its own size, to be a figure by itself."""
    return len(simplify(mark, epsilon=mark.size / 200).points) - mark.stroke_count >= _MIN_SEGMENT_COUNT
