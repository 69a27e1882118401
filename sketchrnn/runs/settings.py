"""Everything that decides a run, as plain dataclasses: each task's settings, and those of the run itself."""

from dataclasses import dataclass, field
from typing import Any

from sketchrnn.draw.config import DrawSettings
from sketchrnn.errors import require
from sketchrnn.guess.config import GuessSettings
from sketchrnn.read.config import ReadSettings
from sketchrnn.runs.tasks import TASKS
from sketchrnn.train.settings import Optim as Optim


@dataclass(frozen=True)
class Wandb:
    """Where one is not given, wandb's own settings decide."""

    project: str | None = None  # or else sketchrnn
    entity: str | None = None
    tags: list[str] = field(default_factory=list)
    upload_ink: bool = False  # also send the pictures of guess and read, which show your own ink and texts


@dataclass(frozen=True)
class Settings(ReadSettings, GuessSettings, DrawSettings):
    patience: int | None = 15  # validations that may overfit before the run stops
    device: str = "auto"
    logger: str = "wandb"
    wandb: Wandb = field(default_factory=Wandb)
    force: bool = False  # replace files in the run's folder that sketchrnn did not write; also typed as --force
    experiment: str | None = None  # the preset that these came from,
    groups: dict[str, str] = field(default_factory=dict, compare=False)  # and the others, for the record

    def __post_init__(self) -> None:
        require(self.task in TASKS, f"task must be one of {', '.join(TASKS)}, and not {self.task}.")
        require(self.logger in ("wandb", "csv", "tensorboard"), "logger must be wandb, csv or tensorboard.")
        require(self.patience is None or self.patience >= 1, "patience must be at least 1.")
        super().__post_init__()


def flatten(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under the dotted names that users type."""
    flat = {}
    for key, value in settings.items():
        flat.update(flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value})
    return flat
