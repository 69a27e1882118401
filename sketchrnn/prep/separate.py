"""Tell apart the figures on a page."""

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.transforms import rescale
from sketchrnn.kernels import kernel
from sketchrnn.prep.piece import PAGE

_PEN = 0.25  # boxes grow by this on every side, so that a dot or a flat stroke has an area


def separate(
    drawing: Drawing, *, overlap: float = 0.05, inside: float = 0.5, near: float = 0.0, min_area: float = 500.0
) -> list[Drawing]:
    """One drawing at full size for each figure, without specks such as page numbers.

    Strokes merge while two boxes have an intersection over union above `overlap`. That alone would lose an
    eye in a face, so a box with a share above `inside` in another merges too. With `near`, so do any two
    that meet once each has grown by that share of the smaller one's size.
    """
    figures, _ = figures_and_specks(drawing, overlap=overlap, inside=inside, near=near, min_area=min_area)
    return [rescale(figure, size=PAGE) for figure in figures]


def figures_and_specks(
    drawing: Drawing, *, overlap: float, inside: float, near: float, min_area: float
) -> tuple[list[Drawing], list[Drawing]]:
    """Each where it stands."""
    if not drawing.stroke_count:
        return [], []
    low, high = drawing.stroke_bounds
    group = _merge(np.hstack([low - _PEN, high + _PEN]), float(overlap), float(inside), float(near))
    members = group_strokes(group)
    sides = np.array([high[strokes].max(0) - low[strokes].min(0) for strokes in members])
    areas = np.maximum(sides.prod(1), sides.max(1) ** 2 / 4)  # a long flat stroke is no speck
    # On a sheet of small doodles all are small, so a speck must also be far smaller than the largest.
    kept = areas >= min(min_area, areas.max() / 25)
    groups = [(drawing.pick(strokes), keep) for strokes, keep in zip(members, kept, strict=True)]
    return [group for group, keep in groups if keep], [group for group, keep in groups if not keep]


def group_strokes(labels: Ints) -> list[Ints]:
    """Return the stroke indices of each label in `labels`, in the order of their first strokes."""
    order = np.argsort(labels, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
    return sorted(groups, key=lambda stroke_indices: stroke_indices[0])


@kernel
def _merge(boxes: Floats, overlap: float, inside: float, near: float) -> Ints:
    group, merged = np.arange(len(boxes)), True
    while merged:
        merged, heads, open_boxes = False, np.flatnonzero(group == np.arange(len(boxes))), [0][:0]
        pads = near * np.maximum(boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1])
        for new in heads[np.argsort(boxes[heads, 0] - pads[heads])]:  # sweep from left to right
            a, still_open = boxes[new], [new]
            for old in open_boxes:
                b = boxes[old]
                wide, tall = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
                area_a, area_b = (a[2] - a[0]) * (a[3] - a[1]), (b[2] - b[0]) * (b[3] - b[1])
                shared = max(wide, 0) * max(tall, 0)
                enough = min(overlap * (area_a + area_b - shared), inside * min(area_a, area_b))
                if shared > enough or (near > 0 and min(wide, tall) > -2 * min(pads[old], pads[new])):
                    a[:2], a[2:] = np.minimum(a[:2], b[:2]), np.maximum(a[2:], b[2:])
                    group[old], merged = new, True
                elif b[2] + pads[old] + pads[new] > a[0]:
                    still_open.append(old)
            open_boxes = still_open
    while (group != group[group]).any():
        group = group[group]
    return group
