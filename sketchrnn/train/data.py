"""The LightningDataModule that every task builds on."""

import math
from typing import Any

import torch
from lightning import LightningDataModule
from lightning.fabric.utilities.data import suggested_max_num_workers

from sketchrnn.data.dataset import Dataset
from sketchrnn.errors import require
from sketchrnn.ink.drawing import Drawing, spread
from sketchrnn.train.loader import Batches, TaskDataset, TrainLoader, Transform, ValidationLoader
from sketchrnn.train.ranks import rank, world_size
from sketchrnn.train.settings import TrainSettings


class TaskDataModule(LightningDataModule):
    """It loads its drawings when it is made, since a network's scale, classes or alphabet come from them."""

    bucket = 1  # batches that are sorted by length together, unless the settings say

    def __init__(self, settings: TrainSettings, splits: Dataset, dataset: TaskDataset) -> None:
        super().__init__()
        self.settings, self.splits, self.dataset = settings, splits, dataset
        self.valid, self.digest = splits.valid, splits.digest  # a run resumes only on data with the same digest
        self.batch_size = min(settings.batch_size, len(dataset.lengths))
        self.transform: Transform | None = None  # an augmentation of the user's own, before the recipe's
        self._loader: TrainLoader | None = None

    @property
    def device(self) -> torch.device:
        return self.trainer.strategy.root_device if self.trainer else torch.device("cpu")

    @property
    def batches_per_epoch(self) -> int:
        return math.ceil(len(self.dataset.lengths) / self.batch_size)

    def default_workers(self) -> int:
        """None on a CPU, where convolutions want every core at once."""
        if self.trainer and self.device.type != "cpu":
            return min(suggested_max_num_workers(self.trainer.num_devices), 16)
        return 0

    def train_dataloader(self) -> TrainLoader:
        settings, ranks = self.settings, world_size()
        require(self.batch_size >= ranks, f"A batch of {self.batch_size} cannot be shared by {ranks} devices.")
        workers = self.default_workers() if settings.workers is None else settings.workers
        batches = Batches(
            self.dataset, batch_size=self.batch_size, bucket=settings.bucket or self.bucket, seed=settings.seed,
            share=slice(rank(), None, ranks), transform=self.transform,
        )  # fmt: skip
        self.teardown("fit")
        self._loader = TrainLoader(batches, self.trainer, workers=workers)
        return self._loader

    def val_dataloader(self) -> ValidationLoader:
        return ValidationLoader(self.valid)

    def teardown(self, stage: Any) -> None:
        """End the workers now, and not when the collector finds them. A sweep's next job starts its own."""
        if self._loader:
            self._loader.close()

    def on_exception(self, exception: BaseException) -> None:
        self.teardown("fit")

    def preview(self, count: int) -> list[Drawing]:
        """About so many of the drawings that it trains on, before augmentation."""
        return spread(self.splits.train, count) if count else []

    def fingerprint(self) -> int:
        """Of what it trains on, whatever the seed."""
        return int(self.splits.train.digests.sum())

    def summary(self) -> str:
        splits = self.splits
        return f"{splits.name}: {len(splits.train):,} drawings to train on, {len(splits.valid):,} to validate."
