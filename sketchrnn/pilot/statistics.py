"""How far an arm lies from the controls, and how sure that is.

Two things are left to chance. One is which writers or pages happen to be in the dev set, which a paired bootstrap
measures. The other is a run's seed, which can move every example the same way, so that no bootstrap sees it. That
is measured by how much more the controls differ than their examples explain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import norm

from sketchrnn.errors import require
from sketchrnn.ink.drawing import Floats, Ints
from sketchrnn.nn.measures import Measure

DRAWS = 20_000
_MOST_CELLS = 20_000_000  # of resampled groups; with many groups, fewer resamples are reused


class Difference(NamedTuple):
    value: float  # the arm's score less the controls'; below zero is better
    low: float
    high: float


def difference(
    arm: Measure, controls: Sequence[Measure], groups: Ints, *, confidence: float = 0.95, draws: int = DRAWS
) -> Difference:
    """`groups` numbers each example's writer or page from 0. Examples that share one are resampled together."""
    count, runs, rng = int(groups.max()) + 1, len(controls), np.random.default_rng(0)
    require(count >= 2 and runs >= 2, "An interval needs two or more controls, and two or more writers or pages.")
    losses, weights = (np.array([np.bincount(groups, m[part]) for m in (arm, *controls)]) for part in (0, 1))
    scores = losses.sum(1) / weights.sum(1)
    picks = rng.multinomial(count, np.full(count, 1 / count), max(min(draws, _MOST_CELLS // count), 200)).astype(float)
    # The bootstrap's spread is too small by this factor, which matters with a dozen writers.
    shifts = (picks @ losses.T / (picks @ weights.T).clip(1e-9) - scores) * np.sqrt(count / (count - 1))

    explained = shifts[:, 1:].var(1, ddof=1).mean()
    sampling = np.resize(shifts[:, 0] - shifts[:, 1:].mean(1), draws) * _doubt(rng, count - 1, draws) ** 0.5
    seeds = (scores[1:].var(ddof=1) * _doubt(rng, runs - 1, draws) - explained).clip(0) * (1 + 1 / runs)
    errors = sampling + np.sqrt(seeds) * rng.permutation(norm.ppf((np.arange(draws) + 0.5) / draws))
    value = float(scores[0] - scores[1:].mean())
    low, high = value - np.quantile(errors, [(1 + confidence) / 2, (1 - confidence) / 2])
    return Difference(value, float(low), float(high))


def _doubt(rng: np.random.Generator, freedom: int, draws: int) -> Floats:
    """What a true variance may be, as multiples of one that was estimated with so many degrees of freedom."""
    return freedom / rng.chisquare(freedom, draws)
