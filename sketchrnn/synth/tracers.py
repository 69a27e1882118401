"""Two ways to take a pen over a glyph's skeleton. Each gives the longest stroke first."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from sketchrnn.ink.drawing import Drawing, Flags, Floats
from sketchrnn.ink.simplify import simplify
from sketchrnn.prep.centre_lines import without_steps
from sketchrnn.prep.graph import Graph, headings, root
from sketchrnn.prep.skeleton import skeleton_graph
from sketchrnn.prep.tidy import merge_crossings, prune_spurs, radii_at

TRACERS = ("simple", "loops")
_ONWARD = np.array([1, 0.3])  # writing goes right, and a little down


def trace_glyph(mask: Flags) -> dict[str, Drawing]:
    """The glyph by each of the tracers, in pixels."""
    graph, radii = skeleton_graph(mask)
    pen = float(np.median(radii_at(graph.edges.points, radii)))
    skeleton = _Skeleton(merge_crossings(prune_spurs(graph, radii), radii), pen)
    traced = {}
    for name, strokes in zip(TRACERS, (skeleton.once(), skeleton.keeping_loops()), strict=True):
        ink = Drawing.from_strokes(s.mean(0, keepdims=True) if np.ptp(s, axis=0).max() < pen else s for s in strokes)
        traced[name] = simplify(without_steps(ink), epsilon=0.5).pick(np.argsort(-ink.stroke_lengths, kind="stable"))
    return traced


class _Skeleton:
    """Edge `k` has ends `2k` and `2k + 1`. A route is the ends by which the pen enters its edges."""

    def __init__(self, graph: Graph, pen: float) -> None:
        self.pen, self.lines, self.lengths = pen, graph.edges.strokes, graph.edges.stroke_lengths
        self.ways, self.node = headings(graph.edges, reach=max(5 * pen, 8)), graph.nodes.tolist()
        self.ends: dict[int, list[int]] = defaultdict(list)
        for end, node in enumerate(self.node):
            self.ends[node].append(end)
        self.place = dict(zip(self.node, (graph.end_points @ _ONWARD).tolist(), strict=True))

    def once(self) -> list[Floats]:
        """Visit each pixel once, so lift the pen on coming to a junction again."""
        left, visited, strokes = set(range(len(self.lines))), set(), []
        while left:
            node, route = self._extreme(left, min), list[int]()
            while choices := [end for end in self.ends[node] if end // 2 in left]:
                visited.add(node)
                route.append(self._straightest(route, choices))
                left.remove(route[-1] // 2)
                if (node := self.node[route[-1] ^ 1]) in visited:
                    break
            strokes.append(self._stroke(route))
        return strokes

    def keeping_loops(self) -> list[Floats]:
        """One stroke for each piece of ink, and one for each bar that only crosses it."""
        left, strokes = set(range(len(self.lines))), []
        for ends in self.ends.values():
            tips = [end for end in ends if len(self.ends[self.node[end ^ 1]]) == 1]
            bars = [(a, b) for a in tips for b in tips if self.ways[a] @ self.ways[b] < -0.8]
            if len(ends) == 4 and bars:
                a, b = min(bars, key=lambda bar: self.ways[bar[0], 0] - self.ways[bar[1], 0])
                strokes.append(self._stroke([a ^ 1, b]))
                left -= {a // 2, b // 2}
        while left:
            piece = self._reached(self._extreme(left, min), left)
            strokes.append(self._stroke(self._tour(piece)))
            left -= piece
        return strokes

    def _tour(self, piece: set[int]) -> list[int]:
        node = self._extreme(piece, min)
        passes = self._passes(piece, node, self._extreme(piece, max))
        doubled, route = {edge for edge, count in passes.items() if count == 2}, list[int]()
        while choices := [end for end in self.ends[node] if passes.get(end // 2)]:
            left = {edge for edge, count in passes.items() if count}
            # Never take the last way out of ink that is still to be drawn.
            safe = [end for end in choices if passes[end // 2] == 2 or self._keeps_whole(end, left)] or choices
            fresh = [end for end in safe if passes[end // 2] == 2 or end // 2 not in doubled] or safe
            end, stems = self._straightest(route, fresh), [end for end in fresh if passes[end // 2] == 2]
            crossing = route and len(self.ends[node]) == 4 and self.ways[route[-1] ^ 1] @ self.ways[end] < -0.7
            if stems and not crossing:
                end = min(stems, key=lambda stem: self._rightmost(stem, left))
            route.append(end)
            passes[end // 2] -= 1
            node = self.node[end ^ 1]
        return route

    def _passes(self, piece: set[int], first: int, last: int) -> dict[int, int]:
        """How often to go over each edge: twice where the shortest spanning tree must pair odd junctions."""
        groups, tree = np.arange(max(self.node) + 1), set()
        for edge in sorted(piece, key=lambda edge: self.lengths[edge]):
            a, b = (root(groups, node) for node in self.node[2 * edge : 2 * edge + 2])
            if a != b:
                groups[a] = b
                tree.add(edge)
        marks = [first, last, *(node for edge in piece for node in self.node[2 * edge : 2 * edge + 2])]
        passes = dict.fromkeys(piece, 1)
        for edge in tree:
            near = self.node[2 * edge]
            side = {near} | {self.node[2 * e + i] for e in self._reached(near, tree - {edge}) for i in (0, 1)}
            passes[edge] += sum(node in side for node in marks) % 2
        return passes

    def _extreme(self, edges: set[int], pick: Callable[..., int]) -> int:
        """The first or last node, and a loose end if there is one."""
        nodes = [self.node[2 * edge + side] for edge in sorted(edges) for side in (0, 1)]
        return pick([node for node in nodes if nodes.count(node) == 1] or nodes, key=self.place.__getitem__)

    def _reached(self, node: int, edges: set[int]) -> set[int]:
        found, frontier = set(), [node]
        while frontier:
            for end in self.ends[frontier.pop()]:
                if end // 2 in edges and end // 2 not in found:
                    found.add(end // 2)
                    frontier.append(self.node[end ^ 1])
        return found

    def _keeps_whole(self, end: int, left: set[int]) -> bool:
        return self._reached(self.node[end ^ 1], left - {end // 2}) == left - {end // 2}

    def _rightmost(self, stem: int, left: set[int]) -> float:
        branch = self._reached(self.node[stem ^ 1], left - {stem // 2}) | {stem // 2}
        return max(float(self.lines[edge][:, 0].max()) for edge in branch)

    def _straightest(self, route: list[int], choices: list[int]) -> int:
        behind = self.ways[route[-1] ^ 1] if route else np.array([1.0, -0.5])  # so rings go anticlockwise
        return min(choices, key=lambda end: behind @ self.ways[end])

    def _stroke(self, route: list[int]) -> Floats:
        parts: list[Floats] = []
        for end in route:
            line = self.lines[end // 2][:: -1 if end % 2 else 1]
            if end ^ 1 in route and len(line) > 2:  # out and back, each a little to its own right
                heading = (line[-1] - line[0]) / max(np.hypot(*(line[-1] - line[0])), 1)
                bulge = 0.6 * self.pen * np.sin(np.linspace(0, np.pi, len(line)))
                line = line + bulge[:, None] * heading[::-1] * (-1, 1)
            parts.append(line[1:] if parts else line)
        return np.concatenate(parts)
