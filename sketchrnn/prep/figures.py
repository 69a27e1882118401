"""Split a page into figures by their ink. `separate` uses boxes alone, and so merges figures that stand close."""

from itertools import chain, combinations

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints
from sketchrnn.prep.chains import end_indices
from sketchrnn.prep.marks import TOUCH_FRACTION, is_intricate, is_surrounded, label_marks, sample_ink
from sketchrnn.prep.necks import split_at_necks
from sketchrnn.prep.separate import figures_and_specks, group_strokes

# A core is a mark that could be a figure by itself.
_MIN_CORE_LENGTH = 0.06  # of the longest mark's
_MIN_CORE_COVERAGE = 0.8  # of a cluster's ink
_MAX_CORE_COUNT = 200
# These are fractions of the size of the ink in question.
_LINE_GAPS = TOUCH_FRACTION, 0.012, 0.03
_CONTACT_GAP = 0.015
_STRAY_GAP = 0.04
_STRAY_SIZE = 0.12


def find_figures(page: Drawing) -> tuple[list[Drawing], list[Drawing]]:
    """Return the figures on a `page` of 200 units, and the specks that belong to none, all in page coordinates."""
    clusters, specks = figures_and_specks(page, overlap=0.05, inside=0.5, near=0.05, min_area=500)
    figures = []
    for cluster in clusters:
        for figure in chain.from_iterable(map(split_at_necks, _split_cluster(cluster))):
            is_stray = _find_strays(figure)
            figures.append(figure.pick(np.flatnonzero(~is_stray)))
            if is_stray.any():
                specks.append(figure.pick(np.flatnonzero(is_stray)))
    return figures, specks


def _split_cluster(cluster: Drawing) -> list[Drawing]:
    """Give every mark to the nearest core, then merge the parts that are one figure after all."""
    # Where a medium leaves broken lines, only a wider gap shows that two marks are two figures.
    for gap_fraction in _LINE_GAPS:
        marks = label_marks(cluster, gap_fraction=gap_fraction)
        lengths = np.bincount(marks, cluster.stroke_lengths)
        if lengths.max() >= (1 - _MIN_CORE_LENGTH) * lengths.sum():
            return [cluster]
        cores = _find_cores(cluster, marks, lengths)
        if lengths[cores].sum() >= _MIN_CORE_COVERAGE * lengths.sum():
            break
    else:
        return [cluster]

    points, stroke_indices = sample_ink(cluster, spacing=cluster.size / 200)
    point_marks = marks[stroke_indices]
    is_core = np.isin(point_marks, cores)
    distances, nearest = KDTree(points[is_core]).query(points)
    order = np.lexsort([distances, point_marks])
    closest_points = order[np.unique(point_marks[order], return_index=True)[1]]
    stroke_cores = point_marks[is_core][nearest[closest_points]][marks]

    parts = {core: cluster.pick(np.flatnonzero(stroke_cores == core)) for core in cores}
    figures = DisjointSet(cores)
    for core, other_core in combinations(cores, 2):
        if _are_one_figure(parts[core], parts[other_core], gap_fraction=_CONTACT_GAP + 2 * gap_fraction):
            figures.merge(core, other_core)
    labels = np.array([figures[core] for core in stroke_cores.tolist()])
    return [cluster.pick(stroke_indices) for stroke_indices in group_strokes(labels)]


def _find_cores(cluster: Drawing, marks: Ints, lengths: Floats) -> list[int]:
    candidates = np.flatnonzero(lengths >= _MIN_CORE_LENGTH * lengths.max()).tolist()
    if len(candidates) > _MAX_CORE_COUNT:
        return []
    return [mark for mark in candidates if is_intricate(cluster.pick(np.flatnonzero(marks == mark)))]


def _are_one_figure(*parts: Drawing, gap_fraction: float) -> bool:
    """Whether one of two parts lies within the other, or its lines run along the other or stop just short of it."""
    size = max(part.size for part in parts)
    max_gap = gap_fraction * size
    low, high = np.stack([part.bounds for part in parts], axis=1)
    if (low.max(0) - high.min(0) > max_gap).any():
        return False
    samples = [sample_ink(part, spacing=size / 200)[0] for part in parts]
    for part, points, other_points in zip(parts, samples, samples[::-1], strict=True):
        tree = KDTree(other_points)
        is_near = np.isfinite(tree.query(points, distance_upper_bound=max_gap)[0])
        end_gap = tree.query(part.points[end_indices(part)])[0].min()
        if end_gap < max_gap or is_near.mean() > 0.15 or _is_within_hull(points, other_points).mean() > 0.7:
            return True
    return False


def _find_strays(figure: Drawing) -> Flags:
    """Flag the strokes of small marks that stand clear of the figure and that it does not surround."""
    is_stray = np.zeros(figure.stroke_count, bool)
    groups = group_strokes(label_marks(figure, gap_fraction=_STRAY_GAP))
    if len(groups) < 2:
        return is_stray
    low, high = figure.stroke_bounds
    max_size = _STRAY_SIZE * figure.size
    small_groups = [group for group in groups if (high[group].max(0) - low[group].min(0)).max() < max_size]
    is_stray[np.concatenate([np.empty(0, int), *small_groups])] = True
    if is_stray.all() or figure.stroke_lengths[is_stray].sum() > 0.1 * figure.length:
        return np.zeros_like(is_stray)  # small marks are its style, as in rain or stippling

    points, _ = sample_ink(figure.pick(np.flatnonzero(~is_stray)), spacing=figure.size / 200)
    for group in small_groups:
        is_stray[group] = not is_surrounded((low[group].min(0) + high[group].max(0)) / 2, points)
    return is_stray


def _is_within_hull(points: Floats, hull_points: Floats) -> Flags:
    hull = shapely.multipoints(hull_points).convex_hull
    shapely.prepare(hull)
    return shapely.intersects_xy(hull, points)
