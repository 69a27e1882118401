"""Undo what thinning does to a graph: spurs on rough edges, and crossings split in two."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sketchrnn.ink.drawing import Drawing, Floats
from sketchrnn.prep.graph import Graph, fuse, headings


def radii_at(points: Floats, radii: Floats) -> Floats:
    x, y = points.round().astype(int).T
    return radii[y, x]


def prune_spurs(graph: Graph, radii: Floats) -> Graph:
    """Drop branches that hardly stick out of the ink at their junction, and fuse what they had split."""
    for _ in range(3):  # a spur can carry spurs
        degree, radius = graph.degrees.reshape(-1, 2), radii_at(graph.end_points, radii).reshape(-1, 2)
        loose = degree == 1
        branch = loose.any(1) & (degree.max(1) > 2)
        spur = branch & (graph.edges.stroke_lengths + (radius * loose).sum(1) < 2 * (radius * ~loose).sum(1) + 1)
        # A blot is nothing but spurs, and keeps its longest.
        hub = np.where(loose[:, 0], graph.nodes[1::2], graph.nodes[::2])
        spurs = np.flatnonzero(spur & (np.bincount(hub, spur)[hub] == degree.max(1)))
        spurs = spurs[np.argsort(-graph.edges.stroke_lengths[spurs])]
        spur[spurs[np.unique(hub[spurs], return_index=True)[1]]] = False
        if not spur.any():
            break
        graph = fuse(graph.pick(np.flatnonzero(~spur)))
    return graph


def merge_crossings(graph: Graph, radii: Floats) -> Graph:
    """Make one node of junctions that lie in one crossing, and lead its lines straight to its middle."""
    pairs, lengths, places = graph.nodes.reshape(-1, 2), graph.edges.stroke_lengths, graph.end_points
    degree, radius = graph.degrees, radii_at(places, radii)
    width = radius.reshape(-1, 2).sum(1)
    # Lines that cross at a shallow angle share a longer stretch, with a narrow fork at each end of it.
    way = headings(graph.edges, reach=5 * float(np.median(radius)))
    others = np.column_stack([np.bincount(graph.nodes, axis) for axis in way.T])[graph.nodes] - way
    fork = (degree == 3) & ((others * way).sum(1) < -1.45)
    # So do two rings that touch, as in an 8: there three edges run between two nodes, one of them short.
    _, bundle, parallel = np.unique(np.sort(pairs), axis=0, return_inverse=True, return_counts=True)
    waist = (parallel[bundle] == 3) & (lengths < np.bincount(bundle, lengths)[bundle] / 9)
    reach = np.select([waist, fork.reshape(-1, 2).all(1)], [8, 3.5], 1) * width
    inner = (degree > 2).reshape(-1, 2).all(1) & (lengths < reach)

    count = graph.nodes.max() + 1
    links = sparse.coo_array((np.ones(inner.sum()), pairs[inner].T), shape=(count, count))
    nodes = connected_components(links, directed=False)[1][graph.nodes]
    middles = np.column_stack([np.bincount(nodes, axis) for axis in places.T])[nodes] / np.bincount(nodes)[nodes, None]
    # In a scribble, junctions chain far beyond one crossing. Leave those as they are.
    allowed = np.where(waist.repeat(2), 9, 4.5) * radius
    sprawling = np.bincount(nodes, inner.repeat(2) & (np.hypot(*(places - middles).T) > allowed))[nodes] > 0
    nodes, middles = np.where(sprawling, count + graph.nodes, nodes), np.where(sprawling[:, None], places, middles)
    kept = np.flatnonzero(~inner | sprawling[::2])

    def straightened(edge: int, stroke: Floats) -> Floats:
        # Thinning bends a line for about its width before a junction.
        head, tail = (
            min(int(1.5 * radius[end]), len(stroke) // 3) * (degree[end] > 2) for end in (2 * edge, 2 * edge + 1)
        )
        return np.concatenate(
            [middles[2 * edge, None], stroke[1 + head : len(stroke) - 1 - tail], middles[2 * edge + 1, None]]
        )

    strokes = graph.edges.strokes
    edges = Drawing.from_strokes(straightened(edge, strokes[edge]) for edge in kept.tolist())
    return Graph(edges, nodes.reshape(-1, 2)[kept].ravel())
