"""Close the gaps where a pen skipped or a faint line was lost."""

import numpy as np

from sketchrnn.ink.drawing import Drawing
from sketchrnn.prep.chains import end_indices, follow
from sketchrnn.prep.graph import headings

_MIN_COSINE = np.cos(np.radians(35))
_NEIGHBOR_COUNT = 4


def close_gaps(drawing: Drawing, *, max_gap: float = 8.0) -> Drawing:
    """Join strokes whose ends are within `max_gap` and point at each other, best aligned and nearest first.

    Ends that only lie side by side, as in hatching or between the features of a face, stay apart.
    """
    from scipy.spatial import KDTree  # slow to import

    if drawing.stroke_count < 2:
        return drawing
    ends = drawing.points[end_indices(drawing)]
    directions = -headings(drawing, reach=max_gap / 2)  # out of the stroke; zero for a dot
    distances, neighbors = KDTree(ends).query(ends, _NEIGHBOR_COUNT, distance_upper_bound=max_gap)
    first, column = np.nonzero(np.isfinite(distances) & (distances > 0))
    second = neighbors[first, column]
    gaps = distances[first, column]

    bridges = (ends[second] - ends[first]) / gaps[:, None]
    cosines = np.minimum((directions[first] * bridges).sum(1), -(directions[second] * bridges).sum(1))
    lengths = drawing.stroke_lengths
    # A gap that is longer than the lines beside it was meant.
    is_skip = (
        (cosines > _MIN_COSINE) & (gaps < lengths[first // 2] + lengths[second // 2]) & (first // 2 != second // 2)
    )
    order = np.argsort(gaps[is_skip] / cosines[is_skip] ** 4)

    partners = np.full(len(ends), -1)
    for end, other_end in zip(first[is_skip][order], second[is_skip][order], strict=True):
        if partners[end] < 0 and partners[other_end] < 0:
            partners[end] = other_end
            partners[other_end] = end
    return follow(drawing, partners)[0]
