"""The reader in use, the earlier ones, and personalising."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from sketchrnn.errors import require
from sketchrnn.formats.read import read_drawings
from sketchrnn.runs.load import load
from sketchrnn.runs.personalise import FEWEST_LINES, clear_leftovers, personalise, share_done
from sketchrnn.web.fields import Answer
from sketchrnn.web.jobs import Job
from sketchrnn.web.store import BASE, Store


class Readers:
    def __init__(self, base: str | None, store: Store) -> None:
        """It begins with the one that was in use last time, unless a `base` is named."""
        self._base, self._store = base or "read", store
        self.job = Job()
        for reader in store.folder.glob("readers/*/"):
            clear_leftovers(reader)
        self._open(BASE if base else store.reader_in_use())

    def about(self) -> Answer:
        readers = [{"id": name, "lines": _lines_of(run)} for name, run in self._store.readers().items()]
        return {"personal": self._name != BASE, "reader": self._name, "readers": [*readers, {"id": BASE, "lines": 0}]}

    def use(self, name: str) -> None:
        self._open(name)
        self._store.use_reader(name)

    def personalise(self) -> None:
        """Always from the base, so that the lines kept back are new to it."""
        self.job.start(self._plan, self._conclude)

    def status(self) -> Answer:
        status = self.job.status
        return status | {"progress": share_done(self._out, self._lines)} if status["state"] == "running" else status

    def _open(self, name: str) -> None:
        self.model, self._name = load(self._store.readers().get(name, self._base), "cpu", task="read"), name

    def _plan(self) -> Callable[[], Answer]:
        store = self._store
        self._lines, self._out = store.counts()["lines"], store.new_reader()
        require(self._lines >= FEWEST_LINES, f"Save at least {FEWEST_LINES} lines first.")
        store.use_reader(self._name)  # or after a restart the new one, being the latest, would be used untried
        return partial(_personalise, self._base, store.folder / "lines", self._out, store.readers().get(self._name))

    def _conclude(self, figures: Answer) -> Answer:
        if is_better := figures["cer_after"] <= figures["cer_before"]:
            self.use(self._out.name)
        return {"switched": is_better, **figures}


def _lines_of(run: Path) -> int | None:
    with suppress(OSError, ValueError, KeyError):
        return json.loads((run / "result.json").read_bytes())["lines"]
    return None


def _personalise(base: str, lines: Path, out: Path, rival: Path | None) -> Answer:
    return personalise(base, read_drawings(lines), out, name="Your ink", rival=rival)
