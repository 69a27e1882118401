"""Judge a model's samples by the artist's own drawings, and choose among them.

A network that learns to tell samples from real drawings prefers the odd ones, since those are what a cool model lacks.
So this asks only whether the details are the artist's, and whether the whole is of the kind.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sketchrnn.collage.details import Details
from sketchrnn.collage.looks import Looks, build_of, edge_maps
from sketchrnn.ink.drawing import Drawing, Flags, Floats, Ints, spread

_COPY = 0.7  # a likeness that nine in ten remixes of two drawings stay under, though each is half of one
_ALIKE = 0.45  # two of the chosen should look less alike than this
_REPEAT = 0.2  # so one copy in ten costs about all that training gains
_MOST_REAL = 2000
# What the whole and being unlike those already chosen count for, in deviations, where details count for 1.
_WHOLE, _VARIETY = 0.3, 5.5
_POOR = 1.4  # deviations below the mean
_LATER = 1000  # more than any score


@dataclass(frozen=True)
class Critic:
    looks: Looks
    real: Floats  # the looks of the artist's drawings, so that a copy is known
    outlines: Floats  # each class's mean edge map
    proportions: Floats  # the least and the most that are usual, as logs
    details: Details

    @classmethod
    def of(cls, real: Sequence[Drawing], examples: Sequence[Drawing]) -> "Critic":
        """`examples` are what the model trains on, which may be remixes."""
        real = spread(real, _MOST_REAL)
        looks, maps = Looks.of(edge_maps(examples)), edge_maps(real)
        labels = np.array([drawing.label or "" for drawing in real])
        means = np.stack([maps[labels == label].mean(0) for label in np.unique(labels)])
        proportions = np.percentile([build_of(drawing)[0] for drawing in real], (2, 98))
        return cls(looks, looks(maps), _centred(means), proportions, Details.of(real))

    def metrics(self, drawings: Sequence[Drawing]) -> dict[str, float]:
        """The `agreement` of details, where a copy or a twin counts as 0, and their distance, which a copy adds to."""
        own = self.looks(edge_maps(drawings))
        is_copy, is_twin = self._are_copies(own), np.tril(own @ own.T, -1).max(1) > _COPY
        repeated = float(np.mean(is_copy | is_twin))
        return {
            "unlikeness": self.details.distance(drawings) + _REPEAT * repeated,
            "agreement": self.details.agreement(drawings) * (1 - repeated),
            "copied": float(is_copy.mean()),
        }

    def best(self, drawings: Sequence[Drawing], n: int, is_odd: Flags) -> Ints:
        """Those that are too like a better one come later, then the odd, and copies last."""
        maps = edge_maps(drawings)
        looks, wholes = self.looks(maps), (_centred(maps) @ self.outlines.T).max(1)
        scores = _standard(_standard(self.details.likeness(drawings)) + _WHOLE * _standard(wholes))
        builds = np.array([build_of(drawing) for drawing in drawings])
        is_odd = is_odd | (builds[:, 0] != builds[:, 0].clip(*self.proportions))
        # The most unlike the rest is often simply bad, so the worst count as odd before variety has its say.
        is_odd = is_odd | (_standard(wholes) < -_POOR) | (scores < -_POOR)
        scores -= 2 * _LATER * (is_odd + 2 * self._are_copies(looks))
        angles = maps.sum((1, 2))
        traits = np.hstack([0.7 * _standard(builds), 0.3 * _standard(angles / (angles.sum(1, keepdims=True) + 1e-9))])
        chosen, gaps, is_alike = list[int](), np.zeros(len(drawings)), np.zeros(len(drawings), bool)
        for _ in range(min(n, len(drawings))):
            chosen.append(place := int((scores + _VARIETY * gaps / max(len(chosen), 1) - _LATER * is_alike).argmax()))
            scores[place] = -np.inf
            gaps += np.linalg.norm(traits - traits[place], axis=1)
            is_alike |= looks @ looks[place] > _ALIKE
        return np.array(chosen, int)

    def _are_copies(self, looks: Floats) -> Flags:
        return (looks @ self.real.T).max(1) > _COPY

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Critic":
        details = Details(Looks(**plain["details"]["looks"]), plain["details"]["known"])
        return cls(Looks(**plain["looks"]), plain["real"], plain["outlines"], plain["proportions"], details)


def _centred(maps: Floats) -> Floats:
    rows = maps.reshape(len(maps), -1)
    rows = rows - rows.mean(1, keepdims=True)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-9)


def _standard(values: Floats) -> Floats:
    return (values - values.mean(0)) / (values.std(0) + 1e-9)
