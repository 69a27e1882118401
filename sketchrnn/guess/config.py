"""The settings of `task=guess`."""

from dataclasses import dataclass, field

from sketchrnn.errors import require
from sketchrnn.train.settings import TrainSettings


@dataclass(frozen=True)
class ClassifierConfig:
    FREE = ("stages", "smoothing", "dropout", "keep")  # the options that leave the weights' shapes alone

    network: str = "picture_and_path"  # or tutorial: the convolutions and BiLSTM of TensorFlow's tutorial
    width: int = 32  # every layer's size is a multiple of it
    head_width: int = 0  # in widths, of one more layer before the classes, which hundreds of them need; 0 for none
    mirror: bool = True  # learn from mirror images too,
    handed: bool = True  # through outputs of their own, so that b is never taken for d
    # Above 0, every class counts as equally likely, and is shown in proportion to its size to the power 1 - balance.
    balance: float = 0.0
    smoothing: float = 0.0  # of the labels
    dropout: float = 0.0  # before the classes
    keep: bool | None = None  # the classes of `init_from` that the data lacks; by default, if the data is small
    stages: str = "random"  # one random stage of each drawing an epoch; or every; or finished

    def __post_init__(self) -> None:
        known = self.network in ("picture_and_path", "tutorial")
        require(known, "guess.network must be picture_and_path or tutorial.")
        require(1 <= self.width <= 512, "guess.width must be from 1 to 512.")
        require(0 <= self.head_width <= 64, "guess.head_width must be from 0 to 64.")
        require(0 <= self.balance <= 1, "guess.balance must be from 0 to 1.")
        require(not self.balance or self.stages != "every", "guess.balance does not go with guess.stages=every.")
        for name in ("smoothing", "dropout"):
            require(0 <= getattr(self, name) < 1, f"guess.{name} must be at least 0 and under 1.")
        require(self.stages in ("random", "every", "finished"), "guess.stages must be random, every or finished.")


@dataclass(frozen=True)
class GuessSettings(TrainSettings):
    guess: ClassifierConfig = field(default_factory=ClassifierConfig)
