"""A trained classifier, as its users see it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from sketchrnn.errors import require
from sketchrnn.guess.config import ClassifierConfig
from sketchrnn.guess.memory import Memory
from sketchrnn.guess.network import Classifier, classifier_type
from sketchrnn.guess.stages import changing_strokes, stage
from sketchrnn.guess.views import stacked
from sketchrnn.ink.drawing import Drawing, Floats, Ints
from sketchrnn.ink.transforms import mirror
from sketchrnn.nn.convolution import for_inference
from sketchrnn.prep.doodle import main_strokes, simplify_doodle

_BATCH = 32
Among = Collection[str] | None


class Guess(NamedTuple):
    label: str
    probability: float


class Guesser:
    """It takes drawings of any size and sampling rate, finished or not."""

    task = "guess"

    def __init__(self, network: Classifier, memory: Memory | None = None) -> None:
        self.network, self.memory = network.eval(), memory

    @classmethod
    def from_checkpoint(cls, content: dict[str, Any], device: str = "cpu") -> "Guesser":
        config = ClassifierConfig(**content["architecture"])
        with torch.device("meta"):
            network = classifier_type(config)(config, list(content["labels"]))
        network.load_state_dict(content["weights"], assign=True)
        return cls(network.float().to(device), Memory(**content["memory"]) if "memory" in content else None)

    def to_checkpoint(self) -> dict[str, Any]:
        net = self.network
        return {
            "task": self.task,
            "architecture": asdict(net.config),
            "labels": net.labels,
            "weights": net.state_dict(),
        } | ({"memory": asdict(self.memory)} if self.memory else {})

    def to_onnx(self) -> bytes:
        from sketchrnn.guess.onnx_graph import to_onnx

        return to_onnx(self)

    @property
    def labels(self) -> list[str]:
        return list(self.network.labels)

    def guess(self, drawing: Drawing, top: int = 5, *, among: Among = None) -> list[Guess]:
        """The likeliest classes, best first. With `among`, the drawing is known to be one of those."""
        return self._ranked(self.probabilities([drawing], among=among), top, among)[0]

    def guess_each_stroke(self, drawing: Drawing, top: int = 5, *, among: Among = None) -> list[list[Guess]]:
        """The guesses after the first stroke, after the second, and so on."""
        return next(self.guess_all([drawing], top, among=among))

    def guess_all(
        self, drawings: Iterable[Drawing], top: int = 5, *, among: Among = None
    ) -> Iterator[list[list[Guess]]]:
        """`guess_each_stroke` of each drawing, sooner than one by one."""
        drawings = iter(drawings)
        while some := list(islice(drawings, _BATCH)):
            changes = [(drawing, changing_strokes(drawing)) for drawing in some]
            stages = (stage(drawing, k + 1) for drawing, flags in changes for k in np.flatnonzero(flags).tolist())
            rows, first = self.probabilities(stages, among=among), 0
            for _, flags in changes:
                yield self._ranked(rows[first + flags.cumsum() - 1], top, among)
                first += int(flags.sum())

    def probabilities(self, drawings: Iterable[Drawing], *, among: Among = None) -> Floats:
        """A row for each drawing, and a column for each of `labels`."""
        is_allowed = torch.zeros(len(self.labels), dtype=torch.bool)
        is_allowed[self._columns(among)] = True
        return (
            (self.logits(drawings) / float(self.network.temperature)).where(is_allowed, -torch.inf).softmax(1).numpy()
        )

    @torch.inference_mode()
    def logits(self, drawings: Iterable[Drawing]) -> Tensor:
        """Before the temperature."""
        votes = (self._fast.vote(*inputs).cpu() for inputs in self._batches(drawings))
        return torch.cat([torch.empty(0, len(self.network.labels)), *votes])

    @torch.no_grad()
    def features(self, drawings: Iterable[Drawing]) -> Tensor:
        """(drawings, sides, features): what its last layer sees."""
        batches = ([part.flatten(0, 1) for part in inputs] for inputs in self._batches(drawings))
        found = torch.cat([self._fast.features(*inputs).cpu() for inputs in batches])
        return found.unflatten(0, (-1, self.network.sides))

    def _batches(self, drawings: Iterable[Drawing]) -> Iterator[list[Tensor]]:
        drawings = iter(drawings)
        while batch := list(islice(drawings, _BATCH)):
            yield [part.to(self.network.temperature.device) for part in self.inputs(batch).values()]

    def inputs(self, drawings: list[Drawing]) -> dict[str, Tensor]:
        """What the network takes, and so does its ONNX graph. Each begins (drawings, sides, ...)."""
        require(all(drawing.stroke_count for drawing in drawings), "A drawing with no points cannot be guessed.")
        net, doodles = self.network, (simplify_doodle(main_strokes(drawing)) for drawing in drawings)
        parts = stacked([type(net).view(side) for doodle in doodles for side in (doodle, mirror(doodle))[: net.sides]])
        return {name: part.unflatten(0, (-1, net.sides)) for name, part in zip(net.inputs, parts, strict=True)}

    @cached_property
    def _fast(self) -> Classifier:
        return for_inference(self.network)

    def _columns(self, among: Among) -> Ints:
        if among is None:
            return np.arange(len(self.labels))
        require(among and not isinstance(among, str), "among must be a list of one or more classes.")
        columns = {label: column for column, label in enumerate(self.labels)}
        unknown = [str(label) for label in among if label not in columns]
        require(not unknown, f"among names classes that this model does not know: {', '.join(unknown)}.")
        return np.unique([columns[label] for label in among])

    def _ranked(self, rows: Floats, top: int, among: Among) -> list[list[Guess]]:
        require(top >= 1, f"top must be at least 1, not {top}.")
        labels, columns = self.network.labels, self._columns(among)
        orders = columns[np.argsort(-rows[:, columns], axis=1, kind="stable")[:, :top]]
        return [[Guess(labels[i], float(row[i])) for i in order] for row, order in zip(rows, orders, strict=True)]
