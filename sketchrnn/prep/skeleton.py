"""The junction graph of a mask's centre lines."""

import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.prep.chains import end_indices
from sketchrnn.prep.graph import Graph


def skeleton_graph(mask: Flags) -> tuple[Graph, Floats]:
    """Edges of pixels between ends and junctions, and the ink's half width at every pixel."""
    mask = np.pad(_without_pinholes(mask), 1)
    thin = skeletonize(mask)
    # Thinning can eat a round dot whole.
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    radii = ndimage.distance_transform_edt(mask)
    if len(eaten := np.setdiff1d(np.arange(1, count + 1), labels[thin])):
        thin[tuple(np.transpose(ndimage.maximum_position(radii, labels, eaten)))] = True

    pixels, offsets = _edges(thin.ravel(), thin.shape[1])
    edges = Drawing(np.column_stack(np.divmod(pixels, thin.shape[1])[::-1]) - 1, offsets)
    return Graph(edges, np.unique(pixels[end_indices(edges)], return_inverse=True)[1]), radii[1:-1, 1:-1]


def _without_pinholes(mask: Flags) -> Flags:
    """Each speck or sliver of paper in a line would become a loop. A real loop's eye is round, and not as small."""
    gaps, _ = ndimage.label(~mask)
    areas = np.bincount(gaps.ravel())
    sides = longer_sides(gaps)
    is_eye = (areas >= max(line_width(mask) ** 2 / 5, 3)) & (areas >= sides**2 / 2)
    return mask | ((areas < 45) & ~is_eye)[gaps]


def longer_sides(labels: Ints) -> Ints:
    """Of each labelled region's box, by its label. The background's is 0."""
    return np.array([0, *(max(span.stop - span.start for span in box) for box in ndimage.find_objects(labels))])


def line_width(mask: Flags) -> float:
    """Twice the ink's area over its perimeter, which counting the pixels' sides overstates by about a quarter."""
    sides = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    return float(2.5 * np.count_nonzero(mask) / (sides or 1))


@kernel
def _edges(thin: Flags, width: int) -> tuple[Ints, Ints]:
    inked, seen, pixels, offsets = np.flatnonzero(thin), np.zeros(len(thin), np.bool_), [0][:0], [0]
    for rings in (False, True):  # a ring has no junction to start from, so it is what remains
        for start in map(int, inked):
            ways = _neighbours(thin, width, start)
            if seen[start] or (len(ways) == 2 and not rings):
                continue
            seen[start] = True
            if not ways:
                pixels.append(start)
                offsets.append(len(pixels))
            for here in ways:
                if seen[here]:
                    continue
                before = start
                pixels.append(start)
                pixels.append(here)
                while here != start:
                    onward = _neighbours(thin, width, here)
                    if len(onward) != 2:
                        break
                    seen[here] = True
                    before, here = here, onward[0] + onward[1] - before
                    pixels.append(here)
                offsets.append(len(pixels))
    return np.array(pixels), np.array(offsets)


@kernel
def _neighbours(thin: Flags, width: int, p: int) -> list[int]:
    near = [p + step for step in (-width, -1, 1, width) if thin[p + step]]
    for x in (-1, 1):
        for y in (-width, width):
            # A diagonal counts only where no corner leads the same way.
            if thin[p + x + y] and not (thin[p + x] or thin[p + y]):
                near.append(p + x + y)
    return near
