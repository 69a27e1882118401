"""The settings of `task=draw`."""

import math
from dataclasses import dataclass, field

from sketchrnn.draw.architecture import Architecture
from sketchrnn.errors import require
from sketchrnn.train.settings import TrainSettings


@dataclass(frozen=True)
class Objective:
    """Reconstruction plus a weight times the KL, where the weight moves from `kl_start` towards `kl_end`.

    With `per="point"` both terms are nats a point, so a weight of 1 is the evidence bound. With
    `per="longest"`, as in Magenta, reconstruction is divided by the data set's longest drawing and the
    KL by the latent size.
    """

    per: str = "point"
    kl_start: float = 0.1
    kl_end: float = 1.0
    kl_rate: float = 0.995
    kl_floor: float = 0.0  # nats a dimension that cost nothing,
    free_nats: float = 25.0  # or nats a drawing; without either, the decoder learns to ignore z
    slip: float = 0.0  # the decoder sees each point off by up to this fraction of the drawing's size, and must aim true
    jumps: float = 1.0  # the weight of lifting, ending and where the pen lands, which are few but make the picture
    pick_by: str = "nll"  # what picks the best checkpoint; or loss, which is this objective at `kl_end`

    def __post_init__(self) -> None:
        require(self.per in ("point", "longest"), "objective.per must be point or longest.")
        require(0 <= self.slip < 1, "objective.slip must be at least 0 and under 1.")
        require(0 < self.jumps < math.inf, "objective.jumps must be above 0.")
        require(self.pick_by in ("nll", "loss"), "objective.pick_by must be nll or loss.")
        require(0 <= self.kl_rate <= 1, "objective.kl_rate must be from 0 to 1.")
        require(min(self.kl_start, self.kl_end, self.kl_floor) >= 0, "objective.kl_* cannot be negative.")

    def kl_weight(self, step: int) -> float:
        return self.kl_end - (self.kl_end - self.kl_start) * self.kl_rate**step


@dataclass(frozen=True)
class Remixing:
    """What is made of a small set before it is trained on."""

    kind: int = 0  # keep about so many drawings of each class's main kind; 0 keeps all, as they are
    crop: bool = True  # a part of a one-line drawing may stand for it
    count: int = 0  # remixes in an epoch, in place of the drawings; 0 for none
    reuse: int = 8  # epochs before a remix gives way to a new one
    parents: int = 2

    def __post_init__(self) -> None:
        require(0 <= self.kind <= 4000, "remix.kind must be from 0 to 4,000.")
        require(0 <= self.count <= 1_000_000, "remix.count must be from 0 to 1,000,000.")
        require(self.reuse >= 1, "remix.reuse must be at least 1.")
        require(self.parents in (2, 3), "remix.parents must be 2 or 3.")


@dataclass(frozen=True)
class DrawSettings(TrainSettings):
    model: Architecture = field(default_factory=Architecture)
    objective: Objective = field(default_factory=Objective)
    remix: Remixing = field(default_factory=Remixing)
    choose: bool = False  # pick the checkpoint and its temperature by its pictures, and give it a critic
    temperature: float = 0.6  # of the run's pictures
    own_temperature: float = 0.4  # what the model draws at unless it is told another, if `choose` does not find one

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("temperature", "own_temperature"):
            require(0 <= getattr(self, name) < math.inf, f"{name} must be 0 or more.")
