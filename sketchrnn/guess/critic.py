"""Choose among doodles by how clearly a classifier sees what each is meant to be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from sketchrnn.guess.model import Guesser
from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints

_TANGLE = 1.6  # times the usual points. So long a drawing can hold all that a classifier looks for.


def clearness(guesser: Guesser, drawings: Sequence[Drawing]) -> Floats:
    """The log odds of each one's label."""
    logits, labels = guesser.logits(drawings), guesser.labels
    own = torch.tensor([labels.index(str(drawing.label)) for drawing in drawings])[:, None]
    return (logits.gather(1, own)[:, 0] - logits.scatter(1, own, -torch.inf).logsumexp(1)).numpy()


@dataclass
class ClassCritic:
    open_guesser: Callable[[], Guesser]  # called only once there is something to choose

    @cached_property
    def _guesser(self) -> Guesser:
        return self.open_guesser()

    def best(self, drawings: Sequence[Drawing], n: int, is_odd: Flags) -> Ints:
        """Each class keeps its share, and has its own usual length. Those of no class that it knows come last."""
        labels, places = np.array([drawing.label or "" for drawing in drawings]), np.full(len(drawings), np.inf)
        for label in set(labels.tolist()) & set(self._guesser.labels):
            own = np.flatnonzero(labels == label)
            points = np.array([len(drawings[i].points) for i in own.tolist()])
            scores = clearness(self._guesser, [drawings[i] for i in own.tolist()])
            order = np.lexsort((-scores, points > _TANGLE * np.median(points)))
            places[own[order]] = (np.arange(len(own)) + 0.5) / len(own)
        return np.argsort(places, kind="stable")[:n]
