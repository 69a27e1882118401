"""The examples that a reader learns from: real lines, and synthetic ones that are new in every epoch."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.random import Generator

from sketchrnn.data.dataset import Dataset, load_dataset
from sketchrnn.data.synthesisers import hold_out_fonts, load_synthesiser
from sketchrnn.data.usable import usable, with_texts
from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.read import read_drawings
from sketchrnn.ink.augment import Augment
from sketchrnn.ink.drawing import Drawing
from sketchrnn.prep.level import level
from sketchrnn.prep.lines import on_one_line
from sketchrnn.read.config import ReadSettings
from sketchrnn.read.model import Reader
from sketchrnn.read.strip import Strip, View, view_of
from sketchrnn.synth.lines import Synthesiser
from sketchrnn.synth.text import tidy
from sketchrnn.train.data import TaskDataModule

log = logging.getLogger(__name__)

_LINE_HEIGHT = 5.0  # of a levelled line; augmentation goes by this, and not by how long the line is
_HELD_OUT, _HELD_OUT_SEED = 300, 2**63  # no run has that seed
_SYNTHETIC_SHARE = 0.25  # beside real ink, where there are fonts
Example = tuple[View, str, int]


@dataclass
class Batch:
    strip: Strip
    texts: list[str]
    points: int

    def to(self, device: torch.device) -> "Batch":
        return Batch(self.strip.to(device), self.texts, self.points)


@dataclass
class ReadDataset:
    real: Drawings
    synth: Synthesiser
    synthetic: int  # lines in an epoch
    seed: int
    augment: Augment

    def __post_init__(self) -> None:
        self.lengths = np.concatenate([self.real.lengths, np.zeros(self.synthetic, int)])
        self._is_one_line = np.zeros(len(self.real), bool)  # as far as is known; finding out is slow

    def drawing(self, index: int, epoch: int, rng: Generator | None = None) -> Drawing:
        if index >= len(self.real):
            return self.synth.line(epoch * self.synthetic + index - len(self.real), seed=self.seed)
        record = self.real[index]
        line = record if self._is_one_line[index] else on_one_line(record)
        self._is_one_line[index] = line is record
        return line

    def augmented(self, drawing: Drawing, rng: Generator) -> Drawing:
        """Levelling would undo most changes, so they come after it."""
        return self.augment(level(drawing), rng, size=_LINE_HEIGHT)

    def example(self, drawing: Drawing, rng: Generator) -> Example:
        return view_of(self.augmented(drawing, rng)), tidy(drawing.text or ""), len(drawing.points)

    def collate(self, examples: Sequence[Example]) -> Batch:
        views, texts, points = zip(*examples, strict=True)
        return Batch(Strip.of(views), list(texts), sum(points))


class ReadDataModule(TaskDataModule):
    dataset: ReadDataset

    def __init__(self, settings: ReadSettings, pretrained: Reader | None = None) -> None:
        (splits, synth), style = _ink(settings), settings.synth
        share = (_SYNTHETIC_SHARE if style.fonts else 0) if style.share is None else style.share
        synthetic = round(len(splits.train) * share / (1 - share)) if splits.train else style.lines
        augment = settings.augment.allowing(mirror=False, reverse=False, refit=False)
        super().__init__(settings, splits, ReadDataset(splits.train, synth, synthetic, settings.seed, augment))

    def summary(self) -> str:
        dataset, sources = self.dataset, []
        if dataset.real:
            sources.append(f"{len(dataset.real):,} real lines")
        if dataset.synthetic:
            sources.append(f"{dataset.synthetic:,} new ones in {len(dataset.synth.fonts)} fonts")
        return f"An epoch has {' and '.join(sources)}. {len(self.splits.valid):,} lines validate."

    def preview(self, count: int) -> list[Drawing]:
        dataset = self.dataset
        synthetic = min(round(count * dataset.synthetic / len(dataset.lengths)), dataset.synthetic)
        lines = [dataset.drawing(len(dataset.real) + index, 0) for index in range(synthetic)]
        return lines + super().preview(count - synthetic)

    def fingerprint(self) -> int:
        lines = (self.dataset.synth.line(number, seed=0) for number in range(min(self.dataset.synthetic, 50)))
        return super().fingerprint() + sum(line.digest for line in lines)


def _ink(settings: ReadSettings) -> tuple[Dataset, Synthesiser]:
    """Without real ink, validation is on `dataset.valid`, or else on fonts that are kept out of training."""
    source = settings.dataset
    require(source.name in ("demo", "custom"), f"dataset={source.name} has no handwriting. Use dataset=custom.")
    if source.name == "custom":
        splits = load_dataset(source).keeping(with_texts)
        return splits, load_synthesiser(settings.synth, banned=splits.valid.words("text"))
    if source.valid:
        valid = with_texts(usable(read_drawings(source.valid), source.valid, log.warning), source.valid, log.warning)
        synth = load_synthesiser(settings.synth, banned=valid.words("text"))
    else:
        synth, apart = hold_out_fonts(load_synthesiser(settings.synth))
        valid = Drawings(apart.line(number, seed=_HELD_OUT_SEED) for number in range(min(_HELD_OUT, source.count)))
    return Dataset("synthetic", Drawings(), valid), synth
