"""Find the figures that are another scan or photo of an earlier one.

Soft pictures that no stretch or shear changes propose the pairs, and laying one figure's lines on the other's decides.
"""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from sketchrnn.ink import blas
from sketchrnn.ink.drawing import Drawing
from sketchrnn.ink.simplify import simplify
from sketchrnn.prep.overlay import CELLS, Cells, Target

_SIDE, _SEARCHED = 24, 32  # of a soft picture, and how many of its principal components the search uses
_LIKELY = 0.6  # the correlation of two soft pictures that makes them worth laying on each other
_ENOUGH = 0.58, 0.9  # the least and the most agreement that is asked of twins
_RICH = 50, 85  # the points of a figure of which the most is asked, and the least
Pair = tuple[int, int, int]  # an earlier and a later figure, and the quarter turns that take the first to the second


def originals(figures: Sequence[Drawing]) -> dict[int, int]:
    """For each figure that repeats an earlier one from another page, the index of the first."""
    first: dict[tuple[int, int], int] = {}
    pairs = [(first.setdefault((figure.page, figure.digest), index), index) for index, figure in enumerate(figures)]
    pairs = [(a, b) for a, b in pairs if figures[a].origin != figures[b].origin]  # copies of a file
    indices = [index for index in first.values() if figures[index].size]
    # Twins raise the agreement that counts as usual and crowd the search, so the rest are compared again without them.
    while twins := [(indices[a], indices[b]) for a, b in _twins([figures[index] for index in indices])]:
        pairs += twins
        indices = sorted(set(indices) - {later for _, later in twins})
    found: dict[int, int] = {}
    for earlier, later in sorted(pairs):
        found.setdefault(later, found.get(earlier, earlier))
    return found


def _twins(figures: list[Drawing]) -> list[tuple[int, int]]:
    inks = [Cells.of(figure) for figure in figures]
    if len(inks) < 2:
        return []
    corners = [len(simplify(figure, epsilon=figure.size / 200).points) for figure in figures]
    is_rich = [count >= _RICH[0] and len(ink.points) > 3 * CELLS for count, ink in zip(corners, inks, strict=True)]
    candidates = [(a, b, turns) for a, b, turns in _candidates(inks) if figures[a].page != figures[b].page]
    scores = _agreements(inks, [(a, b, turns) for a, b, turns in candidates if is_rich[a] and is_rich[b]])
    # Mere look-alikes agree well too, where they are simple or where the drawings follow one pattern.
    usual = np.median([0, *scores.values()])
    enough = np.interp(corners, _RICH, _ENOUGH[::-1]).clip(min(usual + 0.4, _ENOUGH[1]))
    if usual > 0.4:
        enough[np.less(corners, _RICH[1])] = np.inf
    twins = [(a, b) for (a, b), score in scores.items() if score > max(enough[a], enough[b])]
    # All stars look alike, so a simple figure is a twin only on a page that a rich one has given away.
    pages = {(figures[a].page, figures[b].page) for a, b in twins}
    beside = [(a, b, turns) for a, b, turns in candidates if (figures[a].page, figures[b].page) in pages]
    scores |= _agreements(inks, [(a, b, turns) for a, b, turns in beside if (a, b) not in scores])
    return twins + [(a, b) for a, b, _ in beside if scores[a, b] > _ENOUGH[0]]


def _agreements(inks: list[Cells], pairs: list[Pair]) -> dict[tuple[int, int], float]:
    scores: dict[tuple[int, int], float] = {}
    later = itemgetter(1)
    for b, own in groupby(sorted(pairs, key=later), later):
        target = Target(inks[b])
        scores |= {(a, b): target.agreement(inks[a], turns) for a, _, turns in own}
    return scores


def _candidates(inks: list[Cells]) -> list[Pair]:
    """The figures that look alike."""
    pictures = np.zeros((len(inks), _SIDE, _SIDE), np.float32)
    for picture, ink in zip(pictures, inks, strict=True):
        x, y = ((ink.whitened / 4.8 + 0.5) * _SIDE).astype(int).clip(0, _SIDE - 1).T
        picture[:] = np.bincount(y * _SIDE + x, minlength=picture.size).reshape(picture.shape)
    pictures = ndimage.gaussian_filter(pictures, (0, 0.9, 0.9)) - ndimage.gaussian_filter(pictures, (0, 2.5, 2.5))
    pictures /= np.linalg.norm(pictures, axis=(1, 2), keepdims=True).clip(1e-9)
    rows = pictures.reshape(len(inks), -1)
    gram = rows.T @ rows
    with blas.on_one_thread():
        axes = np.linalg.eigh(gram)[1][:, -_SEARCHED:]
    tree, best = KDTree(rows @ axes), dict[tuple[int, int], tuple[float, int]]()
    for turns in range(4):
        turned = np.rot90(pictures, -turns, (1, 2)).reshape(rows.shape)
        # Other turns are rare, so only their nearest is tried. The search need not be exact.
        for near in tree.query(turned @ axes, [1] if turns else [1, 2, 3][: len(inks)], eps=1, workers=-1)[1].T:
            likeness = (turned * rows[near]).sum(1)
            for a in np.flatnonzero((likeness > _LIKELY) & (near != np.arange(len(near)))).tolist():
                b = int(near[a])
                pair, match = (min(a, b), max(a, b)), (float(likeness[a]), turns if a < b else -turns)
                best[pair] = max(best.get(pair, match), match)
    return [(*pair, turns) for pair, (_, turns) in best.items()]
