"""Which of a file's drawings to take."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings


@dataclass(frozen=True)
class Choice:
    """A drawing that does not say whether it was recognised counts as recognised."""

    per_class: int | None = None
    recognized: bool | None = None
    starred: bool = False  # only those that were starred in review

    def __post_init__(self) -> None:
        require(self.per_class is None or self.per_class >= 1, "per_class must be at least 1.")

    def capped(self, drawings: Drawings, taken: Counter[str | None]) -> Drawings:
        """It counts on from what is already `taken` of each label."""
        if not self.per_class:
            return drawings
        keep = np.zeros(len(drawings), bool)
        for place, label in enumerate(drawings.notes("label")):
            if taken[label] < self.per_class:
                taken[label] += 1
                keep[place] = True
        return drawings.where(keep)
