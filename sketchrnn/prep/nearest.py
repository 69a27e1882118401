"""Nearest-point queries that can skip and remove points, which SciPy's trees cannot.

Points are sorted along a Z curve into the leaves of a binary tree of boxes.
"""

from typing import NamedTuple

import numpy as np

from sketchrnn.ink.drawing import Floats, Ints
from sketchrnn.kernels import kernel

_LEAF = 8


class Tree(NamedTuple):
    points: Floats
    order: Ints  # point numbers along the curve, or -1 once removed
    place: Ints  # each point's index in `order`
    boxes: Floats  # left, top, right and bottom; node k has children 2k and 2k + 1
    left: Ints  # how many points a node still has
    stack: Ints


@kernel
def build(points: Floats) -> Tree:
    low, codes = points.min(), np.zeros(len(points), np.int64)
    zoom = (2**30 - 1) / max(float(points.max() - low), 1e-200)
    for i in range(len(points)):
        x, y = int((points[i, 0] - low) * zoom), int((points[i, 1] - low) * zoom)
        for bit in range(30):
            codes[i] |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1
    order, leaves = np.argsort(codes, kind="mergesort"), 1
    while leaves * _LEAF < len(points):
        leaves *= 2
    place, boxes, left = np.empty_like(order), np.empty((2 * leaves, 4)), np.zeros(2 * leaves, np.int64)
    boxes[:, :2], boxes[:, 2:] = np.inf, -np.inf
    for slot, point in enumerate(order):
        place[point], node = slot, leaves + slot // _LEAF
        while node:
            left[node] += 1
            for axis in range(2):
                boxes[node, axis] = min(boxes[node, axis], points[point, axis])
                boxes[node, axis + 2] = max(boxes[node, axis + 2], points[point, axis])
            node //= 2
    return Tree(points, order, place, boxes, left, np.empty(128, np.int64))


@kernel
def remove(tree: Tree, point: int) -> None:
    tree.order[tree.place[point]] = -1
    node = len(tree.left) // 2 + tree.place[point] // _LEAF
    while node:
        tree.left[node] -= 1
        node //= 2


@kernel(_nrt=False)
def nearest(
    tree: Tree, a: int, b: int, limit: float, group: Ints, key: Floats, low: float, high: float
) -> tuple[float, int]:
    """The point whose mean distance to points `a` and `b` is least and under `limit`, or -1, with that distance.

    Points whose `key[group[point]]` lies from `low` to `high` are skipped.
    """
    points, order, _, boxes, left, stack = tree
    ax, ay, bx, by = points[a, 0], points[a, 1], points[b, 0], points[b, 1]

    def reach(x0: float, y0: float, x1: float, y1: float) -> float:
        to_a = np.sqrt(max(x0 - ax, ax - x1, 0.0) ** 2 + max(y0 - ay, ay - y1, 0.0) ** 2)
        if a == b:
            return to_a
        return (to_a + np.sqrt(max(x0 - bx, bx - x1, 0.0) ** 2 + max(y0 - by, by - y1, 0.0) ** 2)) / 2

    found, leaves, depth, stack[0] = -1, len(left) // 2, 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        if not left[node] or reach(boxes[node, 0], boxes[node, 1], boxes[node, 2], boxes[node, 3]) >= limit:
            continue
        if node < leaves:
            k = 2 * node
            to_first = reach(boxes[k, 0], boxes[k, 1], boxes[k, 2], boxes[k, 3])
            second_is_nearer = reach(boxes[k + 1, 0], boxes[k + 1, 1], boxes[k + 1, 2], boxes[k + 1, 3]) < to_first
            stack[depth], stack[depth + 1] = k + 1 - second_is_nearer, k + second_is_nearer
            depth += 2
            continue
        for i in order[(node - leaves) * _LEAF : (node - leaves + 1) * _LEAF]:
            if i >= 0 and not low <= key[group[i]] <= high:
                distance = reach(points[i, 0], points[i, 1], points[i, 0], points[i, 1])
                if distance < limit:
                    limit, found = distance, i
    return limit, found
