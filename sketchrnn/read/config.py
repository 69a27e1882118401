"""The settings of `task=read`."""

from dataclasses import dataclass, field

from sketchrnn.errors import require
from sketchrnn.synth.lines import Synthesis
from sketchrnn.train.settings import TrainSettings


@dataclass(frozen=True)
class ReaderConfig:
    FREE = ("language",)  # the options that leave the weights' shapes alone

    width: int = 48  # every layer's size is a multiple of it
    depth: int = 4  # pairs of layers that look along the line
    language: str | None = None  # a file from `sketchrnn language`; by default one is built from the training text

    def __post_init__(self) -> None:
        require(2 <= self.width <= 512, "read.width must be from 2 to 512.")
        require(0 <= self.depth <= 64, "read.depth must be from 0 to 64.")


@dataclass(frozen=True)
class ReadSettings(TrainSettings):
    read: ReaderConfig = field(default_factory=ReaderConfig)
    synth: Synthesis = field(default_factory=Synthesis)
