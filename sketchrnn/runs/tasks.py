"""The one registry of tasks. It names their classes, so that loading a model imports no other task and no Lightning."""

from dataclasses import dataclass, fields
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from sketchrnn.draw.config import DrawSettings
from sketchrnn.guess.config import GuessSettings
from sketchrnn.read.config import ReadSettings
from sketchrnn.train.settings import TrainSettings


@dataclass(frozen=True)
class Task:
    package: str
    settings: type[TrainSettings]
    classes: tuple[str, str, str]  # in the package's `model`, `module` and `data`
    scores: tuple[str, ...]  # the measures that can judge it; the first is the usual one

    @property
    def sections(self) -> list[str]:
        """The settings that it alone looks at. The first is its network's config."""
        return [option.name for option in fields(self.settings)[len(fields(TrainSettings)) :]]

    @property
    def model(self) -> Any:
        return resolve_name(f"{self.package}.model:{self.classes[0]}")

    @property
    def module(self) -> Any:
        return resolve_name(f"{self.package}.module:{self.classes[1]}")

    @property
    def data(self) -> Any:
        return resolve_name(f"{self.package}.data:{self.classes[2]}")

    @property
    def metrics(self) -> Any:
        """A module with `scorable`, `measures` and `metrics`."""
        return import_module(f"{self.package}.metrics")


_ERRORS = "error", "error_half", "error_first", "error_stages"
TASKS = {
    "draw": Task("sketchrnn.draw", DrawSettings, ("SketchRNN", "DrawModule", "DrawDataModule"), ("nll",)),
    "guess": Task("sketchrnn.guess", GuessSettings, ("Guesser", "GuessModule", "GuessDataModule"), (*_ERRORS, "nll")),
    "read": Task("sketchrnn.read", ReadSettings, ("Reader", "ReadModule", "ReadDataModule"), ("cer", "wer")),
}
