"""Batches. Each is a function of the seed and its own number, so resuming needs no saved state."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from lightning import Trainer
from numpy.random import Generator

from sketchrnn.data.buckets import epoch_batches
from sketchrnn.ink.drawing import Drawing, Ints
from sketchrnn.train.ranks import rank, world_size
from sketchrnn.train.workers import prepared_ahead

Transform = Callable[[Drawing, Generator], Drawing]

_VALIDATION_CHUNK = 1000


class TaskDataset(Protocol):
    """A task's training examples. It holds no weights, so worker processes can have it."""

    lengths: Ints  # of each example in an epoch

    def drawing(self, index: int, epoch: int, rng: Generator) -> Drawing: ...

    def augmented(self, drawing: Drawing, rng: Generator) -> Drawing: ...

    def example(self, drawing: Drawing, rng: Generator) -> Any:
        """The drawing augmented and encoded."""

    def collate(self, examples: Sequence[Any]) -> Any: ...


@dataclass
class Batches:
    """One rank's `share` of every batch. An example is the same whichever rank gets it."""

    dataset: TaskDataset
    batch_size: int
    bucket: int = 1
    seed: int = 0
    share: slice = field(default_factory=lambda: slice(None))
    transform: Transform | None = None

    def __post_init__(self) -> None:
        self.per_epoch = math.ceil(len(self.dataset.lengths) / self.batch_size)
        self._epoch: tuple[int, Ints] | None = None

    def __getitem__(self, number: int) -> Any:
        return self.dataset.collate([self.example(number, index) for index in self.indices(number).tolist()])

    def example(self, number: int, index: int) -> Any:
        rng = np.random.default_rng([self.seed, number, index, 1])
        drawing = self.dataset.drawing(index, number // self.per_epoch, rng)
        return self.dataset.example(self.transform(drawing, rng) if self.transform else drawing, rng)

    def indices(self, number: int) -> Ints:
        (epoch, place), lengths = divmod(number, self.per_epoch), self.dataset.lengths
        if self._epoch is None or self._epoch[0] != epoch:
            self._epoch = epoch, epoch_batches(lengths, self.batch_size, self.bucket, seed=self.seed, epoch=epoch)
        batch = self._epoch[1][place]
        return batch[np.argsort(-lengths[batch], kind="stable")][self.share]


class TrainLoader:
    """An endless stream of batches, from where the Trainer has got to, which Lightning sees as epochs.

    `workers` prepare them ahead, across the ends of epochs too, so that a step never waits.
    """

    def __init__(self, batches: Batches, trainer: Trainer | None, *, workers: int = 0) -> None:
        self._batches, self._trainer, self._workers = batches, trainer, workers
        self._stream: Iterator[Any] | None = None

    def __len__(self) -> int:
        """A whole number of optimiser steps, so that it does not matter where an epoch begins."""
        accumulated = self._trainer.accumulate_grad_batches if self._trainer else 1
        return math.ceil(self._batches.per_epoch / accumulated) * accumulated

    def __iter__(self) -> Iterator[Any]:
        for _ in range(len(self)):
            if self._stream is None:
                self._stream = self._start(self._trainer.fit_loop.total_batch_idx + 1 if self._trainer else 0)
            yield next(self._stream)

    def _start(self, first: int) -> Iterator[Any]:
        numbers = range(first, sys.maxsize)
        if not self._workers:
            return map(self._batches.__getitem__, numbers)
        pinned = self._trainer is not None and self._trainer.strategy.root_device.type == "cuda"
        return prepared_ahead(self._batches, numbers, workers=self._workers, pinned=pinned)

    def close(self) -> None:
        self._stream = None  # the DataLoader stops its workers as it is dropped

    def state_dict(self) -> dict[str, Any]:
        """These two tell Lightning that it can resume in the middle of an epoch."""
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.close()


@dataclass
class ValidationLoader:
    """Lists of drawings. Ranks share them out with none repeated, so the metrics are exact."""

    drawings: Sequence[Drawing]

    def __len__(self) -> int:
        return math.ceil(len(self.drawings) / _VALIDATION_CHUNK)

    def __iter__(self) -> Iterator[Sequence[Drawing]]:
        for first in range(0, len(self.drawings), _VALIDATION_CHUNK):
            yield self.drawings[first + rank() : first + _VALIDATION_CHUNK : world_size()]
