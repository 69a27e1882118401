"""The drawing models that the page can switch between."""

from functools import lru_cache
from pathlib import Path

from sketchrnn.draw.model import SketchRNN
from sketchrnn.errors import require
from sketchrnn.nn.checkpoint import BEST
from sketchrnn.runs.load import BUNDLED, load, locate


class Drawers:
    """The one that was asked for, the bundled ones, and the runs in a folder. A request gives a name, never a path."""

    def __init__(self, asked: str | None, runs: Path) -> None:
        self._runs, self._fixed = runs, {"doodles": BUNDLED / "doodle.ckpt", "faces": BUNDLED / "draw.ckpt"}
        if asked:
            path = locate(asked).resolve()
            name = next((name for name, own in self._fixed.items() if own.resolve() == path), asked)
            self._fixed = {name: path} | {other: own for other, own in self._fixed.items() if other != name}
        self(None)  # a bad model should stop the server from starting

    def paths(self) -> dict[str, Path]:
        """The default comes first. Runs that have appeared since the start are found too."""
        found = sorted([*self._runs.glob(f"*/{BEST}"), *self._runs.glob(f"*/*/{BEST}")])
        own = {str(path.parent): path for path in found if path.resolve() not in self._fixed.values() and _draws(path)}
        return self._fixed | own

    def __call__(self, name: str | None) -> SketchRNN:
        name = name or next(iter(self._fixed))
        path = self._fixed.get(name) or self.paths().get(name)
        require(path and path.is_file(), f"There is no model called {name}.")
        assert path
        return _load(path, path.stat().st_mtime_ns)


def _draws(checkpoint: Path) -> bool:
    """Of the tasks, only drawing leaves a sheet of samples, and only once its run has ended."""
    return checkpoint.with_name("samples.svg").is_file()


@lru_cache(4)
def _load(path: Path, _changed: int) -> SketchRNN:
    return load(path, "cpu", task="draw")
