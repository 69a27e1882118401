"""One line that does not scribble: bridge the true gaps, and go back over ink to reach the rest.

Which ink to go over twice is the Chinese postman's problem, a least-weight matching of the nodes
where an odd number of lines meet. PyMatching solves it exactly, on the graph itself.
"""

import heapq
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints, spans
from sketchrnn.ink.resample import subdivide
from sketchrnn.ink.simplify import simplify
from sketchrnn.ink.transforms import rescale
from sketchrnn.kernels import kernel
from sketchrnn.prep.graph import Graph, root, walk
from sketchrnn.prep.nearest import build, nearest

MAX_POINTS = 500_000  # ten times what fills a page with lines half a unit apart
MAX_STROKES = 20_000
_TOUCH = 1.2  # lines this close meet; a little over the most that two crossing lines' points can be apart
_SPACING = 1.5
_FINE = 600.0  # a size at which those two lengths are under a millimetre on A4


def retrace(drawing: Drawing, *, max_gap: float = 10.0) -> Drawing:
    """One stroke for each piece of ink, where gaps under `max_gap` are bridged at their narrowest. Dots stay dots."""
    is_line = drawing.stroke_lengths > 0
    if is_line.sum() < 2:
        return drawing
    zoom = max(1.0, drawing.size / 1000)  # so that a drawing in tiny units does not take millions of points
    points = len(drawing.points) + drawing.length / (_SPACING * zoom)
    fits = points <= MAX_POINTS and is_line.sum() <= MAX_STROKES
    require(fits, f"too much ink to retrace: past the limit of {MAX_STROKES:,} strokes or {MAX_POINTS:,} points")
    fine = subdivide(drawing, spacing=_SPACING * zoom)
    lines, dots = fine.pick(np.flatnonzero(is_line)), fine.pick(np.flatnonzero(~is_line))
    graph = _graph(lines, _TOUCH * zoom, float(max_gap))
    edges = np.concatenate([np.arange(graph.edges.stroke_count), _twice(graph)])
    return simplify(walk(graph.pick(edges), reach=4 * zoom, whole=True).then(dots), epsilon=1e-6 * zoom)


def single_line(drawing: Drawing) -> Drawing:
    """One stroke, dots included. The only new ink is the shortest bridges that connect all the rest."""
    if drawing.stroke_count < 2:
        return drawing
    if not drawing.size:
        return drawing.pick(np.arange(1))
    fine = rescale(drawing, size=_FINE)
    # A dot becomes the shortest of lines, so that the pen has to call there.
    lines = [stroke if np.ptp(stroke, axis=0).any() else stroke[0] + [(0, 0), (1e-3, 0)] for stroke in fine.strokes]
    joined = retrace(Drawing.from_strokes(lines), max_gap=np.inf)
    points = joined.points * (drawing.size / _FINE) + drawing.bounds[0]
    return replace(drawing, points=points, offsets=joined.offsets, times=None)


def _graph(lines: Drawing, touch: float, max_gap: float) -> Graph:
    owner = np.repeat(np.arange(lines.stroke_count), np.diff(lines.offsets))
    node, is_node, bridges = _connect(lines.points, owner, touch, max_gap)
    marks = np.flatnonzero(is_node)
    same_stroke = owner[marks[:-1]] == owner[marks[1:]]
    first, last = marks[:-1][same_stroke], marks[1:][same_stroke]
    edges = lines.take(*spans(first, last + 1)).then(lines.take(bridges, np.arange(0, len(bridges) + 1, 2)))
    ends = np.concatenate([np.column_stack([first, last]).ravel(), bridges])
    return Graph(edges, np.unique(node[ends], return_inverse=True)[1])


@kernel
def _connect(points: Floats, owner: Ints, touch: float, max_gap: float) -> tuple[Ints, Flags, Ints]:
    """Each point's node, whether edges end there, and the bridges as pairs of points in a row."""
    tree, count = build(points), len(points)
    itself, along, is_node = np.arange(count), np.zeros(count), np.zeros(count, np.bool_)
    is_node[0] = is_node[-1] = True
    for k in range(1, count):
        along[k] = along[k - 1] + np.hypot(points[k, 0] - points[k - 1, 0], points[k, 1] - points[k - 1, 1])
        if owner[k] != owner[k - 1]:
            along[k] += 10 * touch
            is_node[k - 1] = is_node[k] = True

    i: Any
    # Lines meet at a stroke's end, or where they come closest. A point's own neighbours do not count.
    reach = touch * (1 + is_node)  # tracers stop a line short of the one it runs into
    found = [nearest(tree, i, i, r, itself, along, along[i] - 3 * r, along[i] + 3 * r) for i, r in enumerate(reach)]
    node, piece = itself.copy(), np.arange(owner[-1] + 1)
    for i in np.flatnonzero(np.array([is_node[i] or found[i - 1][0] > found[i][0] <= found[i + 1][0] for i in itself])):
        j = found[i][1]
        if j >= 0:
            is_node[i] = is_node[j] = True
            node[root(node, i)], piece[root(piece, owner[i])] = root(node, j), root(piece, owner[j])

    # Borůvka's spanning forest: every piece but the largest reaches for its nearest neighbour, until none can.
    bridges, grew = [0][:0], True
    while grew:
        key = np.array([root(piece, stroke) for stroke in range(len(piece))])
        largest, label = np.bincount(key[owner]).argmax(), key.astype(np.float64)
        best = [(max_gap, -1, -1)] * len(piece)
        for i in np.flatnonzero(key[owner] != largest):
            own = key[owner[i]]
            gap, j = nearest(tree, i, i, best[own][0], owner, label, float(own), float(own))
            if j >= 0:
                best[own] = (gap, i, j)
        grew = False
        heapq.heapify(best)  # `sorted` takes seconds to compile
        while best:
            _, i, j = heapq.heappop(best)
            if i >= 0 and root(piece, owner[i]) != root(piece, owner[j]):
                piece[root(piece, owner[i])] = root(piece, owner[j])
                is_node[i] = is_node[j] = grew = True
                bridges.extend([i, j])
    return np.array([root(node, i) for i in itself]), is_node, np.array(bridges)


def _twice(graph: Graph) -> Ints:
    """The least ink to repeat so that each piece has no more than two odd nodes, where its stroke starts and stops."""
    from pymatching import Matching  # slow to import

    pairs, lengths = graph.nodes.reshape(-1, 2), graph.edges.stroke_lengths
    odd = np.bincount(graph.nodes) % 2
    loose, useful = np.flatnonzero(odd), np.flatnonzero(pairs[:, 0] != pairs[:, 1])
    if not len(loose):
        return useful[:0]
    ink = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(len(odd),) * 2)
    piece = np.unique(connected_components(ink, directed=False)[1][loose], return_inverse=True)[1]

    # Two extra odd nodes a piece, tied to all its odd nodes, take the two that are best left unmatched.
    # The ties are too dear to serve as short cuts.
    ties = [np.column_stack([loose, len(odd) + 2 * piece + end]) for end in (0, 1)]
    links = np.concatenate([pairs[useful], *ties])
    weights = np.concatenate([lengths[useful] / lengths.sum(), np.ones(2 * len(loose))])
    wanted = np.concatenate([odd, np.ones(2 * piece.max() + 2, int)])
    incidence = sparse.csc_matrix((np.ones(links.size, np.uint8), links.ravel(), np.arange(0, links.size + 1, 2)))
    chosen = Matching.from_check_matrix(incidence, weights).decode(wanted)
    return useful[chosen[: len(useful)] > 0]
