"""The classifier in use, and teaching it the classes of the saved doodles."""

import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.read import read_drawings
from sketchrnn.formats.spellings import Spellings
from sketchrnn.nn.checkpoint import BEST, save_checkpoint
from sketchrnn.runs.load import load, locate
from sketchrnn.runs.tuning import tune
from sketchrnn.web.fields import Answer
from sketchrnn.web.jobs import Job
from sketchrnn.web.store import Store

FEWEST_DOODLES = 3


class Guessers:
    def __init__(self, base: str | None, store: Store) -> None:
        """It begins with what it was last taught, unless a `base` is named."""
        self._base, self._store, self.job = locate(base or "guess"), store, Job()
        self.model = load(self._base, "cpu", task="guess")
        self._base_labels, self._taught = self.model.labels, store.folder / "guesser" / BEST
        if not base and self._taught.is_file():
            self.model = load(self._taught, "cpu", task="guess")

    def teach(self) -> None:
        """Always from the base, so that a class whose doodles were deleted is gone, and nothing else changes."""
        self.job.start(self._plan, self._conclude)

    def _plan(self) -> Callable[[], Answer]:
        saved = read_drawings(self._store.folder / "doodles") if self._store.files("doodles") else Drawings()
        saved = Spellings(self._base_labels)(saved)
        counts = Counter(label for label in saved.notes("label") if label and label not in self._base_labels)
        enough = sorted(label for label, count in counts.items() if count >= FEWEST_DOODLES)
        require(enough, f"Save at least {FEWEST_DOODLES} doodles of something that it does not know yet.")
        answer = {"taught": enough, "too_few": sorted(counts.keys() - set(enough))}
        return partial(_teach, self._base, saved.where(saved.has("label", enough.__contains__)), self._taught, answer)

    def _conclude(self, answer: Answer) -> Answer:
        self.model = load(self._taught, "cpu", task="guess")
        return answer


def _teach(base: Path, doodles: Drawings, out: Path, answer: Answer) -> Answer:
    from sketchrnn.runs.compose import compose

    with tempfile.TemporaryDirectory() as folder:
        settings = compose("experiment=teach", "dataset=demo", "device=cpu")
        tune(replace(settings, init_from=str(base)), doodles, Path(folder))
        save_checkpoint(out, load(folder, "cpu", task="guess").to_checkpoint())
    return answer
