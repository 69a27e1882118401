"""The plain values that describe a SketchRNN. A checkpoint stores them beside the weights."""

from dataclasses import dataclass, field

import numpy as np

from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.drawing import spread
from sketchrnn.ink.stroke3 import to_stroke3

GROWTH = 2, 4, 8, 16, 32, 64, 128, 256, 512
_ENOUGH = 10_000  # drawings to measure a larger set by


@dataclass(frozen=True)
class Architecture:
    FREE = "dropout", "classes", "codes", "cool_pen"  # the options that leave the weights' shapes alone

    encoder: bool = True
    encoder_size: int = 256  # in each direction
    decoder_size: int = 512
    cell: str = "lstm"  # the decoder: lstm or hyper
    latent_size: int = 128
    mixtures: int = 20
    layer_norm: bool = True
    dropout: float = 0.1
    # The rest is not in the paper.
    layout: bool = False  # z says where the ink goes, by a fixed encoder that sees the picture and not the strokes
    anywhere: bool = False  # forget where on the page a drawing began, so that a beginning needs no place
    framed: bool = False  # a quarter of the mixture measures within the box around the ink, and not from the pen
    bearings: bool = True  # tell the network where the pen is, and let half the mixture turn with its heading
    canvas: int = 32  # features that the decoder makes of the ink around the pen; 0 for none
    anchors: int = 16  # earlier points that the pen may go back to; 0 for none
    told: bool = True  # tell it how a drawing was augmented, so that it need not draw that way
    codes: int = 512  # training drawings whose z the finished model keeps, to sample near; 0 for the normal prior
    cool_pen: bool = False  # whether temperature also divides the logits of lifting and ending, as in the paper
    classes: bool = True  # learn the labels, if the data has several

    def __post_init__(self) -> None:
        for name in ("encoder_size", "decoder_size", "latent_size", "mixtures"):
            require(1 <= getattr(self, name) <= 8192, f"model.{name} must be from 1 to 8192.")
        for name in ("canvas", "anchors", "codes"):
            require(0 <= getattr(self, name) <= 1024, f"model.{name} must be from 0 to 1024.")
        require(not self.layout or self.latent_size <= 1024, "With model.layout, model.latent_size is at most 1024.")
        require(0 <= self.dropout < 1, "model.dropout must be at least 0 and under 1.")
        require(self.bearings or not self.framed, "model.framed needs model.bearings=true.")
        require(self.bearings or not self.canvas, "model.canvas needs model.bearings=true. Or set model.canvas=0.")


@dataclass(frozen=True)
class Habits:
    """What a model must know of its training drawings once they are gone. Lengths are in the data's units."""

    scale: float  # one standard deviation of the offsets
    longest: int  # in points
    mean_points: float
    mean_strokes: float
    growth: list[float]  # the median size after each of GROWTH points
    size: float  # the median of the longer sides
    slack: float  # how far a typical point lies off the line between its neighbours
    corner: list[float] | None  # the top left, where drawings share one
    start: list[float]  # the median first point
    labels: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, table: Drawings, usual: Drawings | None = None) -> "Habits":
        """Lengths are measured on the `usual` drawings, by default all."""
        drawings = spread(usual or table, _ENOUGH)
        offsets = np.concatenate([to_stroke3(drawing)[:, :2] for drawing in drawings])
        some = spread(drawings, 1000)
        size, corners = float(np.median([d.size for d in some])) or 1.0, np.array([d.bounds[0] for d in some])
        steps = np.concatenate([drawing.segments for drawing in some])
        a, b = steps[:-1], steps[1:]
        bends = abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / np.hypot(*(a + b).T).clip(1e-9)
        return cls(
            scale=float(offsets.std()) or 1.0,
            longest=int(table.lengths.max()),
            mean_points=float(table.lengths.mean()),
            mean_strokes=float(np.mean([drawing.stroke_count for drawing in drawings])),
            growth=[float(np.median([np.ptp(d.points[:count], axis=0).max() for d in some[::5]])) for count in GROWTH],
            size=size,
            slack=float(np.percentile(bends[bends > 0], 10)) if bends.any() else size / 200,
            corner=np.median(corners, 0).tolist() if corners.std(0).max() < size / 50 else None,
            start=np.median([drawing.points[0] for drawing in some], 0).tolist(),
            labels=table.labels if len(table.labels) > 1 else [],
        )
