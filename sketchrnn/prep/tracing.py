"""The options of the `trace` step, for pictures that need a hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from sketchrnn.errors import InputError, require


@dataclass(frozen=True)
class Tracing:
    files: str = "*"  # a pattern for the names of the pictures that these options are for
    crop: Sequence[float] | None = None  # left, top, right and bottom, from 0 to 1; it takes the found page's place
    ink: str | None = None  # dark, light or a colour; other ink is left out
    threshold: float | None = None  # take all that differs from the paper by this share, and not what the network does

    def __post_init__(self) -> None:
        require(isinstance(self.files, str), "trace: files must be one pattern, such as 'IMG_12*'")
        if self.crop is not None:
            shares = isinstance(self.crop, list | tuple) and len(self.crop) == 4 and all(map(_is_share, self.crop))
            fits = shares and self.crop[0] < self.crop[2] and self.crop[1] < self.crop[3]
            require(fits, "trace: crop must be [left, top, right, bottom], as shares of the picture from 0 to 1")
        if self.threshold is not None:
            require(_is_share(self.threshold) and 0 < self.threshold < 1, "trace: threshold must be between 0 and 1")
        if self.ink not in (None, "dark", "light"):
            from PIL import ImageColor  # a bare training machine has no Pillow

            try:
                ImageColor.getrgb(str(self.ink))
            except ValueError as error:
                raise InputError("trace: ink must be dark, light, or a colour such as blue or '#204080'") from error

    @property
    def is_light(self) -> bool | None:
        """Whether the ink is lighter than the paper, where that is said."""
        return {"light": True, "white": True, "dark": False, "black": False}.get(self.ink or "")

    def is_for(self, path: Path) -> bool:
        return fnmatchcase(f"/{path.as_posix()}".lower(), f"*/{self.files}".lower())


def tracing_for(path: Path, choices: Sequence[Tracing]) -> Tracing:
    """The last that is for this file, so that exceptions follow the rule."""
    return next((tracing for tracing in reversed(choices) if tracing.is_for(path)), Tracing())


def _is_share(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1
