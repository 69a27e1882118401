"""The settings that say where a run's drawings come from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sketchrnn.errors import require


@dataclass(frozen=True)
class Source:
    name: str = "demo"
    path: Any = None  # a file, a folder, or a list of them
    valid: str | None = None  # validation drawings, in place of those in `path`
    recipe: str | None = None  # by default `sketchbook` if there are pictures, and none for stroke files
    join: str | None = None  # seed or retrace, in place of the recipe's own
    pages: str | None = None  # rebuild a named set from these
    url: str | None = None  # where a named set is published,
    blob: str | None = None  # and its git blob id
    bucket: str | None = None  # where the classes of Quick, Draw! are,
    classes: Any = None  # and which to take
    per_class: int | None = None  # at most so many drawings of each
    recognized: bool | None = None  # only those that the game did, or did not, recognise
    starred: bool = False  # only those that were starred in review
    train_on_stars: bool = True  # move validation pages that have a starred drawing to the training split
    count: int = 5000  # of generated drawings
    max_points: int | None = None
    valid_share: float = 0.1  # held out where there is no validation split
    split_seed: int = 0  # apart from the run's seed, so that runs share their validation drawings
    robust_scale: bool = True  # measure the scale without drawings that are far larger than the rest
    mirror: bool | None = None  # whether a mirrored drawing is as good as the original, as the demo's faces are,
    reverse: bool = False  # and whether one drawn backwards is

    def __post_init__(self) -> None:
        if self.mirror is None:
            object.__setattr__(self, "mirror", self.name == "demo")
        require(self.name != "custom" or self.path, "dataset=custom needs dataset.path=FILE_OR_FOLDER.")
        require(self.name == "custom" or not self.path, "dataset.path needs dataset=custom.")
        require(self.url or not self.pages, "dataset.pages rebuilds a named set, such as dataset=20231214.")
        require(self.path or self.pages or not self.join, "dataset.join needs dataset.path or dataset.pages.")
        require(bool(self.bucket) == bool(self.classes), "dataset=quickdraw and dataset.classes go together.")
        require(self.path or not self.starred, "dataset.starred needs dataset.path=SET.npz.")
        require(self.join in (None, "seed", "retrace"), "dataset.join must be seed or retrace.")
        require(self.max_points is None or self.max_points >= 2, "dataset.max_points must be at least 2.")
        require(0 < self.valid_share < 1, "dataset.valid_share must be between 0 and 1.")
        require(self.split_seed >= 0, "dataset.split_seed must be 0 or more.")

    @property
    def inputs(self) -> list[Path]:
        return [Path(path) for path in listed(self.path or self.pages)]


def listed(given: Any) -> list[str]:
    return [str(each) for each in (given if isinstance(given, list) else [given]) if each is not None]
