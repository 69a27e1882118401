"""Ink as a graph, and a walk over it that goes straight through crossings.

The edges are a drawing's strokes. `nodes[2k]` and `nodes[2k + 1]` are where stroke `k` starts and stops.
"""

from typing import NamedTuple

import numpy as np

from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.kernels import kernel
from sketchrnn.prep.chains import end_indices, follow


class Graph(NamedTuple):
    edges: Drawing
    nodes: Ints

    @property
    def degrees(self) -> Ints:
        """For each end, how many ends share its node."""
        return np.bincount(self.nodes)[self.nodes]

    @property
    def end_points(self) -> Floats:
        return self.edges.points[end_indices(self.edges)]

    def pick(self, edges: Ints) -> "Graph":
        return Graph(self.edges.pick(edges), self.nodes.reshape(-1, 2)[edges].ravel())


def walk(graph: Graph, *, reach: float, sharpest: float = 180.0, whole: bool = False) -> Drawing:
    """Strokes that cover each edge once, taking the straightest way on at every node.

    Headings are judged over `reach`. Where an odd number of lines meet, the pen lifts sooner than turn
    by more than `sharpest` degrees. With `whole`, rings are taken into the strokes that they touch.
    """
    if not len(graph.nodes):
        return graph.edges
    ways, order = headings(graph.edges, reach=reach), np.argsort(graph.nodes, kind="stable")
    starts = np.flatnonzero(np.diff(graph.nodes[order], prepend=-1, append=-1))
    partner = _pair_straight(order, starts, ways, 1e-6 - np.cos(np.radians(sharpest)))
    if whole:
        _merge_rings(order, starts, ways, partner)
    return follow(graph.edges, partner)[0]


def fuse(graph: Graph) -> Graph:
    """The same graph without the nodes where only two edges meet."""
    passing = np.flatnonzero(graph.degrees == 2)
    a, b = passing[np.argsort(graph.nodes[passing], kind="stable")].reshape(-1, 2).T
    partner = np.full(len(graph.nodes), -1)
    partner[a], partner[b] = b, a
    edges, ends = follow(graph.edges, partner)
    return Graph(edges, graph.nodes[ends])


def headings(edges: Drawing, *, reach: float) -> Floats:
    """For each end, the unit vector along which its edge leaves the node."""
    return _headings(edges.points, edges.offsets, float(reach))


@kernel
def root(parent: Ints, member: int) -> int:
    """Union-find's find."""
    while parent[member] != member:
        parent[member] = parent[parent[member]]
        member = parent[member]
    return member


@kernel
def _headings(points: Floats, offsets: Ints, reach: float) -> Floats:
    headings = np.zeros((2 * len(offsets) - 2, 2))
    for end in range(len(headings)):
        first, last = offsets[end // 2], offsets[end // 2 + 1] - 1
        start, stop, way = (last, first, -1) if end % 2 else (first, last, 1)
        farthest = 0.0
        for i in range(start + way, stop + way, way):
            dx, dy = points[i, 0] - points[start, 0], points[i, 1] - points[start, 1]
            distance = max(np.hypot(dx, dy), 1e-12)
            if distance > farthest:  # a small loop comes back before it gets that far
                headings[end, 0], headings[end, 1], farthest = dx / distance, dy / distance, distance
            if distance >= reach:
                break
    return headings


@kernel
def _bend(headings: Floats, a: int, b: int) -> float:
    """-1 for going straight on from end `a` to end `b`, and 1 for turning right round."""
    return headings[a, 0] * headings[b, 0] + headings[a, 1] * headings[b, 1]


@kernel
def _pair_straight(order: Ints, starts: Ints, headings: Floats, most_bend: float) -> Ints:
    partner = np.full(len(order), -1)
    for node in range(len(starts) - 1):
        ends = order[starts[node] : starts[node + 1]]
        # Choosing among near neighbours keeps a hub of thousands of lines from costing their square.
        ways = [(_bend(headings, a, b), a, b) for i, a in enumerate(ends) for b in ends[i + 1 : i + 32]]
        for bend, a, b in sorted(ways):
            if partner[a] < 0 and partner[b] < 0 and (bend <= most_bend or len(ends) % 2 == 0):
                partner[a], partner[b] = b, a
        if most_bend >= 1:
            rest = ends[partner[ends] < 0]
            for i in range(0, len(rest) - 1, 2):
                partner[rest[i]], partner[rest[i + 1]] = rest[i + 1], rest[i]
    return partner


@kernel
def _merge_rings(order: Ints, starts: Ints, headings: Floats, partner: Ints) -> None:
    """Swap partners where two walks meet, least added bend first. At most one walk a piece may be open."""
    walks = np.arange(len(partner) // 2)
    for end in np.flatnonzero(partner >= 0):
        walks[root(walks, end // 2)] = root(walks, partner[end] // 2)

    def bend(a: int, b: int) -> float:
        return _bend(headings, a, b) if a >= 0 and b >= 0 else 0.0

    swaps = [(0.0, 0, 0)][:0]
    for node in range(len(starts) - 1):
        ends = order[starts[node] : starts[node + 1]]
        for i, a in enumerate(ends):
            for b in ends[i + 1 : i + 32]:
                c, d = partner[a], partner[b]
                swaps.append((bend(a, b) + bend(c, d) - bend(a, c) - bend(b, d), a, b))
    for _, a, b in sorted(swaps):
        if root(walks, a // 2) != root(walks, b // 2):
            walks[root(walks, a // 2)] = root(walks, b // 2)
            c, d = partner[a], partner[b]
            for one, other in ((a, b), (b, a), (c, d), (d, c)):
                if one >= 0:
                    partner[one] = other
