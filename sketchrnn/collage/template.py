"""The one look that most of a set comes near, when each drawing may show its best side."""

import numpy as np

from sketchrnn.ink.drawing import Floats, Ints

_STARTS = 48
_GROWTH = (0.05, 0.1, 0.2, 0.45, 0.7, *[1.0] * 12)  # of the members, in each round


def main_template(looks: Floats, starts: Ints, *, members: int, costs: Floats, mirror: bool) -> Floats:
    """A unit vector, by k-means with a single cluster of so many `members`, from many starts.

    The rows of `looks` from each of `starts` on are the views of one drawing, of which only the best counts, less
    its cost. With `mirror`, every second row is the mirror image of the one before.
    """
    templates = looks[np.random.default_rng(0).integers(len(looks), size=_STARTS)]
    for share in _GROWTH:
        views, scores = best_views(looks @ templates.T - costs[:, None], starts)
        nearest = np.argsort(-scores, axis=0, kind="stable")[: max(round(share * members), 2)]
        rows = np.take_along_axis(views, nearest, 0)
        if mirror:  # face the way that most of them were drawn
            rows ^= (rows % 2).mean(0) > 0.5
        means = looks[rows].mean(0)
        agreement = np.linalg.norm(means, axis=1, keepdims=True)
        templates = means / agreement.clip(1e-9)
    return templates[agreement.argmax()]


def best_views(scores: Floats, starts: Ints) -> tuple[Ints, Floats]:
    """For each drawing and column, the first row with the best score, and that score."""
    best, counts = np.maximum.reduceat(scores, starts), np.diff(starts, append=len(scores))
    rows = np.where(scores == best.repeat(counts, 0), np.arange(len(scores))[:, None], len(scores))
    return np.minimum.reduceat(rows, starts), best
