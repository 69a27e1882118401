"""The lines that the page offers to copy."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from sketchrnn.errors import InputError
from sketchrnn.formats.read import read_drawings
from sketchrnn.web.store import Store


class Prompts:
    def __init__(self, store: Store, lines: list[str] | None = None) -> None:
        self._store = store
        self._lines = list(
            dict.fromkeys(lines or Path(__file__).with_name("prompts.txt").read_text("utf-8").splitlines())
        )

    def __call__(self, skip: int) -> str:
        """None that has been saved comes again, until all have."""
        paths = self._store.files("lines").values()
        saved = {text for path in paths for text in _texts(path, path.stat().st_mtime_ns)}
        left = [line for line in self._lines if line not in saved]
        return left[skip % len(left)] if left else self._lines[(len(saved) + skip) % len(self._lines)]


@lru_cache(10_000)
def _texts(path: Path, _changed: int) -> list[str | None]:
    with suppress(InputError):  # the list of saved lines shows what is wrong with it
        return read_drawings(path).notes("text")
    return []
