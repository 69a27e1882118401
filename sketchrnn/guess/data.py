"""The examples that a classifier learns from: stages of drawings, with noise, preprocessed as new drawings are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from sketchrnn.data.dataset import load_dataset
from sketchrnn.data.usable import of_known_classes
from sketchrnn.errors import require
from sketchrnn.formats.drawings import Drawings
from sketchrnn.formats.spellings import Spellings
from sketchrnn.guess.config import ClassifierConfig, GuessSettings
from sketchrnn.guess.model import Guesser
from sketchrnn.guess.network import classifier_type
from sketchrnn.guess.stages import random_stage, stage
from sketchrnn.guess.views import View, stacked
from sketchrnn.ink.augment import Augment
from sketchrnn.ink.drawing import Drawing, spread
from sketchrnn.ink.transforms import mirror
from sketchrnn.prep.doodle import main_strokes, simplify_doodle
from sketchrnn.synth.shapes import shapes
from sketchrnn.train.data import TaskDataModule

Example = tuple[View, tuple[int, int, int]]  # with its class, its side and its points
_FEW = 100  # drawings of a class, below which they are added to a model's classes, and do not replace them


class GuessDataset:
    def __init__(self, drawings: Drawings, config: ClassifierConfig, augment: Augment, labels: list[str]) -> None:
        self.drawings, self.augment, self.config, self.view = drawings, augment, config, classifier_type(config).view
        self.class_ids = {label: index for index, label in enumerate(labels)}
        self.lengths = drawings.columns["stroke_ends"] if config.stages == "every" else drawings.lengths
        ids = np.array([self.class_ids[word] for word in drawings.every_word("label")])[drawings.columns["label"]]
        self.counts = np.bincount(ids, minlength=len(labels))
        self.members = np.split(np.argsort(ids, kind="stable"), self.counts.cumsum()[:-1])
        self._ladder = np.where(self.counts, self.counts ** (1 - config.balance), 0).cumsum()

    def drawing(self, index: int, epoch: int, rng: Generator) -> Drawing:
        if self.config.stages == "every":  # an example for each stroke in the set
            starts = self.drawings.columns["stroke_starts"]
            owner = int(starts.searchsorted(index, "right")) - 1
            return stage(self.drawings[owner], index - int(starts[owner]) + 1)
        if self.config.balance:
            share = (index + rng.random()) / len(self.drawings)
            index = int(rng.choice(self.members[self._ladder.searchsorted(share * self._ladder[-1], "right")]))
        return random_stage(self.drawings[index], rng) if self.config.stages == "random" else self.drawings[index]

    def of_each_class(self, count: int) -> list[Drawing]:
        """So many stages, as training shows them."""
        rng = np.random.default_rng(0)
        places = (np.resize(spread(own.tolist(), count), count).tolist() for own in self.members if len(own))
        return [self.augmented(random_stage(self.drawings[place], rng), rng) for own in places for place in own]

    def augmented(self, drawing: Drawing, rng: Generator) -> Drawing:
        return simplify_doodle(self.augment(main_strokes(drawing), rng))

    def example(self, drawing: Drawing, rng: Generator) -> Example:
        doodle, side = self.augmented(drawing, rng), int(self.config.mirror and rng.random() < 0.5)
        facts = self.class_ids[str(drawing.label)], side, len(doodle.points)
        return self.view(mirror(doodle) if side else doodle), facts

    def collate(self, examples: Sequence[Example]) -> list[Tensor]:
        views, facts = zip(*examples, strict=True)
        return [torch.from_numpy(np.array(facts)), *stacked(views)]


class GuessDataModule(TaskDataModule):
    dataset: GuessDataset

    def __init__(self, settings: GuessSettings, pretrained: Guesser | None = None) -> None:
        source, splits = settings.dataset, load_dataset(settings.dataset, generate=shapes)
        kept = pretrained.labels if pretrained and _keeps(settings, pretrained, splits.train) else []
        own = sorted(map(Spellings(kept).of, splits.train.labels))
        self.labels = kept + [label for label in own if label not in kept]
        self.is_teaching = len(own) < len(self.labels)  # the classes that it lacks must then be remembered
        advice = "Give each drawing a `word`, or each class a file or a folder."
        require(len(self.labels) > 1, f"{splits.name} needs two or more classes to train on, not {len(own)}. {advice}")
        splits = splits.keeping(lambda drawings, name, warn: of_known_classes(drawings, self.labels, name, warn))
        augment = settings.augment.allowing(mirror=bool(source.mirror), reverse=source.reverse, refit=False)
        config = replace(settings.guess, balance=1, stages="random") if self.is_teaching else settings.guess
        super().__init__(settings, splits, GuessDataset(splits.train, config, augment, self.labels))

    def summary(self) -> str:
        kept = int((self.dataset.counts == 0).sum())
        return super().summary() + (f" {kept:,} other classes are kept as they are." if kept else "")


def _keeps(settings: GuessSettings, pretrained: Guesser, train: Drawings) -> bool:
    keep = settings.guess.keep
    if settings.resume:
        return True
    require(pretrained.memory or not keep, f"init_from={settings.init_from} has no memory of its classes to keep.")
    if keep is None:
        lacks_some = not set(pretrained.labels) <= set(train.labels)
        return bool(pretrained.memory) and lacks_some and len(train) < _FEW * len(train.labels)
    return keep
