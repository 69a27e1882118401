"""The examples that a SketchRNN learns from."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from numpy.random import Generator

from sketchrnn.collage.critic import Critic
from sketchrnn.collage.kind import Kind
from sketchrnn.data.dataset import load_dataset
from sketchrnn.data.stars import stars_among
from sketchrnn.data.usable import of_usual_size
from sketchrnn.draw.architecture import Habits
from sketchrnn.draw.batch import Encoding, Example, Shard, is_whole
from sketchrnn.draw.config import DrawSettings
from sketchrnn.draw.model import SketchRNN
from sketchrnn.draw.remixes import Remixes
from sketchrnn.errors import InputError
from sketchrnn.formats.drawings import Drawings
from sketchrnn.ink.augment import Augment, Changes
from sketchrnn.ink.drawing import Drawing, spread
from sketchrnn.nn.shards import shard_count
from sketchrnn.train.data import TaskDataModule
from sketchrnn.train.loader import TrainLoader
from sketchrnn.train.ranks import world_size
from sketchrnn.train.workers import has_room_for_one

log = logging.getLogger(__name__)

_UNLABELLED = 0.1  # the share of drawings shown without their class, so that the model also knows "any"
_TYPICAL = 3000
_BUCKET = 8  # where padding is computed; sorting more would pad little less, and make batches less alike


@dataclass
class DrawDataset:
    drawings: Drawings
    encoding: Encoding
    augment: Augment
    remixes: Remixes | None = None
    slip: float = 0.0
    shards: int = 1
    padded: bool = False

    def __post_init__(self) -> None:
        self.lengths = (self.remixes or self.drawings).lengths

    def drawing(self, index: int, epoch: int, rng: Generator) -> Drawing:
        return self.remixes(index, epoch) if self.remixes else self.drawings[index]

    def augmented(self, drawing: Drawing, rng: Generator) -> Drawing:
        return self.augment(drawing, rng)

    def example(self, drawing: Drawing, rng: Generator) -> Example:
        changes = self.augment.choose(rng)
        unbent = self.augment(drawing, rng, changes._replace(bent=False))
        bent = self.augment(unbent, rng, Changes(bent=changes.bent))
        example = self.encoding.example(bent, rng, whole=is_whole(drawing), unbent=unbent)
        if self.slip:  # some examples are nearly exact, as a good sample is
            example = example._replace(slips=rng.normal(0, rng.random() * self.slip * bent.size, bent.points.shape))
        return example._replace(changes=changes, class_id=0 if rng.random() < _UNLABELLED else example.class_id)

    def collate(self, examples: Sequence[Example]) -> list[Shard]:
        return self.encoding.collate(examples, self.shards, padded=self.padded)


class DrawDataModule(TaskDataModule):
    dataset: DrawDataset

    def __init__(self, settings: DrawSettings, pretrained: SketchRNN | None = None) -> None:
        source, remix, splits = settings.dataset, settings.remix, load_dataset(settings.dataset)
        resumed, mirror = pretrained if settings.resume else None, bool(source.mirror)
        stars = stars_among(splits.train, source.inputs) if remix.kind else Drawings()
        self.kind, train, valid = resumed.kind if resumed else None, splits.train, splits.valid
        if remix.kind:
            self.kind = self.kind or Kind.find(train, stars, count=remix.kind, crop=remix.crop, mirror=mirror)
            train, valid = Drawings(self.kind.members(train, stars)), Drawings(self.kind.members(valid))
        if resumed:
            self.habits = resumed.network.habits
        else:
            usual = of_usual_size(train, splits.name, log.warning) if source.robust_scale else None
            self.habits = Habits.of(train, usual)
            if settings.model.anywhere:
                self.habits = replace(self.habits, corner=None, start=[0.0, 0.0])
        encoding = Encoding(settings.model, self.habits)
        mirror &= not self.kind  # whose members all face one way
        augment = settings.augment.allowing(mirror=mirror, reverse=source.reverse, refit=encoding.cornered)
        try:
            remixes = Remixes(train, settings, self.kind, favourites=len(stars)) if remix.count else None
        except InputError as error:
            raise InputError(f"{splits.name}: {error}") from error
        super().__init__(settings, splits, DrawDataset(train, encoding, augment, remixes, settings.objective.slip))
        self.valid, self.stars = valid, len(stars)
        self.digest ^= int(stars.digests.sum())

    @cached_property
    def typical(self) -> Drawings:
        """Examples that stand for all, and are the same throughout a run. A trial run does not wait for many."""
        if not (remixes := self.dataset.remixes):
            return self.dataset.drawings
        places = spread(range(len(remixes.lengths)), min(_TYPICAL, max(self.settings.optim.steps, 200)))
        return Drawings([remixes(place, 0) for place in places])

    @cached_property
    def critic(self) -> Critic:
        return Critic.of(self.dataset.drawings, spread(self.typical, _TYPICAL))

    def summary(self) -> str:
        lines = [super().summary()]
        if self.kind:
            found = f"the kind of its {self.stars:,} stars" if self.stars else "its main kind"
            lines.append(f"Of {found}, there are {len(self.dataset.drawings):,} and {len(self.valid):,}.")
        if self.dataset.remixes:
            lines.append(f"An epoch has {len(self.dataset.lengths):,} remixes of them.")
        return " ".join(lines)

    def default_workers(self) -> int:
        """A user's transform stays in this process, since it may keep state."""
        is_plain = self.trainer and self.device.type == "cpu" and not self.transform
        if is_plain and has_room_for_one(busy_cores=self.dataset.shards * world_size()):
            return 1
        return super().default_workers()

    def train_dataloader(self) -> TrainLoader:
        self.dataset.shards = shard_count(self.batch_size // world_size(), self.device)
        if self.device.type == "cuda":
            self.dataset.padded, self.bucket = True, _BUCKET
        return super().train_dataloader()
