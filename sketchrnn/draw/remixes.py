"""An endless source of training drawings. Each is a function of the seed and its number, so resuming is exact."""

from collections.abc import Sequence

import numpy as np

from sketchrnn.collage.kind import Kind
from sketchrnn.collage.remix import MOST_PARENTS, Remixer
from sketchrnn.draw.config import DrawSettings
from sketchrnn.ink.drawing import Drawing, spread

_MOST_REPEATS = 5  # or a handful of stars would be learned by heart


class Remixes:
    """The first `favourites` of the drawings begin about half of the remixes."""

    def __init__(
        self, drawings: Sequence[Drawing], settings: DrawSettings, kind: Kind | None, *, favourites: int
    ) -> None:
        self._config, self._kind, self._seed = settings.remix, kind, settings.seed
        mirror = bool(settings.dataset.mirror) and not kind
        self._remixer = Remixer(spread(drawings, MOST_PARENTS), mirror=mirror, parents=settings.remix.parents, tries=1)
        parents = self._remixer.drawings
        again = min(max(len(parents) // max(favourites, 1) - 2, 0), _MOST_REPEATS)
        stocks = [*range(len(parents)), *list(range(min(favourites, len(parents)))) * again]
        self._stocks = np.resize(stocks, max(settings.remix.count, len(parents)))
        self.lengths = np.array([len(parents[stock].points) for stock in self._stocks])  # about those of the remixes
        self._latest: dict[int, tuple[int, Drawing]] = {}

    def __call__(self, index: int, epoch: int) -> Drawing:
        # Making one takes longer than training on it, so each serves several epochs. They give way in turns.
        number = (epoch + index) // self._config.reuse
        if index not in self._latest or self._latest[index][0] != number:
            remix = self._remixer(self._stocks[index], np.random.default_rng([self._seed, index, number]))
            self._latest[index] = number, self._kind.placed(remix) if self._kind else remix
        return self._latest[index][1]
