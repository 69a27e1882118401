"""Scores kept example by example, so that any task's can be pooled and resampled."""

from typing import NamedTuple

from sketchrnn.ink.drawing import Floats


class Measure(NamedTuple):
    """What each example cost, and what it weighs: its points, its characters, or 1. Lower is better."""

    losses: Floats
    weights: Floats

    @property
    def mean(self) -> float:
        return float(self.losses.sum()) / max(float(self.weights.sum()), 1)
