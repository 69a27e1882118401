"""`python sample.py`, installed as `sketchrnn-sample`."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig

from sketchrnn.cli.console import short_errors
from sketchrnn.cli.launch import launch
from sketchrnn.errors import require
from sketchrnn.formats.read import read_drawings
from sketchrnn.formats.svg_out import Paper
from sketchrnn.ink.drawing import Drawing
from sketchrnn.report.gallery import write_gallery
from sketchrnn.runs.overrides import to_dataclass

if TYPE_CHECKING:
    from sketchrnn.draw.model import SketchRNN

_FROM_INPUT = ("plot", "complete", "reconstruct", "vary", "interpolate")


@dataclass(frozen=True)
class Request(Paper):
    checkpoint: str = "draw"
    mode: str = "sample"  # or temperatures, or one that starts from `input`
    n: int | None = None  # 16, or for mode=plot all
    temperature: float | None = None  # the run's own, or else 0.4
    seed: int = 0
    out: str = "samples"
    format: str = "svg"  # or png
    label: str | None = None
    # Draw this many, and keep the best n. By default 12 n if the run has a critic; 0 for off.
    best_of: int | None = None
    input: str | None = None
    index: int = 0  # which of the input's drawings; mode=plot starts there
    starred: bool = False  # count only those of the input that were starred in review
    to: str | None = None  # interpolate to this file's drawing, and not to the input's next
    to_index: int | None = None
    amount: float = 0.5  # how far to vary
    finished_size: float | None = None  # of a completed drawing, in the input's units
    temperatures: list[float] = field(default_factory=lambda: [0.1, 0.3, 0.5, 0.7, 1.0])
    max_points: int | None = None
    device: str = "auto"

    def __post_init__(self) -> None:
        super().__post_init__()
        modes = ("sample", "temperatures", *_FROM_INPUT)
        require(self.mode in modes, f"mode must be one of: {', '.join(modes)}.")
        require(self.input or self.mode not in _FROM_INPUT, f"mode={self.mode} needs input=FILE.")
        require(not self.input or self.mode in _FROM_INPUT, f"input needs a mode: {', '.join(_FROM_INPUT)}.")
        require(self.format in ("svg", "png"), "format must be svg or png.")
        require(self.format == "svg" or not self.seconds, "Only format=svg can be animated.")
        require(self.input or not self.starred, "starred needs input=SET.npz.")
        require(self.count >= 1, "n must be at least 1.")
        require(not self.best_of or self.best_of >= self.count, "best_of must be at least n.")
        require(not self.best_of or self.mode == "sample", "best_of needs mode=sample.")

    @property
    def count(self) -> int:
        return 16 if self.n is None else self.n


def main() -> None:
    ConfigStore.instance().store("defaults_of_request", asdict(Request()))
    with short_errors():
        launch(sample, "sample", sys.argv[1:])


@short_errors()
def sample(config: DictConfig) -> None:
    request = to_dataclass(Request, config)
    if request.input and request.mode == "plot":
        drawings = _own(request.input, request)
    else:
        from sketchrnn.runs.load import load  # torch takes a second to import, so check the options first

        drawings = _draw(load(request.checkpoint, request.device, task="draw"), request)
    paper = Paper(**{option.name: getattr(request, option.name) for option in fields(Paper)})
    columns = request.count if request.mode in ("temperatures", "interpolate") else None
    sheet = write_gallery(Path(request.out), drawings, paper, kind=request.format, columns=columns)
    print(f"Wrote {len(drawings)} drawings and the sheet {sheet}")


def _draw(model: "SketchRNN", request: Request) -> list[Drawing]:
    options: dict[str, Any] = {"seed": request.seed, "label": request.label, "max_points": request.max_points}
    if request.mode == "temperatures":
        return [
            drawing for row in model.temperature_grid(request.temperatures, request.count, **options) for drawing in row
        ]
    options |= {"n": request.count, "temperature": request.temperature}
    if not request.input:
        tries = model.tries(request.count) if request.best_of is None else request.best_of
        if tries > request.count:
            options["n"] = tries
            return model.best(model.sample(**options), request.count)
        return model.sample(**options)
    given = _pick(request.input, request.index, request)
    if request.mode == "complete":
        return model.complete(given, size=request.finished_size, **options)
    if request.mode == "interpolate":
        index = request.to_index if request.to_index is not None else 0 if request.to else request.index + 1
        return model.interpolate(given, _pick(request.to or request.input, index, request), **options)
    return model.vary(given, amount=request.amount if request.mode == "vary" else 0, **options)


def _given(path: str, index: int, request: Request) -> Sequence[Drawing]:
    drawings = read_drawings(path, starred=request.starred and path == request.input)
    require(0 <= index < len(drawings), f"{path} has {len(drawings)} drawings, so none is number {index}.")
    return drawings


def _pick(path: str, index: int, request: Request) -> Drawing:
    drawing = _given(path, index, request)[index]
    require(drawing.stroke_count, f"{path}: drawing {index} is blank.")
    return drawing


def _own(path: str, request: Request) -> list[Drawing]:
    end = request.index + request.n if request.n else None
    drawings = _given(path, request.index, request)[request.index : end]
    inked = [drawing for drawing in drawings if drawing.stroke_count]
    require(inked, f"{path} has no ink to plot.")
    if len(inked) < len(drawings):
        print(f"Left out {len(drawings) - len(inked):,} blank pages.", file=sys.stderr)
    return inked
