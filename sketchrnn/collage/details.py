"""How like real drawings' details those of other drawings are: an eye, a hand, the turn of a collar.

A whole drawing is never much like another unless it is a copy. Its busiest patches are, if they are drawn well.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from sketchrnn.collage.looks import Looks, edge_map
from sketchrnn.ink.drawing import Drawing, Floats, spread

_SIDE, _PATCH, _COMPONENTS = 32, 6, 64  # cells, cells, and numbers for a patch
_FILL = 0.7  # of the grid, at most, so that a squat drawing is not seen closer than a tall one
_KNOWN, _JUDGED = 80, 24  # patches of a drawing
_MOST_KNOWN, _AT_ONCE, _STEPS = 600, 16, 127


@dataclass(frozen=True)
class Details:
    looks: Looks
    known: NDArray[np.int8]  # unit vectors, in so many _STEPS

    @classmethod
    def of(cls, drawings: Sequence[Drawing]) -> "Details":
        patches = np.concatenate([_busiest(drawing, _KNOWN, 1) for drawing in spread(drawings, _MOST_KNOWN)])
        looks = Looks.of(patches, _COMPONENTS)
        return cls(looks, (_STEPS * looks(patches)).round().astype(np.int8))

    def likeness(self, drawings: Sequence[Drawing]) -> Floats:
        """For each, how near its busiest patches come to any that is known, from about 0.5 for a tangle to 1."""
        return np.concatenate(
            [np.empty(0), *(each.max(1).reshape(-1, _JUDGED).mean(1) for each in self._products(drawings))]
        )

    def agreement(self, drawings: Sequence[Drawing]) -> float:
        """The same both ways, since plain drawings match some known patch but leave most unmatched.

        It grows with the number of drawings.
        """
        found, matched = [], np.zeros(len(self.known))
        for each in self._products(drawings):
            found.append(each.max(1))
            matched = np.maximum(matched, each.max(0))
        return float(np.concatenate(found).mean() + matched.mean()) / 2

    def distance(self, drawings: Sequence[Drawing]) -> float:
        """Fréchet's, between their patches and the known ones.

        A half-trained model draws the commonest details and no others. That agrees well, but is far by this.
        """
        own, known = self._patches(drawings), self.known / _STEPS
        ours, theirs = (np.cov(patches.T, bias=True) for patches in (own, known))
        shared = np.sqrt(np.linalg.eigvals(ours @ theirs).real.clip(0)).sum()
        return float(np.square(own.mean(0) - known.mean(0)).sum() + ours.trace() + theirs.trace() - 2 * shared)

    def _patches(self, drawings: Sequence[Drawing]) -> Floats:
        return self.looks(np.concatenate([_busiest(drawing, _JUDGED, 2) for drawing in drawings]))

    def _products(self, drawings: Sequence[Drawing]) -> Iterator[Floats]:
        known = self.known.T.astype(np.float32) / _STEPS
        return (
            self._patches(drawings[first : first + _AT_ONCE]) @ known for first in range(0, len(drawings), _AT_ONCE)
        )


def _busiest(drawing: Drawing, count: int, stride: int) -> Floats:
    """(count, rows, columns, angles)."""
    (low, high), size = drawing.bounds, drawing.size or 1
    zoom = min((_SIDE - 1) / size, _FILL * _SIDE / np.sqrt(np.prod(high - low + size / 20)))
    whole = edge_map((drawing.points - (low + high) / 2) * zoom, drawing.lifts, _SIDE + _PATCH)
    patches = sliding_window_view(whole, (_PATCH, _PATCH, whole.shape[2]))[::stride, ::stride, 0]
    ink = sliding_window_view(np.square(whole).sum(2), (_PATCH, _PATCH))[::stride, ::stride].sum((2, 3))
    return patches[np.unravel_index(np.argsort(-ink, axis=None, kind="stable")[:count], ink.shape)]
